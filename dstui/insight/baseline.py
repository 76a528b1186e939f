"""Whether to ship: each model and rule against the model in use, on the same rows. Ours."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
from scipy.special import ndtri

from dstui.arrays import Floats, Integers, Mask
from dstui.evidence import Estimate, Evidence
from dstui.insight.conditions import Where, rows_where
from dstui.insight.inquiry import LEAST_POINTS, Inquiry, Suspicion, can_search
from dstui.insight.insight import Insight
from dstui.insight.local_accuracy import SHIPPING_LEVEL
from dstui.insight.search import SearchSpace
from dstui.stored import stored
from dstui.workers.threads import one_thread

_MOST_HARMS = 2
# A harm is measured from zero, not from the lead elsewhere, and so takes more rows to show.
_SMALL_TABLE = 12_000
# A needless condition leaves too few rows to confirm on, so each must earn more than usual.
_PRICE = 0.7
# Several challengers share it, though not in full, since they err on the same rows.
_HARM_DOUBT = 0.008
_POWER = 0.8


@stored
class Harm:
    """This `share` of the rows meets the condition. The accuracies are of those among them that
    did not help to find it."""

    where: Where
    share: float
    accuracy: float
    baseline_accuracy: float


@stored
class Challenge:
    """`difference` is in the run's measure. `mends` and `breaks` count rows.

    `sign` is 1 if it is clearly better, -1 if clearly worse, and 0 if these rows cannot tell.
    `more_rows` would then probably settle a difference of this size.
    """

    name: str
    is_rule: bool
    accuracy: float
    difference: float
    interval: tuple[float, float]
    sign: int
    mends: int
    breaks: int
    more_rows: int | None
    harms: tuple[Harm, ...]


def model_challenges(insight: Insight) -> list[Challenge]:
    others = [j for j in np.flatnonzero(insight.history.judged) if j != insight.baseline]
    names, rows = [insight.history.names[j] for j in others], np.arange(len(insight.history.y))
    return challenges(insight, names, rows, insight.overall.right[:, others], widening=1)


def challenges(
    insight: Insight, names: Sequence[str], rows: Integers, right: Floats, *, widening: float
) -> list[Challenge]:
    """`right` is these rows of the history × `names`. Only a rule's luck has any `widening`."""
    evidence = insight.history.evidence.rows(rows)
    theirs = insight.overall.right[rows, insight.baseline]
    harms = _harms(insight, rows, right, theirs, evidence, _HARM_DOUBT / len(names) ** 0.5)
    doubt, found = SHIPPING_LEVEL / max(1, len(names)), []
    for name, ours, its_harms in zip(names, right.T, harms, strict=True):
        plain = evidence.estimate(ours - theirs)
        heard = insight.overall.heard
        pair: Any = (
            [insight.baseline, insight.history.names.index(name)] if widening == 1 else slice(None)
        )
        # Rows that no label stands for are taken to make no difference.
        covered, error = insight.training.covered, widening * plain.error / heard[pair].min() ** 0.5
        gain = Estimate(covered * float(plain.mean), covered * error, plain.units)
        is_clear = Estimate(abs(gain.mean), gain.error, gain.units).is_above_zero(doubt)
        low, high = np.clip(gain.interval(), -1, 1).tolist()
        more = None
        if not is_clear and gain.mean:
            times = ((ndtri(1 - doubt) + ndtri(_POWER)) * gain.error / gain.mean) ** 2
            more = max(1, round(float(len(rows) * (times - 1))))
        changed = (round(float((side * (ours - theirs)).clip(0).sum())) for side in (1, -1))
        found.append(
            Challenge(
                name,
                name not in insight.history.names,
                float(evidence.mean(ours)),
                gain.mean,
                (low, high),
                int(np.sign(gain.mean) * is_clear),
                next(changed),
                next(changed),
                more,
                tuple(its_harms),
            )
        )
    return found


def _harms(
    insight: Insight,
    rows: Integers,
    right: Floats,
    theirs: Floats,
    evidence: Evidence,
    doubt: float,
) -> list[list[Harm]]:
    harms: list[list[Harm]] = [[] for _ in right.T]
    table = insight.coded.rows(rows)
    sample = SearchSpace(table, np.abs(right - theirs[:, None]), insight.seed)
    if not (can_search(evidence) and len(sample.candidates)):
        return harms
    losses = [theirs - ours for ours in right.T]
    # Beside a lead elsewhere, a loss stands out more than it does beside zero.
    suspicions = [
        Suspicion(
            loss, evidence.mean(loss) < 0, partial(_is_harm, loss, evidence, doubt), _MOST_HARMS
        )
        for loss in losses
    ]
    with one_thread():
        for suspicion, where, inside, _ in Inquiry(
            sample, evidence, insight.seed, _SMALL_TABLE, _PRICE
        ).confirmed(suspicions):
            j, mean = suspicions.index(suspicion), evidence.rows(inside).mean
            share = float(rows_where(where, table).mean())
            harms[j].append(
                Harm(where, share, float(mean(right[inside, j])), float(mean(theirs[inside])))
            )
    return harms


def _is_harm(loss: Floats, evidence: Evidence, doubt: float, inside: Mask, _: Mask) -> bool:
    gap = evidence.rows(inside).estimate(loss[inside])
    return bool(gap.is_above_zero(doubt) and gap.mean >= LEAST_POINTS / 3)
