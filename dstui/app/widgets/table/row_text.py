"""A sheet's rows as lines of text."""

from dataclasses import dataclass

from rich.cells import cell_len
from rich.console import Console
from rich.text import Text

from dstui.app.setting_words import in_keys
from dstui.app.widgets.styles import Styles
from dstui.reports.column_widths import Layout, stacked_heading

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
