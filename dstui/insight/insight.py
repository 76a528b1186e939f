"""All that can be said of a history and its rows without asking any model."""

from collections.abc import Collection
from copy import copy
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from dstui.arrays import Floats, Integers, Mask
from dstui.decide.decider import Decider
from dstui.decide.policy import Answers, Policy, Poll
from dstui.errors import DstuiError
from dstui.evidence import wilson
from dstui.insight.broad import BroadRegions, Partition
from dstui.insight.conditions import Where, rows_where, where_text
from dstui.insight.drivers import Driver, find_drivers
from dstui.insight.local_accuracy import LocalAccuracy, accuracy_of_choosing, model_to_use
from dstui.insight.parsing import parse_where
from dstui.insight.pattern_tree import Votes, plain_names, region_name
from dstui.insight.search import SearchSpace, Trait
from dstui.insight.segments import (
    MOST_OF_A_KIND,
    Claim,
    Expectation,
    Kind,
    Segment,
    asked_segment,
    find_segments,
)
from dstui.selection.build.training import Training
from dstui.selection.history import UNKNOWN_SHARE, History
from dstui.selection.paper_view import PaperView
from dstui.selection.regions import Regions, find_regions
from dstui.stored import stored
from dstui.tables.coding import Coded
from dstui.workers.threads import one_thread


@stored
class Found:
    """What searches found in a history. A saved run keeps it, and counts its figures from that."""

    best: int
    headline: float
    partition: Partition
    claims: tuple[Claim, ...]
    region_names: tuple[str, ...] = ()


@dataclass(eq=False)
class Insight:
    """Each part is worked out when it is first asked for. Rows are those of the history.

    `effort` is how much each model takes to run and explain, if the simplest may win a tie.
    `baseline` is the model in use, and `kinds` are the segments to search for.
    """

    training: Training
    decider: Decider
    seed: int = 0
    effort: Integers | None = None
    baseline: int | None = None
    known: Found | None = None
    kinds: Collection[Kind] = tuple(MOST_OF_A_KIND)
    _expectations: dict[int, Expectation] = field(default_factory=dict, init=False)
    _views: dict[tuple[str, str], Regions] = field(default_factory=dict, init=False)

    @property
    def history(self) -> History:
        return self.decider.history

    @cached_property
    def best(self) -> int:
        """The one model to name: the best overall, or a simpler one that ties with it."""
        if self.known:
            return self.known.best
        if self.effort is None:
            return int(self.history.leaders.argmax())
        return model_to_use(self.history, self.overall, self.effort, self.baseline)

    @cached_property
    def headline(self) -> tuple[float, list[float]]:
        """What to expect of that model on new rows, with the interval."""
        known = self.known
        accuracy = known.headline if known else accuracy_of_choosing(self.overall, self.best)
        rows = self.history.evidence.effective_rows(self.overall.right[:, self.best])
        return accuracy, [
            float(end) for end in wilson(accuracy, rows * self.overall.heard[self.best])
        ]

    @cached_property
    def coded(self) -> Coded:
        rows = self.history.rows
        return self.training.coded if rows is None else self.training.coded.rows(rows)

    @cached_property
    def overall(self) -> LocalAccuracy:
        return LocalAccuracy.of(self.history)

    @cached_property
    def broad(self) -> BroadRegions:
        known = self.known.partition if self.known else None
        return BroadRegions(self.history, self.decider.held_out, known)

    @cached_property
    def segments(self) -> list[Segment]:
        if self.known:
            return [claim.segment(self.history, self.coded) for claim in self.known.claims]
        with one_thread():  # so that the same ones are found on any machine
            return find_segments(
                self._sample, self.best, self.expectation_of(self.best), self.kinds, self.seed
            )

    @cached_property
    def drivers(self) -> list[Driver]:
        training = self.training
        with one_thread():
            return find_drivers(
                training.coded, training.y, training.stakes.counted(len(training.y))
            )

    @property
    def found(self) -> Found:
        claims = tuple(segment.claim for segment in self.segments)
        return Found(
            self.best, self.headline[0], self.broad.partition, claims, tuple(self.region_names)
        )

    @cached_property
    def shippable(self) -> Mask:
        """The models that someone might use: the better half, the one to use, the one in use."""
        accuracy = self.history.weighted_accuracy
        shippable = (accuracy[:, None] < accuracy).sum(axis=1) < len(accuracy) // 2
        shippable[[self.best, self.best if self.baseline is None else self.baseline]] = True
        return np.asarray(shippable & self.history.eligible)

    def size_of(self, rows: Integers) -> int:
        """How many of the table's rows, labelled or not, these rows of the history stand for."""
        training = self.training
        times = (
            (len(training.y) + training.unlabelled) / len(training.teaching_rows) * training.covered
        )
        return round(self.history.share_of(rows) * len(self.history.y) * times)

    @property
    def claimed(self) -> Mask:
        """The models of which the log can give an accuracy for all rows."""
        return self.history.judged & (self.training.covered >= 1 - UNKNOWN_SHARE)

    def expectation_of(self, model: int) -> Expectation:
        """By the probabilities that came with the table, or else by calibrated ones."""
        if model not in self._expectations:
            history, name = self.history, self.history.names[model]
            chances = history.probabilities[:, :, model]
            if not any(own.name == name and own.by_class for own in self.training.imported):
                lessons = self.decider.lessons
                calibrated = lessons.calibration.apply(
                    history.probabilities, slice(model, model + 1)
                )
                chances = calibrated[:, :, 0]
            self._expectations[model] = Expectation.of(history, model, chances)
        return self._expectations[model]

    def with_policy(self, name: str, policy: Policy) -> "Insight":
        """All that has been worked out is kept."""
        other = copy(self)
        other.decider = self.decider.with_policy(name, policy)
        return other

    def under(self, costs: Floats | None) -> "Insight":
        return Insight(
            self.training, self.decider.under(costs), self.seed, self.effort, self.baseline
        )

    @cached_property
    def region_names(self) -> list[str]:
        """How the vote fell and what the rows are like, in place of a long pattern."""
        if self.known:
            return list(self.known.region_names or self.region_patterns)
        history, names = self.history, list(self.region_patterns)
        for number, region in enumerate(self.broad.regions):
            if region.disputed and len(history.names) - history.sam_member > 2:
                votes = Votes.of(history.answers[0, region.rows], history)
                traits = [own.condition.text(self.coded.schema) for own in self.traits(region.rows)]
                plain = plain_names(votes, self.training.labels, history.names, traits)
                names[number] = next((own for own in plain if own not in names), names[number])
        return names

    @cached_property
    def region_patterns(self) -> list[str]:
        labels, models = self.training.labels, self.history.names
        voters = list(models[:-1] if self.history.sam_member else models)
        if len(voters) == 2 and self.history.totals[1] > self.history.totals[0]:
            voters.reverse()  # the better of two decides their vote
        return [region_name(region.leaf, labels, voters) for region in self.broad.regions]

    def regions(self, view: str, granularity: str | None = None) -> Regions:
        """The exact patterns. Only the paper view can match rows by leaf."""
        decider, history = self.decider, self.history
        key = view, (view == "paper" and granularity) or decider.granularity
        if key not in self._views and view == "paper":
            paper = PaperView.of(history, key[1], decider.lessons.row_worth)
            self._views[key] = find_regions(history, paper)
        elif key not in self._views:
            self._views[key] = find_regions(history, decider.held_out)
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

    def segments_of(self, rows: Coded) -> Any:
        """For each new row, the numbers of the segments that it falls in."""
        codes = np.zeros(len(rows), dtype=np.int64)
        for number, segment in enumerate(self.segments):
            codes |= rows_where(segment.where, rows).astype(np.int64) << number
        numbers = range(len(self.segments))
        lists = {code: [n for n in numbers if code >> n & 1] for code in set(codes.tolist())}
        return np.fromiter((lists[code].copy() for code in codes.tolist()), object, len(codes))

    def described(self, answers: Answers, poll: Poll, rows: Coded) -> Answers:
        """With each row's support, broad region and segments, if the poll is of every model."""
        if answers.asked is not None:
            return answers
        answers, regions = self.decider.supported(answers, poll), self.broad.locate(poll.answers)
        return replace(answers, regions=regions, segments=self.segments_of(rows))

    def traits(self, rows: Integers) -> list[Trait]:
        """What is typical of these rows."""
        members = np.zeros(len(self.coded), dtype=bool)
        members[rows] = True
        units = self.history.stakes.counted(len(members)).rows(rows).units
        return self._sample.traits(members, units)

    @cached_property
    def _sample(self) -> SearchSpace:
        answers = self.history.answers[0]
        dissent = (answers != answers[:, [self.best]]).mean(axis=1)
        return SearchSpace(self.coded, np.c_[answers[:, self.best], dissent], self.seed)
