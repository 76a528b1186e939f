"""Finding conditions on some rows, and confirming them on others. Ours.

The rows are dealt into parts, with groups kept whole. Each part is left out of one search, and
then judges what that search proposed. So no row is ever counted under a condition that it helped
to find.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from dstui.arrays import Floats, Integers, Mask
from dstui.evidence import Evidence
from dstui.folds import deal_folds
from dstui.insight.conditions import Where, rows_where
from dstui.insight.search import PRICE, Proposal, Search, SearchSpace

DOUBT = 0.006
"""The level of each kind's test. The searches share rows, which makes a usual 5% too eager."""
LEAST_UNITS = 40
LEAST_POINTS = 0.03
_SMALL_TABLE = 3_000
_LEAST_SCORE = 2.0
_LEAST_CONFIRMING = 12


@dataclass(frozen=True, eq=False)
class Suspicion:
    """That somewhere the `gains` of the rows are high: above zero or, if `relative`, above usual.

    `holds` judges it on the rows inside and outside a condition. It is looked into again, on the
    rows not yet covered, while its answers hold and at `most` so many times.
    """

    gains: Floats
    relative: bool
    holds: Callable[[Mask, Mask], bool]
    most: int = 1


class Confirmed(NamedTuple):
    """The rows `inside` and `outside` played no part in finding the condition."""

    suspicion: Suspicion
    where: Where
    inside: Mask
    outside: Mask


def can_search(evidence: Evidence) -> bool:
    return Evidence(np.ones(len(evidence)), evidence.groups).units >= LEAST_UNITS


class Inquiry:
    def __init__(
        self,
        sample: SearchSpace,
        evidence: Evidence,
        seed: int,
        small: int = _SMALL_TABLE,
        price: float = PRICE,
    ) -> None:
        self._sample, self._evidence = sample, evidence
        # A `small` table needs most of its rows for each search, and most parts for the figures.
        n_parts, self._alike = (5, 0.5) if len(evidence) < small else (2, 0.8)
        units = np.arange(len(evidence)) if evidence.groups is None else evidence.groups
        distinct, unit_of_row = np.unique(units, return_inverse=True)
        self._part = deal_folds(np.zeros_like(distinct), n_parts, 1, seed).of_row[0, unit_of_row]
        self._seen, self._searches = [], []
        for part in range(n_parts):
            searched = np.flatnonzero(self._part[sample.rows] != part)
            self._seen.append(sample.rows[searched])
            weights = evidence.weights[sample.rows[searched]]
            self._searches.append(Search(sample.candidates, searched, weights, price))

    def confirmed(self, suspicions: Sequence[Suspicion]) -> Iterator[Confirmed]:
        covered, times = dict.fromkeys(suspicions, np.zeros(len(self._part), dtype=bool)), 0
        while covered:
            times += 1
            by_part = [
                search.best(self._gains(covered, seen))
                for search, seen in zip(self._searches, self._seen, strict=True)
            ]
            for suspicion, proposals in zip(list(covered), zip(*by_part, strict=True), strict=True):
                before = covered.pop(suspicion)
                if found := self._judged(suspicion, proposals):
                    meets = rows_where(found.where, self._sample.table)
                    if before[meets].mean() <= 0.5:
                        yield found
                        if times < suspicion.most:
                            covered[suspicion] = before | meets

    def _gains(self, covered: dict[Suspicion, Mask], rows: Integers) -> Floats:
        """For each suspicion, what each row adds to the case for a condition that it meets."""
        evidence, gains = self._evidence.rows(rows), []
        for suspicion, done in covered.items():
            gain = suspicion.gains[rows]
            if suspicion.relative:
                gain = gain - evidence.mean(gain)
            gains.append(np.where(done[rows], -gain.std() / 8, gain))
        return np.array(gains)

    def _judged(self, suspicion: Suspicion, proposals: tuple[Proposal, ...]) -> Confirmed | None:
        if np.median([found.score for found in proposals]) < _LEAST_SCORE:
            return None
        conditions, table = self._sample.candidates.conditions, self._sample.table
        wheres = [tuple(conditions[pick] for pick in found.picks) for found in proposals]
        meets = np.array([rows_where(where, table) & bool(where) for where in wheres])
        shared = meets.astype(np.float32) @ meets.T.astype(np.float32)
        sizes = np.diag(shared)
        overlap = shared / np.maximum(sizes + sizes[:, None] - shared, 1)
        # The proposal that is most like the others speaks for them; of two, the shorter.
        chosen = int(np.lexsort(([len(w) for w in wheres], -overlap.sum(axis=1).round(6)))[0])
        inside = meets[self._part, np.arange(len(self._part))]
        alike = (overlap[chosen] >= self._alike)[self._part]
        # Parts agree more when luck favours them, so all must confirm before only some count.
        for rows in np.ones_like(alike), alike:
            sides = rows & inside, rows & ~inside
            if min(self._evidence.rows(side).units for side in sides) < _LEAST_CONFIRMING:
                return None
            if not suspicion.holds(*sides):
                return None
        return Confirmed(suspicion, wheres[chosen], *sides)
