"""Segments: conditions on the columns, found on some rows and confirmed on others. Ours.

The rows are dealt into parts, with groups kept whole. Each part is left out of one search, and
then judges what that search proposed. So no row is ever counted under a condition that it helped
to find. docs/explore.md gives the method in full.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

import numpy as np
from scipy.special import ndtri

from dstui.arrays import Floats, Integers, Mask
from dstui.evidence import Estimate
from dstui.folds import deal_folds
from dstui.insight.conditions import Where, rows_where
from dstui.insight.sample import Sample
from dstui.insight.search import Found, Search
from dstui.insight.standing import Standing
from dstui.selection.history import History
from dstui.stored import stored
from dstui.tables.coding import Coded

Kind = Literal["specialist", "weak", "blind_spot", "asked"]

DOUBT = 0.006
"""The level of each kind's test. The searches share rows, which makes a usual 5% too eager."""

LEAST_UNITS = 40
MOST_OF_A_KIND: dict[Kind, int] = {"specialist": 4, "weak": 3, "blind_spot": 4}
_SMALL_TABLE = 3_000
_LEAST_SCORE = 2.0
_LEAST_CONFIRMING = 12
_LEAST_POINTS = 0.03
_LEAST_ERROR_RATIO = 1.25
# The worst of many models' failures is partly bad luck, so it is pulled towards their usual.
_BLIND_SPOT_PRIOR_ROWS = 15


@dataclass(frozen=True, eq=False)
class Segment:
    """`rows` are all of the history's that meet `where`.

    `here` and `elsewhere` are the models' figures inside and outside it, on rows that played no
    part in finding it.
    """

    kind: Kind
    model: int
    where: Where
    rows: Integers
    here: Standing
    elsewhere: Standing
    claim: "Claim"


@stored
class Claim:
    """A segment without its figures: they are counted on the rows `inside` and `outside`."""

    kind: Kind
    model: int
    where: Where
    inside: Mask
    outside: Mask
    prior_rows: float = 0.0

    def segment(self, history: History, table: Coded) -> Segment:
        here, elsewhere = _standing(history, self.inside), _standing(history, self.outside)
        if self.prior_rows:
            here = replace(here, prior=elsewhere.accuracy, prior_rows=self.prior_rows)
        rows = np.flatnonzero(rows_where(self.where, table))
        return Segment(self.kind, self.model, self.where, rows, here, elsewhere, self)


class _Question(NamedTuple):
    kind: Kind
    model: int


def can_search(history: History) -> bool:
    return len(history.y) * history.row_worth >= LEAST_UNITS


def asked_segment(history: History, table: Coded, where: Where) -> Segment | None:
    """The user chose the condition, so every row counts. None if no row meets it."""
    inside = rows_where(where, table)
    if not inside.any():
        return None
    best = int(_standing(history, inside).order(history.weighted_accuracy)[0])
    return Claim("asked", best, where, inside, ~inside).segment(history, table)


def find_segments(history: History, sample: Sample, best: int, seed: int) -> list[Segment]:
    """Specialists, then weak segments, then blind spots; those of the better models first."""
    if not (can_search(history) and len(sample.candidates)):
        return []
    found = list(_Inquiry(history, sample, best, seed).segments())
    overall = history.weighted_accuracy
    found.sort(key=lambda segment: -overall[segment.model])
    return [
        segment
        for kind, most in MOST_OF_A_KIND.items()
        for segment in [segment for segment in found if segment.kind == kind][:most]
    ]


class _Inquiry:
    def __init__(self, history: History, sample: Sample, best: int, seed: int) -> None:
        self._history, self._sample = history, sample
        self._best = best
        self._rivals = [j for j in range(len(history.names)) if j != self._best]
        # A small table needs most of its rows for each search, and most parts for the figures.
        n_parts, self._alike = (5, 0.5) if len(history.y) < _SMALL_TABLE else (2, 0.8)
        units = np.arange(len(history.y)) if history.groups is None else history.groups
        distinct, unit_of_row = np.unique(units, return_inverse=True)
        self._part = deal_folds(np.zeros_like(distinct), n_parts, 1, seed).of_row[0, unit_of_row]
        self._seen, self._searches = [], []
        for part in range(n_parts):
            searched = np.flatnonzero(self._part[sample.rows] != part)
            self._seen.append(sample.rows[searched])
            weights = history.evidence.weights[sample.rows[searched]]
            self._searches.append(Search(sample.candidates, searched, weights))

    def segments(self) -> Iterator[Segment]:
        """A question is asked again, of the rows not yet covered, while its answers hold."""
        questions = [_Question("weak", self._best)]
        questions += [_Question(k, j) for k in ("specialist", "blind_spot") for j in self._rivals]
        covered = dict.fromkeys(questions, np.zeros(len(self._part), dtype=bool))
        for asked in range(1, max(MOST_OF_A_KIND.values()) + 1):
            by_part = [
                search.best(self._gains(covered, seen))
                for search, seen in zip(self._searches, self._seen, strict=True)
            ]
            for question, proposals in zip(list(covered), zip(*by_part, strict=True), strict=True):
                before = covered.pop(question)
                segment = self._confirmed(question, proposals)
                if segment is None or before[segment.rows].mean() > 0.5:
                    continue
                yield segment
                rivals = 1 if question.kind == "weak" else len(self._rivals)
                if asked * rivals < MOST_OF_A_KIND[question.kind]:
                    covered[question] = before.copy()
                    covered[question][segment.rows] = True
            if not covered:
                return

    def _gains(self, covered: dict[_Question, Mask], rows: Integers) -> Floats:
        """For each question, what each row adds to the case for a segment that holds it."""
        seen, gains = _standing(self._history, rows), []
        for (kind, model), done in covered.items():
            lead = seen.right[:, self._best] - seen.right[:, model]
            gain = {"weak": 1 - seen.right[:, model], "blind_spot": lead, "specialist": -lead}[kind]
            if kind != "specialist":
                gain = gain - seen.evidence.mean(gain)
            gains.append(np.where(done[rows], -gain.std() / 8, gain))
        return np.array(gains)

    def _confirmed(self, question: _Question, proposals: tuple[Found, ...]) -> Segment | None:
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
            sides = (
                _standing(self._history, rows & inside),
                _standing(self._history, rows & ~inside),
            )
            if not self._holds(question, *sides):
                return None
        pull = _BLIND_SPOT_PRIOR_ROWS if question.kind == "blind_spot" else 0
        claim = Claim(*question, wheres[chosen], alike & inside, alike & ~inside, pull)
        return claim.segment(self._history, table)

    def _holds(self, question: _Question, here: Standing, elsewhere: Standing) -> bool:
        units, j = (here.evidence.units, elsewhere.evidence.units), question.model
        if min(units) < _LEAST_CONFIRMING:
            return False
        if question.kind == "weak":
            errors = 1 - here.accuracy[j], 1 - elsewhere.accuracy[j]
            # On this scale a share's spread does not depend on the share.
            apart = 2 * (np.arcsin(np.sqrt(errors[0])) - np.arcsin(np.sqrt(errors[1])))
            clear = apart > ndtri(1 - DOUBT) * np.sqrt(1 / units[0] + 1 / units[1])
            return bool(clear and errors[0] >= _LEAST_ERROR_RATIO * errors[1])
        doubt = DOUBT / len(self._rivals)
        lead, usual = (side.lead_over(self._best, j) for side in (here, elsewhere))
        if question.kind == "specialist":
            gap = Estimate(-lead.mean, lead.error, lead.units)
            return bool(gap.is_above_zero(doubt) and gap.mean >= _LEAST_POINTS / 3)
        gap = Estimate(lead.mean - usual.mean, np.hypot(lead.error, usual.error), min(units))
        return bool(gap.is_above_zero(doubt) and gap.mean >= _LEAST_POINTS and lead.is_above_zero())


def _standing(history: History, rows: Integers | Mask) -> Standing:
    right = history.performance[rows].astype(np.float32) / history.n_repeats
    return Standing(right, history.evidence.rows(rows))
