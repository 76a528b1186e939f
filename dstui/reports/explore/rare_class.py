"""Noticing a rare class, where accuracy rewards the models that ignore it."""

from dataclasses import dataclass

import numpy as np

from dstui.arrays import Floats, Integers
from dstui.miss_costs import is_lopsided
from dstui.runs.run import Run

_LEAST_ROWS = 5
_TELLING_GAP = 0.1


def rows_of_class(run: Run, position: int) -> str:
    """A label such as 1 or yes says little without its column."""
    return f"rows with {run.dataset.target} = {run.dataset.labels[position]}"


@dataclass(frozen=True)
class RareClass:
    """The class at `position`, and how a sentence names it."""

    run: Run
    position: int

    @classmethod
    def overlooked(cls, run: Run) -> "RareClass | None":
        """The rarest class, if the table is lopsided and no costs say how much it matters."""
        counts = np.bincount(run.history.y)
        if run.history.stakes.has_costs or not is_lopsided(counts.tolist()):
            return None
        return cls(run, int(np.where(counts > 0, counts, counts.max() + 1).argmin()))

    @property
    def rows(self) -> str:
        return rows_of_class(self.run, self.position)

    def among(self, rows: Integers | None = None) -> Integers:
        y = self.run.history.y
        return (
            np.flatnonzero(y == self.position) if rows is None else rows[y[rows] == self.position]
        )

    def caught(self, rows: Integers | None = None) -> Floats:
        """The share of its rows, among these, that each model gets right."""
        return np.asarray(self.run.insight.overall.right[self.among(rows)].mean(axis=0))

    def is_lost(self, rows: Integers, chosen: int, rival: int) -> bool:
        """Whether the more accurate model here owes that to catching fewer of these rows."""
        if len(self.among(rows)) < _LEAST_ROWS:
            return False
        caught = self.caught(rows)
        return bool(caught[rival] > caught[chosen] + _TELLING_GAP)
