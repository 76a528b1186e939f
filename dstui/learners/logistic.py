"""Logistic regression, on the columns as they are or on splines of them."""

import warnings
from itertools import pairwise
from typing import Any, Self

import numpy as np
from scipy.optimize import minimize
from scipy.special import softmax
from sklearn.exceptions import ConvergenceWarning

from dstui.arrays import Floats, Integers
from dstui.learners.numeric_classifier import NumericClassifier

_STOPPING = {"maxls": 50, "gtol": 1e-4, "ftol": 64 * np.finfo(float).eps}


class Logistic(NumericClassifier):
    """Minimises C × the summed log loss + half the squared coefficients.

    scikit-learn's own spells that penalty differently from one version to the next.

    Parameters
    ----------
    C : higher fits the rows more closely.
    max_iter : the most steps of the solver.
    """

    def __init__(self, *, C: float = 1.0, max_iter: int = 300):
        self.C = C
        self.max_iter = max_iter

    def fit(self, X: Any, y: Any) -> Self:
        X, labels = self._checked_training_rows(X, y, dtype=float)
        return self._solve(X, labels)

    def predict_proba(self, X: Any) -> Floats:
        return self._shares(self._checked_rows(X, dtype=float))

    def _solve(self, X: Floats, labels: Integers) -> Self:
        # Two classes need one column of coefficients: the first class scores 0.
        free = 1 if len(self.classes_) == 2 else len(self.classes_)
        truth = (np.arange(len(self.classes_))[:, None] == labels).astype(float)
        scores = np.zeros(truth.shape)

        def loss(flat: Floats) -> tuple[float, Floats]:
            weights = flat.reshape(free, -1)
            slopes = weights[:, :-1]
            scores[-free:] = slopes @ X.T + weights[:, -1:]
            shifted = scores - scores.max(axis=0)
            odds = np.exp(shifted)
            totals = odds.sum(axis=0)
            errors = (odds / totals - truth)[-free:]
            value = np.log(totals).sum() - np.vdot(shifted, truth) + (slopes**2).sum() / 2 / self.C
            gradient = np.column_stack([errors @ X + slopes / self.C, errors.sum(axis=1)])
            return value / len(X), gradient.ravel() / len(X)

        start, options = np.zeros(free * (X.shape[1] + 1)), {**_STOPPING, "maxiter": self.max_iter}
        found = minimize(loss, start, jac=True, method="L-BFGS-B", options=options)
        if found.nit >= self.max_iter:
            warnings.warn("Logistic regression ran out of steps.", ConvergenceWarning, stacklevel=3)
        weights = np.zeros((len(self.classes_), X.shape[1] + 1))
        weights[-free:] = found.x.reshape(free, -1)
        self.coef_, self.intercept_, self.n_iter_ = weights[:, :-1], weights[:, -1], found.nit
        return self

    def _shares(self, X: Floats) -> Floats:
        return np.asarray(softmax(X @ self.coef_.T + self.intercept_, axis=1))


class SplineLogistic(Logistic):
    """Logistic regression in which each column's effect is a broken line.

    A column is joined by a ramp from 0 to 1 between each two of its quantiles, so the penalty
    pulls the broken line towards a straight one.

    Parameters
    ----------
    n_pieces : the most straight pieces in a column's line.
    C : higher fits the rows more closely.
    max_iter : the most steps of the solver.
    """

    def __init__(self, *, n_pieces: int = 8, C: float = 0.5, max_iter: int = 300):
        super().__init__(C=C, max_iter=max_iter)
        self.n_pieces = n_pieces

    def fit(self, X: Any, y: Any) -> Self:
        X, labels = self._checked_training_rows(X, y, dtype=float)
        ramps = [(j, *ends) for j in range(X.shape[1]) for ends in self._pieces(X[:, j])]
        columns, self.starts_, self.ends_ = np.reshape(ramps, (-1, 3)).T
        self.columns_ = columns.astype(int)
        widened = self._widened(X)
        self.centres_ = widened.mean(axis=0)  # centred columns take the solver far fewer steps
        return self._solve(widened - self.centres_, labels)

    def predict_proba(self, X: Any) -> Floats:
        return self._shares(self._widened(self._checked_rows(X, dtype=float)) - self.centres_)

    def _pieces(self, column: Floats) -> list[tuple[float, float]]:
        values = np.unique(column)
        if len(values) < 3:
            return []
        # Half the knots follow the rows and half the distinct values, so that a column of mostly
        # zeros gets pieces among the rest.
        shares = np.linspace(0, 1, self.n_pieces + 1)
        places = np.searchsorted(values, np.sort(column))[np.int64(shares * (len(column) - 1))]
        places[1:-1:2] = shares[1:-1:2] * (len(values) - 1)
        knots = values[np.unique(places)]
        return list(pairwise(knots))

    def _widened(self, X: Floats) -> Floats:
        ramps = (X[:, self.columns_] - self.starts_) / (self.ends_ - self.starts_)
        return np.hstack([X, ramps.clip(0, 1)])
