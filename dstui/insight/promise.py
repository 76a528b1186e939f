"""What a model's confidence promised of some rows, beside what it then did."""

from dataclasses import dataclass

import numpy as np

from dstui.arrays import Floats, Integers, Mask
from dstui.evidence import Estimate
from dstui.insight.inquiry import DOUBT, LEAST_POINTS
from dstui.selection.history import History


@dataclass(frozen=True, eq=False)
class Promise:
    """For each row: the cost that the model's chances expected, had at stake, and came to."""

    history: History
    expected: Floats
    at_stake: Floats
    paid: Floats

    @classmethod
    def of(cls, history: History, model: int, chances: Floats) -> "Promise":
        """`chances` are the model's: repeats × rows × classes."""
        stakes, answers = history.stakes, history.answers[:, :, model]
        expected = [stakes.expected_cost(*said) for said in zip(chances, answers, strict=True)]
        wrong = 1 - history.performance[:, model] / history.n_repeats
        at_stake = stakes.at_stake(chances).sum(axis=-1).mean(axis=0)
        return cls(history, np.mean(expected, axis=0), at_stake, wrong * history.evidence.weights)

    @property
    def excess(self) -> Floats:
        """In rows of the usual cost."""
        return (self.paid - self.expected) / self.at_stake.mean()

    def accuracy(self, rows: Integers | Mask) -> float:
        return float(1 - self.expected[rows].sum() / self.at_stake[rows].sum())

    def shortfall(self, rows: Integers | Mask) -> Estimate:
        return self.history.stakes.counted(len(self.paid)).rows(rows).estimate(self.excess[rows])

    def is_broken(self, rows: Integers | Mask) -> bool:
        shortfall = self.shortfall(rows)
        return bool(shortfall.is_above_zero(DOUBT) and shortfall.mean >= LEAST_POINTS)
