"""The hybrid tree's three parts. Each is fitted to a node's rows, and tried on them held out.

`truth` is rows × classes, with a 1 at each row's class.
"""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
from scipy.spatial.distance import cdist
from scipy.special import softmax
from sklearn.tree import DecisionTreeClassifier

from dstui.arrays import Floats, Integers
from dstui.learners.coded_classifier import chunks

N_FOLDS = 5
BITS_PER_TEST = 4  # a test of one column that tells less, over all its rows, is pruned
PARENT_ROWS = (1, 8, 32)
RIDGES = (0.001, 0.03, 0.3, 2.0)
N_NEIGHBOURS = 40
FADES = (0.3, 0.6, 0.8, 0.92)


class Fit(NamedTuple):
    """`held_out` has each row's probabilities from a fit that did not see it."""

    held_out: Floats
    model: Any


def squared_errors(probabilities: Floats, truth: Floats) -> Floats:
    return np.asarray(((probabilities - truth) ** 2).sum(axis=1))


def fit_columns(X: Floats, truth: Floats) -> Fit:
    """The model is a tree of tests of one column, and the class shares at each of its nodes."""
    folds = np.empty(len(X), np.intp)
    folds[truth.argmax(axis=1).argsort(kind="stable")] = np.arange(len(X)) % N_FOLDS
    held_out = np.empty((len(PARENT_ROWS), *truth.shape))
    for fold in np.unique(folds):
        out = folds == fold
        tree, shares = _column_tree(X[~out], truth[~out])
        held_out[:, out] = shares[:, tree.apply(X[out])]
    tree, shares = _column_tree(X, truth)
    return _best((Fit(p, (tree, s)) for p, s in zip(held_out, shares, strict=True)), truth)


def _column_tree(X: Floats, truth: Floats) -> tuple[Any, Floats]:
    """A pruned tree, and PARENT_ROWS × nodes × classes of shares.

    A node's shares count so many more rows, spread like its parent's.
    """
    learner = DecisionTreeClassifier(
        criterion="entropy", ccp_alpha=BITS_PER_TEST / len(X), random_state=0
    )
    tree = learner.fit(X, truth.argmax(axis=1), check_input=False).tree_
    shares = np.zeros((len(PARENT_ROWS), tree.node_count, truth.shape[1]))
    shares[..., learner.classes_] = tree.value[:, 0]
    sizes, extra = tree.n_node_samples[:, None], np.reshape(PARENT_ROWS, (-1, 1, 1))
    branches, level = np.array([tree.children_left, tree.children_right]), np.zeros(1, np.intp)
    while len(level := level[branches[0, level] >= 0]):
        parents, level = np.tile(level, 2), branches[:, level].ravel()
        shares[:, level] += (shares[:, parents] - shares[:, level]) * extra / (sizes[level] + extra)
    return tree, shares


def fit_linear(X: Floats, truth: Floats) -> Fit:
    """Fisher's discriminants. The model is their slopes and intercepts, for `ask_linear`.

    Leaving a row out changes the scatter by rank one, so no row needs a fit of its own.
    """
    n_rows, counts, labels = len(X), truth.sum(axis=0), truth.argmax(axis=1)
    centre = X.mean(axis=0, dtype=float)
    X = X - centre
    # The rows span all that matters, which keeps a wide table quick.
    basis = np.linalg.qr(X.T)[0] if X.shape[1] > n_rows else np.eye(X.shape[1])
    X = X @ basis
    means = truth.T @ X / counts.clip(1)[:, None]
    residuals = X - means[labels]
    scatter, axes = np.linalg.eigh(residuals.T @ residuals)
    X, means, residuals = X @ axes, means @ axes, residuals @ axes
    stretch = (counts / (counts - 1).clip(1))[labels, None]
    with np.errstate(divide="ignore"):
        log_counts, log_others = np.log(counts), np.log(counts - truth)

    def fitted(ridge: float) -> Fit:
        inverse = 1 / (scatter.clip(0) + ridge * n_rows)
        slopes = means * inverse
        lengths = (slopes * means).sum(axis=1)
        distances = (X**2 @ inverse)[:, None] - 2 * X @ slopes.T + lengths
        overlaps = ((X * residuals) @ inverse)[:, None] - residuals @ slopes.T
        leverage = (residuals**2 @ inverse)[:, None]
        distances += stretch * overlaps**2 / (1 - stretch * leverage).clip(1e-12)
        distances *= np.where(truth, stretch**2, 1)  # its own class's mean moves away from it
        slopes = n_rows * basis @ (axes @ slopes.T)
        intercepts = log_counts - n_rows * lengths / 2 - centre @ slopes
        return Fit(softmax(log_others - n_rows * distances / 2, axis=1), (slopes, intercepts))

    return _best(map(fitted, RIDGES), truth)


def ask_linear(X: Floats, slopes: Floats, intercepts: Floats) -> Floats:
    return np.asarray(softmax(X @ slopes + intercepts, axis=1))


def fit_neighbours(X: Floats, truth: Floats) -> Fit:
    """The model is the `fade` for `ask_neighbours`."""
    nearest = _nearest(X, X, N_NEIGHBOURS + 1)
    itself = nearest == np.arange(len(X))[:, None]
    itself[~itself.any(axis=1), -1] = True  # its copies crowded it out
    others = nearest[~itself].reshape(len(X), -1)
    return _best((Fit(_votes(others, truth, fade), fade) for fade in FADES), truth)


def ask_neighbours(X: Floats, stored: Floats, truth: Floats, fade: float) -> Floats:
    """Each neighbour's vote is `fade` times that of the one before it."""
    return _votes(_nearest(X, stored, N_NEIGHBOURS), truth, fade)


def _nearest(X: Floats, stored: Floats, count: int) -> Integers:
    """The nearest stored rows by city-block distance, in order. A tie goes to the earlier row."""
    count, found = min(count, len(stored)), []
    for chunk in chunks(X, len(stored)):
        # The bits of a distance sort as it does, and leave room for the row's number.
        bits = cdist(chunk, stored, "cityblock").astype(np.float32).view(np.int32)
        keys = bits.astype(np.int64) << 32 | np.arange(len(stored))
        found.append(np.sort(np.partition(keys, count - 1)[:, :count]) & 0xFFFFFFFF)
    return np.vstack(found)


def _votes(nearest: Integers, truth: Floats, fade: float) -> Floats:
    votes = fade ** np.arange(nearest.shape[1])
    return np.asarray(
        sum(vote * truth[rows] for vote, rows in zip(votes / votes.sum(), nearest.T, strict=True))
    )


def _best(fits: Iterable[Fit], truth: Floats) -> Fit:
    return min(fits, key=lambda fit: squared_errors(fit.held_out, truth).sum())
