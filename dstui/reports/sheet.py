"""A table of results, the same for the app, the commands, HTML and CSV."""

import csv
import io
from collections.abc import Callable, Iterable, Sequence, Sized
from dataclasses import dataclass
from numbers import Real
from pathlib import Path
from typing import Any, cast

from dstui.files import replacing
from dstui.reports.bars import Bar
from dstui.safe_text import printable, spreadsheet_text
from dstui.words import Styled, from_parts

Document = dict[str, Any]
"""What a command prints with --json. Its keys are promised: add, but never rename."""


NARROWEST_BAR = 12


def percent(share: float) -> str:
    """Never rounds a doubt away."""
    return tenths(min(share, 0.999)) if 0.995 <= share < 1 else f"{share:.0%}"


def tenths(share: float) -> str:
    return f"{share:.1%}"


def span(interval: Sequence[float]) -> str:
    return f"{min(interval[0], 0.99) * 100:.0f}-{interval[1] * 100:.0f}%"


def points(difference: float) -> str:
    return f"{round(difference * 100, 1) + 0.0:+.1f}"


def points_span(interval: Sequence[float]) -> str:
    return f"{points(interval[0])} to {points(interval[1])}"


def whole(number: float) -> str:
    return f"{number:,.0f}" if number < 1e6 else f"{number:.0e}".replace("+0", "").replace("+", "")


def duration(seconds: float) -> str:
    return f"{max(1, round(seconds))} s" if seconds < 90 else f"{round(seconds / 60):,} min"


@dataclass(frozen=True)
class Column:
    """`cell` gives a row's plain value, which is exported; `show` gives the text that is shown.

    Where room is short, columns with `optional=2` go first, then `brief` replaces the text, and
    then columns with `optional=1` go. `unclipped` replaces a text that would still be cut short.
    `order` is the rows in rising order, where it is known. `short` is the title in brief.

    `shade` gives a cell's goodness from 0 to 1, and `flag` a sign to show before it. A column with
    a `bar` draws that in place of its text, between the `ends` of its scale.
    """

    title: str
    cell: Callable[[int], Any]
    show: Callable[[Any], str] = str
    right: bool = False
    optional: int = 0
    brief: Callable[[int], str] | None = None
    order: Any = None
    unclipped: Callable[[int], str] | None = None
    short: str | None = None
    shade: Callable[[int], float | None] | None = None
    flag: Callable[[int], str] | None = None
    bar: Callable[[int], Bar | None] | None = None
    ends: tuple[str, str] = "", ""

    def heading(self, *, brief: bool = False, width: int = NARROWEST_BAR) -> str:
        title = printable(self.short if brief and self.short else self.title)
        low, high = self.ends
        room = width - len(low) - len(high)
        return low + title.center(room) + high if self.bar and room > len(title) + 1 else title

    def text(self, row: int, *, brief: bool = False, width: int = NARROWEST_BAR) -> str:
        """Safe to print, and `Styled` if it has tones. Only a bar heeds `width`."""
        if self.bar:
            bar = self.bar(row)
            return bar.drawn(width) if bar else ""
        if brief and self.brief:
            shown = self.brief(row)
        elif (value := self.cell(row)) is None:
            return ""
        else:
            shown = value if self.show is str and isinstance(value, str) else self.show(value)
        if self.flag:
            shown = self.flag(row) + shown
        if isinstance(shown, Styled):
            return from_parts((printable(words), tone) for words, tone in shown.parts)
        return printable(shown)


@dataclass(frozen=True)
class Sheet:
    """`wraps` is the title of a column whose long texts go on over several lines.

    The first `frozen` columns stay in view while the others scroll.
    """

    title: str
    n_rows: int
    columns: Sequence[Column]
    wraps: str | None = None
    frozen: int = 0


def text(title: str, values: Any, **options: Any) -> Column:
    return Column(title, values.__getitem__, **options)


def figure(title: str, values: Any, show: Callable[[Any], str] = whole, **options: Any) -> Column:
    return Column(title, values.__getitem__, show, right=True, **options)


def write_csv(sheet: Sheet, path: str | Path, rows: Iterable[int] | None = None) -> None:
    """Figures are written in full, shares as fractions, and an interval as two columns."""
    columns = [column for column in sheet.columns if not column.bar]  # bars repeat figures
    pairs = [_holds_intervals(column, sheet.n_rows) for column in columns]
    header = [
        f"{column.title}{end}"
        for column, pair in zip(columns, pairs, strict=True)
        for end in ((" low", " high") if pair else ("",))
    ]
    with replacing(path) as file:
        stream = io.TextIOWrapper(file, "utf-8", errors="backslashreplace", newline="")
        writer = csv.writer(stream)
        writer.writerow(map(_field, header))
        for row in range(sheet.n_rows) if rows is None else rows:
            cells: list[Any] = []
            for column, pair in zip(columns, pairs, strict=True):
                value = column.cell(row)
                cells.extend(((None, None) if value is None else value) if pair else [value])
            writer.writerow(map(_field, cells))
        stream.detach()


def _holds_intervals(column: Column, n_rows: int) -> bool:
    cells = (cell for cell in map(column.cell, range(n_rows)) if cell is not None)
    first = next(cells, None)
    is_pair = isinstance(first, Sized) and len(first) == 2
    numbers = is_pair and all(isinstance(end, Real) for end in cast(Iterable[Any], first))
    return numbers or column.show in (span, points_span)


def _field(value: Any) -> Any:
    return spreadsheet_text(value) if isinstance(value, str) else value
