"""A table made ready for ranking: sampled if it is large, binned, and split into folds.

The paper's attributes are nominal, so the binning of numbers is ours.
"""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from dstui.arrays import Floats, Integers
from dstui.errors import DstuiError
from dstui.evidence import Estimate, Evidence
from dstui.folds import number_groups
from dstui.learners.features import Features
from dstui.pbe.cells import BinnedRows, Columns, rows_per_witness
from dstui.pbe.value import uniformity
from dstui.progress import Monitor
from dstui.stakes import NEUTRAL, Stakes
from dstui.tables.coding import Coded

DEPTH = 2
MAX_BINS = 2**DEPTH
MAX_CANDIDATES = 1024


def discretise(
    table: Coded, y: Integers, seen: Integers, monitor: Monitor, stakes: Stakes = NEUTRAL
) -> Integers:
    """Columns × rows of value numbers from 0. Only the `seen` rows place the cuts.

    A gap is a value of its own. A date or a text is binned by its one most telling feature.
    """
    features = Features.learned(table.rows(seen))
    wide, labels = features.apply(table), y[seen]
    grouping = stakes.rows(seen).under(None)  # the bins are the same whatever mistakes cost
    worth = 1 / rows_per_witness(labels, grouping)
    codes = np.empty(wide.values.shape[::-1], dtype=np.int32)
    for i, nominal in enumerate(wide.schema.nominal):
        monitor.check()
        column = np.ascontiguousarray(wide.values[:, i])
        gaps = np.isnan(column)
        if nominal:
            values = np.where(gaps, 0, column + 2).astype(np.intp)  # UNSEEN is -1
        else:
            values = np.ones(len(column), dtype=np.intp)
            for cut in cut_points(column[seen], labels, worth):
                values += column > cut
            values[gaps] = 0
        codes[i] = (np.cumsum(np.bincount(values) > 0) - 1)[values]
    width = len(table.schema.names)
    sources = features.sources(width)
    for i in np.unique(sources[width:]):
        own = codes[sources == i]
        sample = BinnedRows(own[:, seen], labels, int(y.max()) + 1, grouping)
        codes[i] = own[uniformity(sample, sample.tally([(j,) for j in range(len(own))])).argmax()]
    return codes[:width]


def cut_points(column: Floats, y: Integers, worth: float = 1.0) -> list[float]:
    """Fayyad and Irani's MDL cuts, two levels deep, or else one cut at the median.

    A column of at most four values keeps them all: it is probably a code, and its use may show
    only together with other columns. Rows that come in groups are each `worth` less than one.
    """
    known = np.flatnonzero(~np.isnan(column))
    order = known[np.argsort(column[known])]
    values, labels = column[order], y[order]
    edges = np.flatnonzero(values[1:] > values[:-1]) + 1
    if len(edges) >= MAX_BINS:
        edges = edges[:: math.ceil(len(edges) / MAX_CANDIDATES)]
        classes = int(labels.max()) + 1
        block = np.bincount(edges, minlength=len(values)).cumsum()
        counts = np.bincount(block * classes + labels, minlength=(len(edges) + 1) * classes)
        passed = _mdl_edges(counts.reshape(-1, classes), DEPTH, worth)
        edges = edges[passed or [int(np.argmin(np.abs(edges - len(values) / 2)))]]
    below, above = values[edges - 1], values[edges]
    middle = below / 2 + above / 2
    return np.where(middle < above, middle, below).tolist()


def _mdl_edges(counts: Integers, depth: int, worth: float) -> list[int]:
    """Of blocks × classes, the blocks after which to cut."""
    if depth == 0 or len(counts) < 2:
        return []
    running = counts.cumsum(axis=0)
    sides = np.array([running, running[-1] - running])
    side_bits = _bits(sides)
    best = int((side_bits[0, :-1] + side_bits[1, :-1]).argmin())
    # Plain numbers from here on, which are faster one at a time.
    total, bits = running[-1].tolist(), float(side_bits[0, -1])
    (left, right), (left_bits, right_bits) = sides[:, best].tolist(), side_bits[:, best].tolist()
    rows, kinds = sum(total), _kinds(total)
    delta = (
        math.log2(3**kinds - 2)
        - kinds * bits / rows
        + _kinds(left) * left_bits / sum(left)
        + _kinds(right) * right_bits / sum(right)
    )
    if worth * (bits - left_bits - right_bits) <= math.log2(max(worth * rows - 1, 1)) + delta:
        return []
    before = _mdl_edges(counts[: best + 1], depth - 1, worth)
    after = _mdl_edges(counts[best + 1 :], depth - 1, worth)
    return [*before, best, *(best + 1 + edge for edge in after)]


def _kinds(counts: list[int]) -> int:
    return len(counts) - counts.count(0)


def _bits(counts: Integers) -> Floats:
    """Rows × entropy, for class counts along the last axis."""
    ones = np.ones(counts.shape[-1])  # a product sums a short axis faster than `sum`
    return x_log_x(counts @ ones) - x_log_x(counts) @ ones


def x_log_x(counts: Integers | Floats) -> Floats:
    return np.asarray(counts * np.log2(np.maximum(counts, 1)), dtype=float)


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


def ratio_of(amounts: Floats, weights: Floats, units: Integers, other_error: float = 0) -> Estimate:
    """Σ amounts / Σ weights over the rows, whose groups are `units`. It is linearised, as usual."""
    scale = max(float(weights.mean()), 1e-12)
    mean, is_grouped = float(amounts.mean()) / scale, np.bincount(units).max() > 1
    evidence = Evidence(np.ones(len(units)), units if is_grouped else None)
    spread = evidence.estimate((amounts - mean * weights) / scale)
    return Estimate(mean, math.hypot(spread.error, other_error), spread.units)


def luck_weights(
    study: Study, folds: Sequence[Fold], choices: Sequence[Columns]
) -> list[dict[Columns, float]]:
    """For each fold, how to weigh the scores of the folds' `choices` to get their luck. Ours.

    A set that all rows chose is flattered by its own score. The folds' choices show by how much:
    each does better on the folds that helped to choose it than on its own. Every choice is added
    as much as it is taken away, so how good the choices are does not matter.
    """
    # In time, only the earlier fold of each pair helps to choose the other's set.
    scale = 1 if study.rows.stakes.times is None else 2
    mean_rows, weighings = np.mean([len(fold.held_out) for fold in folds]), []
    for fold, own in zip(folds, choices, strict=True):
        step = float(scale * mean_rows / len(fold.held_out) / max(len(folds) - 1, 1))
        weights = defaultdict(float, {own: 0.0})
        for other in choices:
            if other != own:
                weights[other] += step
                weights[own] -= step
        weighings.append(dict(weights))
    return weighings
