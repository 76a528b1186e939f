"""Step 4: the regions and their models, with the ranked subsets beside them."""

from dataclasses import replace
from functools import partial

from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical

from dstui.app.dialogs.viewer import ScatterViewer, Viewer
from dstui.app.messages import (
    Message,
    OpenOver,
    ShowEvidence,
    ShowTour,
)
from dstui.app.state.jobs import RANK, Job, Jobs
from dstui.app.state.session import Results, Session
from dstui.app.steps.explore.guide import GUIDE
from dstui.app.steps.explore.tour import Card, Tour, cards
from dstui.app.steps.step import Step
from dstui.app.steps.subsets.panes import SubsetsPanes
from dstui.app.widgets.bars import Hint, Legend
from dstui.app.widgets.table.pane import TablePane
from dstui.reports import region_sheets, region_words
from dstui.runs.run import Run
from dstui.selection.describe import Description
from dstui.selection.regions import Regions
from dstui.settings import GRANULARITIES

_VIEW, _DESCRIBE = Job("view", of_results=True), Job("describe", of_results=True)
_FEW_MODELS = 11
_ROWS_NOTE = (
    "Line is the row's place in the file. Vote is what most models said while the row was held "
    "out, and Right is how often a model got it right then."
)
_WRONG_NOTE = (
    "No model ever got these rows right while they were held out. Check their labels: such rows "
    "are often mislabelled. Vote is what most models said instead."
)
_FILTER_HELP = "A class's name or letter, disputed, overruled, or both: disputed A. Empty for all."


class ExploreStep(Step):
    guide = GUIDE
    first_pane = "regions"

    def __init__(self, session: Session, jobs: Jobs) -> None:
        self._subsets = SubsetsPanes(session, jobs)
        super().__init__(session, jobs, [self._subsets])
        self._table, self._models, self._legend = (
            TablePane("regions"),
            TablePane("models"),
            Legend(),
        )
        self._table.filter_help = _FILTER_HELP
        self._granularity: str | None = None
        self._regions: Regions | None = None
        self._region: int | None = None
        self._described: dict[int, Description | None] = {}

    def compose(self) -> ComposeResult:
        with Horizontal(classes="panes"):
            yield Vertical(self._table, self._models, id="left", classes="panes")
            yield self._subsets
        yield from (self._legend, self.note)

    @property
    def results(self) -> Results:
        assert self.session.results is not None
        return self.session.results

    def pane_ids(self) -> list[str]:
        own = ["regions", "models"] if self.results.run else []
        return [*own, *self._subsets.pane_ids()]

    def show(self) -> None:
        self._subsets.show()
        run = self.results.run
        self.set_class(run is None, "stated")
        if run is None:
            self._legend.show([])
            self.note.say(*self._subsets.words())
            return
        self.set_class(len(run.history.names) > _FEW_MODELS, "many")
        regions = self._show_regions(run)
        about_region = self._show_region(run, regions)
        if self.owner_of(self.pane_id) is self._subsets:
            self.note.say(*self._subsets.words(), *(about_region if self.roomy else []))
        else:
            self.note.say(*about_region, self._subsets.advice() if self.roomy else "")

    def shared_hints(self) -> list[Hint]:
        return [("/", "filter"), ("[ ]", "sort")] if self.pane is self._table else []

    def receive(self, message: Message) -> None:
        if isinstance(message, ShowEvidence):
            self._show_evidence(message.finding.evidence, message.finding.region)
        elif isinstance(message, ShowTour) and (run := self.results.run):
            self.jobs.cancel(RANK)
            self.results.unsaved = False  # nobody needs asking about the tour's run
            self.send(OpenOver("explore", Tour(cards(run), self._show_card)))

    def _show_card(self, card: Card) -> None:
        self.results.take(replace(self.results.plan, rank=card.ranking.settings), card.ranking)
        self._show_evidence("regions", card.region)
        self.enter_pane(card.pane)

    def _show_evidence(self, evidence: str, region: int) -> None:
        self.session.view = "held-out" if region else self.session.view
        self.enter_pane(evidence if evidence in ("models", "subsets") else "regions")
        self._table.select(region)
        self.changed()
        if evidence == "wrong rows":
            self.action_wrong_rows()
        elif evidence == "models" and self.results.run:
            note = "Weight is the model's mean say in DW. Alone counts rows that only it got right."
            self.app.push_screen(Viewer(region_sheets.contributions_sheet(self.results.run), note))

    def action_accept(self) -> None:
        run, regions, region = self.results.run, self._regions, self._table.row
        if run and regions and region is not None:
            title = f"Rows of region {region + 1}"
            sheet = region_sheets.rows_sheet(run, regions.rows_of(region), title)
            self.app.push_screen(Viewer(sheet, _ROWS_NOTE))

    def action_only(self, kind: str) -> None:
        if self.results.run:
            now = self._table.arrangement
            self._table.rearrange(replace(now, filter="" if now.filter == kind else kind))
            self.enter_pane("regions")

    def action_view(self) -> None:
        self._switch("paper" if self.session.view == "held-out" else "held-out", self._granularity)

    def action_granularity(self) -> None:
        if run := self.results.run:
            now = GRANULARITIES.index(self._granularity or run.plan.build.regions)
            self._switch("paper", GRANULARITIES[(now + 1) % len(GRANULARITIES)])

    def action_wrong_rows(self) -> None:
        if run := self.results.run:
            title = "Rows that every model gets wrong"
            sheet = region_sheets.rows_sheet(run, run.history.always_wrong, title)
            self.app.push_screen(Viewer(sheet, _WRONG_NOTE))

    def action_scatter(self) -> None:
        run, regions, region = self.results.run, self._regions, self._table.row
        if run and regions and region is not None:
            schema, description = run.dataset.training.coded.schema, run.describe(regions, region)
            title = f"Region {region + 1} among the other rows, marked by true class"
            self.app.push_screen(
                ScatterViewer(
                    partial(region_words.scatter, run, regions.of_row == region, title),
                    region_words.telling_columns(run, description),
                    len(schema.names),
                    region_words.rule_sentence(description, schema),
                )
            )

    def _switch(self, view: str, granularity: str | None) -> None:
        run = self.results.run

        def switched(_: object) -> None:
            self.session.view, self._granularity = view, granularity
            self._table.action_top()

        if run:
            self.jobs.start(_VIEW, lambda _: run.regions(view, granularity).interval, switched)

    def _show_regions(self, run: Run) -> Regions:
        view = self.session.view if run.history.responses is not None else "held-out"
        regions, sheet = run.regions(view, self._granularity), self._table.sheet
        if regions is not self._regions:
            self._regions, self._region, self._described = regions, None, {}
            self._table.matcher = partial(region_sheets.matching_regions, run, regions)
            self._table.exported = partial(region_sheets.regions_export, run, regions)
            sheet = region_sheets.regions_sheet(run, regions)
        status = f"by {self._granularity or run.plan.build.regions}" if view == "paper" else ""
        self._table.show(sheet, status=status if run.models else "still building")
        return regions

    def _show_region(self, run: Run, regions: Regions) -> list[str]:
        """Fill the models pane and the legend, and return the region's sentences."""
        region = self._table.row
        if region is None:
            self._region = None
            self._models.show(replace(self._models.sheet, title="Models", n_rows=0))
            return ["No region matches the filter. Esc shows all of them again."]
        if region != self._region:
            self._region = region
            # The least trusted model stays in view, or a short pane would hide all dissent.
            sheet = region_sheets.local_models_sheet(run, regions, region)
            self._models.show(sheet, pinned=int(regions.dissent[region] > 0))
            self._models.select(0)
            self._legend.show(region_sheets.legend(run, regions.patterns[region]))
            if region not in self._described:
                self._describe(run, regions, region)
        words = [region_words.trust_sentence(run, regions, region)]
        if region in self._described:
            schema = run.dataset.training.coded.schema
            words.append(region_words.rule_sentence(self._described[region], schema))
        return words

    def _describe(self, run: Run, regions: Regions, region: int) -> None:
        described = self._described

        def done(description: Description | None) -> None:
            described[region] = description
            self.changed()

        self.jobs.start(_DESCRIBE, lambda _: run.describe(regions, region), done)
