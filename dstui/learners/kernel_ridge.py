"""Kernel ridge regression of the classes, under a metric that it learns from its own gradients."""

from typing import Any, Self

import numpy as np
from scipy.linalg import cho_solve, cholesky, lapack
from scipy.special import log_softmax, softmax

from dstui.arrays import Floats
from dstui.learners.coded_classifier import chunks
from dstui.learners.numeric_classifier import NumericClassifier

RIDGES = (0.003, 0.03, 0.1, 0.3, 1.0, 3.0)
FIRST_RIDGE = 0.1
MAX_TURNED_COLUMNS = 150
_MAX_GRADIENTS = 30  # classes whose gradients are taken
SHARPNESSES = 2 ** np.arange(0, 4.1, 0.25)


class KernelRidge(NumericClassifier):
    """One step of a recursive feature machine (Radhakrishnan and others, 2024).

    It fits the classes with a Laplace kernel, stretches the space along the directions in which
    that fit changes, and fits again. Leave-one-out errors choose the ridge, and how sharply
    scores become probabilities.

    Parameters
    ----------
    bandwidth : the kernel's reach, in mean distances between rows.
    """

    def __init__(self, *, bandwidth: float = 2.0):
        self.bandwidth = bandwidth

    def fit(self, X: Any, y: Any) -> Self:
        X, labels = self._checked_training_rows(X, y, dtype=float)
        self.centre_, self.prior_ = X.mean(axis=0), np.bincount(labels) / len(X)
        X = X - self.centre_
        targets = (np.eye(len(self.prior_))[labels] - self.prior_).astype(np.float32)
        stretch = _stretch((X / self._reach(X)).astype(np.float32), targets)
        self.stretch_ = stretch / self._reach(_stretched(X, stretch))
        self.rows_ = _stretched(X, self.stretch_).astype(np.float32)
        kernel = np.exp(-_distances(self.rows_, self.rows_))
        self.weights_, errors = _best_ridge(kernel, targets)
        scores, truth = targets - errors + self.prior_, (np.arange(len(X)), labels)
        self.sharpness_ = float(
            max(SHARPNESSES, key=lambda value: log_softmax(scores * value, axis=1)[truth].sum())
        )
        return self

    def predict_proba(self, X: Any) -> Floats:
        X = _stretched(self._checked_rows(X, dtype=float) - self.centre_, self.stretch_)
        scores = [
            np.exp(-_distances(chunk, self.rows_)) @ self.weights_
            for chunk in chunks(X, 4 * len(self.rows_))
        ]
        return np.asarray(softmax((np.vstack(scores) + self.prior_) * self.sharpness_, axis=1))

    def _reach(self, centred: Floats) -> float:
        return self.bandwidth * float(np.sqrt(2 * (centred**2).sum(axis=1).mean())) or 1.0


def _distances(rows: Floats, others: Floats) -> Floats:
    """In double precision, since the square root magnifies rounding between near rows."""
    rows, others = rows.astype(float), others.astype(float)
    left = np.column_stack([rows, (rows**2).sum(axis=1), np.ones(len(rows))])
    right = np.column_stack([-2 * others, np.ones(len(others)), (others**2).sum(axis=1)])
    squares = (left @ right.T).astype(np.float32)
    return np.sqrt(np.abs(squares, out=squares), out=squares)


def _factor(kernel: Floats, ridge: float) -> Floats:
    ridged = kernel.copy()
    ridged.flat[:: len(kernel) + 1] += ridge
    return np.asarray(cholesky(ridged.T, lower=True, overwrite_a=True, check_finite=False))


def _stretch(X: Floats, targets: Floats) -> Floats:
    """The fourth root of the summed outer products of a first fit's gradients.

    With many columns, only its diagonal: each column is then stretched by itself.
    """
    distances = _distances(X, X)
    kernel = np.exp(-distances)
    weights = cho_solve((_factor(kernel, FIRST_RIDGE), True), targets, check_finite=False)
    # The kernel has no slope at its peak: a row and its copies are left out of its gradient.
    slopes = kernel / np.where(distances > 1e-5, distances, np.inf)
    gradients = (
        slopes @ (column[:, None] * X) - (slopes @ column)[:, None] * X
        for column in weights.T[: 1 if weights.shape[1] == 2 else _MAX_GRADIENTS]
    )
    if X.shape[1] > MAX_TURNED_COLUMNS:
        return np.asarray(sum((part**2).sum(axis=0, dtype=float) for part in gradients)) ** 0.25
    values, vectors = np.linalg.eigh(sum((part.T @ part).astype(float) for part in gradients))
    return np.asarray(vectors * values.clip(0) ** 0.25)


def _stretched(X: Floats, stretch: Floats) -> Floats:
    return X @ stretch if stretch.ndim == 2 else X * stretch


def _best_ridge(kernel: Floats, targets: Floats) -> tuple[Floats, Floats]:
    """The weights and leave-one-out errors, walking from the middle ridge while they fall."""
    tried: dict[int, tuple[float, Floats, Floats]] = {}

    def error(i: int) -> float:
        if i not in tried:
            inverse = lapack.strtri(_factor(kernel, RIDGES[i]), lower=True, overwrite_c=True)[0]
            weights = inverse.T @ (inverse @ targets)
            errors = weights / np.einsum("ij,ij->j", inverse, inverse)[:, None]
            tried[i] = float((errors**2).sum()), weights, errors
        return tried[i][0]

    best = len(RIDGES) // 2 - 1
    for step in (-1, 1):
        while 0 <= best + step < len(RIDGES) and error(best + step) < error(best):
            best += step
    return tried[best][1:]
