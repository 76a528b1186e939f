"""Ours: regions from held-out answers, with each region's accuracy shrunk towards a prior.

The paper's R comes from models that have seen the rows, and the best of many models in a thin
region is mostly lucky. Both flatter. This view does neither.
"""

import numpy as np

from dstui.arrays import Floats, Integers, Mask
from dstui.selection.history import History
from dstui.selection.patterns import Patterns
from dstui.selection.voting import tally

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
        self._counts = np.bincount(cells, minlength=len(self.patterns) * self._n_classes).reshape(
            -1, self._n_classes
        )
        self._right_by_backing = _right_by_backing(history)

    def class_shares(self, answers: Integers) -> Floats:
        """The expected share of each class among rows with these answers: rows × classes."""
        prior = self._right_by_backing[tally(answers, self._n_classes)]
        prior /= prior.sum(axis=1, keepdims=True)
        found = self.patterns.find(answers)
        counts = np.where(found[:, None] < 0, 0, self._counts[found])
        return (counts + PRIOR_ROWS * prior) / (counts.sum(axis=1, keepdims=True) + PRIOR_ROWS)

    def local_accuracy(self, answers: Integers) -> Floats:
        """A model's accuracy is the share of the class that it answers: rows × models."""
        return np.take_along_axis(self.class_shares(answers), answers, axis=1)

    def support(self, answers: Integers) -> tuple[Integers, Mask]:
        """The distinct rows in each row's region, or in the closest ones, and if it is exact."""
        return self.patterns.closest_total(answers, self.patterns.sizes)


def _right_by_backing(history: History) -> Floats:
    """How often a class that k of the n models back is the right one, for k from 0 to n."""
    n = len(history.names)
    backed, right = np.zeros(n + 1), np.zeros(n + 1)
    for answers in history.answers:
        backing = tally(answers, history.n_classes)
        backed += np.bincount(backing.ravel(), minlength=n + 1)
        right += np.bincount(backing[np.arange(len(answers)), history.y], minlength=n + 1)
    guess = (np.arange(n + 1) + 0.3) / (n + 0.6)
    # Dividing by the repeats counts distinct rows.
    return (right / history.n_repeats + _BACKING_PSEUDO_ROWS * guess) / (
        backed / history.n_repeats + _BACKING_PSEUDO_ROWS
    )
