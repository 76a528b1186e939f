"""Which of a table's columns fit a width, and how wide each is."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from dstui.reports.sheet import Column, Sheet

_MEASURED_ROWS = 60
_NARROWEST_TEXT = 10
_WRAPPED_TEXT = 32
_WIDEST_SCROLLED = 30
# The most optional columns kept, whether texts are brief, and the gap between columns.
_RETREAT = [
    (most_optional, brief, gap)
    for most_optional, brief in [(2, False), (1, False), (1, True), (0, True)]
    for gap in (2, 1)
]


@dataclass(frozen=True)
class Layout:
    columns: list[Column]
    widths: list[int]
    brief: bool
    gap: int


def fit(
    sheet: Sheet, width: int, measure: Callable[[str], int] = len, also: Iterable[int] = ()
) -> Layout:
    """Give up the least first. A table that still does not fit is left wider, to be scrolled.

    Widths are measured on the first rows, the last one, and `also` these.
    """
    rows = {*range(min(sheet.n_rows, _MEASURED_ROWS)), *range(sheet.n_rows)[-1:], *also}

    def natural(column: Column, brief: bool) -> int:
        texts = [column.title, *(column.text(row, brief=brief) for row in rows)]
        return max(map(measure, texts))

    full = [natural(column, False) for column in sheet.columns]
    short = [natural(c, True) if c.brief else w for c, w in zip(sheet.columns, full, strict=True)]
    for most_optional, brief, gap in _RETREAT:
        kept = [i for i, column in enumerate(sheet.columns) if column.optional <= most_optional]
        columns = [sheet.columns[i] for i in kept]
        widths = [(short if brief else full)[i] for i in kept]
        excess = sum(widths) + gap * (len(widths) - 1) - width
        wrapping = [i for i, column in enumerate(columns) if column.title == sheet.wraps]
        if excess <= sum(max(0, widths[i] - _WRAPPED_TEXT) for i in wrapping):
            break
    texts = wrapping or [i for i, column in enumerate(columns) if not column.right]
    if excess > sum(max(0, widths[i] - _NARROWEST_TEXT) for i in texts) and len(columns) > 4:
        return Layout(columns, [min(w, _WIDEST_SCROLLED) for w in widths], brief, 2)
    for _ in range(excess if texts else 0):
        widest = max(texts, key=widths.__getitem__)
        widths[widest] = max(1, widths[widest] - 1)
    return Layout(columns, widths, brief, gap)
