"""DW: the dynamic weighting that Merz proposes in Section 8. The method is ours (docs/dw.md).

A blend averages the models' calibrated probabilities, and is the safer with few rows. A pool adds
their log probabilities, and is the sharper with many. The history decides between them. On a
small table, a correction that knows each model's confusions joins them.
"""

import numpy as np
from scipy.special import expit, log_softmax, xlogy

from dstui.arrays import Floats, Integers
from dstui.selection.calibration import Calibration, Entries
from dstui.selection.correction import Correction
from dstui.selection.history import History
from dstui.selection.local_weights import LocalBlend, LocalPool, errors_of, least_error_weights
from dstui.selection.newton import likeliest
from dstui.workers.threads import one_thread

POOL_PULL = 10.0
LEADER_PULL = 30.0
HANDICAP = 5.0
"""The lead in log likelihood at which the pool gets half of the say. It was fitted to that very
measure on these very entries, so with few rows a smaller lead is no evidence."""

ROWS_PER_POINT = 500
"""The handicap falls by 1 for this many rows, since the pool's risk fades and the blend's stays."""

SMALL_ROWS = 2_500
"""Below this, the pool's share is at most the rows' share of it, and the correction has one."""

CORRECTION_ROWS = (50, 150)
"""The rows for each class over which its share rises from 0 to a half: it has much to learn."""

LEAST_SIGNAL = 20.0
"""How far the blend's log likelihood must lead the class shares' for a correction. On labels that
are noise, held-out answers lean to the wrong class, and reversing them would seem a gain."""


class Weighting:
    """What it learns is plain arrays, so that a saved run can keep it."""

    def __init__(self, history: History) -> None:
        entries = Entries.sampled(history)
        with one_thread():
            self.calibration = Calibration(history)
            calibrated = self.calibration.apply(entries.probabilities)
            logs, prior = entries.logs(self.calibration.floor), _pool_prior(entries, calibrated)
            (weights,), (offsets,) = likeliest(logs[None], entries.y, entries.worth, *prior)
            pooled = log_softmax(np.tensordot(weights, logs, 1) + offsets[:, None], axis=0)
            blended = _blend_likelihood(calibrated, entries.y)
            lead = pooled[entries.y, np.arange(len(entries.y))].sum() - blended
            self.pool_share = _pool_share(entries, lead)
            self.correction_share = _correction_share(entries, blended)
            self._pool = self._blend = None
            self._correction = Correction(entries) if self.correction_share else None
            if self.pool_share > 0:
                self._pool = LocalPool(entries, self.calibration.floor, weights, offsets)
            if self.pool_share < 1:
                self._blend = LocalBlend(entries, calibrated)

    def blend(self, answers: Integers, probabilities: Floats) -> tuple[Floats, Floats]:
        """Class probabilities (rows × classes), and each model's say (rows × models)."""
        rows, n, n_classes = probabilities.shape
        shares, say = np.zeros((rows, n_classes)), np.zeros((rows, n))
        parts = []
        if self._pool:
            parts.append((self.pool_share, *self._pool.blend(answers, probabilities)))
        if self._blend:
            calibrated = self.calibration.apply(probabilities)
            parts.append((1 - self.pool_share, *self._blend.blend(answers, calibrated)))
        for part, its_shares, its_say in parts:
            shares += part * its_shares
            say += part * its_say
        if self._correction:
            shares += self.correction_share * (self._correction.apply(probabilities) - shares)
        return shares, say


def _pool_prior(entries: Entries, calibrated: Floats) -> tuple[Floats, Floats]:
    """Where the weights and offsets are pulled, and how hard.

    Many rows show which model is best, and the pool should then need evidence to depart from it.
    """
    rows, n, n_classes = calibrated.shape
    weights, pull = np.full(n, 1 / n), POOL_PULL
    if entries.rows > SMALL_ROWS:
        likelihoods = np.log(calibrated[np.arange(rows), :, entries.y].clip(1e-12)).sum(axis=0)
        # Copies of one model must stay alike, whichever comes first.
        leading = np.isclose(likelihoods, likelihoods.max(), rtol=1e-9)
        weights, pull = leading / leading.sum(), LEADER_PULL
    return np.r_[weights, np.zeros(n_classes)], np.full(n + n_classes, pull)


def _pool_share(entries: Entries, lead: float) -> float:
    """Rounded, so that a part with next to no say need not be learned or kept."""
    handicap = HANDICAP - entries.rows / ROWS_PER_POINT
    return round(min(float(expit(entries.worth * lead - handicap)), entries.rows / SMALL_ROWS), 1)


def _correction_share(entries: Entries, blend_likelihood: float) -> float:
    counts = np.bincount(entries.y)
    signal = entries.worth * (blend_likelihood - xlogy(counts, counts / counts.sum()).sum())
    if entries.rows > SMALL_ROWS or signal < LEAST_SIGNAL:
        return 0.0
    rows_a_class = entries.rows / entries.probabilities.shape[-1]
    return round(float(np.interp(rows_a_class, CORRECTION_ROWS, (0, 0.5))), 1)


def _blend_likelihood(calibrated: Floats, y: Integers) -> float:
    """The log likelihood of the one blend that is best for all entries."""
    errors = errors_of(calibrated, y).transpose(1, 0, 2).reshape(calibrated.shape[1], -1)
    (weights,) = least_error_weights((errors @ errors.T)[None].astype(float))
    return float(np.log((calibrated[np.arange(len(y)), :, y] @ weights).clip(1e-12)).sum())
