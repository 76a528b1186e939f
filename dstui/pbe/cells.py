"""A subset cuts the rows into cells of equal values. This counts the classes in each cell."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from dstui.arrays import Floats, Integers

Columns = tuple[int, ...]

MAX_DIMENSION = 10**18
LARGEST_KEY = 2**62


@dataclass(frozen=True, eq=False)
class Tally:
    """The cells of several subsets, end to end. An entry is one class present in one cell."""

    rows: int
    entry_rows: Floats
    entry_class: Integers
    entry_cell: Integers
    cell_subset: Integers

    def by_cell(self, of_entries: Floats) -> Floats:
        return np.asarray(np.bincount(self.entry_cell, of_entries), dtype=float)

    def mean(self, of_cells: Floats) -> Floats:
        """For each subset, the mean over its cells, weighted by their rows."""
        return np.bincount(self.cell_subset, self.cell_rows * of_cells) / self.rows

    @cached_property
    def cells(self) -> Integers:
        return np.bincount(self.cell_subset)

    @cached_property
    def cell_rows(self) -> Floats:
        return self.by_cell(self.entry_rows)

    @cached_property
    def cell_uniformity(self) -> Floats:
        """Equation 2 over the distinct pairs in a cell; 0 for a cell of one row."""
        agreeing = self.by_cell(self.entry_rows * (self.entry_rows - 1))
        return agreeing / np.maximum(self.cell_rows * (self.cell_rows - 1), 1)

    @cached_property
    def cell_majority(self) -> Floats:
        largest = np.zeros(len(self.cell_subset))
        np.maximum.at(largest, self.entry_cell, self.entry_rows)
        return largest / self.cell_rows


class Sample:
    """Discretised rows: `codes` is columns × rows, and `sizes` counts each column's values."""

    def __init__(self, codes: Integers, y: Integers, classes: int) -> None:
        self.codes = np.ascontiguousarray(codes, dtype=np.int32)
        self.y = y.astype(np.int32)
        self.classes = classes
        self.sizes: list[int] = (self.codes.max(axis=1) + 1).tolist()
        counts = np.bincount(y, minlength=classes)
        self.shares = counts / len(y)
        self.class_uniformity = float(counts @ (counts - 1)) / max(len(y) * (len(y) - 1), 1)

    def __len__(self) -> int:
        return len(self.y)

    def rows(self, which: Integers) -> "Sample":
        return Sample(self.codes[:, which], self.y[which], self.classes)

    def dimension(self, columns: Columns) -> int:
        """Equation 8's d, the number of possible cells, capped to stay a finite float."""
        return min(math.prod(map(self.sizes.__getitem__, columns)), MAX_DIMENSION)

    def cells(self, columns: Columns) -> Integers:
        """Each row's cell, numbered below the number of rows."""
        cell, span = np.zeros(len(self), dtype=np.int64), 1
        for i in columns:
            if span * self.sizes[i] > LARGEST_KEY:
                distinct, cell = np.unique(cell, return_inverse=True)
                span = len(distinct)
                if span == len(self):
                    break
            cell, span = cell * self.sizes[i] + self.codes[i], span * self.sizes[i]
        return cell if span <= len(self) else np.unique(cell, return_inverse=True)[1]

    def tally(self, subsets: Sequence[Columns]) -> Tally:
        keys, span = self._keys(subsets)
        if span * self.classes <= 2 * len(self):
            counts = np.bincount(keys.ravel())
            present: Integers = np.flatnonzero(counts > 0)
            entry_rows = counts[present]
        else:
            keys.sort(axis=1)
            starts = np.flatnonzero(_changes(keys.ravel()))
            present = keys.ravel()[starts]
            entry_rows = np.diff(starts, append=keys.size)
        cell = present // self.classes
        first = _changes(cell)
        return Tally(
            rows=len(self),
            entry_rows=entry_rows.astype(float),
            entry_class=(present - cell * self.classes).astype(np.intp),
            entry_cell=np.cumsum(first) - 1,
            cell_subset=(cell[first] // span).astype(np.intp),
        )

    def _keys(self, subsets: Sequence[Columns]) -> tuple[Integers, int]:
        """Subsets × rows of numbers that sort by subset, cell and class; and the cells' range."""
        span = max(map(self.dimension, subsets))
        largest = span * self.classes * len(subsets)
        keys: Integers
        if largest >= MAX_DIMENSION or len(set(map(len, subsets))) > 1:
            keys, span = np.array([self.cells(columns) for columns in subsets]), len(self)
        else:
            kind = np.int32 if largest < 2**31 else np.int64
            keys = np.zeros((len(subsets), len(self)), dtype=kind)
            sizes: Integers = np.array(self.sizes, dtype=kind)
            for columns in np.array(subsets, dtype=np.intp).T:
                keys *= sizes[columns, None]
                keys += self.codes[columns]
        keys += np.arange(len(subsets), dtype=keys.dtype)[:, None] * span
        keys *= self.classes
        keys += self.y
        return keys, span


def _changes(ordered: Integers) -> np.ndarray:
    changes = np.ones(len(ordered), dtype=bool)
    np.not_equal(ordered[1:], ordered[:-1], out=changes[1:])
    return changes
