"""What a search without the held-out rows puts in the place of a listed subset."""

import numpy as np

from dstui.pbe.cells import Columns
from dstui.pbe.search import Search

UNLISTED_HANDICAP = 0.005  # a stand-in that its own search lists is preferred, within reason
OTHER_SIZE_HANDICAP = 0.02


class StandIns:
    """The listed subsets were chosen on all rows, so replaying them would flatter them.

    Only a
    subset's size and its distance below the leader are used to pick its stand-in, never its name.
    """

    def __init__(self, search: Search) -> None:
        leaders = search.leaders()
        values = search.values()
        self.leader = leaders[0]
        self._subsets = [columns for columns in values if columns]
        self._behind = values[self.leader] - np.array([values[s] for s in self._subsets])
        self._sizes = np.array([len(columns) for columns in self._subsets])
        listed = set(leaders)
        self._unlisted = np.array([columns not in listed for columns in self._subsets])

    def best_of_size(self, size: int) -> Columns:
        return self._subsets[np.lexsort((self._behind, np.abs(self._sizes - size)))[0]]

    def best_up_to(self, size: int) -> Columns:
        return self.leader if len(self.leader) <= size else self.best_of_size(size)

    def like(self, size: int, behind: float) -> Columns:
        distance = (
            np.abs(self._behind - behind)
            + UNLISTED_HANDICAP * self._unlisted
            + OTHER_SIZE_HANDICAP * np.abs(self._sizes - size)
        )
        return self._subsets[int(np.argmin(distance))]
