"""What a simple learner really achieves with a subset, on rows held out from it. Ours."""

from typing import NamedTuple

import numpy as np

from dstui.arrays import Floats, Integers
from dstui.pbe.cells import Columns
from dstui.pbe.preference import Preference
from dstui.pbe.study import Fold

MOST_DRAWS = 128
FEWEST_DRAWS = 24
DRAWN_ROWS = 60_000
BATCH = 2**20


class Credit(NamedTuple):
    """Each held-out row's chance of a correct prediction, and each draw's number of them."""

    by_row: Floats
    by_draw: Floats


class Replay:
    """The learner predicts its cell's majority so far, else the overall majority so far.

    Each draw stops it after t of the fold's training rows, with t spread as the time preference
    says, and asks it about every held-out row. All subsets meet the same draws. When
    mistakes have costs, a row's vote and its credit both count by its class's cost.
    """

    def __init__(self, fold: Fold, when: Preference, random: np.random.Generator) -> None:
        self._fold = fold
        rows, classes = len(fold.seen), fold.binned.classes
        draws = int(DRAWN_ROWS / (1 + when.mean_examples(rows + 1)))
        draws = min(max(draws, FEWEST_DRAWS), MOST_DRAWS)
        quantiles = (np.arange(draws) + 0.5) / draws
        times = np.searchsorted(np.cumsum(when.weights(rows + 1)), quantiles)
        self._starts = np.concatenate([[0], np.cumsum(times)])
        self._draw = np.repeat(np.arange(draws), times)
        picks = [random.choice(rows, t, replace=False, shuffle=False) for t in times.tolist()]
        self._rows = fold.seen[np.concatenate(picks)]
        self._labels = fold.binned.y[self._rows].astype(np.intp)
        overall = np.bincount(self._labels * draws + self._draw, minlength=classes * draws)
        # Less than one example, so that it only breaks ties and fills empty cells.
        self._prior = overall.reshape(classes, draws) / (times + 1)
        weights = fold.binned.weights
        self._weights = np.ones(classes) if weights is None else weights
        self._credits: dict[Columns, Credit] = {}

    def credit(self, columns: Columns) -> Credit:
        if columns not in self._credits:
            self._credits[columns] = self._replayed(columns)
        return self._credits[columns]

    def _replayed(self, columns: Columns) -> Credit:
        fold, (classes, draws) = self._fold, self._prior.shape
        cell = fold.binned.cells(columns)
        taught, asked = np.zeros((2, len(cell)), dtype=bool)
        taught[cell[self._rows]] = asked[cell[fold.held_out]] = True
        # Slot 0 stands for every cell that is not both taught and asked about.
        slot = np.where(taught & asked, np.cumsum(taught & asked), 0)[cell]
        slots = int(slot.max()) + 1
        answers = fold.binned.y[fold.held_out], slot[fold.held_out]
        questions = np.zeros((classes, slots))
        np.add.at(questions, answers, self._weights[answers[0]])
        chances, by_draw = np.zeros((classes, slots)), []
        step = max(BATCH // (classes * slots), 1)
        for first in range(0, draws, step):
            named = self._named(slot, slots, first, min(step, draws - first))
            chances += named.sum(axis=1) / draws
            by_draw.append(np.einsum("cds,cs->d", named, questions))
        return Credit(chances[answers], np.concatenate(by_draw))

    def _named(self, slot: Integers, slots: int, first: int, draws: int) -> Floats:
        """Classes × draws × slots: 1 where the learner names the class. Tied classes share."""
        classes = len(self._prior)
        part = slice(self._starts[first], self._starts[first + draws])
        keys = (self._labels[part] * draws + self._draw[part] - first) * slots
        counts = np.bincount(keys + slot[self._rows[part]], minlength=classes * draws * slots)
        counts = counts.reshape(classes, draws, slots)
        counts[:, :, 0] = 0
        votes = counts + self._prior[:, first : first + draws, None]
        votes *= self._weights[:, None, None]
        named = votes == votes.max(axis=0)
        return named / named.sum(axis=0)
