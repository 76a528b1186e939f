"""Step 5: does combining the models pay, and which rows should go to a person?"""

from textual.app import ComposeResult
from textual.containers import Horizontal

from dstui import engine
from dstui.app.dialogs.viewer import Viewer
from dstui.app.keys import Key
from dstui.app.messages import Go, OpenOver, Tell
from dstui.app.state.jobs import BUILD, Job, Jobs
from dstui.app.state.session import Session
from dstui.app.steps.compare.guide import GUIDE
from dstui.app.steps.step import Step
from dstui.app.widgets.plot import PlotPane
from dstui.app.widgets.progress import ProgressPane
from dstui.app.widgets.table.pane import TablePane
from dstui.compare.results import Comparison
from dstui.progress import Monitor
from dstui.reports import verdict
from dstui.reports.sheet import Sheet

_COMPARE = Job("compare", cancellable=True, long=True, of_results=True)
_PURPOSE = (
    "Does combining the models beat choosing one? Compare holds rows out, builds a whole new "
    "history on the rest, and scores each rule on the rows held out, several times over."
)
_SIZE_NOTE = "Each point is the mean over the same held-out splits, with a history of that size."


class CompareStep(Step):
    guide = GUIDE
    first_pane = "methods"

    def __init__(self, session: Session, jobs: Jobs) -> None:
        super().__init__(session, jobs)
        self._progress, self._methods = ProgressPane("comparing"), TablePane("methods")
        self._confusion, self._referrals = TablePane("confusion"), PlotPane("referrals")

    def compose(self) -> ComposeResult:
        yield from (self._progress, self._methods)
        yield Horizontal(self._referrals, self._confusion, classes="panes")
        yield self.note

    @property
    def _comparison(self) -> Comparison | None:
        return self.session.run.comparison if self.session.run else None

    @property
    def _comparing(self) -> bool:
        return _COMPARE in self.jobs.running

    def pane_ids(self) -> list[str]:
        if self._comparing:
            return ["comparing"]
        return ["methods", "referrals", "confusion"] if self._comparison else ["methods"]

    def hint(self, key: Key) -> str:
        if self._comparing:
            return ""
        if key.action == "accept":
            return "predict" if self._comparison else key.hint
        return key.hint if self._comparison else ""

    def show(self) -> None:
        comparison, run = self._comparison, self.session.run
        if self._comparing:
            progress = self.jobs.progress.get(_COMPARE)
            self._progress.show("Comparing the rules", progress, self.jobs.started[_COMPARE])
            self.note.say(_PURPOSE)
        elif comparison and run:
            chosen = comparison.referrals[self._referral(comparison)]
            self._methods.show(verdict.methods_sheet(comparison))
            confusion = verdict.confusion_sheet(comparison, run.dataset.labels)
            row = min(self._confusion.row or 0, confusion.n_rows - 1)
            self._confusion.show(confusion, status=confusion.columns[0].text(row))
            self._referrals.show(verdict.referral_plot(comparison, chosen), "█ is your choice")
            how = " Press + to send the least confident." if chosen.kept == 1 else ""
            warnings = [f"! {warning}" for warning in comparison.warnings]
            self.note.say(
                verdict.verdict(comparison),
                verdict.referral_sentence(comparison, chosen) + how,
                *warnings,
            )
        else:
            self._methods.show(Sheet("Compare", 0, []), empty=_PURPOSE)
            self.note.say("Enter starts. It takes up to ten times as long as the build did.")

    def action_accept(self) -> None:
        if self._comparison and not self._comparing:
            self.send(Go("predict"))
        else:
            self._compare(by_size=False)

    def action_by_size(self) -> None:
        if self._comparison and self._comparison.sizes:
            self.send(OpenOver("compare", Viewer(verdict.size_plot(self._comparison), _SIZE_NOTE)))
        else:
            self._compare(by_size=True)

    def action_refer(self, step: int) -> None:
        results, run = self.session.results, self.session.run
        if results and run and (comparison := run.comparison):
            at = max(0, min(self._referral(comparison) + step, len(comparison.referrals) - 1))
            run.threshold = comparison.referrals[at].confidence if at else None
            results.unsaved = True
            self.changed()

    def _referral(self, comparison: Comparison) -> int:
        threshold = self.session.run and self.session.run.threshold
        thresholds = [referral.confidence for referral in comparison.referrals]
        return thresholds.index(threshold) if threshold and threshold in thresholds else 0

    def _compare(self, *, by_size: bool) -> None:
        results, run = self.session.results, self.session.run
        if self._comparing or not (results and run):
            return
        if BUILD in self.jobs.running:
            self.send(Tell("A build is running. Compare once it has ended."))
            return

        def work(monitor: Monitor) -> Comparison:
            self.session.check_trust(run.plan)
            context = self.jobs.context(monitor)
            return engine.compare(run.dataset, run.plan, context, by_size=by_size)

        def done(comparison: Comparison) -> None:
            run.comparison, results.unsaved = comparison, True
            self.changed()
            if by_size:
                self.action_by_size()

        self.jobs.start(_COMPARE, work, done)
        self.changed()
