"""How a file was read: as a table, in words and as JSON."""

from dataclasses import asdict
from typing import NamedTuple

import numpy as np
import pandas as pd

from dstui.arrays import Floats, Mask
from dstui.errors import counted, listed
from dstui.reports.sheet import Document, Sheet, figure, text
from dstui.reports.visual_columns import sparkline
from dstui.safe_text import spoken
from dstui.tables.table import Table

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
        return Shape(
            sparkline(np.where(rows, rows / rows.max(), np.nan)), sparkline(rates / top), ends
        )


def _bins(values: Floats, *, is_nominal: bool) -> np.ndarray:
    codes, distinct = pd.factorize(values, sort=True)
    if is_nominal:
        return np.argsort(np.argsort(-np.bincount(codes), kind="stable"))[codes].clip(0, _BINS - 1)
    if len(distinct) <= _BINS:
        return codes
    low, high = np.quantile(values, [0.01, 0.99])  # a wild value must not flatten the rest
    return np.searchsorted(np.linspace(low, high, _BINS + 1)[1:-1], values)


_EXAMPLES = 4


def column_kind(table: Table, name: str) -> str:
    if table.y is not None and name == table.y.name:
        return "class"
    if name not in table.X:
        return "set aside"
    return table.schema.kinds[table.schema.names.index(name)]


def columns_sheet(name: str, cells: pd.DataFrame, table: Table | None) -> Sheet:
    """The class column comes first. Without a table, as after an error, there are only values."""
    kinds = {column: column_kind(table, column) if table else "" for column in cells}
    names = sorted(kinds, key=lambda column: kinds[column] != "class")
    reasons = {column.name: column.reason for column in table.set_aside} if table else {}
    gaps = table.X.isna().sum().to_dict() if table else {}

    def values(column: str) -> str:
        if column in reasons:
            return reasons[column]
        if table and kinds[column] == "numeric":
            return f"{table.X[column].min():.6g} to {table.X[column].max():.6g}"
        if table and kinds[column] == "date":
            return f"{table.X[column].min().date()} to {table.X[column].max().date()}"
        seen = table.X[column].dropna() if table and column in table.X else cells[column]
        distinct = seen[seen != ""].value_counts().loc[lambda rows: rows > 0].index
        more = len(distinct) - _EXAMPLES
        return ", ".join(distinct[:_EXAMPLES]) + (f" and {more:,} more" if more > 0 else "")

    columns = [
        text("Column", names),
        text("Kind", [kinds[column] for column in names]),
        figure("Gaps", [gaps.get(column) or None for column in names]),
        text("Values", [values(column) for column in names]),
    ]
    return Sheet(f"Columns of {name}", len(names), columns, wraps="Values")


def class_counts(table: Table) -> dict[str, int]:
    return {} if table.y is None else table.y.value_counts().sort_index().to_dict()


def table_sentence(table: Table) -> str:
    counts = class_counts(table)
    classes = listed(f"{spoken(label)} ({count:,})" for label, count in counts.items())
    target = "" if table.y is None else f" To predict: {table.y.name}. Its classes are {classes}."
    return f"{counted(len(table.X), 'row')} and {counted(table.X.shape[1], 'column')}.{target}"


def table_document(table: Table) -> Document:
    return {
        "rows": len(table.X),
        "target": None if table.y is None else table.y.name,
        "classes": class_counts(table),
        "columns": [
            {"name": name, "kind": column_kind(table, name), "missing": gaps}
            for name, gaps in table.X.isna().sum().to_dict().items()
        ],
        "set_aside": [asdict(column) for column in table.set_aside],
    }
