"""The interval for a mean over held-out rows, in which a group of rows counts once."""

import math
from dataclasses import dataclass

import numpy as np
from scipy.special import stdtrit

from dstui.arrays import Floats, Integers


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
