"""Regions and local accuracy as in Merz's Figure 2, by pattern or by leaf (Section 8)."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from dstui.arrays import Floats, Integers, Mask
from dstui.errors import DstuiError
from dstui.selection.history import History
from dstui.selection.patterns import Patterns


@dataclass(frozen=True)
class Located:
    """Each row's region: its distinct rows, their weight, and every model's correct answers."""

    support: Integers
    weight: Any
    correct: Any
    exact: Mask
    by_leaf: Mask


class PaperView:
    def __init__(self, history: History, granularity: str, row_worth: float = 1.0) -> None:
        if history.responses is None or history.leaves is None:
            raise DstuiError("The paper view needs the final fits. Wait for the build to end.")
        self._history = history
        self._granularity, self._row_worth = granularity, row_worth
        self.responses, self.leaves = history.responses, history.leaves
        self._by_pattern = self._summed(self.responses)
        self._by_leaf = None if granularity == "patterns" else self._summed(self.leaves)

    def locate(self, answers: Integers, leaves: Integers) -> Located:
        """Steps 2 and 3: all rows of R tied for the most matches, and their rows of P."""
        patterns, totals = self._by_pattern
        sums, exact = patterns.closest_total(answers, totals)
        by_leaf = np.zeros(len(answers), dtype=bool)
        if self._by_leaf:
            patterns, totals = self._by_leaf
            leaf_sums, leaf_exact = patterns.closest_total(leaves, totals)
            # The finer region wins if its choice is clear, or clearer than the coarser one's.
            to_beat = np.minimum(1, self._assurance(sums, answers))
            by_leaf = (self._granularity == "leaves") | (
                self._assurance(leaf_sums, answers) > to_beat
            )
            sums = np.where(by_leaf[:, None], leaf_sums, sums)
            exact = np.where(by_leaf, leaf_exact, exact)
        return Located(sums[:, 0].astype(np.int64), sums[:, 1], sums[:, 2:], exact, by_leaf)

    def local_accuracy(self, located: Located) -> Floats:
        return located.correct / (located.weight[:, None] * self._history.n_repeats)

    def supporting_rows(self, answers: Integers, leaves: Integers) -> Integers:
        """The rows in the region of one new row."""
        if self._by_leaf and self.locate(answers[None], leaves[None]).by_leaf[0]:
            return self._by_leaf[0].closest_rows(leaves)
        return self._by_pattern[0].closest_rows(answers)

    def _summed(self, rows: Integers) -> tuple[Patterns, Any]:
        patterns, history = Patterns(rows), self._history
        weights = patterns.total(history.evidence.weights)
        return patterns, np.c_[patterns.sizes, weights, patterns.total(history.credit)]

    def _assurance(self, sums: Integers, answers: Integers) -> Floats:
        """Ours, for "auto": the best model's lead over any that disagrees, in standard errors."""
        rows, weight, correct = sums[:, 0], sums[:, 1], sums[:, 2:]
        said = np.take_along_axis(answers, correct.argmax(axis=1)[:, None], axis=1)
        lead = correct.max(axis=1) - np.where(answers != said, correct, 0).max(axis=1)
        lead = lead * (rows / weight) * np.sqrt(self._row_worth)
        return np.asarray(lead / (self._history.n_repeats * np.sqrt(rows)))
