"""Whether the user's own models still answer as they did. They cannot be asked again."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import ndtri

from dstui.arrays import Floats, Integers
from dstui.check.batch import Scored
from dstui.check.columns import Changed
from dstui.check.shifts import DOUBT, GAP, Sizes, ThenAndNow
from dstui.selection.history import DECLINED

_ANSWERS_MOVED = 0.2
_ROWS = 5_000
_LEAST_CORRELATION = 0.15
_MARGIN = 0.05
_FURTHER = 1.3


def changed_answers(scored: Scored, sizes: Sizes, inputs: list[Changed]) -> list[Changed]:
    """If they answer otherwise while no `inputs` changed, they may be other models."""
    reasons = _shifted(scored, sizes)
    changed = {name: Changed(name, why, not inputs, not inputs) for name, why in reasons.items()}
    if not any(column.foreign for column in inputs):  # else the inputs are no witness
        for name, whom, agreement in _contradicting(scored, sizes):
            plainer = None if agreement.is_reversed else reasons.get(name)
            changed[name] = Changed(name, plainer or agreement.reason(whom), 2, True, True)
    return list(changed.values())


def _shifted(scored: Scored, sizes: Sizes) -> dict[str, str]:
    history, poll, models = scored.run.decider.own_history, scored.poll, scored.predictor.imported
    labels, reasons = scored.predictor.intake.labels, {}
    for j, model in enumerate(models, len(scored.predictor.models)):
        before, now = scored.alike.old[:, j], scored.alike.new[:, j]
        if not (before.any() and now.any()):
            continue
        answers = history.answers[0, before, j], poll.own_answers[now, j]
        old, new = (np.where(side == DECLINED, GAP, side).astype(int) for side in answers)
        columns, numbers = [ThenAndNow(model.name, old, new, tuple(labels))], None
        if (c := model.positive) is not None:
            numbers = history.probabilities[0, before, j, c], poll.probabilities[now, j, c]
        elif model.stated is not None:
            stated = model.said(scored.batch.rows.X[now], labels).confidences
            numbers = None if stated is None else (model.stated[history.table_rows[before]], stated)
        if numbers:
            columns.append(ThenAndNow(model.name, 0 * old, 0 * new, None, numbers))
        level = DOUBT / len(models) / len(columns)
        known = Sizes(
            sizes.old * before.sum() / len(scored.run.dataset.lines), sizes.new * now.mean()
        )
        shifts = [(column.shift(known, level), column) for column in columns]
        shift, column = max(shifts, key=lambda pair: pair[0].size if pair[0] else 0)
        if shift and shift.size >= _ANSWERS_MOVED:
            reason = shift.reason.replace("is empty", "gives no answer", 1)
            if column.numbers and model.confidence:
                reason = f"has a confidence that {reason}"
            reasons[model.name] = reason
    return reasons


def _contradicting(scored: Scored, sizes: Sizes) -> list[tuple[str, str, "_Agreement"]]:
    """Those whose answers no longer go with the inputs, or else with the other models' answers.

    Scores that are reversed, or joined to the wrong rows, may be spread just as before.
    """
    history, poll, first = scored.run.decider.own_history, scored.poll, len(scored.predictor.models)
    if not (left := list(range(first, first + len(scored.predictor.imported)))):
        return []
    rows = np.flatnonzero(history.table_rows % 2)  # the stand-in learns from the even ones
    rows, some = rows[:: len(rows) // _ROWS + 1], slice(None, None, len(poll.answers) // _ROWS + 1)
    sides = history.probabilities[0, rows], poll.probabilities[some]
    known = scored.alike.old[rows], scored.alike.new[some]
    level, found = DOUBT / len(left), list[tuple[int, str, _Agreement]]()

    def against(j: int, witness: Sequence[Floats]) -> _Agreement:
        """A witness has NaN where it cannot speak."""
        old, new = (k[:, j] & ~np.isnan(w[:, 0]) for k, w in zip(known, witness, strict=True))
        pairs = (sides[0][old, j], witness[0][old]), (sides[1][new, j], witness[1][new])
        counted = Sizes(min(sizes.old, old.sum()), min(sizes.new, new.sum()))
        return _Agreement.of(*pairs, history.y[rows][old], counted, level)

    def mean_of(models: list[int]) -> list[Floats]:
        with np.errstate(invalid="ignore"):
            shares = [k[:, models] / k[:, models].sum(axis=1, keepdims=True) for k in known]
        return [
            np.einsum("ij,ijc->ic", w, s[:, models]) for w, s in zip(shares, sides, strict=True)
        ]

    fitted = [j for j in range(first) if known[1][:, j].all()]
    if witness := mean_of(fitted) if fitted else _by_stand_in(scored, rows, some):
        found = [(j, "the inputs", a) for j in left if (a := against(j, witness)).is_lost]
        left = [j for j in left if all(j != named for named, _, _ in found)]
    while len(left) > 1:  # the worst goes first, since it spoils the others' witness
        tried = {j: against(j, mean_of([k for k in left if k != j])) for j in left}
        lost = sorted((j for j in left if tried[j].is_lost), key=lambda j: tried[j].now)
        for j in lost if len(left) == 2 else lost[:1]:
            found.append((j, "the other models' answers", tried[j]))
            left.remove(j)
        if not lost:
            break
    return [(history.names[j], whom, agreement) for j, whom, agreement in found]


def _by_stand_in(scored: Scored, old: Integers, new: slice) -> list[Floats]:
    """The chances that the inputs give both sides, from those columns that all rows have."""
    sides = scored.run.insight.coded.rows(old), scored.rows.coded.rows(new)
    hidden = np.isin(scored.predictor.inputs.names, list(scored.alike.columns))
    seen = (replace(side, values=np.where(hidden, np.nan, side.values)) for side in sides)
    return [] if hidden.all() else list(map(scored.stand_in_chances, seen))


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
