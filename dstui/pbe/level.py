"""The subsets of one size in an enumeration, as arrays, since there may be 100,000 of them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from dstui.arrays import Integers, Mask
from dstui.pbe.cells import Columns


@dataclass(frozen=True, eq=False)
class Level:
    """`keys` is subsets × columns, in order. Beside each column, `parents` has the place in the
    level before of the subset without it."""

    keys: Integers
    parents: Integers

    @classmethod
    def of_singles(cls, columns: Sequence[int]) -> "Level":
        keys = np.array(columns, dtype=np.intp).reshape(-1, 1)
        return cls(keys, np.zeros_like(keys))

    def __len__(self) -> int:
        return len(self.keys)

    def __getitem__(self, which: Mask | slice) -> "Level":
        return Level(self.keys[which], self.parents[which])

    def subsets(self) -> list[Columns]:
        return list(map(tuple, self.keys.tolist()))

    def joined(self, most_joins: int) -> "Level | None":
        """The next size's subsets whose parents are all here, or None if that takes too long.

        Each joins two siblings, which differ only in their last column.
        """
        stems, lasts, places = self.parents[:, -1], self.keys[:, -1], np.arange(len(self))
        younger = np.searchsorted(stems, stems, side="right") - places - 1
        if len(self) and younger.sum() > most_joins:
            return None
        one = places.repeat(younger)
        other = np.arange(len(one)) + (places + 1 - younger.cumsum() + younger)[one]
        width = int(lasts.max(initial=0)) + 1
        names = stems * width + lasts
        parents = np.column_stack([other, one])
        for position in reversed(range(self.keys.shape[1] - 1)):
            wanted = self.parents[parents[:, -1], position] * width + lasts[parents[:, -2]]
            found = np.searchsorted(names, wanted).clip(max=len(self) - 1)
            parents = np.column_stack([found, parents])[names[found] == wanted]
        return Level(np.column_stack([self.keys[parents[:, -1]], lasts[parents[:, -2]]]), parents)
