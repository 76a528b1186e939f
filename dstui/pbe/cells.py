"""A subset cuts the rows into cells of equal values. This counts the classes in each cell."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from dstui.arrays import Floats, Integers
from dstui.stakes import NEUTRAL, Stakes

Columns = tuple[int, ...]

MAX_DIMENSION = 10**18
LARGEST_KEY = 2**62
EXACT_FLOAT = 2**53  # dimensions below this are not rounded


@dataclass(frozen=True, eq=False)
class Tally:
    """The cells of several subsets, end to end. An entry is one class present in one cell.

    `entry_kin` and `cell_kin` count the ordered pairs of rows that come from one group, each row
    with itself included. Such a pair is no evidence. `weights` is what a row of each class counts
    for when mistakes have costs, with a mean of 1 over the rows.
    """

    rows: int
    entry_rows: Floats
    entry_class: Integers
    entry_cell: Integers
    cell_subset: Integers
    weights: Floats | None = None
    entry_kin: Floats | None = None
    cell_kin: Floats | None = None

    def by_cell(self, of_entries: Floats) -> Floats:
        return np.asarray(np.bincount(self.entry_cell, of_entries), dtype=float)

    def mean(self, of_cells: Floats) -> Floats:
        """For each subset, the mean over its cells, weighted by their rows."""
        return np.bincount(self.cell_subset, self.cell_weight * of_cells) / self.rows

    def weighted(self, of_entries: Floats) -> Floats:
        return of_entries if self.weights is None else of_entries * self.weights[self.entry_class]

    @cached_property
    def cells(self) -> Integers:
        return np.bincount(self.cell_subset)

    @cached_property
    def cell_rows(self) -> Floats:
        return self.by_cell(self.entry_rows)

    @cached_property
    def entry_weight(self) -> Floats:
        return self.weighted(self.entry_rows)

    @cached_property
    def cell_weight(self) -> Floats:
        return self.cell_rows if self.weights is None else self.by_cell(self.entry_weight)

    @cached_property
    def cell_mates(self) -> Floats:
        """For a row of each cell, the mean number of its cell's rows from other groups."""
        return self.cell_rows - (1 if self.cell_kin is None else self.cell_kin / self.cell_rows)

    @cached_property
    def entry_pairs(self) -> Floats:
        """The ordered pairs of an entry's rows that come from two groups."""
        return self.entry_rows**2 - (self.entry_rows if self.entry_kin is None else self.entry_kin)

    @cached_property
    def cell_agreement(self) -> Floats:
        """How often one cell-mate has a row's class; 0 where there is none."""
        pairs = self.cell_weight * self.cell_mates
        return self.by_cell(self.weighted(self.entry_pairs)) / np.where(pairs > 0, pairs, 1)

    @cached_property
    def cell_uniformity(self) -> Floats:
        """Equation 2 over distinct pairs, with both rows of a pair drawn by their weights."""
        if self.weights is None:
            return self.cell_agreement
        agreeing = self.by_cell(self.weighted(self.weighted(self.entry_pairs)))
        differing = self.cell_weight**2 - self.by_cell(self.entry_weight**2)
        if self.cell_kin is not None:  # only the share of these pairs that joins two groups
            every = self.cell_rows**2 - self.by_cell(self.entry_rows**2)
            apart = self.cell_rows * self.cell_mates - self.by_cell(self.entry_pairs)
            differing *= apart / np.maximum(every, 1)
        return agreeing / np.where(agreeing > 0, agreeing + differing, 1)

    @cached_property
    def cell_majority(self) -> Floats:
        largest = np.zeros(len(self.cell_subset))
        np.maximum.at(largest, self.entry_cell, self.entry_weight)
        return largest / self.cell_weight


def pairs_within_groups(places: Integers, groups: Integers) -> Floats:
    """For each place, numbered from 0, the ordered pairs of its rows that share a group."""
    span = int(groups.max()) + 1
    keys, rows = np.unique(places * span + groups, return_counts=True)
    return np.asarray(np.bincount(keys // span, rows**2), dtype=float)


def rows_per_witness(y: Integers, stakes: Stakes) -> float:
    """How many rows say as much about the class as one independent row: the design effect."""
    if (groups := stakes.groups) is None:
        return 1.0
    own_group = float((np.bincount(groups) ** 2).sum()) / len(y)
    chance = float((np.bincount(y) ** 2).sum()) / len(y) ** 2
    if own_group == 1 or chance == 1:
        return 1.0
    agreeing = pairs_within_groups(y.astype(np.int64), groups).sum() / len(y)
    agreement = (agreeing - 1) / (own_group - 1)
    return 1 + (own_group - 1) * max(float(agreement - chance) / (1 - chance), 0)


class BinnedRows:
    """Discretised rows: `codes` is columns × rows, and `sizes` counts each column's values.

    Where mistakes have costs, a row counts by the cost of getting it wrong, in `shares` too.
    """

    def __init__(
        self,
        codes: Integers,
        y: Integers,
        classes: int,
        stakes: Stakes = NEUTRAL,
    ) -> None:
        self.codes = np.ascontiguousarray(codes, dtype=np.int32)
        self.y = y.astype(np.int32)
        self.classes = classes
        self.stakes = stakes
        self._sizes = self.codes.max(axis=1) + 1
        self.sizes: list[int] = self._sizes.tolist()
        self.weights = None if stakes.costs is None else stakes.costs / stakes.weights(y).mean()
        self.row_weights: Floats = np.ones(len(y)) if self.weights is None else self.weights[y]
        self.shares = np.bincount(y, self.row_weights, minlength=classes) / len(y)
        self.rows_per_witness = rows_per_witness(y, stakes)

    def __len__(self) -> int:
        return len(self.y)

    @cached_property
    def class_uniformity(self) -> float:
        """U(O). If all rows are of one group, their own pairs must do."""
        tally = self.tally([()])
        return float(tally.cell_uniformity[0] if tally.cell_mates[0] else self.shares @ self.shares)

    def rows(self, which: Integers) -> "BinnedRows":
        return BinnedRows(
            self.codes[:, which], self.y[which], self.classes, self.stakes.rows(which)
        )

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
        if (groups := self.stakes.groups) is None:
            return tally
        entries = np.searchsorted(present, keys)
        return replace(
            tally,
            entry_kin=pairs_within_groups(entries, groups),
            cell_kin=pairs_within_groups(tally.entry_cell[entries], groups),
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
