"""Fitting a multinomial logistic regression, whatever its terms. It needs no scikit-learn."""

from collections.abc import Callable

import numpy as np

from dstui.arrays import Floats, Integers

_STOPPING = {"maxls": 50, "gtol": 1e-4, "ftol": 64 * np.finfo(float).eps}
_LARGEST_SCORE = 60
_MANY_WEIGHTS = 300_000  # for which the solver remembers fewer steps, to spare memory


def most_likely(
    scores_of: Callable[[Floats], Floats],
    slope_of: Callable[[Floats], Floats],
    counts: Floats,
    penalty: Floats,
    options: dict[str, float],
    scale: Floats | None = None,
) -> tuple[Floats, int]:
    """The weights of least summed log loss + Σ penalty × weight² / 2, by L-BFGS, and its steps.

    `scores_of` maps weights to rows × classes, linearly, and `slope_of` is its transpose. `counts`
    has how often each row had each class. Each weight may be searched on a `scale` of its own.
    """
    from scipy.optimize import minimize  # slow to import, and only learning needs it

    ones = np.ones(counts.shape[1], counts.dtype)
    sizes, unit = counts @ ones, 1 / counts.sum(dtype=float) if scale is None else 1.0

    def loss(searched: Floats) -> tuple[float, Floats]:
        weights = searched if scale is None else searched * scale
        scores = scores_of(weights)
        if max(scores.max(), -scores.min()) > _LARGEST_SCORE:  # rarely, and rows' maxima are slow
            scores = scores - scores.max(axis=1, keepdims=True)
        odds = np.exp(scores)
        totals = odds @ ones
        lost = (sizes * np.log(totals) - (scores * counts) @ ones).sum(dtype=float)
        slope = slope_of(odds * (sizes / totals)[:, None] - counts) + penalty * weights
        return unit * (lost + penalty @ weights**2 / 2), slope * (unit if scale is None else scale)

    found = minimize(loss, np.zeros(len(penalty)), jac=True, method="L-BFGS-B", options=options)
    return found.x if scale is None else found.x * scale, found.nit


def fit_logistic(
    X: Floats, labels: Integers, n_classes: int, C: float, max_iter: int
) -> tuple[Floats, Floats, int]:
    """The coefficients (classes × columns), the intercepts and the steps taken.

    They minimise C × the summed log loss + half the squared coefficients.
    """
    # Two classes need one row of coefficients: the first class scores 0.
    free, scores = 1 if n_classes == 2 else n_classes, np.zeros((n_classes, len(labels)))

    def scores_of(flat: Floats) -> Floats:
        weights = flat.reshape(free, -1)
        scores[-free:] = weights[:, :-1] @ X.T + weights[:, -1:]
        return scores.T

    def slope_of(errors: Floats) -> Floats:
        return np.column_stack([errors.T[-free:] @ X, errors.T[-free:].sum(axis=1)]).ravel()

    truth = (np.arange(n_classes)[:, None] == labels).astype(float).T
    penalty = np.tile(np.r_[np.full(X.shape[1], 1 / C), 0], free)
    options = _STOPPING | {"maxiter": max_iter, "maxcor": 10 if len(penalty) < _MANY_WEIGHTS else 3}
    found, steps = most_likely(scores_of, slope_of, truth, penalty, options)
    weights = np.zeros((n_classes, X.shape[1] + 1))
    weights[-free:] = found.reshape(free, -1)
    return weights[:, :-1], weights[:, -1], steps
