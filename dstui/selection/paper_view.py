"""Regions and local accuracy as in Merz's Figure 2, by pattern or by leaf (Section 8)."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from dstui.arrays import Floats, Integers, Mask
from dstui.errors import DstuiError
from dstui.selection.history import History
from dstui.selection.patterns import Patterns
from dstui.stored import stored


@dataclass(frozen=True)
class Located:
    """Each row's region: its distinct rows, their weight, and every model's correct answers."""

    support: Integers
    weight: Any
    correct: Any
    exact: Mask
    by_leaf: Mask


@stored
class PatternTotals:
    """For each distinct pattern: its rows, their weight, and every model's correct answers."""

    distinct: Integers
    totals: Any

    @classmethod
    def of(cls, rows: Integers, history: History) -> "PatternTotals":
        patterns = Patterns(rows)
        weights = patterns.total(history.evidence.weights)
        return cls(
            patterns.distinct, np.c_[patterns.sizes, weights, patterns.total(history.credit)]
        )

    def closest(self, queries: Integers) -> tuple[Any, Mask]:
        return self._patterns.closest_total(queries, self.totals)

    @cached_property
    def _patterns(self) -> Patterns:
        return Patterns(self.distinct)


@stored
class PaperView:
    by_pattern: PatternTotals
    by_leaf: PatternTotals | None
    granularity: str
    row_worth: float
    n_repeats: int

    @classmethod
    def of(cls, history: History, granularity: str, row_worth: float = 1.0) -> "PaperView":
        if history.responses is None or history.leaves is None:
            raise DstuiError("The paper view needs the final fits. Wait for the build to end.")
        by_leaf = None if granularity == "patterns" else PatternTotals.of(history.leaves, history)
        by_pattern = PatternTotals.of(history.responses, history)
        return cls(by_pattern, by_leaf, granularity, row_worth, history.n_repeats)

    def locate(self, answers: Integers, leaves: Integers) -> Located:
        """Steps 2 and 3: all rows of R tied for the most matches, and their rows of P."""
        sums, exact = self.by_pattern.closest(answers)
        by_leaf = np.zeros(len(answers), dtype=bool)
        if self.by_leaf:
            leaf_sums, leaf_exact = self.by_leaf.closest(leaves)
            # The finer region wins if its choice is clear, or clearer than the coarser one's.
            to_beat = np.minimum(1, self._assurance(sums, answers))
            by_leaf = (self.granularity == "leaves") | (
                self._assurance(leaf_sums, answers) > to_beat
            )
            sums = np.where(by_leaf[:, None], leaf_sums, sums)
            exact = np.where(by_leaf, leaf_exact, exact)
        return Located(sums[:, 0].astype(np.int64), sums[:, 1], sums[:, 2:], exact, by_leaf)

    def local_accuracy(self, located: Located) -> Floats:
        return located.correct / (located.weight[:, None] * self.n_repeats)

    def supporting_rows(self, history: History, answers: Integers, leaves: Integers) -> Integers:
        """The rows in the region of one new row."""
        by_leaf = self.locate(answers[None], leaves[None]).by_leaf[0]
        known, query = (history.leaves, leaves) if by_leaf else (history.responses, answers)
        assert known is not None
        return Patterns(known).closest_rows(query)

    def _assurance(self, sums: Integers, answers: Integers) -> Floats:
        """Ours, for "auto": the best model's lead over any that disagrees, in standard errors."""
        rows, weight, correct = sums[:, 0], sums[:, 1], sums[:, 2:]
        said = np.take_along_axis(answers, correct.argmax(axis=1)[:, None], axis=1)
        lead = correct.max(axis=1) - np.where(answers != said, correct, 0).max(axis=1)
        lead = lead * (rows / weight) * np.sqrt(self.row_worth)
        return np.asarray(lead / (self.n_repeats * np.sqrt(rows)))
