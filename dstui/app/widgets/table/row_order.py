"""Which rows of a sheet are shown, and in what order."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from dstui.reports.sheet import Sheet

Matcher = Callable[[str], Any]
"""From a filter's text to a NumPy mask over the rows."""


@dataclass(frozen=True)
class Arrangement:
    """`column` is the title of the column to sort by."""

    column: str | None = None
    falling: bool = False
    filter: str = ""

    def rows(self, sheet: Sheet, matcher: Matcher | None) -> Sequence[int]:
        if self == Arrangement():
            return range(sheet.n_rows)
        import numpy as np  # the first paint does without it

        order: Any = np.arange(sheet.n_rows)
        for column in (column for column in sheet.columns if column.title == self.column):
            if column.order is not None:
                order = column.order[::-1] if self.falling else column.order
            else:
                values = [column.cell(row) for row in range(sheet.n_rows)]
                known = [row for row, value in enumerate(values) if value is not None]
                known.sort(key=lambda row: _sortable(values[row]), reverse=self.falling)
                gaps = [row for row, value in enumerate(values) if value is None]
                order = np.array(known + gaps, dtype=int)
        if self.filter:
            mask = matcher(self.filter) if matcher else _containing(sheet, self.filter)
            order = order[np.asarray(mask, dtype=bool)[order]]
        return order


def _containing(sheet: Sheet, wanted: str) -> list[bool]:
    return [
        any(wanted.casefold() in column.text(row).casefold() for column in sheet.columns)
        for row in range(sheet.n_rows)
    ]


def _sortable(value: Any) -> Any:
    return value.casefold() if isinstance(value, str) else value
