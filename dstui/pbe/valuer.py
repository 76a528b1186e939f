"""Valuing many subsets of one sample at once, with a bound on their supersets."""

from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

import numpy as np

from dstui.arrays import Floats, Integers
from dstui.pbe.cells import BinnedRows, Columns
from dstui.pbe.settings import RankSettings
from dstui.pbe.value import (
    Preference,
    examples_needed,
    expected_accuracy,
    smooth_value,
    step_log_gain,
    step_value,
    uniformity,
)
from dstui.progress import Monitor

BATCH = 2**16  # subsets × rows counted at once; small enough for the processor's cache
OVERHEAD = 600  # what a subset costs besides its rows, in rows
GROUPED_WORK = 4  # how much longer a tally takes that must tell groups apart


class Valuation(NamedTuple):
    """No superset is worth more than `bound`. `cells` counts the cells that have rows."""

    value: float
    bound: float
    cells: float


VALUE, BOUND, CELLS = range(3)  # a score's places in an array


class Valuer:
    def __init__(
        self, sample: BinnedRows, settings: RankSettings, c: float, monitor: Monitor
    ) -> None:
        self.sample = sample
        self.step = settings.curve == "step"
        self.when = Preference.of(settings)
        self.c = c
        self.monitor = monitor
        self.work_each = (
            len(sample) * (1 if sample.stakes.groups is None else GROUPED_WORK) + OVERHEAD
        )
        self._examples = self.when.mean_examples(len(sample))

    def scores(self, subsets: Sequence[Columns]) -> list[Valuation]:
        found: dict[Columns, Valuation] = {}
        for _, group in groupby(sorted(subsets, key=len), len):
            alike = list(group)
            scores = self.of_one_size(np.array(alike, dtype=np.intp))
            found.update(zip(alike, map(Valuation._make, scores.tolist()), strict=True))
        return [found[columns] for columns in subsets]

    def of_one_size(self, subsets: Integers) -> Floats:
        """A score for each row of subsets × columns."""
        # Subsets of like shape share a batch, which is counted as if all were its largest.
        order = np.argsort(self.sample.dimensions(subsets), kind="stable")
        size = max(BATCH // len(self.sample), 1)
        scores = np.empty((len(subsets), len(Valuation._fields)))
        for start in range(0, len(order), size):
            self.monitor.check()
            batch = order[start : start + size]
            scores[batch] = self._batch(subsets[batch])
        return scores

    def bounds_without_rows(self, subsets: Integers) -> Floats:
        """The most that each subset, or any superset, is worth if it determines the class."""
        if not self.step:
            return np.ones(len(subsets))
        return step_value(1.0, self._needs(subsets), self.sample.classes, self.when)

    def tie_break(self, columns: Columns) -> float:
        """Orders step values that are too near chance for a float to tell apart."""
        if not self.step:
            return 0.0
        classes = self.sample.classes
        accuracy = expected_accuracy(uniformity(self.sample, self.sample.tally([columns])), classes)
        needs = self._needs(np.array([columns], dtype=np.intp))
        return float(step_log_gain(accuracy, needs, classes, self.when)[0])

    def _needs(self, subsets: Integers) -> Floats:
        return examples_needed(self.sample.dimensions(subsets), self.c)

    def _batch(self, subsets: Integers) -> Floats:
        tally, classes = self.sample.tally(subsets), self.sample.classes
        if self.step:
            accuracy = expected_accuracy(uniformity(self.sample, tally), classes)
            needs = self._needs(subsets)
            values = step_value(accuracy, needs, classes, self.when)
            bounds = step_value(1.0, needs, classes, self.when)
        else:
            values, bounds = smooth_value(self.sample, tally, self._examples)
        # Rounded, so that subsets with the same cells tie, whatever the order of their sums.
        return np.column_stack([values.round(12), bounds, tally.cells])
