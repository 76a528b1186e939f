"""Step 4: whom to trust for which rows, with the columns worth using beside it."""

from dataclasses import replace

from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical

from dstui.app.dialogs.viewer import Viewer
from dstui.app.keys import Key
from dstui.app.messages import Message, OpenOver, ShowEvidence, ShowTour, Tell
from dstui.app.state.jobs import Job, Jobs
from dstui.app.state.session import Results, Session
from dstui.app.steps.explore import dialogs
from dstui.app.steps.explore.guide import GUIDE
from dstui.app.steps.explore.pages import (
    OVER_TIME,
    REGIONS,
    SEGMENTS,
    Line,
    Page,
    PatternsPage,
    Place,
    SlicesPage,
)
from dstui.app.steps.explore.tour import Card, Tour, cards
from dstui.app.steps.step import Step
from dstui.app.steps.subsets.panes import SubsetsPanes
from dstui.app.widgets.table.pane import TablePane
from dstui.insight.segments import Segment
from dstui.reports.explore.plots import time_plot
from dstui.reports.findings import Finding
from dstui.reports.sheet import Sheet
from dstui.runs.run import Run
from dstui.settings import GRANULARITIES

_VIEW = Job("view", of_results=True)
_FEW_MODELS = 13
_NARROW = 120
_PATTERN_FILTER = "A class, disputed, overruled, or both: disputed Yes. Empty for all."
_TEXT_FILTER = "Lines that contain this text. Leave it empty for all."


class ExploreStep(Step):
    guide = GUIDE
    first_pane = "regions"

    def __init__(self, session: Session, jobs: Jobs) -> None:
        self._subsets = SubsetsPanes(session, jobs)
        super().__init__(session, jobs, [self._subsets])
        self._table, self._models = TablePane("regions"), TablePane("models")
        self._place = Place(view="paper") if session.view == "paper" else Place()
        self._run: Run | None = None
        self._built: tuple[object, Page] | None = None
        self._highlighted: tuple[Page, int, Line] | None = None

    def compose(self) -> ComposeResult:
        with Horizontal(classes="panes"):
            yield Vertical(self._table, self._models, id="left", classes="panes")
            yield self._subsets
        yield self.note

    @property
    def results(self) -> Results:
        assert self.session.results is not None
        return self.session.results

    def pane_ids(self) -> list[str]:
        own = ["regions", "models"] if self.results.run else []
        return [*own, *self._subsets.pane_ids()]

    def panes_in_view(self, offered: list[str]) -> list[str]:
        """On a narrow screen the columns' panes take it all, rather than crush the others."""
        theirs = self._subsets.pane_ids()
        return theirs if self.pane_id in theirs and self.app.size.width < _NARROW else offered

    def show(self) -> None:
        run, on_subsets = self.results.run, self.owner_of(self.pane_id) is self._subsets
        self._subsets.show(in_use=on_subsets)
        self.set_class(run is None, "stated")
        self.set_class(on_subsets, "on-subsets")
        self.set_class(self.app.size.width < _NARROW, "narrow")
        if run is None:
            self.note.say(*self._subsets.words())
            return
        self.set_class(len(run.history.names) > _FEW_MODELS, "many")
        line, page = self._line(run), self._page(run)
        words = line.words if line else page.no_line()
        self.note.say(*(self._subsets.words() if on_subsets else words))

    def hint(self, key: Key) -> str:
        place, run = self._place, self.results.run
        if key.action == "accept" and not place.view and place.tab == REGIONS:
            return "patterns"
        if key.action == "turn_tab" and run:
            return "" if place.view else self._tab_hint(run)
        if key.action == "view" and place.view == "paper":
            return "held-out view"
        return "" if key.action.startswith("only") and not place.view else key.hint

    def shared_hints(self) -> list[tuple[str, str]]:
        return [("Esc", "regions")] if self._place.view and self.pane is self._table else []

    def back(self) -> bool:
        place = self._place
        if place.view and self.results.run:
            self._go(Place(), place.within or 0)
        return bool(place.view and self.results.run)

    def receive(self, message: Message) -> None:
        if isinstance(message, ShowEvidence):
            self._show_evidence(message.finding)
        elif isinstance(message, ShowTour) and (run := self.results.run):
            self.results.unsaved = False  # nobody needs asking about the tour's run
            self.send(OpenOver("explore", Tour(cards(run), self._show_card)))

    def action_accept(self) -> None:
        if (run := self.results.run) and (line := self._line(run)):
            if self._place == Place():
                self._go(Place(view="held-out", within=self._table.row))
            else:
                self.app.push_screen(dialogs.rows_viewer(run, line))

    def action_rows(self) -> None:
        if (run := self.results.run) and (line := self._line(run)):
            self.app.push_screen(dialogs.rows_viewer(run, line))

    def action_turn_tab(self) -> None:
        if run := self.results.run:
            self._go(Place(self._next_tab(run)))

    def action_ask(self) -> None:
        def asked(segment: Segment) -> None:
            if now := self.session.finished_run:
                self.results.keep(now.asking(now.insight.text_of(segment)))
                self._go(Place(SEGMENTS))

        if run := self.session.finished_run:
            self.app.push_screen(dialogs.condition_form(run, "", asked))
        elif self.results.run:
            self.send(Tell("You can ask when the build has ended."))

    def action_only(self, kind: str) -> None:
        if self.results.run:
            if not self._place.view:
                self._go(Place(view="held-out"))
            now = self._table.arrangement
            self._table.rearrange(replace(now, filter="" if now.filter == kind else kind))

    def action_view(self) -> None:
        view = "held-out" if self._place.view == "paper" else "paper"
        self._open_patterns(Place(view=view, granularity=self._place.granularity))

    def action_granularity(self) -> None:
        if run := self.results.run:
            now = GRANULARITIES.index(self._place.granularity or run.plan.build.regions)
            following = GRANULARITIES[(now + 1) % len(GRANULARITIES)]
            self._open_patterns(Place(view="paper", granularity=following))

    def action_wrong_rows(self) -> None:
        if run := self.results.run:
            self.app.push_screen(dialogs.wrong_rows_viewer(run))

    def action_plot(self) -> None:
        if not (run := self.results.run):
            return
        page, column, names = self._page(run), self._table.column, run.history.names
        if isinstance(page, SlicesPage) and page.tab == OVER_TIME:
            model = names.index(column.title) if column and column.title in names else None
            note = "The leading models, and the one whose column was underlined."
            self.app.push_screen(Viewer(time_plot(run, page.slices, model), note))
        elif (line := self._line(run)) and run.insight.coded.schema.names:
            self.app.push_screen(dialogs.scatter_viewer(run, line))

    def _tabs(self, run: Run) -> list[str]:
        return [REGIONS, SEGMENTS, OVER_TIME] if run.dataset.time else [REGIONS, SEGMENTS]

    def _next_tab(self, run: Run) -> str:
        tabs = self._tabs(run)
        now = tabs.index(self._place.tab) if self._place.tab in tabs else 0
        return tabs[(now + 1) % len(tabs)]

    def _tab_hint(self, run: Run) -> str:
        following = self._next_tab(run)
        if following != SEGMENTS or not run.models:
            return following.lower()
        return f"segments ({len(run.asked) + len(run.insight.segments)})"

    def _go(self, place: Place, row: int = 0, pane: str = "regions") -> None:
        self._place, self.session.view = place, place.view or "held-out"
        if run := self.results.run:
            self._table.select(0)  # the old page's filter means nothing to the new one
            self._page(run)
            self._table.select(row)
        self.enter_pane(pane)

    def _open_patterns(self, place: Place) -> None:
        if run := self.session.finished_run:
            self.jobs.start(
                _VIEW,
                lambda _: run.regions(place.view or "held-out", place.granularity).interval,
                lambda _: self._go(place),
            )
        elif self.results.run:
            self.send(Tell("The paper's view needs the final fits. Wait for the build to end."))

    def _page(self, run: Run) -> Page:
        """It is put in the table too."""
        is_first = self._run is None or self._run.dataset is not run.dataset
        if self._run is None or run.insight is not self._run.insight:
            self._follow(run)
        place, narrow = self._place, self.app.size.width < _NARROW
        if place.view == "paper" and run.history.responses is None:
            place = Place()
        key = run.insight, bool(run.models), place, narrow, run.asked
        if self._built is None or self._built[0] != key:
            own = SlicesPage(run, place.tab, narrow)
            self._built = key, PatternsPage(run, place) if place.view else own
        page = self._built[1]
        self._table.matcher, self._table.exported = page.matcher, page.export
        self._table.filter_help = _PATTERN_FILTER if place.view else _TEXT_FILTER
        self._table.set_tabs([] if place.view else self._tabs(run), place.tab)
        status = page.status if run.models else "still building"
        self._table.show(page.sheet, status=status, empty=page.empty)
        if is_first and place == Place():
            self._table.select(_first_disputed(run))
        return page

    def _follow(self, run: Run) -> None:
        """A new run has other regions."""
        same_table = self._run and self._run.dataset is run.dataset
        self._run = run
        if self._place.within is not None or not (same_table or self._place.view == "paper"):
            self._place = Place()

    def _line(self, run: Run) -> Line | None:
        """The highlighted line, whose models are put in the lower pane."""
        page, row = self._page(run), self._table.row
        if row is None:
            self._highlighted = None
            self._models.show(Sheet("Models", 0, []))
            return None
        if self._highlighted is None or self._highlighted[:2] != (page, row):
            line = page.line(row)
            self._highlighted = page, row, line
            # The least trusted model stays in view, or a short pane would hide all dissent.
            self._models.show(line.models, pinned=int(line.pinned))
            self._models.select(0)
        return self._highlighted[2]

    def _show_card(self, card: Card) -> None:
        self._go(card.place, card.row, card.pane)

    def _show_evidence(self, finding: Finding) -> None:
        evidence, run = finding.evidence, self.results.run
        if self._place.view == "paper" and finding == replace(
            finding, evidence="regions", number=0
        ):
            self.enter_pane("regions")
        elif evidence == "segments" and run:
            self._go(Place(SEGMENTS), len(run.asked) + finding.number)
        elif run:
            row = finding.number or _first_disputed(run)
            self._go(
                Place(), row, self._subsets.pane_ids()[0] if evidence == "subsets" else "regions"
            )
        if evidence == "wrong rows":
            self.action_wrong_rows()
        elif evidence == "models" and run:
            self.app.push_screen(dialogs.models_viewer(run))


def _first_disputed(run: Run) -> int:
    """Where all agree there is no model to choose, so the cursor starts past those regions."""
    return next((n for n, region in enumerate(run.insight.broad.regions) if region.disputed), 0)
