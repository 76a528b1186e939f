"""The choice of subsets alone, for learners that must choose inside each training fold."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from dstui.arrays import Floats, Integers
from dstui.pbe.knowledge import Knowledge
from dstui.pbe.ranker import Ranker
from dstui.pbe.settings import RankSettings
from dstui.stakes import NEUTRAL, Stakes
from dstui.tables.coding import Coded


@dataclass(frozen=True, init=False)
class SubsetChooser:
    """Chooses as the ranking does, with a smaller budget for enumeration and no replay.

    A plain value, since its repr is part of the key under which fits are cached.
    """

    settings: RankSettings
    knowledge: Knowledge | None
    class_costs: tuple[float, ...] | None
    other_names: tuple[str, ...]

    def __init__(
        self,
        settings: RankSettings,
        knowledge: Knowledge | None = None,
        class_costs: Floats | None = None,
        other_names: Sequence[str] = (),
    ) -> None:
        costs = None if class_costs is None else tuple(map(float, class_costs))
        vars(self).update(settings=settings, knowledge=knowledge, class_costs=costs)
        vars(self).update(other_names=tuple(other_names))

    def __hash__(self) -> int:
        return hash(repr(self))

    def __call__(
        self, table: Coded, y: Integers, stakes: Stakes = NEUTRAL
    ) -> list[tuple[int, ...]]:
        """The column positions of the leading subsets, best first: at least one, none empty."""
        costs = None if self.class_costs is None else np.array(self.class_costs)
        ranker = Ranker(
            table,
            y,
            knowledge=self.knowledge,
            stakes=stakes.under(costs),
            other_names=self.other_names,
        )
        return ranker.leaders(self.settings)
