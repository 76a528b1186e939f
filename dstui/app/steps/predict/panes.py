"""What Predict shows: its pane, which is a menu until there are rows, and the note under it."""

from rich.text import Text

from dstui.app.messages import Tell, send
from dstui.app.steps.predict.work import Answered, Checked
from dstui.app.widgets.table.pane import TablePane
from dstui.reports import check_page
from dstui.reports.call_list import CallList
from dstui.reports.comparison.sentences import short_name
from dstui.reports.listing_page import ListingPage
from dstui.reports.sheet import Sheet, percent, text
from dstui.words import column_of, good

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


def note_of_predictions(
    answered: Answered, page: ListingPage | CallList, row: int | None, checked: Checked | None
) -> list[str]:
    """Trouble first, then the row under the cursor, then the list as a whole."""
    said = ["" if row is None else page.row_sentence(row)]
    if isinstance(page, CallList):
        said += [page.reasons_sentence(), page.held_sentence()]
    elif page.sought is not None:
        said.append(page.ranking_sentence() + " c sets a capacity.")
    warnings = page.listing.warnings
    check = checked.check if checked else None
    if check and not check.ok:
        said.insert(0, f"! {check_page.trouble(check, brief=True)} Tab shows the check.")
        # The check says more of these columns than a warning does.
        named = {column.name for column in check.columns}
        warnings = [warning for warning in warnings if column_of(warning) not in named]
    elif check and check.outcome:
        said.append(good("Check OK") + f": {percent(check.outcome.own.accuracy)} right.")
    elif check and check.forecast:
        said.append(good("Check OK") + f": expect {percent(check.forecast.accuracy)} right.")
    run = answered.run
    if run.advised != answered.rule:
        said.append(f"The findings advise {short_name(run.advised)}: r switches to it.")
    return said + ["! " + warning for warning in warnings]


def note_of_check(checked: Checked, page: str) -> list[str]:
    check, more = checked.check, ""
    if page == "shares" and check.patterns:
        more = check_page.patterns_sentence(check.patterns)
    elif page == "changes" and check.harmless:
        more = check_page.harmless_sentence(check)
    return [check_page.verdict(check), more]
