"""Which rows and columns of a sheet are in view, in what order, and as what text."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

from rich.cells import cell_len
from rich.console import Console
from rich.text import Text

from dstui.app.setting_words import in_keys
from dstui.app.widgets.styles import Styles
from dstui.reports.column_widths import Layout, stacked_heading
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


Shown = list[tuple[int, list[Text]]]
"""Positions with their lines. The blank lines above pinned rows have position -1."""


@dataclass
class Viewport:
    """`top` is the first position in view, and `end` is just past the last one that scrolls."""

    top: int = 0
    end: int = 0
    first_column: int = 0

    def columns(self, layout: Layout, cursor: int, width: int) -> list[int]:
        self.first_column = min(self.first_column, cursor)
        while self.first_column < cursor and cursor not in layout.window(self.first_column, width):
            self.first_column += 1
        return layout.window(self.first_column, width)

    def rows(
        self, draw: Callable[[int], list[Text]], total: int, pinned: int, cursor: int, room: int
    ) -> Shown:
        """The last `pinned` positions stay in view, if there is room for more than them."""
        lines_at = cache(draw)
        scrolling = max(0, total - pinned) if room > 3 else total
        fixed = [(position, lines_at(position)) for position in range(scrolling, total)]
        room -= sum(len(lines) for _, lines in fixed)
        anchor = min(cursor, scrolling - 1)
        self.top = max(0, anchor - room + 1, min(self.top, anchor, scrolling - room))
        while self.top < anchor and room < sum(
            len(lines_at(position)) for position in range(self.top, anchor + 1)
        ):
            self.top += 1
        shown: Shown = []
        for position in range(self.top, scrolling):
            if len(lines_at(position)) > room and shown:
                break
            shown.append((position, lines_at(position)[: max(1, room)]))
            room -= len(shown[-1][1])
        if len(shown) == scrolling:
            self.end = total
            return shown + fixed
        self.end = self.top + len(shown)
        return [*shown, (-1, [Text()] * room), *fixed]


_ROOMY = 24


@dataclass(frozen=True)
class RowText:
    """Draws the columns of a layout that are `shown`."""

    layout: Layout
    shown: list[int]
    wraps: str | None
    look: Styles
    console: Console

    def header(self, underlined: int | None) -> list[Text]:
        if not any(column.title.strip() for column in self.layout.columns):
            return []
        upper, lower = [], []
        for i in self.shown:
            column = self.layout.columns[i]
            heading = column.heading(brief=self.layout.brief, width=self.layout.widths[i])
            above, heading = stacked_heading(column) or ("", heading)
            cell = Text(heading, "not bold" if column.bar else "")
            if i == underlined:
                cell.highlight_regex(r"\S.*\S|\S", "underline")
            upper.append(Text(above))
            lower.append(cell)
        is_stacked = any(map(stacked_heading, self.layout.columns))
        return [
            Text.assemble(" ", self._joined(cells), style=f"bold {self.look.colour('faint')}")
            for cells in ([upper, lower] if is_stacked else [lower])
        ]

    def lines(self, row: int) -> list[Text]:
        """One line, or several where the wrapping column's text is long. Figures go on the last."""
        columns = [self.layout.columns[i] for i in self.shown]
        widths = [self.layout.widths[i] for i in self.shown]
        cells = []
        for column, width in zip(columns, widths, strict=True):
            text = column.text(row, brief=self.layout.brief, width=width)
            if column.unclipped and cell_len(text) > width:
                text = column.unclipped(row)
            cells.append(self.look.text(in_keys(text) if column.title == self.wraps else text))
        at = next((i for i, column in enumerate(columns) if column.title == self.wraps), None)
        if at is None or cells[at].cell_len <= widths[at]:
            return [self._joined(cells, row)]
        # A narrow column borrows the whole line, and the figures may get one of their own.
        borrows = widths[at] < _ROOMY and not self.layout.frozen
        room = self.layout.span(self.shown[at:]) if borrows else widths[at]
        indent = "" if at else " "  # with no column before it, so that rows can be told apart
        parts = list(cells[at].wrap(self.console, max(1, room - len(indent))))
        for part in parts:
            part.rstrip()
        parts[1:] = [Text(indent) + part for part in parts[1:]]
        if parts[-1].cell_len > widths[at]:
            parts.append(Text())
        lines = []
        for i, part in enumerate(parts):
            before = [Text() for _ in range(at)] if i else cells[:at]
            after = [cell if i == len(parts) - 1 else Text() for cell in cells[at + 1 :]]
            if part.cell_len > widths[at]:
                lines.append(self._joined(before) + " " * (self.layout.gap if at else 0) + part)
            else:
                lines.append(self._joined([*before, part, *after], row))
        return lines

    def _joined(self, cells: list[Text], shaded_row: int | None = None) -> Text:
        line, gap, shades = Text(), self.layout.gap, []
        for i, cell in zip(self.shown, cells, strict=False):
            column, width = self.layout.columns[i], self.layout.widths[i]
            line.append(" " * gap if i != self.shown[0] else "")
            cell.truncate(width, overflow="ellipsis")
            cell.align("right" if column.right else "left", width)
            start = len(line)
            line.append_text(cell)
            goodness = column.shade(shaded_row) if column.shade and shaded_row is not None else None
            if goodness is not None:  # the shades meet in the gaps
                shades.append((goodness, max(0, start - (gap + 1) // 2), len(line) + gap // 2))
        line.append(" " * (gap // 2) if shades else "")
        for goodness, start, end in shades:
            line.stylize(self.look.shade(goodness), start, end)
        return line
