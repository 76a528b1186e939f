"""The one table of the app. It draws only the rows in view, so their number costs nothing."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import ClassVar

from rich.cells import cell_len
from rich.text import Text
from textual.events import Click, MouseScrollDown, MouseScrollUp

from dstui.app.dialogs.form import Field, Form
from dstui.app.keys import ANY_TABLE, bindings
from dstui.app.messages import Moved, Tell, Work, Write, send
from dstui.app.state.jobs import Job
from dstui.app.widgets.pane import Pane
from dstui.app.widgets.table.rows import Arrangement, Matcher, RowText, Viewport
from dstui.reports.column_widths import Layout, fit
from dstui.reports.sheet import Column, Sheet, write_csv

_ARRANGED_AT_ONCE = 3_000
_ARRANGE = Job("arrange")


class TablePane(Pane):
    """`row` is the sheet's row under the cursor, however the rows are sorted and filtered."""

    BINDINGS: ClassVar = bindings(ANY_TABLE)
    COMPONENT_CLASSES: ClassVar = {"table--cursor"}

    def __init__(self, id: str | None = None) -> None:
        super().__init__(id)
        self.sheet = Sheet("", 0, [])
        self.arrangement = Arrangement()
        self.matcher: Matcher | None = None
        self.filter_help = "Rows that contain this text. Leave it empty for all."
        self.exported: Callable[[], Sheet] | None = None
        self.exported_rows: Callable[[Sequence[int]], Sequence[int]] = lambda rows: rows
        self._order: Sequence[int] = range(0)
        self._pinned = self._position = self._column = 0
        self._view = Viewport()
        self._status = self._empty = ""
        self._fitted: tuple[int, Layout] | None = None
        self._at_line: list[int] = []
        self._needed = self.sheet, 0, 0

    @property
    def row(self) -> int | None:
        return int(self._order[self._position]) if len(self._order) else None

    @property
    def column(self) -> Column | None:
        """The underlined column, as the sheet is laid out now."""
        if not self.sheet.columns:
            return None
        layout = self._layout(self.size.width or self.app.size.width)
        return layout.columns[self._column] if layout.columns else None

    def show(self, sheet: Sheet, *, pinned: int = 0, status: str = "", empty: str = "") -> None:
        """The last `pinned` rows stay in view. The cursor, the sort and the filter stay too."""
        self._pinned, self._status, self._empty = pinned, status, empty
        if sheet is not self.sheet:
            self.sheet, self._fitted = sheet, None
            self._order = self.arrangement.rows(sheet, self.matcher)
            self._position = max(0, min(self._position, len(self._order) - 1))
        self.redraw()

    def select(self, row: int) -> None:
        """Put the cursor on a row, undoing any sort or filter that might hide it."""
        self.arrangement, self._order = Arrangement(), range(self.sheet.n_rows)
        self._position = max(0, min(row, len(self._order) - 1))
        self.redraw()

    def rearrange(self, arrangement: Arrangement) -> None:
        sheet = self.sheet

        def arranged(order: Sequence[int]) -> None:
            if sheet is self.sheet:
                self.arrangement, self._order = arrangement, order
                self._move_to(0)

        if self.matcher or sheet.n_rows <= _ARRANGED_AT_ONCE:
            arranged(arrangement.rows(sheet, self.matcher))
        else:
            send(self, Work(_ARRANGE, lambda _: arrangement.rows(sheet, None), arranged))

    def lines_needed(self, width: int, most: int) -> int:
        """A filter does not count, so that the panes stay put while the user tries some."""
        if not self.sheet.columns:
            return len(self.look.sentence(self._empty).wrap(self.app.console, max(1, width - 2)))
        if not self.sheet.wraps or self.sheet.n_rows >= most:
            return min(most, self.sheet.n_rows + 1)
        if self._needed[:2] != (self.sheet, width):
            layout = fit(self.sheet, width - 1, cell_len, stacked=True)
            shown = layout.window(0, width - 1)
            text = RowText(layout, shown, self.sheet.wraps, self.look, self.app.console)
            lines = sum(len(text.lines(row)) for row in range(self.sheet.n_rows))
            self._needed = self.sheet, width, lines + len(text.header(None))
        return self._needed[2]

    def lay_out(self, width: int, height: int) -> list[Text]:
        if self.column is None:
            self.caption(self.sheet.title, self._status)
            self._at_line = []
            wrapped = self.look.sentence(self._empty).wrap(self.app.console, max(1, width - 2))
            return [Text(" ") + line for line in wrapped]
        layout = self._layout(width)
        columns = self._view.columns(layout, self._column, width - 1)
        text = RowText(layout, columns, self.sheet.wraps, self.look, self.app.console)
        lines = text.header(self._column if self.is_current else None)
        self._at_line = [-1] * len(lines)
        shown = self._view.rows(
            lambda position: text.lines(int(self._order[position])),
            len(self._order),
            self._pinned if self.arrangement == Arrangement() else 0,
            self._position,
            height - len(lines),
        )
        cursor = self.get_component_rich_style("table--cursor") if self.is_current else "bold"
        for position, texts in shown:
            here = position == self._position
            for i, line in enumerate(texts):
                if here and self.is_current and not self.look.colours:
                    line = Text(line.plain)  # the terminal's colours may not show on the cursor's
                marked = Text.assemble(">" if here and not i else " ", line)
                marked.truncate(width, pad=True)
                marked.style = cursor if here else ""
                lines.append(marked)
                self._at_line.append(position)
        if not len(self._order):
            lines.append(Text(" No row matches; Esc shows all." if self.sheet.n_rows else " None."))
        self.caption(self.sheet.title, self._subtitle(text, width))
        return lines

    def action_move(self, step: int) -> None:
        self._move_to(self._position + step)

    def action_page(self, step: int) -> None:
        self.action_move(step * max(1, len(set(self._at_line)) - 2))

    def action_top(self) -> None:
        self._move_to(0)

    def action_bottom(self) -> None:
        self._move_to(len(self._order) - 1)

    def action_column(self, step: int) -> None:
        self._column = max(0, self._column + step)
        self.redraw()
        send(self, Moved(self))

    def action_sort(self, falling: bool) -> None:
        if column := self.column:
            self.rearrange(replace(self.arrangement, column=column.title, falling=falling))

    def action_filter(self) -> None:
        def apply(values: list[str]) -> None:
            self.rearrange(replace(self.arrangement, filter=values[0].strip()))

        field = Field("Show", self.arrangement.filter, self.filter_help)
        self.app.push_screen(Form("Filter", [field], apply))

    def action_copy(self) -> None:
        if self.row is not None:
            self.app.copy_to_clipboard(
                "\t".join(c.text(self.row) for c in self.sheet.columns if not c.bar)
            )
            send(
                self, Tell("Sent the row to your terminal's clipboard. If it is not there, use e.")
            )

    def action_export(self) -> None:
        if self.sheet.n_rows:
            sheet, rows = self.sheet, self.exported_rows(self._order)
            whole = self.exported or (lambda: sheet)
            name = f"{self.id or 'rows'}.csv"
            send(self, Write("Export the table", name, lambda path: write_csv(whole(), path, rows)))

    def on_click(self, event: Click) -> None:
        offset = event.get_content_offset(self)
        if offset and offset.y < len(self._at_line) and self._at_line[offset.y] >= 0:
            self._move_to(self._at_line[offset.y])
            if event.chain == 2:
                self.app.simulate_key("enter")

    def on_mouse_scroll_down(self, event: MouseScrollDown) -> None:
        self.action_move(1)

    def on_mouse_scroll_up(self, event: MouseScrollUp) -> None:
        self.action_move(-1)

    def _move_to(self, position: int) -> None:
        self._position = max(0, min(position, len(self._order) - 1))
        self.redraw()
        send(self, Moved(self))

    def _layout(self, width: int) -> Layout:
        """Fitted once, and again if a figure in view is wider than those that were measured."""
        near = [int(r) for r in self._order[max(0, self._position - 45) : self._position + 45]]
        if not self._fitted or self._fitted[0] != width or self._outgrown(self._fitted[1], near):
            self._fitted = width, fit(self.sheet, width - 1, cell_len, near, stacked=True)
        layout = self._fitted[1]
        self._column = max(0, min(self._column, len(layout.columns) - 1))
        return layout

    def _outgrown(self, layout: Layout, rows: list[int]) -> bool:
        in_view = list(zip(layout.columns, layout.widths, strict=True))[self._view.first_column :][
            :30
        ]
        return any(c.right and len(c.text(row)) > w for c, w in in_view for row in rows)

    def _subtitle(self, text: RowText, width: int) -> str:
        arranged, total = self.arrangement, len(self._order)
        underlined = text.layout.columns[self._column]
        parts = [self._status]
        if self.is_current and text.layout.brief and underlined.short:
            parts.append(f"{underlined.short}: {underlined.title}")
        if arranged.filter:
            parts.append(f"{arranged.filter[:20]}: {total:,} match")
        if arranged.column is not None:
            parts.append(f"by {arranged.column} {'▼' if arranged.falling else '▲'}")
        if self._view.top or self._view.end < total:
            parts.append(f"{self._view.top + 1:,}-{self._view.end:,} of {total:,}")
        if hidden := len(text.layout.columns) - len(text.shown):
            parts.append(f"← → {hidden:,} more")
        parts = list(filter(None, parts))
        while len(parts) > 1 and cell_len(", ".join(parts)) > width - 4:
            parts.pop()
        return ", ".join(parts)
