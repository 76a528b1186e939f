"""Segments: conditions on the columns under which the models fare unusually. Ours."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import partial
from typing import Literal

import numpy as np
from scipy.special import ndtri

from dstui.arrays import Floats, Integers, Mask
from dstui.evidence import Estimate
from dstui.insight.conditions import Where, rows_where
from dstui.insight.inquiry import DOUBT, LEAST_POINTS, Inquiry, Suspicion, can_search
from dstui.insight.local_accuracy import LocalAccuracy
from dstui.insight.search import SearchSpace
from dstui.selection.history import History
from dstui.stored import stored
from dstui.tables.coding import Coded


@dataclass(frozen=True, eq=False)
class Expectation:
    """For each row: the cost that the model's chances expected, had at stake, and came to."""

    history: History
    expected: Floats
    at_stake: Floats
    paid: Floats

    @classmethod
    def of(cls, history: History, model: int, chances: Floats) -> "Expectation":
        """`chances` are the model's: repeats × rows × classes."""
        stakes, answers = history.stakes, history.answers[:, :, model]
        expected = [stakes.expected_cost(*said) for said in zip(chances, answers, strict=True)]
        wrong = 1 - history.performance[:, model] / history.n_repeats
        at_stake = stakes.at_stake(chances).sum(axis=-1).mean(axis=0)
        return cls(history, np.mean(expected, axis=0), at_stake, wrong * history.evidence.weights)

    @property
    def excess(self) -> Floats:
        """In rows of the usual cost."""
        return (self.paid - self.expected) / self.at_stake.mean()

    def accuracy(self, rows: Integers | Mask) -> float:
        return float(1 - self.expected[rows].sum() / self.at_stake[rows].sum())

    def shortfall(self, rows: Integers | Mask) -> Estimate:
        return self.history.stakes.counted(len(self.paid)).rows(rows).estimate(self.excess[rows])

    def is_broken(self, rows: Integers | Mask) -> bool:
        shortfall = self.shortfall(rows)
        return bool(shortfall.is_above_zero(DOUBT) and shortfall.mean >= LEAST_POINTS)


Kind = Literal["specialist", "weak", "blind_spot", "overconfident", "asked"]
MOST_OF_A_KIND: dict[Kind, int] = {"specialist": 4, "weak": 3, "overconfident": 2, "blind_spot": 4}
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
    here: LocalAccuracy
    elsewhere: LocalAccuracy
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
        here = LocalAccuracy.of(history, self.inside)
        elsewhere = LocalAccuracy.of(history, self.outside)
        if self.prior_rows:
            here = replace(here, prior=elsewhere.accuracy, prior_rows=self.prior_rows)
        rows = np.flatnonzero(rows_where(self.where, table))
        return Segment(self.kind, self.model, self.where, rows, here, elsewhere, self)


def asked_segment(history: History, table: Coded, where: Where) -> Segment | None:
    """The user chose the condition, so every row counts. None if no row meets it."""
    inside = rows_where(where, table)
    if not inside.any():
        return None
    best = int(LocalAccuracy.of(history, inside).order(history.weighted_accuracy)[0])
    return Claim("asked", best, where, inside, ~inside).segment(history, table)


def find_segments(
    sample: SearchSpace, best: int, expectation: Expectation, kinds: Collection[Kind], seed: int
) -> list[Segment]:
    """In the order of MOST_OF_A_KIND, and then of the models. `expectation` is the `best`'s."""
    history, found = expectation.history, []
    if not (can_search(history.evidence) and len(sample.candidates)):
        return []
    about = {s: claim for s, claim in _suspicions(best, expectation).items() if claim[0] in kinds}
    for suspicion, where, inside, outside in Inquiry(sample, history.evidence, seed).confirmed(
        list(about)
    ):
        pull = _BLIND_SPOT_PRIOR_ROWS if about[suspicion][0] == "blind_spot" else 0
        found.append(
            Claim(*about[suspicion], where, inside, outside, pull).segment(history, sample.table)
        )
    found.sort(key=lambda segment: -history.weighted_accuracy[segment.model])
    said = [s.rows for s in found if s.kind == "weak" and expectation.is_broken(s.claim.inside)]
    found = [
        s for s in found if s.kind != "overconfident" or not any(mostly_in(s.rows, r) for r in said)
    ]
    return [
        segment
        for kind, most in MOST_OF_A_KIND.items()
        for segment in [segment for segment in found if segment.kind == kind][:most]
    ]


def _suspicions(best: int, expectation: Expectation) -> dict[Suspicion, tuple[Kind, int]]:
    history = expectation.history
    right = history.performance.astype(np.float32) / history.n_repeats
    rivals = [j for j in range(len(history.names)) if j != best and history.judged[j]]
    weak = Suspicion(
        1 - right[:, best], True, partial(_is_weak, history, best), MOST_OF_A_KIND["weak"]
    )
    # The search weighs a row by its cost, which the excess has in it already.
    excess = expectation.excess / history.evidence.weights
    unaware = Suspicion(
        excess, True, partial(_is_unaware, expectation), MOST_OF_A_KIND["overconfident"]
    )
    about: dict[Suspicion, tuple[Kind, int]] = {
        weak: ("weak", best),
        unaware: ("overconfident", best),
    }
    for j in rivals:
        lead, pair = right[:, best] - right[:, j], (history, best, j, DOUBT / len(rivals))
        most = -(-MOST_OF_A_KIND["specialist"] // len(rivals))
        about[Suspicion(-lead, False, partial(_is_specialist, *pair), most)] = "specialist", j
        about[Suspicion(lead, True, partial(_is_blind, *pair), most)] = "blind_spot", j
    return about


def _is_weak(history: History, model: int, inside: Mask, outside: Mask) -> bool:
    sides = LocalAccuracy.of(history, inside), LocalAccuracy.of(history, outside)
    here, elsewhere = (1 - side.accuracy[model] for side in sides)
    # On this scale a share's spread does not depend on the share.
    apart = 2 * (np.arcsin(np.sqrt(here)) - np.arcsin(np.sqrt(elsewhere)))
    clear = apart > ndtri(1 - DOUBT) * np.sqrt(sum(1 / side.evidence.units for side in sides))
    return bool(clear and here >= _LEAST_ERROR_RATIO * elsewhere)


def _is_unaware(expectation: Expectation, inside: Mask, outside: Mask) -> bool:
    gap = _beyond(expectation.shortfall(inside), expectation.shortfall(outside))
    return expectation.is_broken(inside) and bool(gap.is_above_zero(DOUBT))


def _is_specialist(
    history: History, best: int, model: int, doubt: float, inside: Mask, _: Mask
) -> bool:
    gap = LocalAccuracy.of(history, inside).lead_over(model, best)
    return bool(gap.is_above_zero(doubt) and gap.mean >= LEAST_POINTS / 3)


def _is_blind(
    history: History, best: int, model: int, doubt: float, inside: Mask, outside: Mask
) -> bool:
    lead, usual = (
        LocalAccuracy.of(history, side).lead_over(best, model) for side in (inside, outside)
    )
    gap = _beyond(lead, usual)
    return bool(gap.is_above_zero(doubt) and gap.mean >= LEAST_POINTS and lead.is_above_zero())


def _beyond(here: Estimate, usual: Estimate) -> Estimate:
    error = np.hypot(here.error, usual.error)
    return Estimate(here.mean - usual.mean, error, min(here.units, usual.units))


def mostly_in(rows: Integers, others: Integers) -> bool:
    return bool(np.isin(rows, others).mean() > 0.5)
