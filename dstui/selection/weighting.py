"""DW: the dynamic weighting that Merz proposes in Section 8. The method is ours (docs/dw.md).

A blend averages the models' calibrated probabilities, and is the safer with few rows. A pool adds
their log probabilities, and is the sharper with many. The history decides between them.
"""

import numpy as np
from scipy.special import expit, log_softmax

from dstui.arrays import Floats, Integers
from dstui.selection.calibration import Calibration, Entries
from dstui.selection.history import History
from dstui.selection.local_weights import LocalBlend, LocalPool, errors_of, least_error_weights
from dstui.selection.newton import likeliest
from dstui.workers.threads import one_thread

POOL_PULL = 10.0
HANDICAP = 5.0
"""The lead in log likelihood at which the pool gets half of the say. It was fitted to that very
measure on these very entries, so with few rows a smaller lead is no evidence."""

ROWS_PER_POINT = 500
"""The handicap falls by 1 for this many rows, since the pool's risk fades and the blend's stays."""


class Weighting:
    """What it learns is plain arrays, so that a saved run can keep it."""

    def __init__(self, history: History) -> None:
        entries, n = Entries.sampled(history), len(history.names)
        equal = np.r_[np.full(n, 1 / n), np.zeros(history.n_classes)]
        with one_thread():
            self.calibration = Calibration(history)
            calibrated = self.calibration.apply(entries.probabilities)
            logs, pull = entries.logs(self.calibration.floor), np.full(len(equal), POOL_PULL)
            (weights,), (offsets,) = likeliest(logs[None], entries.y, entries.worth, equal, pull)
            pooled = log_softmax(np.tensordot(weights, logs, 1) + offsets[:, None], axis=0)
            lead = pooled[entries.y, np.arange(len(entries.y))].sum()
            lead -= _blend_likelihood(calibrated, entries.y)
            handicap = HANDICAP - entries.worth * len(entries.y) / ROWS_PER_POINT
            # Rounded, so that a part with next to no say need not be learned or kept.
            self.pool_share = round(float(expit(entries.worth * lead - handicap)), 1)
            self._pool = self._blend = None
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
        return shares, say


def _blend_likelihood(calibrated: Floats, y: Integers) -> float:
    """The log likelihood of the one blend that is best for all entries."""
    errors = errors_of(calibrated, y).transpose(1, 0, 2).reshape(calibrated.shape[1], -1)
    (weights,) = least_error_weights((errors @ errors.T)[None].astype(float))
    return float(np.log((calibrated[np.arange(len(y)), :, y] @ weights).clip(1e-12)).sum())
