"""Whether the user's own models still answer as they did. They cannot be asked again."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy.special import ndtri

from dstui.arrays import Floats, Integers
from dstui.check.batch import Batch
from dstui.check.columns import Changed
from dstui.check.impact import StandIn
from dstui.check.shares import DOUBT, Sizes
from dstui.check.shifts import GAP, ThenAndNow
from dstui.classifier.pool import FittedPool
from dstui.decide.answers import Poll
from dstui.selection.history import DECLINED

_ANSWERS_MOVED = 0.2
_ROWS = 5_000
_LEAST_CORRELATION = 0.15
_MARGIN = 0.05
_FURTHER = 1.3


def changed_answers(
    pool: FittedPool,
    batch: Batch,
    poll: Poll,
    sizes: Sizes,
    stand_in: StandIn,
    inputs: list[Changed],
) -> list[Changed]:
    """If they answer otherwise while no `inputs` changed, they may be other models."""
    reasons = _shifted(pool, batch, poll, sizes)
    changed = {name: Changed(name, why, not inputs, not inputs) for name, why in reasons.items()}
    if not any(column.foreign for column in inputs):  # else the inputs are no witness
        for name, whom, agreement in _contradicting(pool, batch, poll, sizes, stand_in):
            plainer = None if agreement.is_reversed else reasons.get(name)
            changed[name] = Changed(name, plainer or agreement.reason(whom), 2, True, True)
    return list(changed.values())


def _shifted(pool: FittedPool, batch: Batch, poll: Poll, sizes: Sizes) -> dict[str, str]:
    training, reasons = pool.insight.training, {}
    for j, model in enumerate(training.imported):
        assert training.given is not None
        answers = training.given.answers[:, j], poll.own_answers[:, len(pool.models) + j]
        old, new = (np.where(side == DECLINED, GAP, side).astype(int) for side in answers)
        columns, numbers = [ThenAndNow(model.name, old, new, tuple(training.labels))], None
        if model.positive is not None:
            chances = training.given.chances[:, j], poll.probabilities[:, len(pool.models) + j]
            numbers = chances[0][:, model.positive], chances[1][:, model.positive]
        elif model.stated is not None:
            stated = model.said(batch.rows.X, training.labels).confidences
            numbers = None if stated is None else (model.stated, stated)
        if numbers:
            columns.append(ThenAndNow(model.name, 0 * old, 0 * new, None, numbers))
        doubt = DOUBT / len(training.imported) / len(columns)
        shifts = [(column.shift(sizes, doubt), column) for column in columns]
        shift, column = max(shifts, key=lambda pair: pair[0].size if pair[0] else 0)
        if shift and shift.size >= _ANSWERS_MOVED:
            reason = shift.reason.replace("is empty", "gives no answer", 1)
            if column.numbers and model.confidence:
                reason = f"has a confidence that {reason}"
            reasons[model.name] = reason
    return reasons


def _contradicting(
    pool: FittedPool, batch: Batch, poll: Poll, sizes: Sizes, stand_in: StandIn
) -> list[tuple[str, str, "_Agreement"]]:
    """Those whose answers no longer go with the inputs, or else with the other models' answers.

    Scores that are reversed, or joined to the wrong rows, may be spread just as before.
    """
    training, history = pool.insight.training, pool.decider.own_history
    first, names = len(pool.models), [model.name for model in training.imported]
    left = list(range(first, first + len(names)))
    if not left:
        return []
    # The stand-in learns from even rows only.
    rows = np.flatnonzero(history.table_rows % 2)
    rows, some = rows[:: len(rows) // _ROWS + 1], slice(None, None, len(poll.answers) // _ROWS + 1)
    old, new, y = history.probabilities[0, rows], poll.probabilities[some], history.y[rows]
    sizes = Sizes(min(sizes.old, len(old)), min(sizes.new, len(new)))
    doubt, found = DOUBT / len(left), list[tuple[int, str, _Agreement]]()

    def against(j: int, before: Floats, now: Floats) -> _Agreement:
        return _Agreement.of((old[:, j], before), (new[:, j], now), y, sizes, doubt)

    for witness in _by_inputs(pool, batch, old, new, history.table_rows[rows], some, stand_in):
        found = [(j, "the inputs", a) for j in left if (a := against(j, *witness)).is_lost]
        left = [j for j in left if all(j != named for named, _, _ in found)]
    while len(left) > 1:  # the worst goes first, since it spoils the others' witness
        totals = old[:, left].sum(axis=1), new[:, left].sum(axis=1)
        others = len(left) - 1
        tried = {
            j: against(j, (totals[0] - old[:, j]) / others, (totals[1] - new[:, j]) / others)
            for j in left
        }
        lost = sorted((j for j in left if tried[j].is_lost), key=lambda j: tried[j].now)
        for j in lost if len(left) == 2 else lost[:1]:
            found.append((j, "the other models' answers", tried[j]))
            left.remove(j)
        if not lost:
            break
    return [(history.names[j], whom, agreement) for j, whom, agreement in found]


def _by_inputs(
    pool: FittedPool,
    batch: Batch,
    old: Floats,
    new: Floats,
    rows: Integers,
    some: slice,
    stand_in: StandIn,
) -> Iterator[tuple[Floats, Floats]]:
    """The chances that the inputs give the old rows and the new, if there are inputs."""
    known, fitted = pool.insight.training.coded, len(pool.models)
    if fitted:
        yield old[:, :fitted].mean(axis=1), new[:, :fitted].mean(axis=1)
    elif known.schema.names:
        values = known.values[rows], pool.inputs_of(batch.rows).values[some]
        yield stand_in.chances(values[0]), stand_in.chances(values[1])


@dataclass(frozen=True)
class _Agreement:
    """The correlation of a model's chances with a witness's."""

    before: float
    now: float
    is_lost: bool

    @classmethod
    def of(
        cls,
        old: tuple[Floats, Floats],
        new: tuple[Floats, Floats],
        y: Integers,
        sizes: Sizes,
        doubt: float,
    ) -> "_Agreement":
        """A batch of one class, or of one segment, agrees less too. So the two must be further
        apart than before, and either agree less than within the classes, or be further apart
        than in any class."""
        if min(sizes.old, sizes.new) <= 3:
            return cls(0, 0, False)
        before, now = _correlation(*old), _correlation(*new)
        means = np.eye(old[0].shape[1])[y]
        means /= means.sum(axis=0).clip(1)
        within = _correlation(*(side - (means.T @ side)[y] for side in old))
        at_most = np.tanh(np.arctanh(now) - ndtri(doubt) / (sizes.new - 3) ** 0.5)
        were, are = (((a - b) ** 2).sum(axis=1) for a, b in (old, new))
        bounds = (max(within, 0), were.mean()), (before, (were @ means).max())
        lost = any(
            at_most < min(before, usual) / 3 - _MARGIN and are.mean() >= _FURTHER * apart
            for usual, apart in bounds
        )
        return cls(before, now, lost and before >= _LEAST_CORRELATION)

    @property
    def is_reversed(self) -> bool:
        return self.now < -self.before / 4

    def reason(self, whom: str) -> str:
        figures = f"(a correlation of {self.now:.2f}, and it was {self.before:.2f})"
        if self.is_reversed:
            return f"contradicts {whom} {figures}, as if its classes were swapped"
        return f"no longer goes with {whom} {figures}, as if it were for other rows"


def _correlation(first: Floats, second: Floats) -> float:
    first, second = first - first.mean(axis=0), second - second.mean(axis=0)
    spread = np.sqrt((first**2).sum() * (second**2).sum())
    return float(np.clip((first * second).sum() / spread, -0.999, 0.999)) if spread > 1e-6 else 0.0
