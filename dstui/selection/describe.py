"""A short rule on the original columns that describes a set of rows."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.stats import hypergeom

from dstui.arrays import Floats, Integers, Mask
from dstui.tables.coding import Coded

MAX_CONDITIONS = 3
_BEAM = 4
_BINS = 48
_SEARCHED_CELLS = 400_000
_MIN_GAIN = 0.02


class Condition(NamedTuple):
    """`test` is "≤" or ">" with a threshold, or "is" or "is not" with a nominal value's code."""

    column: int
    test: str
    value: float

    def holds(self, table: Coded) -> Mask:
        cells = table.values[:, self.column]
        if self.test in ("≤", ">"):
            return cells <= self.value if self.test == "≤" else cells > self.value
        return (cells == self.value) if self.test == "is" else (cells != self.value) & (cells >= 0)


@dataclass(frozen=True)
class Description:
    """`coverage` is the share of the set that fits; `precision`, of fitting rows in the set."""

    conditions: tuple[Condition, ...]
    coverage: float
    precision: float

    @property
    def fits(self) -> bool:
        return bool(self.conditions) and min(self.coverage, self.precision) >= 0.5


class Describer:
    """A beam search for the conjunction with the best F-score. Bins are made once a table."""

    def __init__(self, table: Coded) -> None:
        self._table = table
        size = min(len(table), max(2_000, _SEARCHED_CELLS // table.values.shape[1]))
        self._rows = np.random.default_rng(0).permutation(len(table))[:size]
        self._sample = table.rows(self._rows)
        binned = [
            _binned(column, nominal)
            for column, nominal in zip(self._sample.values.T, table.schema.nominal, strict=True)
        ]
        self._values = [values for values, _ in binned]
        self._cells = np.column_stack(
            [bins + i * (_BINS + 2) for i, (_, bins) in enumerate(binned)]
        )

    def describe(self, members: Mask) -> Description:
        wanted = members[self._rows]
        beam: list[tuple[Condition, ...]] = [()]
        best, best_score = beam[0], 2 * wanted.sum() / (len(wanted) + wanted.sum())
        for _ in range(MAX_CONDITIONS):
            found = {
                frozenset((*rule, condition)): (score, (*rule, condition))
                for rule in beam
                for score, condition in self._refinements(rule, wanted)
            }
            ranked = sorted(found.values(), reverse=True)[:_BEAM]
            beam = [rule for _, rule in ranked]
            for score, rule in ranked:
                if score > best_score + _MIN_GAIN and self._beyond_chance(rule, wanted):
                    best_score, best = score, rule
        fitting = _all_hold(best, self._table)
        hits = int((fitting & members).sum())
        return Description(best, hits / int(members.sum()), hits / max(1, int(fitting.sum())))

    def _beyond_chance(self, rule: tuple[Condition, ...], wanted: Mask) -> bool:
        """Among so many rules, some fit any few rows. Expect under one this good by luck."""
        fitting = _all_hold(rule, self._sample)
        hits = (fitting & wanted).sum()
        luck = hypergeom.sf(hits - 1, len(wanted), wanted.sum(), fitting.sum())
        return bool(luck * math.comb(2 * sum(map(len, self._values)), len(rule)) < 1)

    def _refinements(
        self, rule: tuple[Condition, ...], wanted: Mask
    ) -> list[tuple[float, Condition]]:
        """The best further condition of each kind on each column."""
        fitting = _all_hold(rule, self._sample)
        shape = len(self._values), _BINS + 2
        counts = np.array(
            [
                np.bincount(self._cells[rows].ravel(), minlength=np.prod(shape)).reshape(shape)
                for rows in (fitting & wanted, fitting)
            ]
        )
        found = []
        for column, values in enumerate(self._values):
            known = counts[:, column, :-1]
            nominal = self._table.schema.categories[column] is not None
            inside = (known if nominal else known.cumsum(axis=1))[:, : len(values)]
            outside = known.sum(axis=1, keepdims=True) - inside
            tests = ("is", "is not") if nominal else ("≤", ">")
            for test, (hits, rows) in zip(tests, (inside, outside), strict=True):
                if len(values) and not (test == "is not" and len(values) < 3):
                    scores = 2 * hits / np.maximum(1, rows + wanted.sum())
                    value = float(values[scores.argmax()])
                    found.append((float(scores.max()), Condition(column, test, value)))
        return found


def _all_hold(rule: tuple[Condition, ...], table: Coded) -> Mask:
    fitting = np.ones(len(table), dtype=bool)
    for condition in rule:
        fitting &= condition.holds(table)
    return fitting


def _binned(column: Floats, nominal: bool) -> tuple[Floats, Integers]:
    """The values worth testing, and each cell's bin. The last bin holds the gaps."""
    gaps = np.isnan(column)
    distinct, counts = np.unique(column[~gaps], return_counts=True)
    if nominal:
        values = np.sort(distinct[np.argsort(-counts, kind="stable")[:_BINS]])
        bins = np.where(np.isin(column, values), np.searchsorted(values, column), _BINS)
    else:
        cuts = np.arange(len(distinct) - 1)
        if len(cuts) > _BINS:
            shares = np.linspace(0, counts.sum(), _BINS + 2)[1:-1]
            cuts = np.unique(np.searchsorted(counts.cumsum(), shares).clip(max=cuts[-1]))
        values = np.array([_shortest_between(distinct[i], distinct[i + 1]) for i in cuts])
        bins = np.searchsorted(values, column)
    return values, np.where(gaps, _BINS + 1, bins)


def _shortest_between(low: float, high: float) -> float:
    """The threshold with the fewest digits that parts two neighbouring values."""
    candidates = (float(f"{x:.{digits}g}") for digits in range(1, 16) for x in (low, high))
    return next((value for value in candidates if low <= value < high), low)
