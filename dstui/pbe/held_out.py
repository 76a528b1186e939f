"""Figures from held-out rows: of columns that all rows chose, and with a group counting once."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import stdtrit

from dstui.arrays import Floats, Integers
from dstui.pbe.cells import Columns
from dstui.pbe.study import Fold, Study


@dataclass(frozen=True)
class HeldOutMean:
    mean: float
    error: float
    units: int

    def reach(self, doubt: float = 0.025) -> float:
        """How far a one-sided t interval goes from the mean."""
        return -float(stdtrit(max(self.units - 1, 1), doubt)) * self.error

    def is_positive(self, doubt: float) -> bool:
        return self.mean > self.reach(doubt)

    def interval(self, least: float = -math.inf, most: float = 1.0) -> tuple[float, float]:
        return max(self.mean - self.reach(), least), min(self.mean + self.reach(), most)


def ratio_of(
    amounts: Floats, weights: Floats, units: Integers, other_error: float = 0
) -> HeldOutMean:
    """Σ amounts / Σ weights over the rows. `units` numbers their groups."""
    total = max(float(weights.sum()), 1e-12)
    mean = float(amounts.sum()) / total
    residuals = np.bincount(units, amounts - mean * weights)
    count = int(np.count_nonzero(np.bincount(units)))
    from_rows = math.sqrt(residuals @ residuals * count / max(count - 1, 1)) / total
    # One group's worth of doubt is added, so that a few that all agree prove nothing.
    return HeldOutMean(mean, math.hypot(from_rows, other_error, 1 / count), count)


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
