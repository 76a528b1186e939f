"""Nearest neighbours under the value-difference metric, as in PEBLS (Cost and Salzberg, 1993)."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any, Self

import numpy as np
from scipy.spatial.distance import cdist

from dstui.arguments import whole_number
from dstui.arrays import Floats, Integers
from dstui.learners.coded_classifier import CodedClassifier, cell_counts, chunks, indicators

PRIOR_VOTES = 0.5
SAME_DISTANCE = 1e-12


class ValueDifferenceNeighbours(CodedClassifier):
    """Two values are close if the classes are spread alike among the rows that have them.

    Values differ by Σ |P(class | a) - P(class | b)| over the classes (Stanfill and Waltz, 1986),
    and rows by the sum of its squares over the columns. Unlike PEBLS, it gives rows no weights.

    Parameters
    ----------
    n_neighbors : the rows that vote. Rows tied for the last places share those votes.
    n_bins : the most ranges that a numeric column is cut into.
    nominal : the positions of the nominal columns.
    """

    def __init__(self, *, n_neighbors: int = 5, n_bins: int = 10, nominal: Sequence[int] = ()):
        self.n_neighbors = n_neighbors
        self.n_bins = n_bins
        self.nominal = nominal

    def fit(self, X: Any, y: Any) -> Self:
        n_neighbors = whole_number("n_neighbors", self.n_neighbors, 1)
        X, self.labels_ = self._training_rows(X, y, whole_number("n_bins", self.n_bins, 2))
        self.n_neighbors_ = min(n_neighbors, len(X))
        self.cells_ = self._cells(X)
        self.prior_ = np.bincount(self.labels_) / len(X)
        counts = cell_counts(self.cells_, self.labels_, len(self.levels_), len(self.classes_)).T
        # One extra row, spread like the whole table, gives empty cells a place too.
        self.cell_shares_ = (counts + self.prior_) / (counts.sum(axis=1, keepdims=True) + 1)
        return self

    def predict_proba(self, X: Any) -> Floats:
        cells = self._cells(self._new_rows(X))
        stored = indicators(self.cells_, len(self.levels_))
        classes = indicators(self.labels_[:, None], len(self.classes_))
        votes = [
            self._votes((stored @ self._cell_distances(chunk)).T.copy()) @ classes
            for chunk in chunks(cells, max(stored.shape))
        ]
        return (np.vstack(votes) + PRIOR_VOTES * self.prior_) / (self.n_neighbors_ + PRIOR_VOTES)

    def _cell_distances(self, cells: Integers) -> Floats:
        """Cells × rows: the squared difference of each cell from the row's own in that column."""
        shares = self.cell_shares_
        differences = [
            cdist(shares[start:end], shares[column], "cityblock")
            for column, (start, end) in zip(cells.T, pairwise(self.cell_starts_), strict=True)
        ]
        return np.vstack(differences) ** 2

    def _votes(self, distances: Floats) -> Floats:
        """New rows × stored rows: each stored row's vote."""
        last = self.n_neighbors_ - 1
        radius = np.partition(distances, last, axis=1)[:, [last]]
        inside = distances < radius - SAME_DISTANCE
        tied = (distances <= radius + SAME_DISTANCE) & ~inside
        share = (self.n_neighbors_ - inside.sum(axis=1)) / tied.sum(axis=1)
        return inside + tied * share[:, None]
