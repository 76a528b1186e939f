"""Solving a logistic regression. Apart from the learner, so that DW needs no scikit-learn."""

import numpy as np
from scipy.optimize import minimize

from dstui.arrays import Floats, Integers

_STOPPING = {"maxls": 50, "gtol": 1e-4, "ftol": 64 * np.finfo(float).eps}


def fit_logistic(
    X: Floats, labels: Integers, n_classes: int, C: float, max_iter: int
) -> tuple[Floats, Floats, int]:
    """The coefficients (classes × columns), the intercepts and the steps taken.

    They minimise C × the summed log loss + half the squared coefficients.
    """
    # Two classes need one column of coefficients: the first class scores 0.
    free = 1 if n_classes == 2 else n_classes
    truth = (np.arange(n_classes)[:, None] == labels).astype(float)
    scores = np.zeros(truth.shape)

    def loss(flat: Floats) -> tuple[float, Floats]:
        weights = flat.reshape(free, -1)
        slopes = weights[:, :-1]
        scores[-free:] = slopes @ X.T + weights[:, -1:]
        shifted = scores - scores.max(axis=0)
        odds = np.exp(shifted)
        totals = odds.sum(axis=0)
        errors = (odds / totals - truth)[-free:]
        value = np.log(totals).sum() - np.vdot(shifted, truth) + (slopes**2).sum() / 2 / C
        gradient = np.column_stack([errors @ X + slopes / C, errors.sum(axis=1)])
        return value / len(X), gradient.ravel() / len(X)

    start, options = np.zeros(free * (X.shape[1] + 1)), {**_STOPPING, "maxiter": max_iter}
    found = minimize(loss, start, jac=True, method="L-BFGS-B", options=options)
    weights = np.zeros((n_classes, X.shape[1] + 1))
    weights[-free:] = found.x.reshape(free, -1)
    return weights[:, :-1], weights[:, -1], found.nit
