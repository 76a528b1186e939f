"""How the models' answers to the new rows differ from those in the history."""

from dataclasses import dataclass

import numpy as np

from dstui.arrays import Floats, Integers
from dstui.check.shares import Sizes
from dstui.insight.insight import Insight

# The final models learned from more rows than the history's, and so answer a little differently.
_ROWS_MOVED = 0.25
_MORE_NEW_PATTERNS = 0.15


@dataclass(frozen=True)
class PatternShift:
    """Each broad region's share of the rows, and the share whose exact pattern is new.

    `usual_new` is the share of the history's rows with a pattern that no other row has.
    """

    names: list[str]
    before: Floats
    now: Floats
    new: float
    usual_new: float
    regions_moved: bool
    too_many_new: bool

    @property
    def moved(self) -> float:
        """The share of the rows that would have to change regions to restore the old shares."""
        return float(np.abs(self.now - self.before).sum() / 2)

    @classmethod
    def of(cls, insight: Insight, answers: Integers, sizes: Sizes) -> "PatternShift":
        broad, exact = insight.broad, insight.decider.held_out.patterns
        before, now = (
            np.bincount(regions, minlength=len(broad)) / len(regions)
            for regions in (broad.of_row, broad.locate(answers))
        )
        usual = float((exact.sizes == 1).sum() / exact.sizes.sum())
        new = float((exact.find(answers) < 0).mean())
        moved = np.abs(now - before).sum() / 2 >= _ROWS_MOVED and sizes.differ(before, now).any()
        many = new >= 1.5 * usual + _MORE_NEW_PATTERNS and sizes.differ(usual, new)
        return cls(insight.region_names, before, now, new, usual, bool(moved), bool(many))
