"""Which of a table's columns fit a width, and how wide each is."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

from dstui.reports.sheet import Column, Sheet

_MEASURED_ROWS = 60
_NARROWEST_TEXT = 10
_WRAPPED_TEXT = 32
_NARROWEST_WRAPPED = 18
_WIDEST_SCROLLED = 30
_NARROWEST_FROZEN = 24
_WIDEST_BAR = 60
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
    frozen: int = 0

    def span(self, shown: Iterable[int]) -> int:
        return sum(self.widths[i] + self.gap for i in shown) - self.gap

    def window(self, first: int, width: int) -> list[int]:
        """The frozen columns, and from `first` on those that fit whole; one at least."""
        shown = list(range(self.frozen))
        for i in range(max(first, self.frozen), len(self.columns)):
            if len(shown) > self.frozen and self.span([*shown, i]) > width:
                break
            shown.append(i)
        return shown

    def pages(self, width: int) -> Iterator[list[int]]:
        """Windows that together hold every column, for where nothing can scroll."""
        shown = self.window(0, width)
        yield shown
        while shown and shown[-1] + 1 < len(self.columns):
            shown = self.window(shown[-1] + 1, width)
            yield shown


def fit(
    sheet: Sheet,
    width: int,
    measure: Callable[[str], int] = len,
    also: Iterable[int] = (),
    *,
    stacked: bool = False,
) -> Layout:
    """Give up the least first. A table that still does not fit is left wider, to be scrolled.

    Widths are measured on the first rows, the last one, and `also` these. With `stacked`, a
    heat map's headings take two lines.
    """
    rows = {*range(min(sheet.n_rows, _MEASURED_ROWS)), *range(sheet.n_rows)[-1:], *also}

    def natural(column: Column, brief: bool) -> int:
        heading = stacked_heading(column) if stacked else ()
        texts = [
            *(heading or [column.heading(brief=brief)]),
            *(column.text(row, brief=brief) for row in rows),
        ]
        return max(map(measure, texts))

    full = [natural(column, False) for column in sheet.columns]
    short = [
        natural(column, True) if column.brief or column.short else whole
        for column, whole in zip(sheet.columns, full, strict=True)
    ]
    for most_optional, brief, gap in _RETREAT:
        kept = [i for i, column in enumerate(sheet.columns) if column.optional <= most_optional]
        columns = [sheet.columns[i] for i in kept]
        widths = [(short if brief else full)[i] for i in kept]
        excess = sum(widths) + gap * (len(widths) - 1) - width
        wrapping = [i for i, column in enumerate(columns) if column.title == sheet.wraps]
        if excess <= sum(max(0, widths[i] - _WRAPPED_TEXT) for i in wrapping):
            break
    worded = [i for i, column in enumerate(columns) if not (column.right or column.bar)]
    texts = wrapping or worded
    frozen = sum(i < sheet.frozen for i in kept)
    if frozen:  # the frozen texts give way only so far, and then the others scroll
        least = min(_NARROWEST_FROZEN, width // 2)
        _narrow(widths, [i for i in texts if i < frozen], excess, least)
    elif excess > sum(max(0, widths[i] - _NARROWEST_TEXT) for i in texts) and len(columns) > 4:
        return Layout(columns, [min(w, _WIDEST_SCROLLED) for w in widths], brief, 2)
    else:  # a text that wraps gives way first, but not down to a word a line
        left = _narrow(widths, wrapping, excess, _NARROWEST_WRAPPED)
        _narrow(widths, texts, _narrow(widths, worded, left, _NARROWEST_WRAPPED), 1)
    stretching = [i for i, column in enumerate(columns) if column.bar]
    for i in stretching:
        widths[i] = min(_WIDEST_BAR, widths[i] + max(0, -excess) // len(stretching))
    return Layout(columns, widths, brief, gap, frozen)


def stacked_heading(column: Column) -> tuple[str, ...]:
    """The two lines of a shaded column's title, if it has several words and no short form."""
    words = column.heading().split()
    if column.short or not column.shade or len(words) < 2:
        return ()
    splits = ((" ".join(words[:at]), " ".join(words[at:])) for at in range(1, len(words)))
    return min(splits, key=lambda lines: max(map(len, lines)))


def _narrow(widths: list[int], among: list[int], excess: int, least: int) -> int:
    """Takes from the widest, down to `least`, and returns the excess that is left."""
    while excess > 0 and among:
        widest = max(among, key=widths.__getitem__)
        if widths[widest] <= max(1, least):
            break
        widths[widest], excess = widths[widest] - 1, excess - 1
    return excess
