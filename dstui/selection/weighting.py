"""DW: the dynamic weighting that Merz proposes in Section 8. The method is ours.

For a pattern of answers, it blends the models' calibrated probabilities with the weights that would
have given the least squared error on held-out rows with similar patterns. That local blend is
then averaged with one correction that is learned from all rows.
"""

from dataclasses import replace

import numpy as np
from scipy.optimize import nnls

from dstui.arrays import Floats, Integers
from dstui.selection.calibration import Calibration, Stack
from dstui.selection.history import History
from dstui.selection.patterns import Patterns
from dstui.workers.threads import one_thread

PRIOR_ROWS = 30
RIDGE = 0.1


class Weighting:
    def __init__(self, history: History) -> None:
        with one_thread():
            self._calibration, self._stack = Calibration(history), Stack(history)
        calibrated = self._calibration.apply(history.probabilities)
        self._local = LocalBlend(replace(history, probabilities=calibrated))

    def blend(self, answers: Integers, probabilities: Floats) -> tuple[Floats, Floats]:
        """Class probabilities (rows × classes), and the local weights (rows × models)."""
        blended, weights = self._local.blend(answers, self._calibration.apply(probabilities))
        return (blended + self._stack.apply(probabilities)) / 2, weights


class LocalBlend:
    def __init__(self, history: History) -> None:
        n, self._n_classes = len(history.names), history.n_classes
        self._patterns = Patterns(history.answers.reshape(-1, n))
        self._pairs = np.triu_indices(n)
        errors = history.probabilities.reshape(-1, n, self._n_classes).copy()
        errors[np.arange(len(errors)), :, np.tile(history.y, history.n_repeats)] -= 1
        # For each pattern: its rows, the products of two models' errors, and the errors.
        sums = [self._patterns.sizes[:, None]]
        for a in range(n):
            sums.append(self._patterns.total(np.einsum("ic,ibc->ib", errors[:, a], errors[:, a:])))
        sums.extend(self._patterns.total(errors[:, a]) for a in range(n))
        self._sums = np.hstack(sums) * history.row_worth / history.n_repeats
        self._split = 1 + len(self._pairs[0])
        self._mean_products = self._sums[:, 1 : self._split].sum(axis=0) / self._sums[:, 0].sum()
        self._closeness = np.exp(-np.arange(n + 1.0))

    def blend(self, answers: Integers, probabilities: Floats) -> tuple[Floats, Floats]:
        asked = Patterns(answers)
        weights = np.empty(asked.distinct.shape)
        residuals = np.empty((len(asked), self._n_classes))
        for block, differing in self._patterns.distances(asked.distinct):
            weights[block], residuals[block] = self._solve(self._closeness[differing] @ self._sums)
        weights = weights[asked.of_row]
        blended = np.einsum("ia,iac->ic", weights, probabilities) + residuals[asked.of_row]
        blended = blended.clip(0, None)
        return blended / blended.sum(axis=1, keepdims=True), weights

    def _solve(self, sums: Floats) -> tuple[Floats, Floats]:
        n = len(self._closeness) - 1
        rows = sums[:, :1] + PRIOR_ROWS
        products = np.empty((len(sums), n, n))
        a, b = self._pairs
        products[:, a, b] = products[:, b, a] = (
            sums[:, 1 : self._split] + PRIOR_ROWS * self._mean_products
        ) / rows
        weights = _least_error_weights(products)
        errors = sums[:, self._split :].reshape(len(sums), n, self._n_classes)
        return weights, -np.einsum("qa,qac->qc", weights, errors) / rows


def _least_error_weights(products: Floats) -> Floats:
    """For each matrix G, the w ≥ 0 with sum 1 that minimises w'Gw, after a ridge.

    That is the direction of the w ≥ 0 that minimises w'Gw − 2 Σw, a least-squares problem.
    """
    n = products.shape[1]
    scale = np.einsum("qaa->q", products)[:, None, None] / n
    # A pool that is never wrong has G = 0, and gets equal weights.
    lower = np.linalg.cholesky(products / np.maximum(scale, 1e-12) + RIDGE * np.eye(n))
    targets = np.linalg.solve(lower, np.ones((len(lower), n, 1)))[..., 0]
    weights = np.array([nnls(low.T, b)[0] for low, b in zip(lower, targets, strict=True)])
    return weights / weights.sum(axis=1, keepdims=True)
