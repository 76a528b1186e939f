"""How one column becomes numbers without gaps: a scale for numbers, indicators for categories."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from dstui.arrays import Floats

FENCE = 3.0
"""In reaches from the median. Values beyond it are pulled in."""

MIN_GAPS = 10
"""From fewer gaps in a column, nothing can be learned of what a gap means."""
_MEDIAN_ROWS = 20_000
_GAP = -2.0
# Trees compute in float32, which a wild value in a new row would overflow.
_MAX_SCALED = 1e12
_HUGE = 1e140  # its square still fits a float


@dataclass(frozen=True)
class Scale:
    """Fills gaps with the median, pulls wild values in, and standardises.

    `reach` is the upper quartile of the distinct distances from the median. Taking each distance
    once keeps a code such as 999999 from setting the scale, however many rows have it.
    Without a reach, nothing is pulled in. With arrays as its fields, it scales many columns.
    """

    median: float
    mean: float = 0.0
    spread: float = 1.0
    reach: float | None = None
    width = 1

    @classmethod
    def learned(cls, column: Floats) -> "Scale":
        known = column[~np.isnan(column)].clip(-_HUGE, _HUGE)
        if not len(known):
            return cls(0.0, spread=np.inf)
        median = float(np.median(known))
        distances = np.unique(np.abs(known[known != median] - median))
        reach = np.quantile(distances, 0.75, method="lower") if len(distances) else 1.0
        return cls(median, reach=max(float(reach), 1 / _HUGE)).fitted_to(column)

    def fitted_to(self, column: Floats) -> "Scale":
        tamed = self._tamed(column)
        # Rounding leaves a constant column a tiny spread, which must not be blown up.
        spread = float(tamed.std()) if np.ptp(tamed) else 1.0
        return replace(self, mean=float(tamed.mean()), spread=spread or 1.0)

    def standardised(self, column: Floats) -> Floats:
        scaled = (self._tamed(column) - self.mean) / self.spread
        return scaled.clip(-_MAX_SCALED, _MAX_SCALED)

    def plain(self, column: Floats) -> Floats:
        """Only shifted and rescaled, which changes no tree but keeps float32 from losing digits."""
        return self._in_reaches(column).clip(-_MAX_SCALED, _MAX_SCALED)

    def _filled(self, column: Floats) -> Floats:
        return np.where(np.isnan(column), self.median, column.clip(-_HUGE, _HUGE))

    def _in_reaches(self, column: Floats) -> Floats:
        return (self._filled(column) - self.median) / (
            self.spread if self.reach is None else self.reach
        )

    def _tamed(self, column: Floats) -> Floats:
        if self.reach is None:
            return self._filled(column)
        reaches = self._in_reaches(column)
        within = reaches.clip(-FENCE, FENCE)
        # The order of values is kept, yet a billion reaches become six.
        return within + np.sign(reaches) * np.log1p(np.log1p(np.abs(reaches - within)))


@dataclass(frozen=True)
class Indicators:
    """One for each of the commonest values. A gap is a value of its own."""

    values: Floats

    @classmethod
    def learned(cls, column: Floats, limit: int) -> "Indicators":
        values, counts = np.unique(np.nan_to_num(column, nan=_GAP), return_counts=True)
        return cls(np.sort(values[np.argsort(-counts, kind="stable")[:limit]]))

    @property
    def width(self) -> int:
        return len(self.values)

    def of(self, cells: Floats) -> Any:
        return np.where(np.isnan(cells), _GAP, cells) == self.values


def medians_of(X: Floats, nominal: Sequence[int], fewest_gaps: int) -> Floats:
    """Of the numeric columns with fewer gaps than this, and NaN for the others."""
    gaps, medians = np.isnan(X).sum(axis=0), np.full(X.shape[1], np.nan)
    for i in np.setdiff1d(np.flatnonzero(gaps < min(fewest_gaps, len(X))), nominal):
        known = X[~np.isnan(X[:, i]), i][:: len(X) // _MEDIAN_ROWS + 1]
        medians[i] = np.partition(known, middle := (len(known) - 1) // 2)[middle]
    return medians


def filled(X: Floats, medians: Floats) -> Floats:
    gaps = np.isnan(X)
    return np.where(gaps, medians, X) if gaps.any() else X
