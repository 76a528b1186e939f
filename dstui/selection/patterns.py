"""Votes among models, and grouping rows by the pattern of their answers."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse

from dstui.arrays import Floats, Integers, Mask


def tally(answers: Integers, n_classes: int, weights: Any = 1) -> Any:
    """The weight behind each class: rows × classes, from answers that are rows × models."""
    width = n_classes + 1  # a model that declines backs a spare class
    cells = np.arange(len(answers))[:, None] * width + answers % width
    summed = np.bincount(
        cells.ravel(), np.broadcast_to(weights, answers.shape).ravel(), len(answers) * width
    )
    kind = float if np.asarray(weights).dtype.kind == "f" else np.int64
    return summed.astype(kind).reshape(len(answers), width)[:, :-1]


def vote(answers: Integers, voters: Mask, totals: Any, n_classes: int) -> Integers:
    """The class that most of the voters say.

    Merz leaves a tied vote open. Ours goes to the class whose backers have the higher total in
    the performance matrix, then to the first class.
    """
    votes = tally(answers, n_classes, voters)
    backing = tally(answers, n_classes, voters * totals)
    return np.where(votes == votes.max(axis=1, keepdims=True), backing, -1).argmax(axis=1)


def majority(answers: Integers, totals: Any, n_classes: int) -> Integers:
    """SAM's class for each row."""
    return vote(answers, np.ones(answers.shape, dtype=bool), totals, n_classes)


def of_answers(shares: Floats, answers: Integers) -> Floats:
    """For each model, the share (rows × classes) of the class that it says; 0 if it declines."""
    return np.take_along_axis(np.pad(shares, [(0, 0), (0, 1)]), answers, axis=1)


def named(classes: Any, answers: Integers, declined: Any = None) -> Any:
    """The labels of models' answers."""
    labels = np.asarray(classes)
    return (np.append(labels.astype(object), declined) if (answers < 0).any() else labels)[answers]


def best(counts: Integers) -> Mask:
    """The models tied for the highest count."""
    return np.asarray(counts == counts.max(axis=-1, keepdims=True))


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
