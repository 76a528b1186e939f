"""The pane of predictions, which is a menu until there are rows."""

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
