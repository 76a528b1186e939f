"""The user's own models cannot be asked again, so a few trees stand in for them."""

from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np

from dstui.arrays import Floats
from dstui.learners.features import Features
from dstui.learners.lightgbm_trees import Trees
from dstui.tables.coding import Coded

_MOST_ROWS = 10_000


class StandIn:
    """Learns classes, or else numbers, from the even rows, when it is first asked."""

    def __init__(self, known: Coded, target: Any, n_classes: int | None = None) -> None:
        self._known, self._target, self._n_classes = known, target, n_classes

    def scores(self, rows: Coded) -> Floats:
        return self._trees.scores(self._widened(rows).values)

    @cached_property
    def fidelity(self) -> float:
        """The share of the numbers' variance that it gives back on the odd rows."""
        real = self._target[1::2]
        if len(real) < 2 or not np.ptp(real):
            return 0.0
        errors = self.scores(self._known.rows(slice(1, None, 2)))[:, -1] - real
        return max(0.0, float(1 - np.mean(errors**2) / real.var()))

    @cached_property
    def _widened(self) -> Callable[[Coded], Coded]:
        return Features.learned(self._known).apply

    @cached_property
    def _trees(self) -> Trees:
        rows = slice(None, None, 2 * (len(self._target) // (2 * _MOST_ROWS) + 1))
        wide = self._widened(self._known.rows(rows))
        return Trees.small(wide.values, self._target[rows], self._n_classes, wide.schema.nominal)
