"""A table made ready for ranking: sampled if it is large, binned, and split into folds."""

from dataclasses import dataclass

import numpy as np

from dstui.arrays import Integers
from dstui.pbe.cells import Sample
from dstui.pbe.discretise import discretise
from dstui.progress import Monitor
from dstui.tables.coding import Coded

MAX_ROWS = 25_000
MAX_CELLS = 8_000_000
FOLDS = 3


@dataclass(frozen=True, eq=False)
class Fold:
    """`binned` has every row, cut where the `seen` rows alone say. `training` has only those."""

    seen: Integers
    held_out: Integers
    binned: Sample
    training: Sample


class Study:
    """It changes only by caching finished work, so threads can share it."""

    def __init__(
        self, table: Coded, y: Integers, groups: Integers | None, seed: int, monitor: Monitor
    ) -> None:
        self.seed = seed
        self.table_rows = len(table)
        present, y = np.unique(y, return_inverse=True)
        limit = min(MAX_ROWS, MAX_CELLS // len(table.schema.names))
        if len(table) > limit:
            kept = np.sort(self.random("sample").choice(len(table), limit, replace=False))
            table, y = table.rows(kept), y[kept]
            groups = None if groups is None else groups[kept]
        self._table = table
        self.groups = np.arange(len(y)) if groups is None else np.unique_inverse(groups)[1]
        codes = discretise(table, y, np.arange(len(y)), monitor)
        self.sample = Sample(codes, y, max(len(present), 2))
        self._folds: list[Fold] | None = None

    def random(self, purpose: str) -> np.random.Generator:
        """A fresh stream, so that no result depends on what was asked before."""
        return np.random.default_rng([self.seed, *purpose.encode()])

    def folds(self, monitor: Monitor) -> list[Fold]:
        """Stratified folds that keep each group together; none if there is only one group."""
        if self._folds is None:
            y = self.sample.y
            _, first_rows = np.unique(self.groups, return_index=True)
            shuffled = self.random("folds").permutation(len(first_rows))
            order = shuffled[np.argsort(y[first_rows][shuffled], kind="stable")]
            side = (np.argsort(order) % FOLDS)[self.groups]
            sides = range(min(FOLDS, len(order)) if len(order) > 1 else 0)
            self._folds = [self._fold(side == i, monitor) for i in sides]
        return self._folds

    def _fold(self, held_out: np.ndarray, monitor: Monitor) -> Fold:
        seen, y = np.flatnonzero(~held_out), self.sample.y
        binned = Sample(discretise(self._table, y, seen, monitor), y, self.sample.classes)
        return Fold(seen, np.flatnonzero(held_out), binned, binned.rows(seen))
