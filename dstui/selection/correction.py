"""The part of DW that can read what a model says of one class as evidence of another."""

import numpy as np
from scipy.special import softmax

from dstui.arrays import Floats
from dstui.selection.calibration import Entries

_MOST_STEPS = 300


class Correction:
    """One logistic regression on the square roots of all the models' probabilities.

    The blend and the pool weigh a model alike for every class, though it may confuse only two.
    """

    def __init__(self, entries: Entries) -> None:
        from dstui.learners.logistic_fit import fit_logistic  # SciPy's optimisers load slowly

        roots, n_classes = _roots(entries.probabilities), entries.probabilities.shape[-1]
        self._centre = roots.mean(axis=0)  # centred columns take the solver far fewer steps
        self._slopes, self._offsets, _ = fit_logistic(
            roots - self._centre, entries.y, n_classes, entries.worth, _MOST_STEPS
        )

    def apply(self, probabilities: Floats) -> Floats:
        scores = (_roots(probabilities) - self._centre) @ self._slopes.T + self._offsets
        return np.asarray(softmax(scores, axis=1))


def _roots(probabilities: Floats) -> Floats:
    rows, n, n_classes = probabilities.shape
    return np.sqrt(probabilities.reshape(rows, n * n_classes), dtype=float)
