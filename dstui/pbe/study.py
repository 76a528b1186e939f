"""A table made ready for ranking: sampled if it is large, binned, and split into folds."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from dstui.arrays import Integers
from dstui.errors import DstuiError
from dstui.folds import number_groups
from dstui.pbe.cells import BinnedRows
from dstui.pbe.discretise import discretise
from dstui.progress import Monitor
from dstui.stakes import NEUTRAL, Stakes
from dstui.tables.coding import Coded

MAX_ROWS = 25_000
MAX_CELLS = 8_000_000
FOLDS = 3

Split = tuple[Integers, Integers]


@dataclass(frozen=True, eq=False)
class LabelledRows:
    """Labelled rows, with what decides how they are held out and what a mistake costs."""

    table: Coded
    y: Integers
    stakes: Stakes = NEUTRAL

    def __len__(self) -> int:
        return len(self.y)

    def take(self, which: Integers) -> "LabelledRows":
        return LabelledRows(self.table.rows(which), self.y[which], self.stakes.rows(which))

    def splits(self, among: Integers, folds: int, seed: int) -> list[Split]:
        """Rows to learn from and rows held out: fewer folds, or none, if there are few units."""
        stakes = self.stakes.rows(among)
        if stakes.times is None:
            folds = min(folds, stakes.n_units(len(among)))
        else:
            folds = min(folds, len(np.unique(stakes.times)) - 1)
        if folds < (2 if stakes.times is None else 1):
            return []
        dealt = stakes.deal(self.y[among], folds, 1, seed)
        return [(among[seen], among[held_out]) for seen, held_out in dealt.splits()]

    def inner_splits(self, among: Integers, folds: int, seed: int) -> list[Split]:
        """For a part of the rows, where groups may leave a period with no past: then none."""
        try:
            return self.splits(among, folds, seed)
        except DstuiError:
            return []


@dataclass(frozen=True, eq=False)
class Fold:
    """`binned` has every row, cut where the `seen` rows alone say. `training` has only those."""

    seen: Integers
    held_out: Integers
    binned: BinnedRows
    training: BinnedRows


class Study:
    """It changes only by caching finished work, so threads can share it.

    In `rows`, classes and groups are numbered from 0. `units` numbers the independent ones.
    """

    def __init__(self, rows: LabelledRows, seed: int, monitor: Monitor) -> None:
        self.seed = seed
        self.table_rows = len(rows)
        limit = min(MAX_ROWS, MAX_CELLS // len(rows.table.schema.names))
        if len(rows) > limit:
            rows = rows.take(np.sort(self.random("sample").choice(len(rows), limit, replace=False)))
        present, y = np.unique(rows.y, return_inverse=True)
        self.classes = max(len(present), 2)
        costs = rows.stakes.costs
        if costs is not None:
            costs = np.resize(costs[present], self.classes)
        self.units: Integers = np.arange(len(y))
        if rows.stakes.groups is not None:
            self.units = number_groups(pd.Series(rows.stakes.groups))
        groups = self.units if self.units.max() + 1 < len(y) else None
        self.rows = LabelledRows(rows.table, y, replace(rows.stakes, costs=costs, groups=groups))
        self.sample = self._binned(np.arange(len(y)), monitor)
        self._folds: list[Fold] | None = None

    def random(self, purpose: str) -> np.random.Generator:
        """A fresh stream, so that no result depends on what was asked before."""
        return np.random.default_rng([self.seed, *purpose.encode()])

    def folds(self, monitor: Monitor) -> list[Fold]:
        """None if all rows are of one group, or of one moment."""
        if self._folds is None:
            splits = self.rows.splits(np.arange(len(self.rows)), FOLDS, self.seed)
            self._folds = [self._fold(seen, held_out, monitor) for seen, held_out in splits]
        return self._folds

    def _fold(self, seen: Integers, held_out: Integers, monitor: Monitor) -> Fold:
        binned = self._binned(seen, monitor)
        return Fold(seen, held_out, binned, binned.rows(seen))

    def _binned(self, seen: Integers, monitor: Monitor) -> BinnedRows:
        rows = self.rows
        codes = discretise(rows.table, rows.y, seen, monitor, rows.stakes)
        return BinnedRows(codes, rows.y, self.classes, rows.stakes)
