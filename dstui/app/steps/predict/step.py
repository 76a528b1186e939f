"""Step 6: score rows, rank them, and check that the run still holds on them."""

from collections.abc import Callable
from functools import partial

from textual.app import ComposeResult

from dstui.app.dialogs.viewer import Viewer
from dstui.app.keys import Key
from dstui.app.messages import OpenOver
from dstui.app.state.jobs import Job, Jobs
from dstui.app.state.session import Session
from dstui.app.steps.predict import forms, work
from dstui.app.steps.predict.guide import GUIDE
from dstui.app.steps.predict.panes import PredictionsPane, note_of_check, note_of_predictions
from dstui.app.steps.step import Step
from dstui.app.widgets.bars import Hint
from dstui.app.widgets.table.pane import TablePane
from dstui.app.widgets.table.rows import Arrangement
from dstui.check.batch import Batch
from dstui.progress import Monitor
from dstui.reports.call_list import CallList
from dstui.reports.comparison.sentences import short_name
from dstui.reports.explore.plots import rows_sheet
from dstui.reports.listing_page import ListingPage
from dstui.reports.predictions import prediction_sentence, predictions_export
from dstui.reports.sheet import Sheet
from dstui.runs.calls import classes_by_interest, sought_class
from dstui.runs.run import Run
from dstui.runs.scoring import supporting_rows
from dstui.tables.settings import ReadSettings

_PREDICT = Job("predict", cancellable=True, of_results=True)
_CHECK = Job("check", cancellable=True, of_results=True)
_SUPPORT = Job("support", of_results=True)
_TABS = {
    "predictions": "Answers",
    "changes": "Changes",
    "shares": "Regions",
    "scores": "Accuracy",
    "holds": "Segments",
}


class PredictStep(Step):
    guide = GUIDE
    first_pane = "predictions"

    def __init__(self, session: Session, jobs: Jobs) -> None:
        super().__init__(session, jobs)
        self._table = PredictionsPane("predictions")
        self._pages = {id: TablePane(id).add_class("check") for id in list(_TABS)[1:]}
        self._latest: work.Answered | None = None
        self._checked: work.Checked | None = None
        self._page: ListingPage | CallList | None = None
        self._asked_of: object = None
        self._typed: dict[str, str] = {}

    def compose(self) -> ComposeResult:
        yield from (self._table, *self._pages.values(), self.note)

    @property
    def _run(self) -> Run:
        assert self.session.run is not None
        return self.session.run

    @property
    def _answered(self) -> work.Answered | None:
        """It outlives a change of costs, after which the rows are answered again."""
        latest, run = self._latest, self.session.run
        return latest if latest and run and latest.run.models is run.models else None

    def pane_ids(self) -> list[str]:
        pages = list(self._checked.pages) if self._answered and self._checked else []
        return pages if pages and self._page is None else ["predictions", *pages]

    def panes_in_view(self, offered: list[str]) -> list[str]:
        if not self.roomy:
            return [self.pane_id]
        return offered[:2] if self.pane_id == "predictions" else [offered[0], self.pane_id]

    def hint(self, key: Key) -> str:
        if self._answered is None:
            return "choose" if key.action == "accept" else ""
        if key.action in ("accept", "rank", "type_row") and self.pane is not self._table:
            return ""
        return "" if key.action == "accept" and not self._answered.has_support else key.hint

    def shared_hints(self) -> list[Hint]:
        return [("e", "export")] if self._answered else []

    def back(self) -> bool:
        """To the choice of rows."""
        had_rows, self._latest = self._answered is not None, None
        if had_rows:
            self.changed()
        return had_rows

    def show(self) -> None:
        answered, table = self._answered, self._table
        if answered and _deciding(self._run) != self._asked_of:
            self._answer(lambda: answered.source)
        busy = "scoring…" if _PREDICT in self.jobs.running else ""
        checked = self._checked if answered else None
        for id, pane in {"predictions": table, **self._pages}.items():
            tabs = [_TABS[offered] for offered in self.pane_ids()] if checked else []
            pane.set_tabs([] if self.roomy and pane is table else tabs, _TABS[id])
        if answered is None:
            table.show_menu("open" if sought_class(self._run) is None else "own_rows", busy)
            self.note.say("Each row gets an answer, the chance of each class, and its region.")
            return
        if shown := self._page:
            busy = busy or ("checking…" if _CHECK in self.jobs.running else "")
            table.show(shown.sheet, status=busy or f"by {short_name(answered.rule)}")
            self.note.say(*note_of_predictions(answered, shown, table.row, checked))
        if checked:
            for id, sheet in checked.pages.items():
                self._pages[id].show(sheet)
            if self.pane_id in checked.pages or shown is None:
                self.note.say(*note_of_check(checked, self.pane_id))

    async def action_accept(self) -> None:
        answered, row = self._answered, self._table.row
        if answered is None:
            await self.run_action(self._table.offer)
        elif row is not None and self.pane is self._table:
            run, shown = answered.run, answered.calls or answered
            if shown.rows is None or shown.listing is None or not answered.has_support:
                return
            rows = shown.rows
            note = prediction_sentence(
                run, shown.listing.answers.rows(slice(row, row + 1)), rows.lines[row]
            )

            def find(_: object) -> Sheet:
                behind = supporting_rows(run, rows, row, answered.rule)
                title = f"Training rows behind line {rows.lines[row]}"
                return rows_sheet(run, behind, title)

            def done(sheet: Sheet) -> None:
                self.send(OpenOver("predict", Viewer(sheet, note)))

            self.jobs.start(_SUPPORT, find, done)

    def action_open(self) -> None:
        def read(reading: ReadSettings, answer_files: list[str]) -> None:
            self._answer(partial(work.read_file, self._run, reading, answer_files))

        self.app.push_screen(forms.file_form(self._run, read))

    def action_type_row(self) -> None:
        training = self._run.dataset.training
        self.app.push_screen(
            forms.row_form(training, self._typed, lambda row: self._answer(lambda: row))
        )

    def action_own_rows(self) -> None:
        self._answer(lambda: "own rows")

    def action_rank(self) -> None:
        answered = self._answered
        if answered and answered.listing is None:
            return

        def choose(wanted: work.Wanted) -> None:
            if answered and answered.run is self._run:
                self.jobs.start(_PREDICT, partial(work.ranked, answered, wanted), self._take)
            else:
                self._answer(lambda: answered.source if answered else "own rows", wanted=wanted)

        now = answered.wanted if answered else work.Wanted()
        sought = classes_by_interest(self._run)[0] if now.sought is None else now.sought
        self.app.push_screen(forms.calls_form(self._run, sought, now.capacity, choose))

    def action_rule(self) -> None:
        if answered := self._answered:
            first = [self._run.rule, self._run.advised]
            turns = list(dict.fromkeys(first + forms.deciders(self._run)))
            after = turns.index(answered.rule) + 1 if answered.rule in turns else 0
            self._answer(lambda: answered.source, turns[after % len(turns)])

    def action_model(self) -> None:
        answered = self._answered
        source = answered.source if answered else "own rows"
        choose = partial(self._answer, lambda: source)
        self.app.push_screen(forms.model_form(self._run, choose))

    def _answer(
        self,
        read: Callable[[], work.Source],
        rule: str | None = None,
        wanted: work.Wanted | None = None,
    ) -> None:
        run, before, self._asked_of = self._run, self._answered, _deciding(self._run)
        loaded = self.session.results.source if self.session.results else None
        keeps_rule = before and before.run.rule == run.rule
        chosen = rule or (before.rule if before and keeps_rule else run.rule)

        def answer(monitor: Monitor) -> work.Answered:
            answered = work.answer(run, read(), chosen, monitor, loaded.table if loaded else None)
            return work.ranked(answered, wanted or _wanted_of(answered, before), monitor)

        self.jobs.cancel(_CHECK)
        self.jobs.start(_PREDICT, answer, self._take)

    def _take(self, answered: work.Answered) -> None:
        before, run, table = self._answered, answered.run, self._table
        same_rows = before is not None and before.source is answered.source
        self._latest, self._page, order = answered, None, Arrangement()
        if not same_rows:
            self._checked, self.pane_id = None, "predictions"
        if answered.calls:
            self._page = CallList(run, answered.calls)
        elif answered.listing:
            self._page = ListingPage(run, answered.listing, sought := answered.wanted.sought)
            if sought is not None:
                order = Arrangement(self._page.chance_title(sought), True)
        if page := self._page:
            table.exported = partial(_export, page, answered)
            table.cut = page.capacity_line() if isinstance(page, CallList) else ""
            table.show(page.sheet)
            same_list = same_rows and before is not None and before.wanted == answered.wanted
            if not same_list or (order.column and table.arrangement != order):
                table.rearrange(order)
        only_ranked = before is not None and same_rows and before.listing is answered.listing
        if isinstance(answered.source, Batch) and not only_ranked:
            checking = partial(work.check_file, run, answered.source, answered.rule)
            self.jobs.start(_CHECK, checking, self._take_check)

    def _take_check(self, checked: work.Checked) -> None:
        self._checked = checked


def _wanted_of(answered: work.Answered, before: work.Answered | None) -> work.Wanted:
    """The same rows stay ranked as they were, unless new costs give a reason to rank them."""
    run = answered.run
    if (
        before
        and before.source is answered.source
        and (before.run.insight is run.insight or before.wanted.sought is not None)
    ):
        return before.wanted
    return work.Wanted(classes_by_interest(run)[0] if answered.rows is None else sought_class(run))


def _export(page: ListingPage | CallList, answered: work.Answered) -> Sheet:
    if isinstance(page, CallList):
        return page.export()
    if answered.rows is None:
        return page.own_export()
    return predictions_export(page.run, answered.rows, page.answers)


def _deciding(run: Run) -> object:
    """All of a run that its answers depend on."""
    return run.insight, run.rule, run.threshold, run.cutoff
