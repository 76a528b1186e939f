"""Broad regions: the exact patterns, pooled into about a dozen. Ours.

Within one pattern, models that agree must tie, and most patterns hold a few rows. In a broad
region every model has an accuracy of its own, on enough rows to mean something.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from dstui.arrays import Integers
from dstui.insight.local_accuracy import LocalAccuracy
from dstui.insight.pattern_tree import ANY_DISSENT, Leaf, Question, Votes, grow
from dstui.selection.held_out_view import ROW_WORTH, HeldOutView
from dstui.selection.history import History
from dstui.selection.patterns import Patterns
from dstui.stored import stored

_MOST_AGREED_REGIONS = 4
_PRIOR_ROWS = 4, 40


@dataclass(frozen=True, eq=False)
class BroadRegion:
    """`rows` are the history's whose held-out answers in the first repeat fall here."""

    leaf: Leaf
    rows: Integers
    standing: LocalAccuracy
    disputed: bool


@stored
class Partition:
    """The leaves where all agree and the others, and what the prior is worth in each."""

    agreed: tuple[Leaf, ...]
    disputed: tuple[Leaf, ...]
    prior_rows: float


class BroadRegions:
    """They partition the rows. Those where all agree come first, then the largest."""

    def __init__(self, history: History, view: HeldOutView, known: Partition | None = None) -> None:
        self._history = history
        first = history.answers[0]
        patterns = Patterns(history.answers.reshape(-1, first.shape[1]))
        votes, of_row = Votes.of(patterns.distinct, history), patterns.of_row[: len(first)]
        if known:
            agreed, disputed = known.agreed, known.disputed
        else:
            rows = np.bincount(of_row, minlength=len(patterns))
            weights = patterns.total(np.tile(history.evidence.weights, history.n_repeats))
            agreed = tuple(_agreed_leaves(votes, rows, history.n_classes))
            # Expected accuracy, not the real one, so that the tree can hardly chase luck.
            disputed = tuple(grow(votes, rows, weights, view.local_accuracy(patterns.distinct)))
        prior = view.prior_accuracy(patterns.distinct)[of_row]
        regions = []
        for leaf in agreed + disputed:
            if len(members := np.flatnonzero(leaf.holds(votes)[of_row])):
                evidence = history.evidence.rows(members)
                right = (first[members] == history.y[members, None]).astype(np.float32)
                asked = None if history.asked is None else history.asked[members]
                expected = evidence.mean(prior[members])
                standing = LocalAccuracy(right, evidence, expected, 0, ROW_WORTH, asked)
                regions.append(BroadRegion(leaf, members, standing, leaf in disputed))
        standings = [region.standing for region in regions if region.disputed]
        pull = known.prior_rows if known else _prior_rows(standings)
        self.partition = Partition(agreed, disputed, pull)
        self.regions = [
            replace(region, standing=replace(region.standing, prior_rows=pull))
            for region in sorted(
                regions, key=lambda region: (region.disputed, -history.share_of(region.rows))
            )
        ]

    def __len__(self) -> int:
        return len(self.regions)

    def __getitem__(self, number: int) -> BroadRegion:
        return self.regions[number]

    @cached_property
    def of_row(self) -> Integers:
        return self.locate(self._history.answers[0])

    def locate(self, answers: Integers) -> Integers:
        """Each row's region.

        If the models always agreed in the history, or never did, a new row may fit no region. It
        then goes to the first that has its vote.
        """
        votes = Votes.of(answers, self._history)
        found = np.zeros(len(answers), dtype=np.int64)
        for number, region in reversed(list(enumerate(self.regions))):
            about_class = Leaf(tuple(s for s in region.leaf.path if s[0].about == "class"))
            found[about_class.holds(votes)] = number
        for number, region in enumerate(self.regions):
            found[region.leaf.holds(votes)] = number
        return found


def _agreed_leaves(votes: Votes, rows: Integers, n_classes: int) -> list[Leaf]:
    """One for each class that all the models said somewhere, if those are few."""
    rest = Leaf().then(ANY_DISSENT, False)
    agreed = rest.holds(votes)
    counts = np.bincount(votes.said[agreed], rows[agreed], n_classes)
    said = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)].tolist()
    leaves = []
    for c in said[:-1] if len(said) <= _MOST_AGREED_REGIONS else []:
        leaves.append(rest.then(Question("class", c), True))
        rest = rest.then(Question("class", c), False)
    return [*leaves, rest]


def _prior_rows(standings: list[LocalAccuracy]) -> float:
    """What the prior is worth: much if regions stray from it by no more than luck, else little."""
    stray = spread = 0.0
    for standing in standings:
        assert standing.prior is not None
        units, luck = standing.evidence.units, np.mean(standing.prior * (1 - standing.prior))
        trust = units / (units + _PRIOR_ROWS[1])
        stray += trust * (np.mean((standing.accuracy - standing.prior) ** 2) - luck / units)
        spread += trust * luck
    return float(np.clip(spread / stray, *_PRIOR_ROWS)) if stray > 0 else _PRIOR_ROWS[1]
