"""The accuracy to expect on rows without labels.

It is the mean of their confidence, unless the classes' shares have moved. Rows from one segment
also have other shares, but their confidence holds. So the shares count as moved only if that,
with any segments, makes the run's rows like the new ones in every column.
"""

from collections.abc import Collection
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import softmax

from dstui.arrays import Floats, Integers
from dstui.check.batch import Scored
from dstui.check.mix import Balance, Banded, reweighed, unlike, worth_of
from dstui.check.outcome import is_shortfall
from dstui.check.shifts import Sizes
from dstui.decide.crossfit import history_poll
from dstui.decide.newton import likeliest
from dstui.decide.policy import Answers, Poll
from dstui.tables.coding import Coded

_PAST_ROWS, _PAST_CELLS = 5_000, 200_000
_MOST_SEGMENT_COLUMNS = 3
_MOVED_FROM = 0.9
_UNEXPLAINED_CHANCE = 0.25
_FLOOR = 1e-4
_PULL = 10.0
# The final models are not the history's, so part of any correction is in doubt.
_CORRECTION_DOUBT = 0.15
_DRAWS = 4_000


@dataclass(frozen=True, eq=False)
class Shares:
    """Each class's share. `matter` is whether the move makes the confidence promise too much."""

    labels: list[str]
    before: Floats
    now: Floats
    moved: bool
    matter: bool


@dataclass(frozen=True, eq=False)
class Forecast:
    """`cost` is the mean per row, if mistakes have costs.

    `explained` is whether the new rows are just another mix of old ones, by class or by segment.
    """

    accuracy: float
    interval: tuple[float, float]
    cost: float | None
    shares: Shares
    explained: bool


def forecast_of(scored: Scored, sizes: Sizes) -> Forecast:
    run, predictor, new = scored.run, scored.predictor, scored.answers
    history, stakes = run.history, run.history.stakes
    rows, old = run.past_answers(predictor.rule, min(_PAST_ROWS, _PAST_CELLS // len(history.names)))
    drawn = stakes.rows(rows).drawn(len(rows))
    rows, old = rows[drawn], old.rows(drawn)
    y, past, old = history.y[rows], history_poll(run.decider, rows), predictor.settled(old)
    sampled, sharpest = Sizes(min(sizes.old, len(rows)), sizes.new), [old, new]
    if scored.is_whole and predictor.rule != "dw":
        sharpest = [run.decider.decide(poll, "dw") for poll in (past, scored.poll)]
    old_chances, chances = _calibrated(sharpest[0].chances, y, sharpest[1].chances)
    inputs = _banded_inputs(run.insight.coded.rows(rows), scored.rows.coded, scored.alike.columns)
    columns = inputs + _banded_answers(scored, past, scored.poll)
    weights, balance, explained = _mix(inputs, columns, old_chances, y, chances, sampled)
    moved = balance.chance >= _MOVED_FROM
    corrected = replace(new, chances=reweighed(chances, balance.factors))
    answers = corrected if moved else new
    lost, promised = (stakes.expected_cost(a.chances, a.classes).mean() for a in (answers, new))
    shares = Shares(
        run.dataset.labels,
        history.class_shares,
        answers.chances.mean(axis=0),
        moved,
        moved and is_shortfall(lost - promised, promised, history.evidence.weights.mean()),
    )
    # In a segment, the confidence may have been off before too.
    excess = (old.classes == y) - old.confidence
    bias = float(np.average(excess, weights=weights) - excess.mean())
    known = Sizes(sizes.old * worth_of(weights), sizes.new)
    interval = _interval(new, corrected, balance, bias, known)
    accuracy = float(answers.confidence.mean())
    interval = min(interval[0], accuracy), max(interval[1], accuracy)
    return Forecast(
        accuracy, interval, float(lost) if stakes.has_costs else None, shares, explained
    )


def _mix(
    inputs: list[Banded], columns: list[Banded], old: Floats, y: Integers, new: Floats, sizes: Sizes
) -> tuple[Floats, Balance, bool]:
    """Weights that make the old rows the new ones' segment, and the shares' move within it."""
    weights: Floats = np.ones(len(y))
    changed = unlike(columns, weights, sizes)
    for _ in range(_MOST_SEGMENT_COLUMNS + 1):
        within = Sizes(sizes.old * worth_of(weights), sizes.new)
        balance = Balance.of(np.average(old, axis=0, weights=weights), new, within)
        differing = unlike(columns, weights, sizes)
        moved = balance.chance >= _MOVED_FROM
        if not (unlike(columns, weights * balance.factors[y], sizes) if moved else differing):
            # One column that changed alone may as well be broken as be a segment.
            return weights, balance, moved or len(changed) > 1
        worst = next((column for column in differing if column in inputs), None)
        if worst is None or not (matched := worst.matched(weights)).any():
            break
        weights = matched
    return weights, replace(balance, chance=min(balance.chance, _UNEXPLAINED_CHANCE)), False


def _interval(
    plain: Answers, corrected: Answers, balance: Balance, bias: float, sizes: Sizes
) -> tuple[float, float]:
    """Drawn, with the doubt of whether and how far the shares moved, the luck of the history's
    rows, and that of the new ones."""
    rng, n_classes = np.random.default_rng(0), len(balance.before)
    usual, right = plain.confidence.mean(), corrected.confidence
    slope = right @ (np.eye(n_classes)[corrected.classes] - corrected.chances) / len(right)
    spread = np.hypot(
        (slope @ balance.doubt @ slope) ** 0.5, _CORRECTION_DOUBT * (right.mean() - usual)
    )
    moved = rng.random(_DRAWS) < balance.chance
    mean = np.where(moved, rng.normal(right.mean(), spread, _DRAWS), usual)
    mean = (mean + bias * rng.random(_DRAWS)).clip(_FLOOR, 1 - _FLOOR)
    old = np.where(moved, 1 / (balance.now**2 / balance.before).sum(), 1) * sizes.old
    new = max(1, round(sizes.new))
    drawn = rng.binomial(new, rng.beta(mean * old + 0.5, (1 - mean) * old + 0.5)) / new
    low, high = np.quantile(drawn, [0.025, 0.975])
    return float(low), float(high)


def _calibrated(old: Floats, y: Integers, new: Floats) -> tuple[Floats, Floats]:
    """A power and offsets that make the old chances true. The shares would magnify any error."""
    unchanged = np.r_[1.0, np.zeros(old.shape[1])]
    logs = np.log(old + _FLOOR).T[None, None]
    ((power,),), (offsets,) = likeliest(logs, y, 1, unchanged, np.full(len(unchanged), _PULL))
    before, now = (softmax(power * np.log(side + _FLOOR) + offsets, axis=1) for side in (old, new))
    return before, now


def _banded_inputs(old: Coded, new: Coded, partly_known: Collection[str]) -> list[Banded]:
    """Dates are expected to be later, and texts have no bands."""
    return [
        Banded.of(old.values[:, i], new.values[:, i], nominal=kind == "nominal")
        for i, kind in enumerate(old.schema.kinds)
        if kind in ("numeric", "nominal") and old.schema.names[i] not in partly_known
    ]


def _banded_answers(scored: Scored, *polls: Poll) -> list[Banded]:
    """Of the user's own models, which are the same now as in the history."""
    banded = []
    for j, model in enumerate(scored.predictor.imported, len(scored.predictor.models)):
        if not scored.alike.old[:, j].all():
            continue
        banded.append(Banded.of(*(1.0 * poll.own_answers[:, j] for poll in polls), nominal=True))
        if model.by_class:
            sure = (poll.probabilities[:, j].max(axis=1) for poll in polls)
            banded.append(Banded.of(*sure, nominal=False))
    return banded
