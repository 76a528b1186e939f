"""The rules compared within one history, on the held-out answers of decide/crossfit.py."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from dstui.arrays import Floats, Integers, Mask
from dstui.compare.trials import Trials
from dstui.decide.crossfit import held_out_trials
from dstui.decide.decider import Decider
from dstui.selection.build.training import Training
from dstui.selection.measures import confusion, rarer_class
from dstui.stakes import NEUTRAL, Stakes

WIDENING = 1.5
"""Rows show the luck of the test, and not that of what was learned. Nadeau and Bengio's allowance
for the second, with five parts, is the root of 1 + 5/4."""

_BY_PATTERN = (
    "In the quick comparison DS matches rows by pattern, since the leaves come from models that "
    "saw every row. The thorough comparison uses the leaves."
)


@dataclass(eq=False)
class QuickTrials(Trials):
    """Each row has an entry for each repeat of the history. `stakes` is for the table's rows."""

    stakes: Stakes = NEUTRAL
    quick = True

    def mean(self, values: Floats | Mask) -> float:
        return float(np.mean(values))

    def interval(self, differences: Floats) -> list[float]:
        rows, of_entry = self._rows
        by_row = np.bincount(of_entry, differences) / np.bincount(of_entry)
        estimate = self.stakes.rows(rows).counted(len(rows)).estimate(by_row)
        ends = estimate.mean + WIDENING * (np.array(estimate.interval()) - estimate.mean)
        return [float(end) for end in ends.clip(-1, 1)]

    def confusion(self, classes: Integers, n_classes: int) -> Integers:
        """The mean over the repeats, rounded so that each class keeps its number of rows."""
        n_repeats = len(classes) // len(self._rows[0])
        running = confusion(self.truth, classes, n_classes).cumsum(axis=1) / n_repeats
        return np.diff(running.round().astype(int), axis=1, prepend=0)

    @cached_property
    def _rows(self) -> tuple[Integers, Integers]:
        return np.unique(np.concatenate([s.rows for s in self.splits]), return_inverse=True)


def quick_trials(decider: Decider, training: Training, seed: int) -> QuickTrials:
    splits = held_out_trials(decider.own_history, training.times, seed)
    positive = rarer_class(training.y) if decider.history.n_classes == 2 else None
    warnings = [] if decider.granularity == "patterns" else [_BY_PATTERN]
    return QuickTrials(splits, positive, warnings, training.stakes)
