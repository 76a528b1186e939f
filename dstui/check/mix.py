"""Whether new rows are another mix of the old ones, by class or by segment.

If only the classes' shares have moved, each class's chance is off by one factor in every row. The
likeliest factors are those that Saerens, Latinne and Decaestecker (2002) find by EM. Here they have
a prior, so that few rows move them little, and so that "moved" can be weighed against "as before".
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from dstui.arrays import Floats, Integers
from dstui.check.shifts import DOUBT, Sizes

_PRIOR_ODDS = 1 / 3
_PRIOR_SPREAD = 1.2
"""Of the logarithm of a class's factor, if the shares move at all."""


@dataclass(frozen=True, eq=False)
class Balance:
    """`factors` and `now` hold if the shares moved, and `chance` is the chance that they did.

    `doubt` is the covariance of the factors' logarithms.
    """

    before: Floats
    factors: Floats
    doubt: Floats
    chance: float

    @classmethod
    def of(cls, before: Floats, chances: Floats, sizes: Sizes) -> "Balance":
        """`before` is the mean of the chances that the run's own rows get."""
        from scipy.optimize import minimize  # slow to import

        units, pull = 1 / (1 / sizes.new + 1 / sizes.old), _PRIOR_SPREAD**-2

        def loss(logs: Floats) -> tuple[float, Floats]:
            factors = np.exp(logs)
            gain = np.log(chances @ factors).mean() - np.log(before @ factors)
            slope = reweighed(chances, factors).mean(axis=0) - reweighed(before, factors)
            return float(pull * logs @ logs / 2 - units * gain), pull * logs - units * slope

        bounds = [(-10, 10)] * len(before)
        found = minimize(loss, np.zeros(len(before)), jac=True, method="L-BFGS-B", bounds=bounds)
        factors = np.exp(found.x)
        scores = reweighed(chances, factors) - reweighed(before, factors)
        precision = units * scores.T @ scores / len(scores) + pull * np.eye(len(before))
        evidence = -found.fun - np.linalg.slogdet(precision / pull)[1] / 2  # Laplace's method
        chance = float(expit(evidence + np.log(_PRIOR_ODDS)))
        return cls(before, factors, np.linalg.inv(precision), chance)

    @property
    def now(self) -> Floats:
        return reweighed(self.before, self.factors)


def reweighed(chances: Floats, factors: Floats) -> Floats:
    weighed = chances * factors
    return np.asarray(weighed / weighed.sum(axis=-1, keepdims=True))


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
