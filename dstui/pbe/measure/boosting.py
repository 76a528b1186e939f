"""Boosted trees on columns that are binned once, however many sets of them are tried."""

import numpy as np

from dstui.arrays import Floats, Integers
from dstui.pbe.measure.regression import chances_of, truth_of
from dstui.pbe.measure.tree import MOST_BINS, grow
from dstui.tables.coding import Coded

MANY_EXAMPLES = 1_000
MANY_COLUMNS = 300


class Booster:
    """Only the `seen` rows place the bins."""

    def __init__(self, table: Coded, seen: Integers) -> None:
        self._nominal = np.array(table.schema.nominal, dtype=bool)
        bins = 16 if len(self._nominal) > MANY_COLUMNS else 64
        self._codes = np.empty(table.values.shape[::-1], dtype=np.uint8)
        for i, column in enumerate(table.values.T):
            is_nominal = self._nominal[i]
            self._codes[i] = _by_value(column, seen) if is_nominal else _by_size(column, seen, bins)
        self._sizes = self._codes.max(axis=1).astype(np.int64) + 1

    def fitted(
        self, used: Integers, taught: Integers, y: Integers, asked: Integers, quick: bool
    ) -> tuple[Floats, Floats]:
        """The asked rows' chances, and what each used column gained the trees."""
        truth, many = np.ascontiguousarray(truth_of(y)), len(y) >= MANY_EXAMPLES
        counts, free = np.bincount(y), truth.shape[1]
        rounds = 10 if quick else 40 if many else 25
        rate = (6 if many and not quick else 4.5) / rounds
        leaves = (10 if many else 8) + 2 * (len(counts) - 2)
        if free > 1:  # every class steps as if the others stood still, which overshoots
            rate *= (free - 1) / free
        least_rows = int(np.clip(len(y) // (20 * len(counts)), 3, 20))
        starts = np.concatenate([[0], self._sizes[used].cumsum()]).astype(np.uint32)
        codes = self._codes[used].take(np.concatenate([taught, asked]), axis=1)
        bins, nominal = np.add(codes.T, starts[:-1], order="C"), self._nominal[used]
        scores = np.tile(np.log(counts / counts[0])[-free:], (len(bins), 1))
        slopes, gains = np.ones((len(y), 2 * free + 1)), np.zeros(len(used))
        sums = np.empty((leaves, starts[-1], 2 * free + 1))
        for _ in range(rounds):
            chances = chances_of(scores[: len(y)])
            slopes[:, :free], slopes[:, free:-1] = truth - chances, chances * (1 - chances)
            grow(bins, starts, nominal, slopes, least_rows, rate, sums, scores, gains)
        return chances_of(scores[len(y) :]), gains


def _by_value(column: Floats, seen: Integers) -> Integers:
    """A bin for each of the commonest values, a gap among them, and bin 0 for the rest."""
    values = np.where(np.isnan(column), 0, column + 2).astype(np.intp)  # UNSEEN is -1
    counts = np.bincount(values[seen], minlength=values.max() + 1)
    common = np.argsort(-counts, kind="stable")[: min(np.count_nonzero(counts), MOST_BINS - 1)]
    bins = np.zeros(len(counts), dtype=np.intp)
    bins[common] = 1 + np.arange(len(common))
    return bins[values]


def _by_size(column: Floats, seen: Integers, bins: int) -> Integers:
    """Bins of about equal rows, and bin 0 for gaps."""
    gaps = np.isnan(column)
    values, counts = np.unique(column[seen[~gaps[seen]]], return_counts=True)
    ends = np.arange(len(values) - 1)
    if len(values) > bins:
        # A very common value counts as one bin, so that a column of mostly zeros gets the rest.
        running = np.minimum(counts, counts.sum() / bins).cumsum()
        ends = np.flatnonzero(np.diff((running * bins / running[-1] - 1e-9).astype(int)))
    cuts = values[ends] / 2 + values[ends + 1] / 2
    return np.where(gaps, 0, 1 + np.searchsorted(cuts, column))
