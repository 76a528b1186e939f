"""What the labels of the new rows show."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from dstui.arrays import Floats, Integers, Mask
from dstui.check.batch import Batch
from dstui.check.shares import DOUBT, Sizes
from dstui.decide.answers import Poll
from dstui.evidence import Estimate, Evidence
from dstui.insight.conditions import rows_where
from dstui.insight.segments import Segment
from dstui.insight.standing import Standing
from dstui.runs.run import Run
from dstui.settings import RULES
from dstui.tables.answers import NO_CLASS

# A shortfall matters from 2 points of accuracy, or from a fifth of the errors if that is less.
_SHORTFALL = 0.02
_SHORTFALL_SHARE = 0.2
_FEWEST_UNITS = 5


@dataclass(frozen=True)
class Score:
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
    own: Score
    rules: list[Score]
    models: list[Score]
    segments: list[SegmentNow]
    falls_short: bool
    strange: pd.Series


def outcome_of(run: Run, batch: Batch, poll: Poll, rule: str, sizes: Sizes) -> Outcome:
    assert batch.labels is not None
    history, known = run.history, batch.labels.notna().to_numpy()
    y, evidence = batch.classes(run.dataset)[known], batch.evidence.rows(known)
    costs = np.ones(history.n_classes) if history.costs is None else history.costs
    at_stake = np.append(costs, 1)[y]

    def score(name: str, answers: Integers, before: float | None = None) -> Score:
        right = (answers[known] == y) & (y != NO_CLASS)
        accuracy, low, high = map(float, evidence.share(right))
        return Score(name, accuracy, (low, high), float((at_stake * ~right).mean()), before)

    decisions = {name: run.pool.decide(poll, name) for name in {*RULES, rule}}
    decision = decisions[rule]
    expected = history.stakes.expected_cost(decision.chances, decision.classes)
    losses = at_stake * (decision.classes[known] != y)
    standing = Standing(
        ((poll.answers[known] == y[:, None]) & (y != NO_CLASS)[:, None]).astype(float),
        Evidence(at_stake, evidence.groups),
    )
    table = run.pool.inputs_of(batch.rows).rows(known)
    return Outcome(
        len(y),
        score(rule, decision.classes),
        [score(name, decisions[name].classes) for name in RULES],
        [
            score(name, poll.answers[:, j], float(history.accuracy[j]))
            for j, name in enumerate(history.names)
        ],
        [_segment_now(run, s, standing, rows_where(s.where, table)) for s in run.insight.segments],
        _falls_short(losses / at_stake.mean(), expected[known] / at_stake.mean(), evidence, sizes),
        batch.labels[known][y == NO_CLASS],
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


def _segment_now(run: Run, segment: Segment, standing: Standing, inside: Mask) -> SegmentNow:
    """It holds if its gap is still clear, and fails if that has clearly more than halved."""
    insight, j = run.insight, segment.model
    here, elsewhere = (
        Standing(standing.right[side], standing.evidence.rows(side)) for side in (inside, ~inside)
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


def _gap(segment: Segment, best: int, here: Standing, elsewhere: Standing) -> Estimate:
    """What the segment claims to be above zero."""

    def trailing(side: Standing) -> Estimate:
        leader = 1 if segment.kind == "weak" else side.right[:, best]
        return side.evidence.estimate(leader - side.right[:, segment.model])

    inside, outside = trailing(here), trailing(elsewhere)
    if segment.kind == "specialist":
        return Estimate(-inside.mean, inside.error, inside.units)
    error = np.hypot(inside.error, outside.error)
    return Estimate(inside.mean - outside.mean, error, min(inside.units, outside.units))
