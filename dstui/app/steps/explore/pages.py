"""What Explore's upper pane can list. Each page also says what goes with its highlighted line."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from dstui.arrays import Integers, Mask
from dstui.insight.conditions import Where
from dstui.reports.explore import heat_maps, patterns, slices
from dstui.reports.explore.sentences import by_cost, typical_sentence
from dstui.reports.explore.slices import Slice
from dstui.reports.findings import specialist_sentence
from dstui.reports.sheet import Sheet
from dstui.runs.run import Run
from dstui.selection.regions import Regions

REGIONS, SEGMENTS, OVER_TIME = "Regions", "Segments", "Over time"
_ASK = "Press a to ask about rows of your own choice."


@dataclass(frozen=True)
class Place:
    """Where the user is: on a tab or, with a `view`, among the exact patterns.

    `within` confines the patterns to one broad region.
    """

    tab: str = REGIONS
    view: str | None = None
    granularity: str | None = None
    within: int | None = None


@dataclass(frozen=True, eq=False)
class Line:
    """The highlighted line: its rows, its models and its sentences."""

    name: str
    rows: Integers
    models: Sheet
    words: list[str]
    pinned: bool
    where: Where = ()


@dataclass(frozen=True, eq=False)
class SlicesPage:
    run: Run
    tab: str
    narrow: bool
    matcher = None

    @cached_property
    def slices(self) -> list[Slice]:
        if self.tab == SEGMENTS:
            return (
                slices.segment_slices(self.run, self.run.asked_segments) if self.run.models else []
            )
        return (slices.region_slices if self.tab == REGIONS else slices.period_slices)(self.run)

    @cached_property
    def sheet(self) -> Sheet:
        if not self.slices:
            return Sheet(self.tab, 0, [])
        if self.tab == SEGMENTS and self.narrow:
            segments = [*self.run.asked_segments, *self.run.insight.segments]
            return heat_maps.segment_list(self.run, self.slices, segments)
        heading = {REGIONS: "When", SEGMENTS: "Segment", OVER_TIME: "Period"}[self.tab]
        return heat_maps.heat_map(self.run, self.slices, self.tab, heading, narrow=self.narrow)

    @property
    def status(self) -> str:
        return f"% right{by_cost(self.run)}" if self.slices else ""

    @property
    def empty(self) -> str:
        if not self.run.models:
            return "Segments are searched for when the build has ended."
        return (
            "No segment was confirmed: no short condition on the columns marks rows where the "
            "models fare clearly worse, or where they trade places."
        )

    def export(self) -> Sheet:
        return heat_maps.slices_export(self.run, self.slices)

    def line(self, row: int) -> Line:
        one = self.slices[row]
        words = [one.sentence]
        if self.tab == REGIONS:
            words.append(typical_sentence(self.run, one.rows))
        elif self.tab == SEGMENTS and row >= len(self.run.asked_segments):
            words.append(specialist_sentence(self.run))
        models = heat_maps.standing_sheet(self.run, one, narrow=self.narrow)
        differ = bool(np.ptp(one.standing.accuracy) > 1e-9)
        return Line(one.name, one.rows, models, words, differ, one.where)

    def no_line(self) -> list[str]:
        if self.slices:
            return ["Nothing matches the filter. Esc shows all again."]
        return [specialist_sentence(self.run), _ASK] if self.run.models else []


@dataclass(frozen=True, eq=False)
class PatternsPage:
    run: Run
    place: Place
    empty = ""

    @cached_property
    def regions(self) -> Regions:
        return self.run.regions(self.place.view or "held-out", self.place.granularity)

    @cached_property
    def shown(self) -> Integers:
        if self.place.within is None:
            return np.arange(len(self.regions))
        return np.unique(self.regions.of_row[self.run.insight.broad[self.place.within].rows])

    @cached_property
    def sheet(self) -> Sheet:
        sheet = patterns.patterns_sheet(self.run, self.regions, self.shown)
        if self.place.within is None:
            return sheet
        return replace(sheet, title=f"Patterns: {self.run.insight.region_names[self.place.within]}")

    @property
    def status(self) -> str:
        granularity = self.place.granularity or self.run.plan.build.regions
        return f"by {granularity}" if self.place.view == "paper" else ""

    @property
    def matcher(self) -> Callable[[str], Mask]:
        return lambda wanted: patterns.matching_patterns(self.run, self.regions, wanted)[self.shown]

    def export(self) -> Sheet:
        return patterns.patterns_export(self.run, self.regions, self.shown)

    def line(self, row: int) -> Line:
        run, regions, region = self.run, self.regions, int(self.shown[row])
        rows = regions.rows_of(region)
        words = [patterns.pattern_sentence(run, regions, region), typical_sentence(run, rows)]
        models = patterns.pattern_models_sheet(run, regions, region)
        return Line(f"pattern {region}", rows, models, words, bool(regions.dissent[region]))

    def no_line(self) -> list[str]:
        return ["No pattern matches the filter. Esc shows all again."]


Page = SlicesPage | PatternsPage
