"""What Explore's upper pane can list. Each page also says what goes with its highlighted line."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from dstui.arrays import Integers, Mask
from dstui.insight.conditions import Where
from dstui.reports.explore import follow, heat_maps, patterns, slices
from dstui.reports.explore.sentences import by_cost, typical_sentence
from dstui.reports.explore.slices import Slice
from dstui.reports.findings import specialist_sentence
from dstui.reports.sheet import Sheet
from dstui.reports.visual_columns import numbered
from dstui.runs.run import Run
from dstui.selection.regions import Regions

REGIONS, SEGMENTS, OVER_TIME = "Regions", "Segments", "Over time"
_ASK = "Press a to ask about rows of your own choice."


@dataclass(frozen=True)
class Place:
    """Where the user is: on a tab or, with a `view`, among the exact patterns.

    `within` confines the patterns to these broad regions.
    """

    tab: str = REGIONS
    view: str | None = None
    granularity: str | None = None
    within: tuple[int, ...] = ()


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
    """A list or, when `zoomed`, a heat map. `spare` is the width that the list does not need."""

    run: Run
    tab: str
    zoomed: bool
    spare: int
    matcher = None

    @cached_property
    def _each(self) -> list[Slice]:
        if self.tab == SEGMENTS:
            return (
                slices.segment_slices(self.run, self.run.asked_segments) if self.run.models else []
            )
        return (slices.region_slices if self.tab == REGIONS else slices.period_slices)(self.run)

    @cached_property
    def numbers(self) -> list[tuple[int, ...]]:
        """For each line, the regions, or the segment or period, that it stands for."""
        if self.tab == REGIONS and not self.zoomed:
            return follow.region_lines(self.run)
        return [(number,) for number in range(len(self._each))]

    @cached_property
    def slices(self) -> list[Slice]:
        if self.tab != REGIONS:
            return self._each
        return [follow.line_slice(self.run, self._each, numbers) for numbers in self.numbers]

    def row_of(self, number: int) -> int:
        return next((row for row, own in enumerate(self.numbers) if number in own), 0)

    @cached_property
    def sheet(self) -> Sheet:
        run, numbers = self.run, self.numbers if self.tab == REGIONS else []
        if not self.slices:
            return Sheet(self.tab, 0, [])
        if self.zoomed:
            heading = {REGIONS: "When", SEGMENTS: "Segment", OVER_TIME: "Period"}[self.tab]
            sheet = heat_maps.heat_map(run, self.slices, self.tab, heading, whole_names=True)
            first = [numbered(range(len(numbers)))] if numbers else []
            return replace(sheet, columns=[*first, *sheet.columns], frozen=2 + len(first))
        if self.tab == SEGMENTS:
            segments = [*run.asked_segments, *run.insight.segments]
            return heat_maps.segment_list(run, self.slices, segments)
        return follow.follow_sheet(run, self.slices, self.tab, numbers, spare=self.spare)

    @property
    def status(self) -> str:
        if not self.slices:
            return ""
        if self.zoomed or self.tab == SEGMENTS:
            return f"% right{by_cost(self.run)}"
        has_all = len(self.run.history.names) == 1 or self.sheet.columns[-1].shade
        return _costed(self.run) or ("" if has_all else "z every model")

    @property
    def empty(self) -> str:
        if not self.run.models:
            return "Segments are searched for when the build has ended."
        return (
            "No segment was confirmed: no short condition on the columns marks rows where the "
            "models fare clearly worse, or where they trade places."
        )

    def export(self) -> Sheet:
        return heat_maps.slices_export(self.run, self._each, are_regions=self.tab == REGIONS)

    def exported_rows(self, rows: Sequence[int]) -> Sequence[int]:
        return [number for row in rows for number in self.numbers[row]]

    def line(self, row: int) -> Line:
        one = self.slices[row]
        words = [one.sentence]
        if self.tab == REGIONS and self.run.insight.coded.schema.names:
            words.append(typical_sentence(self.run, one.rows))
        elif self.tab == SEGMENTS and row >= len(self.run.asked_segments):
            words.append(specialist_sentence(self.run))
        first = follow.followed(self.run, one.standing) if self.tab == REGIONS else None
        models = heat_maps.standing_sheet(self.run, one, narrow=not self.spare, first=first)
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
        if not self.place.within:
            return np.arange(len(self.regions))
        rows = np.concatenate([self.run.insight.broad[n].rows for n in self.place.within])
        return np.unique(self.regions.of_row[rows])

    @cached_property
    def sheet(self) -> Sheet:
        sheet = patterns.patterns_sheet(self.run, self.regions, self.shown)
        if not (within := self.place.within):
            return sheet
        which = f" {within[0]}" if len(within) == 1 else f"s {', '.join(map(str, within))}"
        return replace(sheet, title=f"Patterns of region{which}")

    @property
    def status(self) -> str:
        granularity = self.place.granularity or self.run.plan.build.regions
        return f"by {granularity}" if self.place.view == "paper" else _costed(self.run)

    @property
    def matcher(self) -> Callable[[str], Mask]:
        return lambda wanted: patterns.matching_patterns(self.run, self.regions, wanted)[self.shown]

    def export(self) -> Sheet:
        return patterns.patterns_export(self.run, self.regions, self.shown)

    def exported_rows(self, rows: Sequence[int]) -> Sequence[int]:
        return rows

    def line(self, row: int) -> Line:
        run, regions, region = self.run, self.regions, int(self.shown[row])
        rows = regions.rows_of(region)
        words = [patterns.pattern_sentence(run, regions, region), typical_sentence(run, rows)]
        models = patterns.pattern_models_sheet(run, regions, region)
        return Line(f"pattern {region}", rows, models, words, bool(regions.dissent[region]))

    def no_line(self) -> list[str]:
        return ["No pattern matches the filter. Esc shows all again."]


Page = SlicesPage | PatternsPage


def _costed(run: Run) -> str:
    return f"right{by_cost(run)}" if by_cost(run) else ""
