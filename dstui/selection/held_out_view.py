"""Ours: regions from held-out answers, with each region's accuracy shrunk towards a prior.

The paper's R comes from models that have seen the rows, and the best of many models in a thin
region is mostly lucky. Both flatter. This view does neither.
"""

from typing import Any

import numpy as np

from dstui.arrays import Floats, Integers, Mask
from dstui.selection.history import History
from dstui.selection.patterns import Patterns, of_answers, tally

PRIOR_ROWS = 10
ROW_WORTH = 0.4
"""What a row counts for in an interval. The final models draw a region a little differently from
the folds' models, so intervals that count every row in full miss too often."""

_BACKING_PSEUDO_ROWS = 2


class HeldOutView:
    def __init__(self, history: History) -> None:
        self._n_classes = history.n_classes
        self.patterns = Patterns(history.answers[0])
        cells = self.patterns.of_row * self._n_classes + history.y
        self._counts: Any = np.bincount(
            cells, minlength=len(self.patterns) * self._n_classes
        ).reshape(-1, self._n_classes)
        if history.stakes.groups is not None:
            plain = history.stakes.counted(len(history.y))
            units = plain.units_in(self.patterns.of_row, len(self.patterns))
            self._counts = self._counts * (units / self.patterns.sizes)[:, None]
        self._costs = history.stakes.costs
        self._right_by_backing = right_by_backing(history)

    def class_shares(self, answers: Integers) -> Floats:
        """The expected share of each class among rows with these answers: rows × classes."""
        prior, found = self._prior(answers), self.patterns.find(answers)
        counts = np.where(found[:, None] < 0, 0, self._counts[found])
        return (counts + PRIOR_ROWS * prior) / (counts.sum(axis=1, keepdims=True) + PRIOR_ROWS)

    def stakes(self, answers: Integers) -> Floats:
        """Each class's share of the cost at stake. Without costs, these are the class shares."""
        return self._at_stake(self.class_shares(answers))

    def prior_accuracy(self, answers: Integers) -> Floats:
        """What to expect of each model from how many others agree with it, and nothing else."""
        return of_answers(self._at_stake(self._prior(answers)), answers)

    def local_accuracy(self, answers: Integers) -> Floats:
        """A model's accuracy is the share of the class that it answers: rows × models."""
        return of_answers(self.stakes(answers), answers)

    def support(self, answers: Integers) -> tuple[Integers, Mask]:
        """The distinct rows in each row's region, or in the closest ones, and if it is exact."""
        return self.patterns.closest_total(answers, self.patterns.sizes)

    def _prior(self, answers: Integers) -> Floats:
        return backed_shares(self._right_by_backing, answers)

    def _at_stake(self, shares: Floats) -> Floats:
        if self._costs is None:
            return shares
        return np.asarray(shares * self._costs / (shares @ self._costs)[:, None])


def backed_shares(right: Floats, answers: Integers) -> Floats:
    """Each class's chance from how many models back it, by the table of `right_by_backing`."""
    shares = right[np.arange(len(right)), tally(answers, len(right))]
    return np.asarray(shares / shares.sum(axis=1, keepdims=True))


def right_by_backing(history: History) -> Floats:
    """How often a class that k of the n models back is the right one: classes × k from 0 to n.

    All classes share one curve, unless costs make the models back some classes more readily.
    """
    n, n_classes = len(history.names), history.n_classes
    backed, right = np.zeros((2, n_classes, n + 1))
    for answers in history.answers:
        cells = tally(answers, n_classes) + np.arange(n_classes) * (n + 1)
        backed += np.bincount(cells.ravel(), minlength=backed.size).reshape(backed.shape)
        truths = cells[np.arange(len(cells)), history.y]
        right += np.bincount(truths, minlength=right.size).reshape(right.shape)
    guess = (np.arange(n + 1) + 0.3) / (n + 0.6)
    if (costs := history.stakes.costs) is None:
        backed[:], right[:] = backed.sum(axis=0), right.sum(axis=0)
    else:
        odds = guess / (1 - guess) * (costs.min() / costs)[:, None]
        guess = odds / (1 + odds)
    worth = history.row_worth / history.n_repeats
    return (right * worth + _BACKING_PSEUDO_ROWS * guess) / (backed * worth + _BACKING_PSEUDO_ROWS)
