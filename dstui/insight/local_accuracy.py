"""How every model fares on one set of rows."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from dstui.arrays import Floats, Integers, Mask
from dstui.evidence import Estimate, Evidence, wilson


@dataclass(frozen=True, eq=False)
class LocalAccuracy:
    """`right` is rows × models: how often each got each row right while it was held out.

    With a `prior`, accuracies are pulled towards it by `prior_rows` rows, so that the best of many
    models in a thin region is not just the luckiest. `row_worth` is what a row counts for in
    an interval.
    """

    right: Floats
    evidence: Evidence
    prior: Floats | None = None
    prior_rows: float = 0.0
    row_worth: float = 1.0

    def __len__(self) -> int:
        return len(self.right)

    @cached_property
    def accuracy(self) -> Floats:
        seen, units = self.evidence.mean(self.right).clip(0, 1), self.evidence.units
        if self.prior is None:
            return np.asarray(seen)
        return np.asarray((seen * units + self.prior * self.prior_rows) / (units + self.prior_rows))

    @cached_property
    def intervals(self) -> Floats:
        """Models × 2."""
        rows = self.evidence.effective_rows(self.right)
        return np.column_stack(wilson(self.accuracy, rows * self.row_worth))

    def order(self, overall: Floats) -> Integers:
        """The models from best to worst here. A tie goes to the better one overall."""
        return np.lexsort((-overall, -self.accuracy.round(12)))

    def lead_of(self, model: int) -> Estimate:
        """How far it is ahead of each model, paired by row."""
        return self.evidence.estimate(self.right[:, [model]] - self.right)

    def lead_over(self, model: int, other: int) -> Estimate:
        return self.evidence.estimate(self.right[:, model] - self.right[:, other])

    def clearly_behind(self, model: int, comparisons: int = 1) -> Mask:
        """The models that it beats here, allowing for luck among all pairs that were compared."""
        n = len({column.tobytes() for column in self.right.T})  # models that always agree are one
        doubt = 0.05 / (comparisons * max(1, n * (n - 1)))
        ahead = self.lead_of(model).is_above_zero(doubt)
        return np.asarray(ahead & (self.accuracy < self.accuracy[model]))
