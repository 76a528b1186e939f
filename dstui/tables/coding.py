"""Columns as one matrix of numbers, the form that both methods compute on."""

from collections.abc import Sequence
from dataclasses import dataclass
from numbers import Real

import numpy as np
import pandas as pd
from pandas.api.types import infer_dtype, is_bool_dtype, is_numeric_dtype

from dstui.arrays import Floats, Integers, Mask
from dstui.errors import DstuiError
from dstui.names import position_of

UNSEEN = -1


@dataclass(frozen=True)
class Schema:
    """Column names, with the sorted values of each nominal column (None for a numeric one)."""

    names: tuple[str, ...]
    categories: tuple[tuple[str, ...] | None, ...]

    @property
    def nominal(self) -> Mask:
        return np.array([values is not None for values in self.categories], dtype=bool)

    def position(self, name: str) -> int:
        return position_of(name, self.names)


@dataclass(frozen=True)
class Coded:
    """Rows × columns. A nominal cell is its value's position or UNSEEN; a gap is NaN."""

    schema: Schema
    values: Floats

    def __len__(self) -> int:
        return len(self.values)

    def rows(self, which: Integers | Mask | slice) -> "Coded":
        return Coded(self.schema, self.values[which])

    def columns(self, which: Sequence[int]) -> "Coded":
        schema = Schema(
            tuple(self.schema.names[i] for i in which),
            tuple(self.schema.categories[i] for i in which),
        )
        return Coded(schema, self.values[:, list(which)])

    def frame(self) -> pd.DataFrame:
        """The inverse of `code`."""
        columns = {}
        for name, categories, column in zip(
            self.schema.names, self.schema.categories, self.values.T, strict=True
        ):
            if categories is None:
                columns[name] = pd.Series(column)
            else:
                codes = np.nan_to_num(column, nan=UNSEEN).astype(int)
                columns[name] = pd.Series(pd.Categorical.from_codes(codes, categories), dtype="str")
        return pd.DataFrame(columns)


def code(frame: pd.DataFrame, schema: Schema | None = None) -> Coded:
    """Code a frame by position, under a known schema or under one taken from its types."""
    columns = [frame.iloc[:, i] for i in range(frame.shape[1])]
    if schema is None:
        schema = Schema(
            tuple(str(name) for name in frame.columns),
            tuple(None if _is_numeric(column) else _categories(column) for column in columns),
        )
    values = np.empty(frame.shape)
    for i, (column, categories) in enumerate(zip(columns, schema.categories, strict=True)):
        if categories is None:
            values[:, i] = _numbers(column, schema.names[i])
        else:
            codes, texts = _factorised(column)
            values[:, i] = np.append(pd.Index(categories).get_indexer(texts), np.nan)[codes]
    return Coded(schema, values)


def _is_numeric(column: pd.Series) -> bool:
    if column.dtype == object:
        return infer_dtype(column.dropna()) in {
            "integer",
            "floating",
            "mixed-integer-float",
            "decimal",
        }
    return is_numeric_dtype(column) and not is_bool_dtype(column)


def _categories(column: pd.Series) -> tuple[str, ...]:
    return tuple(sorted(set(_factorised(column)[1])))


def _factorised(column: pd.Series) -> tuple[Integers, list[str]]:
    if column.dtype == object:
        column = column.map(_text, na_action="ignore")
    codes, values = pd.factorize(column)
    return codes, [_text(value) for value in values]


def _text(value: object) -> str:
    # A gap turns pandas' 3 into 3.0, which is still the same category.
    if isinstance(value, Real) and not isinstance(value, int) and float(value).is_integer():
        return str(int(float(value)))
    return str(value)


def _numbers(column: pd.Series, name: str) -> Floats:
    numbers = pd.to_numeric(column, errors="coerce")
    words = column[numbers.isna() & column.notna()]
    if len(words):
        raise DstuiError(
            f"Column '{name}' is numeric, but holds '{words.iloc[0]}'. "
            "Give a number, or leave the cell empty."
        )
    values = numbers.to_numpy(dtype=float, na_value=np.nan)
    return np.where(np.isinf(values), np.nan, values)
