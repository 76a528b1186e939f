"""The single conditions that a search may use, and a quick way to sum over each of them.

Each facet is cut into a few bins, and a condition is a set of one facet's bins. No label plays a
part in this, so the same candidates serve every search of a table.
"""

from collections.abc import Iterator
from itertools import combinations

import numpy as np
from scipy import sparse

from dstui.arrays import Floats, Integers, Mask
from dstui.insight.conditions import Among, Between, Condition, Facet, Missing, facets_of
from dstui.tables.coding import UNSEEN, Coded

_CUT_SHARES = np.r_[0.025, np.arange(1, 20) / 20, 0.975]
_CUT_SLACK = 0.015
_MOST_VALUES = 24
_VALUES_IN_SETS = 7
_FEW_AMOUNTS = 8
_MOST_RANGE_ENDS = 12

# What a longer condition must gain, in standard errors, to be worth its words.
_PRICE_OF_RANGE = 0.35
_PRICE_OF_VALUE = 0.3


class Candidates:
    """`facet_of` and `price` have an entry for each of `conditions`."""

    def __init__(self, table: Coded, facets: list[Facet] | None = None) -> None:
        self.conditions: list[Condition] = []
        bins: list[Integers] = []
        blocks: list[Floats] = []
        facet_of, n_bins = [], 0
        for facet in facets_of(table.schema) if facets is None else facets:
            values, named = facet.values(table), facet.labels(table.schema) is not None
            of_row, examples, conditions = (_by_name if named else _by_amount)(facet, values)
            if np.isnan(values).any() and not facet.part:
                conditions += [Missing(facet), Missing(facet, negated=True)]
            if conditions:
                blocks.append(np.array([c.holds(examples) for c in conditions], dtype=np.float32))
                facet_of += [len(bins)] * len(conditions)
                bins.append(of_row + n_bins)
                n_bins += len(examples)
                self.conditions += conditions
        self.facet_of = np.array(facet_of, dtype=int)
        self.price = np.array([_price(condition) for condition in self.conditions])
        self._bins = np.array(bins, dtype=np.int32).reshape(len(bins), len(table))
        sparse_blocks = [sparse.coo_array(block) for block in blocks or [np.zeros((0, 0))]]
        self._members = sparse.csr_array(sparse.block_diag(sparse_blocks))
        self._members.eliminate_zeros()

    def __len__(self) -> int:
        return len(self.conditions)

    def holds(self, candidate: int, rows: Integers) -> Mask:
        members = self._members
        wanted = np.zeros(members.shape[1], dtype=bool)
        wanted[members.indices[members.indptr[candidate] : members.indptr[candidate + 1]]] = True
        return np.asarray(wanted[self._bins[self.facet_of[candidate], rows]])

    def indicators(self, rows: Integers) -> Floats:
        """Rows × bins, for `sums`."""
        matrix = np.zeros((len(rows), self._members.shape[1]), dtype=np.float32)
        matrix[np.arange(len(rows)), self._bins[:, rows]] = 1
        return matrix

    def sums(self, values: Floats, indicators: Floats) -> Floats:
        """From anything × rows to anything × candidates: the sum over the rows that meet each."""
        return np.asarray(self._members @ (values @ indicators).T).T


def _by_name(facet: Facet, values: Floats) -> tuple[Integers, Floats, list[Condition]]:
    """Each row's bin, a value from each bin, and the conditions. Rare values share a bin."""
    distinct, counts = np.unique(values[~np.isnan(values)], return_counts=True)
    common = distinct[np.argsort(-counts, kind="stable")[:_MOST_VALUES]]
    kept = np.sort(common)
    of_row = np.where(np.isin(values, kept), np.searchsorted(kept, values), len(kept))
    of_row[np.isnan(values)] = len(kept) + 1
    conditions = list(_sets(facet, common.tolist(), len(distinct)))
    return of_row, np.r_[kept, UNSEEN, np.nan], conditions


def _sets(facet: Facet, common: list[float], n_values: int) -> Iterator[Condition]:
    """No set is longer than the list of the values that it leaves out."""
    for size in range(1, min(3, n_values // 2) + 1):
        for values in combinations(common if size == 1 else common[:_VALUES_IN_SETS], size):
            yield Among(facet, tuple(sorted(values)))
            if n_values > 2 * size:
                yield Among(facet, tuple(sorted(values)), negated=True)


def _by_amount(facet: Facet, values: Floats) -> tuple[Integers, Floats, list[Condition]]:
    known = np.sort(values[~np.isnan(values)])
    distinct = np.unique(known)
    cuts = distinct[:-1].tolist() if len(distinct) <= _FEW_AMOUNTS else _cuts(known)
    of_row = np.where(np.isnan(values), len(cuts) + 1, np.searchsorted(cuts, values))
    examples = np.r_[cuts, known[-1] if len(known) else 0, np.nan]
    ends = cuts if len(cuts) <= _MOST_RANGE_ENDS else cuts[1::2]
    spans = [Between(facet, cut, None) for cut in cuts] + [
        Between(facet, None, cut) for cut in cuts
    ]
    spans += [Between(facet, low, high) for low, high in combinations(ends, 2)]
    return of_row, examples, [_plainest(span, distinct) for span in spans]


def _plainest(span: Between, distinct: Floats) -> Condition:
    """A span that holds one of the sorted values is that value."""
    ends = -np.inf if span.low is None else span.low, np.inf if span.high is None else span.high
    first, last = np.searchsorted(distinct, ends, side="right")
    return Among(span.facet, (float(distinct[first]),)) if last == first + 1 else span


def _cuts(known: Floats) -> list[float]:
    """Round numbers, 5% of the rows apart. If most rows share a value, the rest get cuts too."""
    cuts = {_round_cut(known, share) for share in _CUT_SHARES}
    median = known[len(known) // 2]
    if len(rest := known[known != median]) < len(known) / 2:
        cuts |= {float(median), *(_round_cut(rest, share) for share in (0.2, 0.4, 0.6, 0.8))}
    by_place = {int(np.searchsorted(known, cut, "right")): cut for cut in sorted(cuts)[::-1]}
    return sorted(cut for place, cut in by_place.items() if 0 < place < len(known))


def _round_cut(known: Floats, share: float) -> float:
    """The number with the fewest digits that cuts off about this share of the sorted values."""
    low, exact, high = (
        float(known[int(at * (len(known) - 1))])
        for at in (share - _CUT_SLACK, share, share + _CUT_SLACK)
    )
    rounded = (float(f"{exact:.{digits}g}") for digits in range(1, 16))
    return next((value for value in rounded if low <= value <= high), exact)


def _price(condition: Condition) -> float:
    if isinstance(condition, Among):
        return _PRICE_OF_VALUE * (len(condition.values) - 1)
    two_ended = isinstance(condition, Between) and None not in (condition.low, condition.high)
    return _PRICE_OF_RANGE if two_ended else 0.0
