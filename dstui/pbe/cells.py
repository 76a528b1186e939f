"""A subset cuts the rows into cells of equal values. This counts the classes in each cell."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from dstui.arrays import Floats, Integers
from dstui.pbe.tally import Tally, pairs_within_groups, rows_per_witness

Columns = tuple[int, ...]

MAX_DIMENSION = 10**18
LARGEST_KEY = 2**62
EXACT_FLOAT = 2**53  # dimensions below this are not rounded


class Sample:
    """Discretised rows: `codes` is columns × rows, and `sizes` counts each column's values.

    With `class_costs`, a row counts by the cost of getting it wrong, in `shares` too.
    """

    def __init__(
        self,
        codes: Integers,
        y: Integers,
        classes: int,
        groups: Integers | None = None,
        class_costs: Floats | None = None,
    ) -> None:
        self.codes = np.ascontiguousarray(codes, dtype=np.int32)
        self.y = y.astype(np.int32)
        self.classes = classes
        self.groups = groups
        self._sizes = self.codes.max(axis=1) + 1
        self.sizes: list[int] = self._sizes.tolist()
        self.weights = None if class_costs is None else class_costs / class_costs[y].mean()
        self.row_weights: Floats = np.ones(len(y)) if self.weights is None else self.weights[y]
        self.shares = np.bincount(y, self.row_weights, minlength=classes) / len(y)
        self.rows_per_witness = rows_per_witness(y, groups)

    def __len__(self) -> int:
        return len(self.y)

    @cached_property
    def class_uniformity(self) -> float:
        """U(O). If all rows are of one group, their own pairs must do."""
        tally = self.tally([()])
        return float(tally.cell_uniformity[0] if tally.cell_mates[0] else self.shares @ self.shares)

    def rows(self, which: Integers) -> "Sample":
        groups = None if self.groups is None else self.groups[which]
        return Sample(self.codes[:, which], self.y[which], self.classes, groups, self.weights)

    def dimension(self, columns: Columns) -> int:
        """Equation 8's d, the number of possible cells, capped to stay a finite float."""
        return min(math.prod(map(self.sizes.__getitem__, columns)), MAX_DIMENSION)

    def dimensions(self, subsets: Integers) -> Floats:
        """The same for each row of subsets × columns."""
        with np.errstate(over="ignore"):
            return np.minimum(self._sizes[subsets].prod(axis=1, dtype=float), MAX_DIMENSION)

    def cells(self, columns: Columns | Integers) -> Integers:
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

    def tally(self, subsets: Sequence[Columns] | Integers) -> Tally:
        keys, span = self._keys(subsets)
        if span * self.classes <= 2 * len(self):
            counts = np.bincount(keys.ravel())
            present: Integers = np.flatnonzero(counts > 0)
            entry_rows = counts[present]
        else:
            ordered = np.sort(keys, axis=1).ravel()
            starts = np.flatnonzero(_changes(ordered))
            present = ordered.take(starts)
            entry_rows = np.diff(starts, append=keys.size)
        cell = present // self.classes
        first = _changes(cell)
        tally = Tally(
            rows=len(self),
            entry_rows=entry_rows.astype(float),
            entry_class=(present - cell * self.classes).astype(np.intp),
            entry_cell=first.astype(np.intp).cumsum() - 1,
            cell_subset=(cell.compress(first) // span).astype(np.intp),
            weights=self.weights,
        )
        if self.groups is None:
            return tally
        entries = np.searchsorted(present, keys)
        return replace(
            tally,
            entry_kin=pairs_within_groups(entries, self.groups),
            cell_kin=pairs_within_groups(tally.entry_cell[entries], self.groups),
        )

    def _keys(self, subsets: Sequence[Columns] | Integers) -> tuple[Integers, int]:
        """Subsets × rows of numbers that sort by subset, cell and class; and the cells' range."""
        span = MAX_DIMENSION
        if isinstance(subsets, np.ndarray) or len(set(map(len, subsets))) == 1:
            alike = np.asarray(subsets, dtype=np.intp)
            span = int(self.dimensions(alike).max())
        largest = span * self.classes * len(subsets)
        keys: Integers
        if largest >= EXACT_FLOAT:
            keys, span = np.array([self.cells(columns) for columns in subsets]), len(self)
        else:
            keys = np.zeros((len(subsets), len(self)), np.int32 if largest < 2**31 else np.int64)
            for columns in alike.T:
                keys *= self._sizes[columns, None]
                keys += self.codes[columns]
        keys += np.arange(len(subsets), dtype=keys.dtype)[:, None] * span
        keys *= self.classes
        keys += self.y
        return keys, span


def _changes(ordered: Integers) -> np.ndarray:
    changes = np.ones(len(ordered), dtype=bool)
    np.not_equal(ordered[1:], ordered[:-1], out=changes[1:])
    return changes
