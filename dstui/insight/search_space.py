"""The rows and conditions that searches of a table work on, and what is typical of some rows."""

from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.special import betainc

from dstui.arrays import Floats, Mask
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
