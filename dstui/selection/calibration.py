"""Two corrections that DW learns from the history's held-out probabilities."""

import warnings

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax, softmax
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression

from dstui.arrays import Floats, Integers
from dstui.selection.history import History

FLOOR = 0.01
"""Added before a logarithm, so that a model's "never" can be softened."""

PULL = 2.0
_MAX_ENTRIES = 30_000
_MAX_CELLS = 4_000_000


class Calibration:
    """A power for each model and an offset for each of its classes, on the scale of log odds.

    It makes a tree's certainty and a forest's caution comparable before they are blended.
    """

    def __init__(self, history: History) -> None:
        probabilities, y, weight = _entries(history)
        logs = np.log(probabilities.astype(float) + FLOOR)
        fitted = np.array([_scaling(logs[:, j], y, weight) for j in range(logs.shape[1])])
        self._powers, self._offsets = np.hsplit(fitted.astype(np.float32), [1])

    def apply(self, probabilities: Floats) -> Floats:
        return softmax(np.log(probabilities + FLOOR) * self._powers + self._offsets, axis=-1)


class Stack:
    """One logistic regression over all the models' probabilities.

    Weights can only choose among models. This also learns what they get wrong together, such as
    one class that they all take for another.
    """

    def __init__(self, history: History) -> None:
        probabilities, y, weight = _entries(history)
        self._n_classes = history.n_classes
        self._seen = np.unique(y)
        self._regression = LogisticRegression(C=weight, max_iter=300)
        if len(self._seen) > 1:
            with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
                self._regression.fit(_features(probabilities), y)

    def apply(self, probabilities: Floats) -> Floats:
        shares = np.zeros((len(probabilities), self._n_classes))
        several = len(self._seen) > 1
        shares[:, self._seen] = (
            self._regression.predict_proba(_features(probabilities)) if several else 1
        )
        return shares


def _entries(history: History) -> tuple[Floats, Integers, float]:
    """Held-out answers and their classes, sampled if many, with the weight in rows of each."""
    m, n = history.performance.shape
    total = m * history.n_repeats
    size = min(total, _MAX_ENTRIES, _MAX_CELLS // (n * history.n_classes))
    kept = np.sort(np.random.default_rng(0).choice(total, size, replace=False))
    weight = min(1, m / size) * history.row_worth
    return history.probabilities.reshape(total, n, -1)[kept], history.y[kept % m], weight


def _features(probabilities: Floats) -> Floats:
    return np.sqrt(probabilities.reshape(len(probabilities), -1), dtype=float)


def _scaling(logs: Floats, y: Integers, weight: float) -> Floats:
    """The power and offsets of greatest likelihood, pulled towards changing nothing."""
    truth = np.eye(logs.shape[1])[y]
    unchanged = np.r_[1.0, np.zeros(logs.shape[1])]

    def loss(scaling: Floats) -> tuple[float, Floats]:
        scaled = log_softmax(logs * scaling[0] + scaling[1:], axis=1)
        slopes, change = (np.exp(scaled) - truth) * weight, scaling - unchanged
        gradient = np.r_[(slopes * logs).sum(), slopes.sum(axis=0)] + PULL * change
        return PULL / 2 * change @ change - weight * (scaled * truth).sum(), gradient

    return np.asarray(minimize(loss, unchanged, jac=True, method="L-BFGS-B").x)
