"""The classes in each cell, counted for several subsets at once."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from dstui.arrays import Floats, Integers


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


def rows_per_witness(y: Integers, groups: Integers | None) -> float:
    """How many rows say as much about the class as one independent row: the design effect."""
    if groups is None:
        return 1.0
    own_group = float((np.bincount(groups) ** 2).sum()) / len(y)
    chance = float((np.bincount(y) ** 2).sum()) / len(y) ** 2
    if own_group == 1 or chance == 1:
        return 1.0
    agreeing = pairs_within_groups(y.astype(np.int64), groups).sum() / len(y)
    agreement = (agreeing - 1) / (own_group - 1)
    return 1 + (own_group - 1) * max(float(agreement - chance) / (1 - chance), 0)
