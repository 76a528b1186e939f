"""Whether the run's rows, given other weights, are like the new ones in every column."""

from dataclasses import dataclass

import numpy as np

from dstui.arrays import Floats, Integers
from dstui.check.shares import DOUBT, Sizes

_BANDS = 10
_MOST_VALUES = 30
# A smaller difference in a band's share says little of how the rows were chosen.
_LEAST_GAP = 0.05


@dataclass(frozen=True, eq=False)
class Banded:
    """One column in a few bands: the band of each old row, and each band's share of the new."""

    old: Integers
    now: Floats

    @classmethod
    def of(cls, old: Floats, new: Floats, *, nominal: bool) -> "Banded":
        """Gaps, and the rare values of a nominal column, are a band too."""
        known = old[~np.isnan(old)]
        values, counts = np.unique(known, return_counts=True)
        if nominal or len(values) <= _BANDS:
            common = np.sort(values[np.argsort(-counts, kind="stable")[:_MOST_VALUES]])
            bands = [(common.searchsorted(side) + 1) * np.isin(side, common) for side in (old, new)]
            size = len(common) + 1
        else:
            cuts = np.unique(np.quantile(known, np.arange(1, _BANDS) / _BANDS, method="lower"))
            bands = [(cuts.searchsorted(side) + 1) * ~np.isnan(side) for side in (old, new)]
            size = len(cuts) + 2
        return cls(bands[0].astype(np.int8), np.bincount(bands[1], minlength=size) / len(new))

    def before(self, weights: Floats) -> Floats:
        return np.bincount(self.old, weights, len(self.now)) / weights.sum()

    def matched(self, weights: Floats) -> Floats:
        """Weights under which its bands have the new rows' shares."""
        return np.asarray(weights * (self.now / self.before(weights).clip(1e-12))[self.old])


def unlike(columns: list[Banded], weights: Floats, sizes: Sizes) -> list[Banded]:
    """The columns that still differ beyond chance, the furthest first."""
    sizes = Sizes(sizes.old * worth_of(weights), sizes.new)
    doubt, found = DOUBT / max(1, sum(len(column.now) for column in columns)), []
    for column in columns:
        before = column.before(weights)
        gaps = np.abs(column.now - before)
        large = gaps >= _LEAST_GAP
        if (
            large.any()
            and sizes.differ(before[large], column.now[large], doubt * large.sum()).any()
        ):
            found.append((-np.sqrt(before * column.now).sum(), column))
    return [column for _, column in sorted(found, key=lambda pair: -pair[0])]


def worth_of(weights: Floats) -> float:
    """What a row counts for under unequal weights (Kish)."""
    return float(weights.mean() ** 2 / (weights**2).mean())
