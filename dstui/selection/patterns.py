"""Grouping rows by their pattern, and finding the patterns closest to a new one."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse

from dstui.arrays import Integers, Mask

_BLOCK_CELLS = 2_000_000


def number_patterns(rows: Integers) -> Integers:
    """Equal rows get equal numbers, counted from 0 in order of first appearance."""
    numbers = np.zeros(len(rows), dtype=np.int64)
    for column in rows.T:
        codes, values = pd.factorize(column)
        numbers = pd.factorize(numbers * len(values) + codes)[0]
    return numbers


class Patterns:
    """The distinct rows of a matrix of answers or leaves."""

    def __init__(self, rows: Integers) -> None:
        self.of_row = number_patterns(rows)
        _, self.firsts, self.sizes = np.unique(self.of_row, return_index=True, return_counts=True)
        self.distinct = rows[self.firsts]

    def __len__(self) -> int:
        return len(self.distinct)

    def total(self, values: NDArray[Any]) -> NDArray[Any]:
        """Sum a rows × anything matrix within each pattern."""
        return np.asarray(self._members @ values)

    def find(self, queries: Integers) -> Integers:
        """Each query's pattern, or -1 where it has none."""
        numbers = number_patterns(np.concatenate([self.distinct, queries]))[len(self) :]
        return np.where(numbers < len(self), numbers, -1)

    def distances(
        self, queries: Integers, most: int = _BLOCK_CELLS
    ) -> Iterator[tuple[slice, NDArray[np.uint8]]]:
        """On how many models each query differs from each pattern, a block at a time."""
        columns = np.ascontiguousarray(self.distinct.T)
        step = int(np.clip(_BLOCK_CELLS // len(self), 1, most))
        for start in range(0, len(queries), step):
            block = queries[start : start + step]
            differing = np.zeros((len(block), len(self)), dtype=np.uint8)
            for ours, theirs in zip(columns, block.T, strict=True):
                differing += (theirs[:, None] != ours).view(np.uint8)
            yield slice(start, start + step), differing

    def closest_total(self, queries: Integers, totals: Integers) -> tuple[Integers, Mask]:
        """Sum `totals` over all patterns tied for closest to each query, and say if it is exact."""
        asked = Patterns(queries)
        found = self.find(asked.distinct)
        sums = totals[found]
        unseen = np.flatnonzero(found < 0)
        for block, differing in self.distances(asked.distinct[unseen]):
            tied = sparse.csr_array(differing == differing.min(axis=1, keepdims=True))
            sums[unseen[block]] = tied @ totals
        return sums[asked.of_row], (found >= 0)[asked.of_row]

    def closest_rows(self, query: Integers) -> Integers:
        differing = (self.distinct != query).sum(axis=1)
        return np.flatnonzero((differing == differing.min())[self.of_row])

    @cached_property
    def _members(self) -> Any:
        rows = np.arange(len(self.of_row))
        return sparse.csr_array((np.ones(len(rows), dtype=np.int64), (self.of_row, rows)))
