"""The pane of predictions, which is a menu until there are rows."""

from rich.text import Text

from dstui.app.messages import Tell, send
from dstui.app.widgets.table.pane import TablePane
from dstui.reports.sheet import Sheet, text

_OFFERS = {
    "open": ("Open a file…", "Score new rows, and check that the run still holds."),
    "own_rows": ("Rank this table's rows", "A call list, from each row's held-out answer."),
    "type_row": ("Type a row…", "Score one case."),
}
_NAMES, _PURPOSES = zip(*_OFFERS.values(), strict=True)
_MENU = Sheet("Predict", len(_OFFERS), [text("", _NAMES), text(" ", _PURPOSES)])


class PredictionsPane(TablePane):
    cut = ""
    """The words on the line under the last row of a call list."""

    def lay_out(self, width: int, height: int) -> list[Text]:
        if not self.cut or self.sheet is _MENU:
            return super().lay_out(width, height)
        line = self.look.text(f" ── {self.cut} ".ljust(width - 1, "─"))
        line.truncate(width, overflow="ellipsis")
        line.stylize(self.look.colour("accent"))
        return [*super().lay_out(width, height - 1), line]

    @property
    def offer(self) -> str:
        """The action under the cursor of the menu."""
        return list(_OFFERS)[self.row or 0]

    def show_menu(self, first: str, status: str) -> None:
        is_new = self.sheet is not _MENU
        self.show(_MENU, status=status)
        if is_new:
            self.select(list(_OFFERS).index(first))

    def action_export(self) -> None:
        if self.sheet is _MENU:
            send(self, Tell("There is nothing to export yet. Enter chooses the rows to score."))
        else:
            super().action_export()
