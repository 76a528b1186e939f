"""What mistakes cost, and how rows hang together. Whatever scores or holds out rows is given it."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from dstui.arrays import Floats, Integers, Mask
from dstui.evidence import Evidence
from dstui.folds import Folds, deal_folds


@dataclass(frozen=True, eq=False)
class Stakes:
    """The default is neutral: every mistake costs 1, and rows are independent and in no order.

    `costs` has the cost of getting each class wrong. `groups`, `times` and `sizes` have an entry a
    row. `sizes` are sampling weights with a mean of 1, where some kinds of row were labelled more.
    """

    costs: Floats | None = None
    groups: Integers | None = None
    times: Floats | None = None
    sizes: Floats | None = None

    @property
    def has_costs(self) -> bool:
        return self.costs is not None

    def under(self, costs: Floats | None) -> "Stakes":
        return replace(self, costs=costs)

    def rows(self, which: Integers | Mask | slice) -> "Stakes":
        parts: Any = (
            own if own is None else own[which] for own in (self.groups, self.times, self.sizes)
        )
        return Stakes(self.costs, *parts)

    def weights(self, y: Integers) -> Floats:
        """What getting each row wrong would cost, with the rows that it stands for."""
        return self.counted(len(y)).weights * (1 if self.costs is None else self.costs[y])

    def evidence(self, y: Integers) -> Evidence:
        return Evidence(self.weights(y), self.groups)

    def counted(self, n_rows: int) -> Evidence:
        """The evidence of the rows whatever they cost."""
        return Evidence(np.ones(n_rows) if self.sizes is None else self.sizes, self.groups)

    def drawn(self, n_rows: int) -> Integers:
        """As many rows, each about as often as its size says, for figures that take no weights."""
        ends = self.counted(n_rows).weights.cumsum()
        return np.searchsorted(ends, (np.arange(n_rows) + 0.5) * ends[-1] / n_rows)

    def n_units(self, n_rows: int) -> int:
        """The groups, or else the rows."""
        return n_rows if self.groups is None else len(np.unique(self.groups))

    def deal(self, y: Integers, n_folds: int, n_repeats: int, seed: int) -> Folds:
        return deal_folds(y, n_folds, n_repeats, seed, groups=self.groups, times=self.times)

    def at_stake(self, chances: Floats) -> Floats:
        """What passing over each class is expected to cost. The last axis is the classes."""
        return chances if self.costs is None else chances * self.costs

    def cheapest(self, chances: Floats) -> Integers:
        """The class of least expected cost is the one that it would cost most to pass over."""
        return np.asarray(self.at_stake(chances).argmax(axis=-1))

    def expected_cost(self, chances: Floats, classes: Integers) -> Floats:
        """Of answering each row with its class. Without costs, the chance of being wrong."""
        answered = np.arange(chances.shape[1]) == classes[:, None]
        return np.asarray(np.where(answered, 0, self.at_stake(chances)).sum(axis=1))


NEUTRAL = Stakes()
