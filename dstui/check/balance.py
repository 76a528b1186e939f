"""The classes' shares in rows without labels, from the chances that the run gives them.

If only the shares have moved, each class's chance is off by one factor in every row. The likeliest
factors are those that Saerens, Latinne and Decaestecker (2002) find by EM. Here they have a prior,
so that few rows move them little, and so that "moved" can be weighed against "as before".
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from dstui.arrays import Floats
from dstui.check.shares import Sizes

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
