"""Telling copies of a row from rows that are alike by nature."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from dstui.arrays import Floats, Integers, Mask
from dstui.tables.coding import Coded

# Fewer repeats than this share of every class cannot move a figure.
_FEW, _FEWEST = 0.05, 5
# Real tables have copies in up to a quarter of a class, so only more than that are left out.
_MORE_THAN_BY_NATURE = 1 / 3
# Of the rows that repeat, the share that could have done so by chance.
_ALL_COPIES, _MANY_COPIES = 0.15, 0.75
# A row could repeat by chance if its neighbours promise it this many twins.
_TWINS = 0.05
_PHRASE_WORDS = 4
_SAMPLE_ROWS = 2_000

Hashes = NDArray[np.uint64]


@dataclass(frozen=True, eq=False)
class Repeats:
    """Rows with the same inputs and class. Those that differ in `apart`, such as a date, do not."""

    coded: Coded
    y: Integers
    apart: Integers | None = None

    @cached_property
    def of_row(self) -> Integers:
        """A number that a row shares with its repeats, in order of first appearance."""
        others = [self.y] if self.apart is None else [self.y, self.apart]
        return pd.factorize(self._hashes + sum(_hashed(a, -1 - i) for i, a in enumerate(others)))[0]

    @cached_property
    def firsts(self) -> Integers:
        return np.flatnonzero(~pd.Series(self.of_row).duplicated())

    @property
    def count(self) -> int:
        return len(self.y) - len(self.firsts)

    @property
    def matter(self) -> bool:
        return self._reach(_MORE_THAN_BY_NATURE)

    @property
    def flatter(self) -> bool:
        """Whether they make a figure too high for rows that are unlike any of these."""
        return self._reach(_FEW) and self.natural_share < _ALL_COPIES

    def _reach(self, share: float) -> bool:
        sizes = np.bincount(self.y)
        extra = sizes - np.bincount(self.y[self.firsts])
        many = extra >= np.maximum(share * sizes, _FEWEST)
        return bool(self.coded.schema.names and many.any())

    @property
    def are_copies(self) -> bool:
        return self.matter and self.natural_share < _ALL_COPIES

    @property
    def include_copies(self) -> bool:
        return self.matter and self.natural_share < _MANY_COPIES

    @property
    def may_be_copies(self) -> bool:
        return self._reach(_FEW) and self.natural_share < _MANY_COPIES

    @cached_property
    def natural_share(self) -> float:
        """Where rows repeat by nature, they also come with another class, or one column apart.

        A neighbour counts by the odds that it would have had the row's own value in that column,
        so one that differs in a fine measurement counts for little.
        """
        repeated = self.firsts[np.bincount(self.of_row) > 1]
        repeated = repeated[:: len(repeated) // _SAMPLE_ROWS + 1]
        distinct = np.flatnonzero(~pd.Series(self._hashes).duplicated())
        labelled = ~pd.Series(self._hashes + _hashed(self.y, -1)).duplicated()
        natural = _occurrences(self._hashes[repeated], self._hashes[labelled]) > 1
        for columns in _facts(self.coded.values[distinct[:_SAMPLE_ROWS]]):
            cells: Hashes = np.array([*map(self._cells, columns)]).sum(axis=0, dtype=np.uint64)
            rest = self._hashes - cells
            neighbours = _occurrences(rest[repeated], rest[distinct]) - 1
            if (texts := self.coded.texts.get(columns[0])) is not None:
                natural |= (neighbours > 0) & _are_phrases(texts[repeated])
            elif neighbours.any():
                same = _occurrences(cells[repeated], cells[distinct])
                natural |= neighbours * same > _TWINS * (len(distinct) - same)
        return float(natural.mean())

    @cached_property
    def _hashes(self) -> Hashes:
        """A sum over the columns, so that any one can be taken out again."""
        total = np.zeros(len(self.y), dtype=np.uint64)
        for column in range(self.coded.values.shape[1]):
            total += self._cells(column)
        return total

    def _cells(self, column: int) -> Hashes:
        if column in self.coded.texts:
            return _hashed(pd.factorize(self.coded.texts[column])[0], column)
        values = self.coded.values[:, column]
        return _hashed(np.where(np.isnan(values), np.inf, values + 0.0), column)


def copy_groups(coded: Coded, y: Integers) -> Integers | None:
    """Groups that keep the copies of a row in one fold. None if rows repeat only by nature."""
    repeats = Repeats(coded, y)
    return repeats.of_row if repeats.include_copies else None


def _facts(values: Floats) -> list[list[int]]:
    """Columns that cannot change alone: the indicators of one category, or a code and its name."""
    facts: dict[bytes, list[int]] = {}
    taken, indicators = np.ones(len(values), dtype=bool), list[int]()
    for i, column in enumerate(values.T):
        cells, distinct = pd.factorize(column, use_na_sentinel=False)
        is_on = column == distinct.max()
        if len(distinct) == 2 and not (taken & is_on).any():
            indicators.append(i)
            taken |= is_on
            continue
        is_telling = 2 * len(distinct) < len(cells)  # any two fine measurements part rows alike
        key = cells.tobytes() if is_telling else b"%d" % i
        indicators = facts.setdefault(key, [])
        indicators.append(i)
        taken = is_on if len(distinct) == 2 else np.ones(len(values), dtype=bool)
    return list(facts.values())


def _hashed(values: NDArray[np.generic], column: int) -> Hashes:
    return np.asarray(pd.util.hash_array(pd.util.hash_array(values) + np.uint64(column % 2**32)))


def _occurrences(wanted: Hashes, among: Hashes) -> Integers:
    places, values = pd.factorize(wanted)
    found = pd.Index(values).get_indexer(among)
    return np.bincount(found + 1, minlength=len(values) + 1)[places + 1]


def _are_phrases(texts: NDArray[np.object_]) -> Mask:
    """A few words, such as "call me later", are written again and again."""
    return np.array([len(text.split()) <= _PHRASE_WORDS and len(text) < 30 for text in texts])
