"""A column at a glance: where its rows lie, and how the class varies across it."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from dstui.arrays import Floats, Mask
from dstui.tables.table import Table

_BLOCKS = "▁▂▃▄▅▆▇█"
_BINS = 8
_MOST_ROWS = 20_000
_FEWEST_ROWS = 5


class Shape(NamedTuple):
    """Bars for the same bins: of rows, and of the class's rate. `rates` are its least and most."""

    rows: str
    rate: str
    rates: tuple[float, float] | None


class Shapes:
    """`label` is the rarer of two classes, or the commonest of more."""

    def __init__(self, table: Table) -> None:
        assert table.y is not None
        self._rows = slice(None, None, len(table.y) // _MOST_ROWS + 1)
        counts, self._coded = table.y.value_counts(), table.coded
        self.label = str(counts.index[-1 if len(counts) == 2 else 0])
        self._hits: Mask = (table.y.iloc[self._rows].astype(str) == self.label).to_numpy()

    def of(self, name: str) -> Shape | None:
        """Numbers rise from left to right, and names come commonest first."""
        schema = self._coded.schema
        if name not in schema.names:
            return None
        column = schema.names.index(name)
        values = self._coded.values[self._rows, column]
        if not (known := ~np.isnan(values)).any():
            return None
        bins = _bins(values[known], is_nominal=schema.categories[column] is not None)
        rows = np.bincount(bins)
        rates = np.bincount(bins, self._hits[known]) / np.where(rows >= _FEWEST_ROWS, rows, np.nan)
        told = rates[~np.isnan(rates)]
        # One scale for all columns, so that a flat line means that the column tells nothing.
        top = min(1.0, 3 * float(self._hits.mean()))
        ends = (float(told.min()), float(told.max())) if len(told) else None
        return Shape(_bars(np.where(rows, rows / rows.max(), np.nan)), _bars(rates / top), ends)


def _bins(values: Floats, *, is_nominal: bool) -> np.ndarray:
    codes, distinct = pd.factorize(values, sort=True)
    if is_nominal:
        return np.argsort(np.argsort(-np.bincount(codes), kind="stable"))[codes].clip(0, _BINS - 1)
    if len(distinct) <= _BINS:
        return codes
    low, high = np.quantile(values, [0.01, 0.99])  # a wild value must not flatten the rest
    return np.searchsorted(np.linspace(low, high, _BINS + 1)[1:-1], values)


def _bars(heights: Floats) -> str:
    places = np.nan_to_num(heights * len(_BLOCKS)).astype(int).clip(0, len(_BLOCKS) - 1)
    return "".join(
        " " if np.isnan(h) else _BLOCKS[at] for h, at in zip(heights, places, strict=True)
    )
