"""Step 4: whom to trust for which rows, with the columns worth using beside it."""

from dataclasses import replace

from textual.app import ComposeResult
from textual.containers import Horizontal

from dstui.app.dialogs.viewer import Viewer
from dstui.app.keys import Key
from dstui.app.messages import Message, OpenOver, ShowEvidence, ShowTour, Tell
from dstui.app.state.jobs import Job, Jobs
from dstui.app.state.session import Results, Session
from dstui.app.steps.explore import dialogs
from dstui.app.steps.explore.dialogs import GroupsViewer, asked_viewer, column_form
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
from dstui.app.widgets.pane import Stack
from dstui.app.widgets.table.pane import TablePane
from dstui.insight.segments import Segment
from dstui.reports.cards import Finding
from dstui.reports.explore.plots import time_plot
from dstui.reports.sheet import Sheet
from dstui.runs.run import Run
from dstui.settings import GRANULARITIES

_VIEW = Job("view", of_results=True)
_NARROW = 120
_TAKEN_WIDTH = 112  # on a wide screen, by the list of regions and the panes beside it
_TAKING_TURNS = {"only('disputed')", "ask", "view", "by_group", "measures"}  # in the footer
_PATTERN_FILTER = "A class, disputed, overruled, or both: disputed Yes. Empty for all."
_TEXT_FILTER = "Lines that contain this text. Leave it empty for all."


class ExploreStep(Step):
    guide = GUIDE
    first_pane = "regions"

    def __init__(self, session: Session, jobs: Jobs) -> None:
        self._subsets = SubsetsPanes(session, jobs)
        super().__init__(session, jobs, [self._subsets])
        self._table, self._models = TablePane("regions"), TablePane("models")
        self._left = Stack(self._table, self._models, id="left", classes="panes")
        self._place = Place(view="paper") if session.view == "paper" else Place()
        self._run: Run | None = None
        self._built: tuple[object, Page] | None = None
        self._highlighted: tuple[Page, int, Line] | None = None

    def compose(self) -> ComposeResult:
        with Horizontal(classes="panes"):
            yield self._left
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
        """A narrow screen has the ranking beside the regions, or all of the columns' panes."""
        theirs, is_narrow = self._subsets.pane_ids(), self.app.size.width < _NARROW
        if self.pane_id in theirs:
            return theirs if is_narrow else offered
        waiting = ("measured", "values") if is_narrow else ("values",)  # for Tab to reach them
        return [pane for pane in offered if pane not in waiting]

    def show(self) -> None:
        run, on_subsets = self.results.run, self.owner_of(self.pane_id) is self._subsets
        self._subsets.show(in_use=on_subsets)
        self.set_class(run is None, "stated")
        self.set_class(on_subsets, "on-subsets")
        self.set_class(self.app.size.width < _NARROW, "narrow")
        if run is None:
            self.note.say(*self._subsets.words())
            return
        line, page = self._line(run), self._page(run)
        words = line.words if line else page.no_line()
        self.note.say(*(self._subsets.words() if on_subsets else words))
        self._left.share()

    def hint(self, key: Key) -> str:
        place, run = self._place, self.results.run
        if key.action == "accept" and not place.view and place.tab == REGIONS:
            return "detail"
        if key.action == "turn_tab" and run:
            return "" if place.view else self._next_tab(run).lower()
        if key.action == "view" and place.view == "paper":
            return "held-out view"
        return "" if key.action in _TAKING_TURNS - self._offered_here() else key.hint

    def _offered_here(self) -> set[str]:
        place, run = self._place, self.results.run
        if place.view:
            return {"only('disputed')", "ask", "view"}
        by_column = "by_group" if run and run.by_choices else ""
        if place.tab == SEGMENTS:
            return {"ask", "measures" if self._asked_segment() else by_column}
        return {by_column, "view" if place.tab == REGIONS else "ask"}

    def shared_hints(self) -> list[tuple[str, str]]:
        return [("Esc", "regions")] if self._place.view and self.pane is self._table else []

    def back(self) -> bool:
        place = self._place
        if place.view and self.results.run:
            self._go(Place(), min(place.within, default=0))
        return bool(place.view and self.results.run)

    def receive(self, message: Message) -> None:
        if isinstance(message, ShowEvidence):
            self._show_evidence(message.finding)
        elif isinstance(message, ShowTour) and (run := self.results.run):
            self.results.unsaved = False  # nobody needs asking about the tour's run
            self.send(OpenOver("explore", Tour(cards(run), self._show_card)))

    def action_accept(self) -> None:
        if (run := self.results.run) and (line := self._line(run)):
            if isinstance(page := self._page(run), SlicesPage) and page.tab == REGIONS:
                self._go(Place(view="held-out", within=page.numbers[self._table.row or 0]))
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

    def action_by_group(self) -> None:
        def chosen(column: str) -> None:
            if (now := self.session.finished_run) and column in now.by_choices:
                if column not in now.by:
                    self.results.keep(now.grouped_by(column))
                self.app.push_screen(GroupsViewer(now, column, self.action_by_group))

        if not (run := self.session.finished_run):
            self.send(Tell("Figures by group need a build that has ended."))
        elif run.by_choices:
            self.app.push_screen(column_form(run, chosen))
        else:
            self.send(Tell("The table has only answers and the class, so no column to group by."))

    def action_measures(self) -> None:
        if (run := self.results.run) and (segment := self._asked_segment()):
            self.app.push_screen(asked_viewer(run, segment))
        else:
            self.send(Tell("This is for rows that you ask about. Press a, and type a condition."))

    def _asked_segment(self) -> Segment | None:
        run, row = self.session.finished_run, self._table.row
        if run and row is not None and self._place == Place(SEGMENTS) and row < len(run.asked):
            return run.asked_segments[row]
        return None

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
            note = "The leading models. To add another, zoom with z and move to its column."
            self.app.push_screen(Viewer(time_plot(run, page.slices, model), note))
        elif (line := self._line(run)) and run.insight.coded.schema.names:
            self.app.push_screen(dialogs.scatter_viewer(run, line))

    def _tabs(self, run: Run) -> list[str]:
        return [REGIONS, SEGMENTS, OVER_TIME] if run.dataset.time else [REGIONS, SEGMENTS]

    def _next_tab(self, run: Run) -> str:
        tabs = self._tabs(run)
        now = tabs.index(self._place.tab) if self._place.tab in tabs else 0
        return tabs[(now + 1) % len(tabs)]

    def _go(self, place: Place, number: int = 0, pane: str = "regions") -> None:
        """To the line of the region, segment or period of this `number`."""
        self._place, self.session.view = place, place.view or "held-out"
        if run := self.results.run:
            self._table.select(0)  # the old page's filter means nothing to the new one
            page = self._page(run)
            self._table.select(page.row_of(number) if isinstance(page, SlicesPage) else number)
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
        place, (width, height) = self._place, self.app.size
        zoomed = self.has_class("zoomed") and self.pane_id == "regions"
        zoomed, spare = zoomed and width >= 80 and height >= 20, width - _TAKEN_WIDTH
        spare = spare if width >= _NARROW else 0
        if place.view == "paper" and run.history.responses is None:
            place = Place()
        key = run.insight, bool(run.models), place, zoomed, spare, run.asked
        before, row = self._built[1] if self._built else None, self._table.row
        if self._built is None or self._built[0] != key:
            own = SlicesPage(run, place.tab, zoomed, spare)
            self._built = key, PatternsPage(run, place) if place.view else own
        page = self._built[1]
        self._table.matcher, self._table.exported = page.matcher, page.export
        self._table.exported_rows = page.exported_rows
        self._table.filter_help = _PATTERN_FILTER if place.view else _TEXT_FILTER
        self._table.set_tabs([] if place.view else self._tabs(run), place.tab)
        status = page.status if run.models else "still building"
        self._table.show(page.sheet, status=status, empty=page.empty)
        if isinstance(page, SlicesPage) and page.tab == REGIONS:
            if is_first:
                self._table.select(page.row_of(_first_disputed(run)))
            elif isinstance(before, SlicesPage) and row and before.zoomed != zoomed:
                self._table.select(page.row_of(before.numbers[row][0]))  # lines may be shared
        return page

    def _follow(self, run: Run) -> None:
        """A new run has other regions."""
        same_table = self._run and self._run.dataset is run.dataset
        self._run = run
        if self._place.within or not (same_table or self._place.view == "paper"):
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
