"""What the three classic learners share: coded input, and columns cut into numbered cells."""

from collections.abc import Iterator
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array
from sklearn.utils import Tags

from dstui.arguments import whole_number
from dstui.arrays import Floats, Integers
from dstui.errors import DstuiError
from dstui.learners.numeric_classifier import WITH_GAPS, NumericClassifier
from dstui.learners.prepare import MIN_GAPS, filled, medians_of

CHUNK_CELLS = 1_000_000
MAX_MAGNITUDE = 1e100  # larger numbers are clipped, so that their squares stay finite


class CodedClassifier(NumericClassifier):
    """A classifier of `Coded.values`, whose `nominal` parameter lists the nominal columns.

    Column j owns the cells from `cell_starts_[j]` up to the next column's. A numeric column has a
    cell for each range. A nominal one has a cell for each value seen twice or more, and one that
    rarer and unseen values share. The last cell of either is for gaps. `levels_` holds each
    cell's upper limit or value.
    """

    nominal: Any

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

    def _training_rows(self, X: Any, y: Any, n_bins: int) -> tuple[Floats, Integers]:
        """X as floats and y as class positions. Learns the classes and the cells."""
        X, labels = self._checked_training_rows(X, y, **WITH_GAPS)
        X = X.clip(-MAX_MAGNITUDE, MAX_MAGNITUDE)
        if not np.iterable(self.nominal):
            raise DstuiError(f"nominal is {self.nominal!r}. Give a list of column positions.")
        self.nominal_ = np.zeros(X.shape[1], bool)
        for position in self.nominal:
            self.nominal_[whole_number("A position in nominal", position, 0, X.shape[1] - 1)] = True
        self.medians_ = medians_of(X, np.flatnonzero(self.nominal_).tolist(), MIN_GAPS)
        levels = [
            _levels(column[~np.isnan(column)], nominal, n_bins)
            for column, nominal in zip(X.T, self.nominal_, strict=True)
        ]
        self.levels_ = np.concatenate(levels)
        self.cell_starts_ = np.cumsum([0, *map(len, levels)])
        return X, labels

    def _new_rows(self, X: Any) -> Floats:
        X = filled(self._checked_rows(X, **WITH_GAPS), self.medians_)
        return X.clip(-MAX_MAGNITUDE, MAX_MAGNITUDE)

    def _cells(self, X: Floats) -> Integers:
        """The cell of each value."""
        cells = np.empty(X.shape, np.intp)
        for position, (start, end) in enumerate(pairwise(self.cell_starts_)):
            column, levels = X[:, position], self.levels_[start : end - 1]
            places = np.searchsorted(levels[:-1], column)
            if self.nominal_[position]:
                places[levels[places] != column] = len(levels) - 1
            cells[:, position] = np.where(np.isnan(column), end - 1, start + places)
        return cells


def _levels(known: Floats, nominal: bool, n_bins: int) -> Floats:
    values, counts = np.unique(known, return_counts=True)
    if nominal:
        levels = values[counts > 1]
    else:
        lasts = np.arange(len(values) - 1)
        if len(values) > n_bins:
            # Ranges of about equal numbers of rows. A common value may take up several shares.
            shares = np.arange(1, n_bins) * len(known) / n_bins
            lasts = np.unique(np.searchsorted(counts.cumsum(), shares).clip(max=len(values) - 2))
        levels = (values[lasts] + values[lasts + 1]) / 2
    return np.append(levels, [np.inf, np.nan])


def indicators(cells: Integers, n_cells: int) -> csr_array:
    """Rows × cells, with a 1 in each cell that a row lies in."""
    row_starts = np.arange(len(cells) + 1) * cells.shape[1]
    matrix = csr_array((np.ones(cells.size), cells.ravel(), row_starts), (len(cells), n_cells))
    matrix.check_format()  # SciPy's products trust the indices, which may come from a file
    return matrix


def cell_counts(cells: Integers, labels: Integers, n_cells: int, n_classes: int) -> Integers:
    """Classes × cells: the rows of each class in each cell."""
    pairs = cells + labels[:, None] * n_cells
    return np.bincount(pairs.ravel(), minlength=n_classes * n_cells).reshape(n_classes, n_cells)


def chunks(rows: NDArray[Any], width: int) -> Iterator[NDArray[Any]]:
    """Runs of rows, short enough that `width` numbers for each take bounded memory."""
    size = max(1, CHUNK_CELLS // max(width, 1))
    return (rows[start : start + size] for start in range(0, len(rows), size))
