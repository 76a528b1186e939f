"""A beam search for the rows on which some quantity is high, for many quantities at once."""

from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.special import betainc

from dstui.arrays import Floats, Integers, Mask
from dstui.insight.candidates import Candidates
from dstui.insight.conditions import Condition, facets_of
from dstui.tables.coding import Coded

_MOST_ROWS = 16_000
_MOST_CELLS = 1_200_000
_FEWEST_ROWS = 1_000
_MOST_FACETS = 150
_TYPICAL_SHARE = 0.6
_TYPICAL_GAP = 0.12
_MOST_TRAITS = 2


class Trait(NamedTuple):
    """A condition, with the share of a set of rows that meets it, and the share of all rows."""

    condition: Condition
    share: float
    usual: float


class SearchSpace:
    """A large table is searched on random `rows`, and a wide one on its most promising columns.

    `promise` (rows × anything) is what the columns should bear on. It must not depend on labels.
    """

    def __init__(self, table: Coded, promise: Floats, seed: int) -> None:
        self.table = table
        facets = facets_of(table.schema)
        width = max(1, min(len(facets), _MOST_FACETS))
        size = min(_MOST_ROWS, max(_FEWEST_ROWS, _MOST_CELLS // width))
        self.rows = np.sort(np.random.default_rng(seed).permutation(len(table))[:size])
        sampled = table.rows(self.rows)
        if len(facets) > _MOST_FACETS:
            values = np.column_stack([facet.values(sampled) for facet in facets])
            strength = np.abs(_standard(values).T @ _standard(promise[self.rows])).max(axis=1)
            facets = [facets[i] for i in np.sort(np.argsort(-strength)[:_MOST_FACETS])]
        self.candidates = Candidates(sampled, facets)

    def traits(self, members: Mask, units: float) -> list[Trait]:
        """What most of these rows share and others do not. They are worth `units` rows."""
        candidates, wanted = self.candidates, members[self.rows]
        if not (len(candidates) and wanted.any()):
            return []
        units *= wanted.sum() / members.sum()
        everyone = np.arange(len(self.rows))
        inside = np.ones(len(self.rows), dtype=bool)
        share, usual = self._shares(wanted, inside)
        # Among so many conditions, some fit any few rows by luck.
        luck = betainc(np.maximum(share * units, 1e-9), (1 - share) * units + 1, usual)
        allowed = (share >= _TYPICAL_SHARE) & (luck * len(candidates) < 0.05)
        traits: list[Trait] = []
        while len(traits) < _MOST_TRAITS:
            # A second trait must tell them from the rows that the first one leaves.
            ours, all_rows = self._shares(wanted & inside, inside)
            gap = np.where(allowed, ours - all_rows - 0.15 * candidates.price, 0)
            if gap[pick := int(gap.argmax())] < _TYPICAL_GAP:
                break
            traits.append(Trait(candidates.conditions[pick], share[pick], usual[pick]))
            allowed &= candidates.facet_of != candidates.facet_of[pick]
            inside &= candidates.holds(pick, everyone)
        return traits

    def _shares(self, *sets: Mask) -> Floats:
        masks = np.array(sets, dtype=np.float32)
        sums = self.candidates.sums(masks, self._indicators).astype(float)
        return np.asarray(sums / np.maximum(masks.sum(axis=1, keepdims=True), 1))

    @cached_property
    def _indicators(self) -> Floats:
        return self.candidates.indicators(np.arange(len(self.rows)))


def _standard(values: Floats) -> Floats:
    ranks = values.argsort(axis=0, kind="stable").argsort(axis=0) - (len(values) - 1) / 2
    return np.asarray(ranks / max(1.0, float(ranks.std())))


MAX_CONDITIONS = 3
_BEAM = 6
_LEAST_ROWS, _LEAST_SHARE, _MOST_SHARE = 12, 0.015, 0.7
_PSEUDO_ROWS = 25  # errors are rare, so a few rows score high by luck more often than many
# A further condition must gain this many standard errors, and this share of them.
PRICE, _SHARE_PRICE = 0.4, 0.04


class Proposal(NamedTuple):
    """`picks` are candidates. `score` is their sum in standard errors, less their price."""

    score: float
    picks: tuple[int, ...]


class Search:
    """It sees only `rows`, so the others are left to confirm what it finds."""

    def __init__(
        self, candidates: Candidates, rows: Integers, weights: Floats, price: float = PRICE
    ) -> None:
        self._candidates, self._rows, self._price = candidates, rows, price
        self._indicators = candidates.indicators(rows)
        self._weights = (weights / weights.mean()).astype(np.float32)
        self._masks: dict[int, Mask] = {}

    def inside(self, picks: tuple[int, ...]) -> Mask:
        inside = np.ones(len(self._rows), dtype=bool)
        for pick in picks:
            if pick not in self._masks:
                self._masks[pick] = self._candidates.holds(pick, self._rows)
            inside &= self._masks[pick]
        return inside

    def best(self, gains: Floats) -> list[Proposal]:
        """For each line of `gains` (quantities × rows), the picks with the highest Σ gain / √n."""
        weighted = (gains * self._weights).astype(np.float32)
        weighted /= np.maximum(weighted.std(axis=1, keepdims=True), 1e-9)
        best = [Proposal(0.0, ())] * len(gains)
        beams: list[list[tuple[int, ...]]] = [[()] for _ in gains]
        for _ in range(MAX_CONDITIONS):
            ranked = self._extended(beams, weighted)
            best = [max([old, *new]) for old, new in zip(best, ranked, strict=True)]
            beams = [[found.picks for found in beam] for beam in ranked]
        # Each pick was made before the later ones were known, so it is made once more.
        for _ in range(2):
            ranked = self._extended([_one_fewer(found.picks) for found in best], weighted)
            best = [max([old, *new]) for old, new in zip(best, ranked, strict=True)]
        return best

    def _extended(self, beams: list[list[tuple[int, ...]]], gains: Floats) -> list[list[Proposal]]:
        """For each quantity, the best ways to add one condition to its beam."""
        parents = [(quantity, picks) for quantity, beam in enumerate(beams) for picks in beam]
        found: list[dict[tuple[int, ...], float]] = [{} for _ in beams]
        facet_of = self._candidates.facet_of
        for (quantity, picks), scores in zip(parents, self._scores(parents, gains), strict=True):
            for pick in picks:
                scores[facet_of == facet_of[pick]] = -np.inf
            # One pick a facet, or the beam would fill with one condition's near copies.
            for _ in range(_BEAM // 2 if picks else _BEAM):
                pick = int(scores.argmax())
                if scores[pick] <= 0:
                    break
                found[quantity][tuple(sorted((*picks, pick)))] = float(scores[pick])
                scores[facet_of == facet_of[pick]] = -np.inf
        return [
            sorted((Proposal(score, picks) for picks, score in scored.items()), reverse=True)[
                :_BEAM
            ]
            for scored in found
        ]

    def _scores(self, parents: list[tuple[int, tuple[int, ...]]], gains: Floats) -> Floats:
        """Parents × candidates."""
        if not parents:
            return np.empty((0, len(self._candidates)))
        candidates, n = self._candidates, len(self._rows)
        inside = np.array([self.inside(picks) for _, picks in parents], dtype=np.float32)
        sums = candidates.sums(inside * gains[[q for q, _ in parents]], self._indicators)
        rows = squares = candidates.sums(inside, self._indicators)
        if np.ptp(self._weights):
            scale = self._weights**2 / np.mean(self._weights**2)
            squares = candidates.sums(inside * scale, self._indicators)
        further = np.array([len(picks) for _, picks in parents])[:, None]
        paid = np.array([candidates.price[list(picks)].sum() for _, picks in parents])[:, None]
        price = paid + candidates.price + self._price * further
        scores = sums / np.sqrt(squares + _PSEUDO_ROWS)
        scores -= price * (1 + np.abs(scores) * (_SHARE_PRICE / self._price) / 2)
        sized = (rows >= max(_LEAST_ROWS, _LEAST_SHARE * n)) & (rows <= _MOST_SHARE * n)
        return np.where(sized, scores, -np.inf)


def _one_fewer(picks: tuple[int, ...]) -> list[tuple[int, ...]]:
    return [picks[:i] + picks[i + 1 :] for i in range(len(picks))] if len(picks) > 1 else []
