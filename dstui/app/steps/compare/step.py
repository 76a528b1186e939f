"""Step 5: does combining the models pay, and where should the thresholds lie?"""

from dataclasses import replace

from textual.app import ComposeResult

from dstui import engine
from dstui.app.dialogs.form import settings_form
from dstui.app.dialogs.viewer import Viewer
from dstui.app.keys import Key
from dstui.app.messages import Build, Go, OpenOver, Tell
from dstui.app.state.jobs import BUILD, COSTS, Job, Jobs
from dstui.app.state.session import Session
from dstui.app.steps.compare.guide import GUIDE
from dstui.app.steps.compare.pages import RULES_PAGE, Pages, pages_of
from dstui.app.steps.step import Step
from dstui.app.widgets.pane import ProgressPane
from dstui.compare.results import Comparison, Cut
from dstui.decide.policy import Cutoff
from dstui.insight.insight import Insight
from dstui.plan import Plan
from dstui.progress import Monitor
from dstui.reports.comparison.sheets import size_plot
from dstui.reports.route_page import routing_of
from dstui.runs.run import Run

_QUICK = Job("quick comparison", of_results=True)
_THOROUGH = Job("compare", cancellable=True, long=True, of_results=True)
_QUESTION = "Does combining the models beat choosing one?"
_THOROUGH_NOTE = (
    f"{_QUESTION} The thorough comparison holds rows out, builds a whole new history on the rest, "
    "and scores each rule on the rows held out, several times over."
)
_SIZE_NOTE = "Each point is the mean over the same held-out splits, with a history of that size."


class CompareStep(Step):
    guide = GUIDE
    first_pane = "frontier"

    def __init__(self, session: Session, jobs: Jobs) -> None:
        super().__init__(session, jobs)
        self._progress, self._pages = ProgressPane("comparing"), Pages()
        self._tried: Insight | None = None
        self._problem = ""

    def compose(self) -> ComposeResult:
        yield from (self._progress, *self._pages.panes, self.note)

    @property
    def _comparison(self) -> Comparison | None:
        """None also while a thorough one is under way."""
        run = self.session.run
        return run.comparison if run and _THOROUGH not in self.jobs.running else None

    @property
    def _offered(self) -> dict[str, list[str]]:
        run, comparison = self.session.run, self._comparison
        return pages_of(run, comparison) if run and comparison else {}

    @property
    def _page(self) -> str:
        return next(
            (page for page, ids in self._offered.items() if self.pane_id in ids), RULES_PAGE
        )

    @property
    def _moves_threshold(self) -> bool:
        return bool(self._comparison and self._comparison.curve and self.pane_id != "referrals")

    def pane_ids(self) -> list[str]:
        if _THOROUGH in self.jobs.running:
            return ["comparing"]
        if not self._comparison:
            return ["methods"]
        return [pane for panes in self._offered.values() for pane in panes]

    def panes_in_view(self, offered: list[str]) -> list[str]:
        """One page at a time. With room, the rules stay above it."""
        if not self._comparison:
            return offered
        pages = self._offered
        if not self.roomy or "Route" in pages:
            return pages[self._page]
        other = next(page for page in pages if page != RULES_PAGE)
        return ["methods", *pages[other if self._page == RULES_PAGE else self._page]]

    def hint(self, key: Key) -> str:
        comparison = self._comparison
        if key.action == "accept":
            return key.hint
        if not comparison or (key.action == "thorough" and not comparison.quick):
            return ""
        if (
            key.action == "shift(1)"
            and "Route" in self._offered
            and self._page in ("Route", RULES_PAGE)
        ):
            return "spend"
        return "to a person" if key.action == "shift(1)" and not self._moves_threshold else key.hint

    def show(self) -> None:
        run, comparison = self.session.run, self._comparison
        if _THOROUGH in self.jobs.running:
            progress = self.jobs.progress.get(_THOROUGH)
            self._progress.show("Comparing the rules", progress, self.jobs.started[_THOROUGH])
            self.note.say(_THOROUGH_NOTE)
        elif run and comparison:
            labels, referral = run.dataset.labels, comparison.referral_at(run.threshold)
            cut = _cut(run, comparison)
            self._pages.arrange(run, comparison, roomy=self.roomy)
            self._pages.fill_decision(run)
            self._pages.fill(comparison, labels, referral, cut)
            if self._page in ("Route", "Ship"):
                self.note.say(*self._pages.say_decision(run))
            else:
                self.note.say(*self._pages.say(self._page, comparison, labels, referral, cut))
        elif run:
            self._compare_at_once(run)
            self._pages.wait(self._problem or "Comparing the rules…")
            self.note.say(_QUESTION)

    def action_accept(self) -> None:
        self.send(Go("predict"))

    def action_promise(self) -> None:
        if not (results := self.session.results):
            return

        def build(plan: Plan) -> None:
            self.session.return_to_table(results)
            self.session.plan = plan.given(spend=None)
            self.send(Build())

        why = "Give a share such as 2%, or leave it empty for no promise."
        self.app.push_screen(
            settings_form("A promise", ["max_errors"], results.plan, (), build, why)
        )

    def action_thorough(self) -> None:
        if self._comparison and not self._comparison.quick:
            self.send(Tell("This is the thorough comparison."))
        else:
            self._compare_thoroughly(by_size=False)

    def action_by_size(self) -> None:
        if self._comparison and self._comparison.sizes:
            self.send(OpenOver("compare", Viewer(size_plot(self._comparison), _SIZE_NOTE)))
        else:
            self._compare_thoroughly(by_size=True)

    def action_next_method(self) -> None:
        table = self._pages.methods
        table.select(((table.row or 0) + 1) % max(1, table.sheet.n_rows))
        self.changed()

    def action_shift(self, step: int) -> None:
        results, run, comparison = self.session.results, self.session.run, self._comparison
        if not (results and run and comparison):
            return
        if (routing := routing_of(run)) and self._page in ("Route", RULES_PAGE):
            stops = sorted({route.spend for route in (*routing.routes.landmarks(), routing.route)})
            at = max(0, min(stops.index(routing.route.spend) + step, len(stops) - 1))
            results.keep(run.spending(stops[at]))
            self.enter_pane("frontier")
            return
        if self._moves_threshold and comparison.positive is not None:
            cut = comparison.cut_after(_cut(run, comparison), step)
            results.keep(
                replace(run, cutoff=Cutoff(comparison.positive, cut.threshold) if cut else None)
            )
            self.enter_pane(self.pane_id if self._page == "Threshold" else "threshold")
            return
        referrals = comparison.referrals
        at = referrals.index(comparison.referral_at(run.threshold)) + step
        chosen = referrals[max(0, min(at, len(referrals) - 1))]
        results.keep(run.with_comparison(comparison, chosen.kept))
        self.enter_pane("referrals")

    def _compare_at_once(self, run: Run) -> None:
        """For a run that was saved without one. Once, so that a failure is not tried for ever."""
        if run.insight is self._tried and (self._problem or _QUICK in self.jobs.running):
            return
        self._tried, self._problem = run.insight, ""

        def done(compared: Run) -> None:
            results, now = self.session.results, self.session.run
            if compared.comparison is None:
                self._problem = "There are too few rows to hold any out and compare."
            elif results and now and now.insight is run.insight:
                results.of = replace(now, comparison=now.comparison or compared.comparison)
            self.changed()

        def failed(problem: str) -> None:
            self._problem = problem
            self.changed()

        self.jobs.start(_QUICK, run.compared, done, failed)

    def _compare_thoroughly(self, *, by_size: bool) -> None:
        results, run = self.session.results, self.session.run
        if _THOROUGH in self.jobs.running or not (results and run):
            return
        if BUILD in self.jobs.running or COSTS in self.jobs.running:
            self.send(Tell("The run is being changed. Compare once that has ended."))
            return

        def work(monitor: Monitor) -> Comparison:
            self.session.check_trust(run.plan)
            context = self.jobs.context(monitor)
            return engine.compare(run.dataset, run.plan, context, by_size=by_size)

        def done(comparison: Comparison) -> None:
            if now := results.run:
                results.keep(now.with_comparison(comparison, now.kept))
            self.changed()
            if by_size:
                self.action_by_size()

        self.jobs.start(_THOROUGH, work, done)
        self.changed()


def _cut(run: Run, comparison: Comparison) -> Cut | None:
    return comparison.cut_at(run.cutoff.chance) if run.cutoff else None
