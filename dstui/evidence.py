"""How much a set of rows counts for. Rows of one group, such as a patient, count as one."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from scipy.special import betaincinv, stdtrit

from dstui.arrays import Floats, Integers, Mask

_Z = 1.959964


@dataclass(frozen=True)
class Estimate:
    """A mean with its standard error, from so many independent units. Each may be an array."""

    mean: Any
    error: Any
    units: float

    def interval(self) -> tuple[Any, Any]:
        reach = self._reach(0.025)
        return self.mean - reach, self.mean + reach

    def is_above_zero(self, doubt: float = 0.025) -> Any:
        """A one-sided test at the level `doubt`."""
        return self.mean > self._reach(doubt)

    def _reach(self, doubt: float) -> Any:
        if self.units < 2:
            return np.full(np.shape(self.mean), np.inf)[()]
        return stdtrit(self.units - 1, 1 - doubt) * self.error


@dataclass(frozen=True, eq=False)
class Evidence:
    """Each row's weight, which is the cost of getting it wrong, and its group if there are any."""

    weights: Floats
    groups: Integers | None = None

    def __len__(self) -> int:
        return len(self.weights)

    def rows(self, which: Integers | Mask) -> "Evidence":
        return Evidence(self.weights[which], None if self.groups is None else self.groups[which])

    @cached_property
    def units(self) -> float:
        """How many independent rows of equal weight these rows are worth (Kish's formula)."""
        return float(self.units_in(np.zeros(len(self), dtype=int), 1)[0])

    def units_in(self, cells: Integers, n_cells: int) -> Floats:
        """The same for each cell of a partition."""
        weights: Any = self.weights
        if self.groups is not None and len(self):
            span = int(self.groups.max()) + 1
            pairs, of_row = np.unique(cells * np.int64(span) + self.groups, return_inverse=True)
            cells, weights = pairs // span, np.bincount(of_row, weights)
        squares = np.bincount(cells, weights**2, n_cells)
        return np.bincount(cells, weights, n_cells) ** 2 / np.where(squares > 0, squares, 1)

    def mean(self, values: Any) -> Any:
        """The weighted mean of a vector, or of each column of a rows × anything matrix."""
        return self.weights @ values / self.weights.sum()

    def share(self, values: Any) -> tuple[Any, Any, Any]:
        """The mean of values from 0 to 1, then the ends of its 95% interval."""
        mean = np.clip(self.mean(values), 0, 1)
        return mean, *wilson(mean, self.units)

    def estimate(self, values: Any) -> Estimate:
        """For paired differences. The error is the spread between groups, or else rows."""
        mean, units = self.mean(values), self.units
        residuals = ((values - mean).T * self.weights / self.weights.sum()).T
        if self.groups is not None:
            summed = np.zeros((int(self.groups.max()) + 1, *residuals.shape[1:]))
            np.add.at(summed, self.groups, residuals)
            residuals = summed
        spread = (residuals**2).sum(axis=0) * units / max(units - 1, 1)
        # One unit's worth of doubt is added, so that a few that all agree prove nothing.
        return Estimate(mean, np.sqrt(spread + 1 / units**2), units)


def wilson(share: Any, rows: Any) -> tuple[Floats, Floats]:
    """The 95% interval of a share that was seen on so many rows."""
    pull = _Z**2 / rows
    centre = (share + pull / 2) / (1 + pull)
    half = _Z * np.sqrt(share * (1 - share) / rows + pull / (4 * rows)) / (1 + pull)
    return _holding(share, centre - half, centre + half)


def beta(share: Any, weight: Any) -> tuple[Floats, Floats]:
    """The middle of a Beta distribution with this mean, worth `weight` rows."""
    right, wrong = share * weight, (1 - share) * weight
    return _holding(share, betaincinv(right, wrong, 0.025), betaincinv(right, wrong, 0.975))


def _holding(share: Any, low: Floats, high: Floats) -> tuple[Floats, Floats]:
    # Rounding, or a very skewed Beta, can leave the estimate just outside.
    return np.fmin(low, share).clip(0, 1), np.fmax(high, share).clip(0, 1)
