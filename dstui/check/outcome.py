"""What the labels of the new rows show."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
import pandas as pd

from dstui.arrays import Floats, Integers, Mask
from dstui.check.batch import Batch, Scored
from dstui.check.shifts import DOUBT, Sizes
from dstui.evidence import Estimate, Evidence
from dstui.insight.conditions import rows_where
from dstui.insight.local_accuracy import LocalAccuracy
from dstui.insight.segments import Segment
from dstui.runs.run import Run
from dstui.settings import RULES
from dstui.stakes import Stakes
from dstui.tables.answers import NO_CLASS

# A shortfall matters from 2 points of accuracy, or from a fifth of the errors if that is less.
_SHORTFALL = 0.02
_SHORTFALL_SHARE = 0.2
_FEWEST_UNITS = 5


@dataclass(frozen=True)
class BatchScore:
    """A model or a rule. `before` is a model's accuracy in the history; `cost` is per row."""

    name: str
    accuracy: float
    interval: tuple[float, float]
    cost: float
    before: float | None


@dataclass(frozen=True)
class SegmentNow:
    """`before` and `accuracy` are those of the segment's model, weighted by any costs."""

    kind: str
    model: str
    where: str
    rows: int
    before: float
    accuracy: float | None
    holds: Literal["yes", "no", "unclear"]


@dataclass(frozen=True, eq=False)
class Outcome:
    """`strange` has the labels, by line, that are no class of the run. They count as errors."""

    rows: int
    own: BatchScore
    rules: list[BatchScore]
    models: list[BatchScore]
    segments: list[SegmentNow]
    falls_short: bool
    strange: pd.Series


def outcome_of(scored: Scored, sizes: Sizes) -> Outcome:
    """The other rules, the models and the segments are scored only if all models have answered."""
    run, batch, poll, history = scored.run, scored.batch, scored.poll, scored.run.history
    assert batch.labels is not None
    labelled = _Labelled(run, batch)
    y, known, at_stake = labelled.y, labelled.known, labelled.at_stake
    own = scored.answers.rows(np.flatnonzero(known))
    expected = history.stakes.expected_cost(own.chances, own.classes)
    losses, scale = at_stake * (own.classes != y), at_stake.mean()
    falls_short = _falls_short(losses / scale, expected / scale, labelled.evidence, sizes)
    score = labelled.score(scored.predictor.rule, scored.answers.classes)
    alone = Outcome(len(y), score, [], [], [], falls_short, batch.labels[known][y == NO_CLASS])
    if not scored.is_whole:
        return alone
    y, predictors = y[:, None], map(run.predictor, RULES)
    decisions = {own.rule: own.settled(own.policy.decide(poll)) for own in predictors}
    right = ((poll.answers[known] == y) & (y != NO_CLASS)).astype(float)
    standing = LocalAccuracy(right, Evidence(labelled.at_stake, labelled.evidence.groups))
    table = scored.rows.coded.rows(known)
    return replace(
        alone,
        rules=[labelled.score(name, decisions[name].classes) for name in RULES],
        models=[
            labelled.score(name, poll.answers[:, j], float(history.accuracy[j]))
            for j, name in enumerate(history.names)
        ],
        segments=[
            _segment_now(run, s, standing, rows_where(s.where, table)) for s in run.insight.segments
        ],
    )


class _Labelled:
    """The rows whose class is `known`. One that is no class of the run costs 1."""

    def __init__(self, run: Run, batch: Batch) -> None:
        assert batch.labels is not None
        self.known = batch.labels.notna().to_numpy()
        self.y = batch.classes(run.dataset)[self.known]
        self.evidence = batch.evidence.rows(self.known)
        costs = Stakes(run.history.stakes.costs).weights(np.arange(run.history.n_classes))
        self.at_stake = np.append(costs, 1)[self.y]

    def score(self, name: str, classes: Integers, before: float | None = None) -> BatchScore:
        right = (classes[self.known] == self.y) & (self.y != NO_CLASS)
        accuracy, low, high = map(float, self.evidence.share(right))
        return BatchScore(
            name, accuracy, (low, high), float((self.at_stake * ~right).mean()), before
        )


def _falls_short(losses: Floats, expected: Floats, evidence: Evidence, sizes: Sizes) -> bool:
    """Whether the losses exceed what the confidence promised, clearly and by enough to matter."""
    excess = evidence.estimate(losses - expected)
    error = excess.error * np.sqrt(1 + excess.units / sizes.old)
    clear = Estimate(excess.mean, error, excess.units).is_above_zero(DOUBT)
    return bool(clear) and is_shortfall(excess.mean, expected.mean())


def is_shortfall(excess: float, promised: float, at_stake: float = 1) -> bool:
    """Whether this much more loss a row than was promised matters."""
    return bool(excess >= min(_SHORTFALL * at_stake, _SHORTFALL_SHARE * promised))


def _segment_now(run: Run, segment: Segment, standing: LocalAccuracy, inside: Mask) -> SegmentNow:
    """It holds if its gap is still clear, and fails if that has clearly more than halved."""
    insight, j = run.insight, segment.model
    here, elsewhere = (
        LocalAccuracy(standing.right[side], standing.evidence.rows(side))
        for side in (inside, ~inside)
    )
    holds: Literal["yes", "no", "unclear"] = "unclear"
    if min(here.evidence.units, elsewhere.evidence.units) >= _FEWEST_UNITS:
        gap = _gap(segment, insight.best, here, elsewhere)
        if gap.is_above_zero(0.05):
            holds = "yes"
        elif (
            gap.interval()[1]
            < _gap(segment, insight.best, segment.here, segment.elsewhere).mean / 2
        ):
            holds = "no"
    return SegmentNow(
        segment.kind,
        run.history.names[j],
        insight.text_of(segment),
        len(here),
        float(segment.here.accuracy[j]),
        float(here.accuracy[j]) if len(here) else None,
        holds,
    )


def _gap(segment: Segment, best: int, here: LocalAccuracy, elsewhere: LocalAccuracy) -> Estimate:
    """What the segment claims to be above zero."""

    def trailing(side: LocalAccuracy) -> Estimate:
        leader = 1 if segment.kind in ("weak", "overconfident") else side.right[:, best]
        return side.evidence.estimate(leader - side.right[:, segment.model])

    inside, outside = trailing(here), trailing(elsewhere)
    if segment.kind == "specialist":
        return Estimate(-inside.mean, inside.error, inside.units)
    error = np.hypot(inside.error, outside.error)
    return Estimate(inside.mean - outside.mean, error, min(inside.units, outside.units))
