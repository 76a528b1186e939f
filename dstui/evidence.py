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

    def interval(self, level: float = 0.025) -> tuple[Any, Any]:
        """`level` is the chance left in each tail."""
        reach = self.reach(level)
        return self.mean - reach, self.mean + reach

    def within(self, least: float, most: float) -> tuple[float, float]:
        """The 95% interval of one figure that has bounds."""
        low, high = self.interval()
        return max(float(low), least), min(float(high), most)

    def is_above_zero(self, level: float = 0.025) -> Any:
        """A one-sided t-test at this significance level."""
        return self.mean > self.reach(level)

    def reach(self, level: float) -> Any:
        if self.units < 2:
            return np.full(np.shape(self.mean), np.inf)[()]
        return stdtrit(self.units - 1, 1 - level) * self.error


@dataclass(frozen=True, eq=False)
class Evidence:
    """Each row's weight, which is the cost of getting it wrong, and its group if there are any."""

    weights: Floats
    groups: Integers | None = None

    def __len__(self) -> int:
        return len(self.weights)

    def rows(self, which: Integers | Mask | slice) -> "Evidence":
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
        return mean, *wilson(mean, self.effective_rows(values))

    def effective_rows(self, values: Any) -> Any:
        """How many independent rows a share of these values is worth (Korn and Graubard, 1998).

        That is the rows if groups differ no more than chance would make them, and the groups if
        all the rows of each fare alike.
        """
        if self.groups is None or self.units < 2:
            return np.full(np.shape(values)[1:], self.units)[()]
        mean = np.clip(self.mean(values), 0, 1)
        few_groups = (_Z / stdtrit(self.units - 1, 0.975)) ** 2
        return few_groups * self._bounded(mean * (1 - mean), self._variance(values))

    def estimate(self, values: Any, pseudo_rows: int = 1) -> Estimate:
        """For paired differences of about -1 to 1, with a cluster-robust standard error.

        As in Agresti and Min (2005), `pseudo_rows` rows' worth of variance is added, so that a few
        rows that all agree prove nothing.
        """
        mean, variance, rows = self.mean(values), self._variance(values), self.units
        if self.groups is not None:
            rows = self._bounded(self.mean((values - mean) ** 2), variance)
        return Estimate(mean, np.sqrt(variance + pseudo_rows / rows**2), self.units)

    def _variance(self, values: Any) -> Any:
        """Of the mean, from the spread between groups or else rows (Bell and McCaffrey's CR2)."""
        shares = self.weights / self.weights.sum()
        residuals = ((values - self.mean(values)).T * shares).T
        if self.groups is None:
            return (residuals**2).sum(axis=0) * self.units / max(self.units - 1, 1)
        summed = np.zeros((int(self.groups.max()) + 1, *residuals.shape[1:]))
        np.add.at(summed, self.groups, residuals)
        return 1 / (1 - np.bincount(self.groups, shares)).clip(1e-9) @ summed**2

    def _bounded(self, of_one_row: Any, of_mean: Any) -> Any:
        rows = self.weights.sum() ** 2 / (self.weights**2).sum()
        return np.clip(of_one_row / np.maximum(of_mean, 1e-18), min(self.units, rows), rows)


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
