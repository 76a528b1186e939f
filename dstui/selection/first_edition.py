"""The DW of release 0.1, with which the runs that it saved must keep predicting.

It is the mean of the local blend and of one logistic regression over all the probabilities.
"""

import warnings

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax, softmax
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression

from dstui.arrays import Floats, Integers
from dstui.selection.calibration import Entries
from dstui.selection.history import History
from dstui.selection.local_weights import LocalBlend
from dstui.workers.threads import one_thread

_FLOOR = 0.01
_PULL = 2.0
_RIDGE = 0.1


class FirstWeighting:
    def __init__(self, history: History) -> None:
        sample = Entries.sampled(history)
        logs = np.log(sample.probabilities.astype(float) + _FLOOR)
        self._seen = np.unique(sample.y)
        self._regression = LogisticRegression(max_iter=300)
        if hasattr(self._regression, "alpha"):  # which replaces C from scikit-learn 1.10 on
            self._regression.set_params(alpha=1 / sample.worth)
        else:
            self._regression.set_params(C=sample.worth)
        with one_thread(), warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            fitted = [_scaling(logs[:, j], sample.y, sample.worth) for j in range(logs.shape[1])]
            if len(self._seen) > 1:
                self._regression.fit(_features(sample.probabilities), sample.y)
        self._powers, self._offsets = np.hsplit(np.array(fitted, dtype=np.float32), [1])
        entries = Entries.of(history)
        calibrated = self._calibrated(entries.probabilities)
        self._local = LocalBlend(entries, calibrated, most_cells=None, ridge=_RIDGE)

    def blend(self, answers: Integers, probabilities: Floats) -> tuple[Floats, Floats]:
        blended, weights = self._local.blend(answers, self._calibrated(probabilities))
        stacked = np.zeros(blended.shape)
        several = len(self._seen) > 1
        stacked[:, self._seen] = (
            self._regression.predict_proba(_features(probabilities)) if several else 1
        )
        return (blended + stacked) / 2, weights

    def _calibrated(self, probabilities: Floats) -> Floats:
        return softmax(np.log(probabilities + _FLOOR) * self._powers + self._offsets, axis=-1)


def _features(probabilities: Floats) -> Floats:
    return np.sqrt(probabilities.reshape(len(probabilities), -1), dtype=float)


def _scaling(logs: Floats, y: Integers, weight: float) -> Floats:
    """The power and offsets of greatest likelihood, pulled towards changing nothing."""
    truth = np.eye(logs.shape[1])[y]
    unchanged = np.r_[1.0, np.zeros(logs.shape[1])]

    def loss(scaling: Floats) -> tuple[float, Floats]:
        scaled = log_softmax(logs * scaling[0] + scaling[1:], axis=1)
        slopes, change = (np.exp(scaled) - truth) * weight, scaling - unchanged
        gradient = np.r_[(slopes * logs).sum(), slopes.sum(axis=0)] + _PULL * change
        return _PULL / 2 * change @ change - weight * (scaled * truth).sum(), gradient

    return np.asarray(minimize(loss, unchanged, jac=True, method="L-BFGS-B").x)
