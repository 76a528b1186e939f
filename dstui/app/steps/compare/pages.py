"""Compare's pages: which panes each has, and what they show and say."""

from dataclasses import replace

from dstui.app.widgets.pane import Pane, PlotPane
from dstui.app.widgets.table.pane import TablePane
from dstui.compare.results import Comparison, Cut, Referral
from dstui.decide.route.words import summary
from dstui.reports import route_page, shipping
from dstui.reports.comparison import sentences, sheets
from dstui.reports.comparison.sentences import Method, methods_of, verdict
from dstui.reports.route_page import routing_of
from dstui.reports.sheet import Sheet
from dstui.runs.run import Run
from dstui.words import faint

RULES_PAGE = "Rules"
_STEP_WIDTH = 52


def pages_of(run: Run, comparison: Comparison) -> dict[str, list[str]]:
    """Each page's tab and panes. A page whose figures are lacking is left out."""
    pages = {"Ship": ["challenges"]} if run.challenges else {}
    pages = {"Route": ["frontier", "steps"]} if routing_of(run) else pages
    pages[RULES_PAGE] = ["methods"]
    if comparison.curve:
        pages["Threshold"] = ["threshold", "confusion"]
        pages["Classes"] = ["classes"]
    elif comparison.methods["dw"].recall:
        pages["Classes"] = ["classes", "confusion"]
    else:
        pages["Classes"] = ["confusion"]
    if comparison.methods["dw"].calibration:
        pages["Calibration"] = ["calibration"]
    return pages | {"Referral": ["referrals"]}


class Pages:
    def __init__(self) -> None:
        self.methods, self._classes = TablePane("methods"), TablePane("classes")
        self._threshold, self._confusion = PlotPane("threshold"), TablePane("confusion")
        self._calibration, self._referrals = PlotPane("calibration"), PlotPane("referrals")
        self._frontier, self._steps = PlotPane("frontier"), TablePane("steps")
        self._challenges = TablePane("challenges")
        self._run: Run | None = None
        self._shown: tuple[object, ...] = ()
        self._comparison: Comparison | None = None
        self._roomy = False

    @property
    def panes(self) -> list[Pane]:
        return [
            *(self._frontier, self._steps, self._challenges),
            *(self.methods, self._threshold, self._classes, self._confusion),
            *(self._calibration, self._referrals),
        ]

    def method(self, comparison: Comparison) -> Method:
        """The one under the cursor of the first page."""
        methods = methods_of(comparison)
        return methods[min(self.methods.row or 0, len(methods) - 1)]

    def wait(self, message: str) -> None:
        self._comparison = self.methods.styles.height = None
        self.methods.set_tabs((), "")
        self.methods.show(Sheet(RULES_PAGE, 0, []), empty=message)

    def arrange(self, run: Run, comparison: Comparison, *, roomy: bool) -> None:
        """A page's first pane has the tabs. With room, the rules have a place of their own."""
        pages = pages_of(run, comparison)
        tabs = {panes[0]: page for page, panes in pages.items()}
        if is_apart := roomy and "Route" not in pages:
            del tabs["methods"]
        for pane in self.panes:
            pane.set_tabs(
                list(tabs.values()) if pane.id in tabs else (), tabs.get(str(pane.id), "")
            )
        self.methods.styles.height = len(methods_of(comparison)) + 3 if is_apart else None
        if roomy != self._roomy:  # the tabs are drawn when a pane is next filled
            self._roomy, self._comparison = roomy, None

    def fill_decision(self, run: Run) -> None:
        """The route, or the challenges to the model in use."""
        if run is self._run and self._comparison:
            return
        self._run = run
        if routing := routing_of(run):
            plot = route_page.frontier_plot(routing)
            self._frontier.show(replace(plot, title="Route"), plot.title)
            self._steps.show(steps := route_page.steps_sheet(routing))
            long = sum(len(step.sentence) > _STEP_WIDTH for step in routing.route.steps)
            self._steps.styles.height = steps.n_rows + long + 3
        elif run.challenges:
            sheet = shipping.challenges_sheet(run)
            self._challenges.show(replace(sheet, title="Ship"), status=sheet.title)

    def say_decision(self, run: Run) -> list[str]:
        if routing := routing_of(run):
            return [" ".join(summary(routing.routes, routing.route)[:3])]
        chosen = shipping.ranked(run)[self._challenges.row or 0]
        if self._challenges.row:
            return [shipping.challenge_sentence(run, chosen), faint(shipping.KEY)]
        return [shipping.decision(run), *shipping.harm_sentences(run)]

    def fill(
        self, comparison: Comparison, labels: list[str], referral: Referral, cut: Cut | None
    ) -> None:
        if comparison is not self._comparison:
            self._comparison, self._shown = comparison, ()
            sheet = sheets.methods_sheet(comparison)
            status = f"{sheet.title}; {sheets.HINDSIGHT}"
            self.methods.show(replace(sheet, title=RULES_PAGE), status=status)
            self._confusion.set_class(bool(comparison.curve), "two-classes")
        method = self.method(comparison)
        if self._shown == (method.title, referral, cut):
            return
        self._shown = method.title, referral, cut
        self._confusion.show(sheets.confusion_sheet(comparison, labels, cut))
        if comparison.curve:
            plot = sheets.catch_plot(comparison, labels, cut)
            self._threshold.show(replace(plot, title="Threshold"), plot.title)
        if method.score.recall:
            sheet = sheets.classes_sheet(comparison, labels, method)
            self._classes.show(replace(sheet, title="Classes"), status=sheet.title)
        if method.score.calibration:
            plot = sheets.calibration_plot(comparison, method, labels)
            self._calibration.show(replace(plot, title="Calibration"), plot.title)
        plot = sheets.referral_plot(comparison, referral)
        self._referrals.show(
            replace(plot, title="Referral"), f"{plot.title}; {sheets.CHOSEN} is your choice"
        )

    def say(
        self,
        page: str,
        comparison: Comparison,
        labels: list[str],
        referral: Referral,
        cut: Cut | None,
    ) -> list[str]:
        method = self.method(comparison)
        if page == "Threshold":
            catches, stakes = sentences.threshold_sentences(comparison, labels, cut)
            return [catches, stakes, faint("+ flags more rows and - fewer. Predict follows.")]
        if page == "Classes":
            return [sentences.method_sentence(comparison, method)]
        if page == "Calibration" and not method.score.calibration:
            return [
                f"This saved comparison has no chances for {method.name}. Press t for a new one."
            ]
        if page == "Calibration":
            return [sentences.calibration_sentence(comparison, method, labels)]
        if page == "Referral":
            how = "+ sends more rows to a person and - fewer. Predict marks them."
            return [sentences.referral_sentence(comparison, referral), faint(how)]
        warnings = ["! " + warning for warning in comparison.warnings]
        measure = faint(sentences.measure_sentence(comparison, labels))
        return [verdict(comparison, labels), *(warnings or [measure])]
