"""What confining the learners to a subset of the columns costs."""

from collections.abc import Sequence
from dataclasses import dataclass

from dstui.selection.history import History


@dataclass(frozen=True)
class SubsetEffect:
    """The held-out majority vote on all columns and on a subset, with the change's interval."""

    columns: list[str]
    before: float
    after: float
    interval: list[float]

    @classmethod
    def of(cls, columns: Sequence[str], everything: History, subset: History) -> "SubsetEffect":
        """Paired by row. The vote is used, since picking a best model would flatter both sides."""
        before, after = ((h.votes == h.y).mean(axis=0) for h in (everything, subset))
        evidence = subset.evidence
        interval = [
            float(min(1, max(-1, end))) for end in evidence.estimate(after - before).interval()
        ]
        return cls(
            list(columns), float(evidence.mean(before)), float(evidence.mean(after)), interval
        )
