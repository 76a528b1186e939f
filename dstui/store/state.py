"""A table, and what was learned from it, as JSON and arrays. Reading makes only `stored` types."""

from collections.abc import Mapping
from dataclasses import fields
from typing import Any

import numpy as np
import pandas as pd

from dstui.arrays import Floats
from dstui.stored import STORED

_LONG_TABLE = 50_000


class Packer:
    """`arrays` gains a member for each array in what is packed, and a shared one only once."""

    def __init__(self) -> None:
        self.arrays: dict[str, Any] = {}
        self._names: dict[int, str] = {}

    def pack(self, value: Any, path: str) -> Any:
        if isinstance(value, np.ndarray):
            name = self._names.setdefault(id(value), path)
            self.arrays[name] = value
            return {"array": name}
        kind = type(value).__name__
        if known := STORED.get(kind):
            names = getattr(value, "_fields", None) or [field.name for field in fields(known)]
            parts = {name: self.pack(getattr(value, name), f"{path}/{name}") for name in names}
            return {"type": kind, "fields": parts}
        if isinstance(value, Mapping):
            pairs = enumerate(value.items())
            return {"items": [[key, self.pack(item, f"{path}/{i}")] for i, (key, item) in pairs]}
        if isinstance(value, list | tuple):
            return [self.pack(item, f"{path}/{i}") for i, item in enumerate(value)]
        if value is None or isinstance(value, str | int | float | np.generic):
            return value
        raise TypeError(f"{kind} at {path} is no stored type")


def unpack(saved: Any, arrays: Mapping[str, Any]) -> Any:
    """Lists come back as tuples."""
    if isinstance(saved, list):
        return tuple(unpack(item, arrays) for item in saved)
    if not isinstance(saved, dict):
        return saved
    if "array" in saved:
        return arrays[saved["array"]]
    if "items" in saved:
        return {key: unpack(item, arrays) for key, item in saved["items"]}
    return STORED[saved["type"]](**{k: unpack(v, arrays) for k, v in saved["fields"].items()})


def table_arrays(values: Floats) -> dict[str, Any]:
    """A long column with repeated values packs far smaller as those values and their positions."""
    if len(values) < _LONG_TABLE:
        return {"table": values}
    arrays = {}
    for i, column in enumerate(values.T):
        positions, distinct = pd.factorize(column, use_na_sentinel=False)
        arrays[f"table/{i}"] = column
        if 3 * len(distinct) < len(column):
            arrays[f"table/{i}"] = distinct
            arrays[f"table/{i} positions"] = positions.astype(np.min_scalar_type(len(distinct)))
    return arrays or {"table": values}


def table_values(arrays: Mapping[str, Any], n_columns: int) -> Floats:
    if "table" in arrays:
        return np.asarray(arrays["table"])
    places = (arrays.get(f"table/{i} positions", slice(None)) for i in range(n_columns))
    return np.column_stack([arrays[f"table/{i}"][at] for i, at in enumerate(places)])
