"""Other libraries' tables, as pandas DataFrames."""

from collections.abc import Mapping
from typing import Any

import pandas as pd
import pyarrow as pa


def as_frame(X: Any) -> Any:
    """A polars or Arrow table, or a list of dicts, as a DataFrame. Anything else is unchanged."""
    if isinstance(X, list | tuple) and X and all(isinstance(row, Mapping) for row in X):
        # As objects, whole numbers beside a None keep all their digits.
        return pd.DataFrame(list(map(dict, X)), dtype=object).infer_objects()
    if hasattr(X, "__arrow_c_stream__") and hasattr(X, "schema") and not _is_pandas(X):
        table = pa.table(X)
        table = pa.table(list(map(_with_plain_categories, table.columns)), table.column_names)
        return table.to_pandas(date_as_object=False, integer_object_nulls=True)
    return X


def _is_pandas(X: Any) -> bool:
    """Its columns are attributes too, so one may be called "schema"."""
    return isinstance(X, pd.DataFrame | pd.Series)


def _with_plain_categories(column: Any) -> Any:
    """Older pyarrow cannot hand polars' unsigned codes and string views to pandas."""
    if not pa.types.is_dictionary(column.type):
        return column
    parts = [
        pa.DictionaryArray.from_arrays(part.indices.cast(pa.int32()), part.dictionary.to_pylist())
        for part in column.chunks
        if len(part.dictionary)
    ]
    return pa.chunked_array(parts) if len(parts) == column.num_chunks else pa.nulls(len(column))
