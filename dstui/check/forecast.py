"""The accuracy to expect on rows without labels: the mean of the calibrated confidence."""

from dataclasses import dataclass

import numpy as np

from dstui.arrays import Floats, Integers
from dstui.check.shares import Sizes
from dstui.evidence import wilson
from dstui.stakes import Stakes


@dataclass(frozen=True)
class Forecast:
    """`cost` is the mean per row, if mistakes have costs."""

    accuracy: float
    interval: tuple[float, float]
    cost: float | None

    @classmethod
    def of(
        cls, chances: Floats, classes: Integers, costs: Floats | None, sizes: Sizes
    ) -> "Forecast":
        """The interval allows for the luck of these rows, and for that of the history's."""
        accuracy = float(chances[np.arange(len(classes)), classes].mean())
        low, high = wilson(accuracy, 1 / (1 / sizes.new + 1 / sizes.old))
        cost = (
            None if costs is None else float(Stakes(costs).expected_cost(chances, classes).mean())
        )
        return cls(accuracy, (float(low), float(high)), cost)
