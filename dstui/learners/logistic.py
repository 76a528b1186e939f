"""Logistic regression, on the columns as they are or on splines of them."""

import warnings
from itertools import pairwise
from typing import Any, Self

import numpy as np
from scipy.special import softmax
from sklearn.exceptions import ConvergenceWarning

from dstui.arrays import Floats, Integers
from dstui.learners.logistic_fit import fit_logistic
from dstui.learners.numeric_classifier import NumericClassifier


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
        self.coef_, self.intercept_, self.n_iter_ = fit_logistic(
            X, labels, len(self.classes_), self.C, self.max_iter
        )
        if self.n_iter_ >= self.max_iter:
            warnings.warn("Logistic regression ran out of steps.", ConvergenceWarning, stacklevel=3)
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
