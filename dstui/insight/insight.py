"""All that can be said of a history and its rows without asking any model."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from dstui.arrays import Integers
from dstui.errors import DstuiError
from dstui.evidence import Evidence
from dstui.insight.broad import BroadRegions
from dstui.insight.conditions import Where, rows_where, where_text
from dstui.insight.parsing import parse_where
from dstui.insight.region_names import region_name
from dstui.insight.sample import Sample, Trait
from dstui.insight.segments import Segment, asked_segment, find_segments
from dstui.insight.standing import Standing
from dstui.selection.build.training import Training
from dstui.selection.history import History
from dstui.selection.regions import Regions, find_regions
from dstui.selection.rules import Rules
from dstui.tables.coding import Coded
from dstui.workers.threads import one_thread


@dataclass(eq=False)
class Insight:
    """Each part is worked out when it is first asked for. Rows are those of the history."""

    training: Training
    rules: Rules
    seed: int = 0
    _views: dict[tuple[str, str], Regions] = field(default_factory=dict, init=False)

    @property
    def history(self) -> History:
        return self.rules.history

    @property
    def best(self) -> int:
        """The best model overall."""
        return int(self.history.weighted_accuracy.argmax())

    @cached_property
    def coded(self) -> Coded:
        rows = self.history.rows
        return self.training.coded if rows is None else self.training.coded.rows(rows)

    @cached_property
    def overall(self) -> Standing:
        history = self.history
        return Standing(history.performance / np.float32(history.n_repeats), history.evidence)

    @cached_property
    def broad(self) -> BroadRegions:
        return BroadRegions(self.history, self.rules.held_out)

    @cached_property
    def segments(self) -> list[Segment]:
        with one_thread():  # so that the same ones are found on any machine
            return find_segments(self.history, self._sample, self.seed)

    @cached_property
    def region_names(self) -> list[str]:
        return self.name_regions(self.training.labels, self.history.names)

    def name_regions(self, labels: list[str], models: tuple[str, ...]) -> list[str]:
        """With other words for the classes and the models, such as shorter ones."""
        voters = list(models[:-1] if self.history.sam_member else models)
        if len(voters) == 2 and self.history.totals[1] > self.history.totals[0]:
            voters.reverse()  # the better of two decides their vote
        return [region_name(region.leaf, labels, voters) for region in self.broad.regions]

    def regions(self, view: str, granularity: str | None = None) -> Regions:
        """The exact patterns. Only the paper view can match rows by leaf."""
        key = view, (view == "paper" and granularity) or self.rules.granularity
        if key not in self._views:
            own = key[1] == self.rules.granularity
            self._views[key] = find_regions(self.rules if own else self.rules.by(key[1]), view)
        return self._views[key]

    def ask(self, text: str) -> Segment:
        return self.segment_where(parse_where(text, self.coded.schema))

    def segment_where(self, where: Where) -> Segment:
        if segment := asked_segment(self.history, self.coded, where):
            return segment
        raise DstuiError(
            f"No held-out row meets the condition '{where_text(where, self.coded.schema)}'. "
            "Widen it, or leave out one of its tests."
        )

    def text_of(self, segment: Segment) -> str:
        return where_text(segment.where, self.coded.schema)

    def segments_of(self, rows: Coded) -> list[list[int]]:
        """For each new row, the numbers of the segments that it falls in."""
        codes = np.zeros(len(rows), dtype=np.int64)
        for number, segment in enumerate(self.segments):
            codes |= rows_where(segment.where, rows).astype(np.int64) << number
        numbers = range(len(self.segments))
        lists = {code: [n for n in numbers if code >> n & 1] for code in set(codes.tolist())}
        return [lists[code].copy() for code in codes.tolist()]

    def traits(self, rows: Integers) -> list[Trait]:
        """What is typical of these rows."""
        members, groups = np.zeros(len(self.coded), dtype=bool), self.history.groups
        members[rows] = True
        units = Evidence(np.ones(len(members)), groups).rows(rows).units
        return self._sample.traits(members, units)

    @cached_property
    def _sample(self) -> Sample:
        answers = self.history.answers[0]
        dissent = (answers != answers[:, [self.best]]).mean(axis=1)
        return Sample(self.coded, np.c_[answers[:, self.best], dissent], self.seed)
