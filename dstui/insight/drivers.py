"""The few columns that drive the class: stepwise logistic regression, by Rao's score test.

A column enters as its ranges or values, beside a trend. docs/methods/findings.md has the method.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import chdtrc, expit, logit

from dstui.arrays import Floats, Integers
from dstui.evidence import Evidence
from dstui.insight.by_group import MISSING, OTHERS, values_of
from dstui.tables.coding import Coded

MOST_DRIVERS = 5
_FALSE_ALARMS = 0.02
_MOST_ROWS, _MOST_CELLS, _MOST_CLASSES = 10_000, 1_500_000, 4
_MOST_VALUES, _FINALISTS = 12, 64
_LEAST_ROWS, _LEAST_EXPECTED = 10, 3
_SLIGHT = 0.02


@dataclass(frozen=True, eq=False)
class Driver:
    """The class `sought` has these `rates` at the column's `values`, which rise if `is_ordered`.

    If the table's own rates point the other way, they are `adjusted` for the other drivers.
    `strength` is the statistic of its test beside those, for each row.
    """

    column: str
    sought: int
    strength: float
    values: list[str]
    rates: Floats
    is_ordered: bool
    adjusted: bool


@dataclass(frozen=True, eq=False)
class _Binned:
    name: str
    values: list[str]
    of_row: Integers
    trend: Floats | None

    @classmethod
    def of(cls, table: Coded, column: int, least: float) -> "_Binned":
        """A value needs so many rows. The others go together or, if in order, to a neighbour."""
        sets, cells = values_of(table, column), table.values[:, column]
        is_ordered = table.schema.categories[column] is None
        names, of_row = list[str](), np.zeros(len(table), int)
        for place, (name, rows) in enumerate(sets):
            is_rare = len(rows) < least or (place >= _MOST_VALUES and name != MISSING)
            if is_rare and not is_ordered:
                name = OTHERS
            if not (is_rare and is_ordered) and name not in names:
                names.append(name)
            of_row[rows] = names.index(name) if name in names else max(0, len(names) - 1)
        trend = None
        if is_ordered and (known := np.sort(cells[~np.isnan(cells)])).size:
            ranks = known.searchsorted(cells) + known.searchsorted(cells, "right")
            trend = np.where(
                np.isnan(cells), 0, logit(ranks.clip(1, 2 * len(known) - 1) / 2 / len(known))
            )
        return cls(table.schema.names[column], names or [OTHERS], of_row, trend)

    @cached_property
    def terms(self) -> Floats:
        flags = self.of_row[:, None] == np.arange(1, len(self.values))
        return np.column_stack([flags, *([] if self.trend is None else [self.trend])]).astype(float)


class _Fit:
    def __init__(self, columns: list[_Binned], hits: Floats, evidence: Evidence) -> None:
        self._evidence = evidence
        self._design = X = np.column_stack([np.ones(len(hits)), *(own.terms for own in columns)])
        ridge, weights = 0.05 * np.eye(X.shape[1]), np.zeros(X.shape[1])
        for _ in range(8):  # Newton's method
            chances = expit(X @ weights)
            self._errors = evidence.weights * (hits - chances)
            self._spread = evidence.weights * chances * (1 - chances)
            self._curvature = X.T @ (X * self._spread[:, None]) + ridge
            weights += np.linalg.solve(self._curvature, X.T @ self._errors - ridge @ weights)
        self.odds = X @ weights
        start = X.shape[1] - (columns[-1].terms.shape[1] if columns else 0)
        self.last = X[:, start:] @ weights[start:]  # the last column's part of the odds

    def test(self, column: _Binned) -> tuple[float, float]:
        """The chance of so much by luck, in the trend or in all the terms, and the statistic."""
        X, spread, groups = self._design, self._spread[:, None], self._evidence.groups
        terms = column.terms - X @ np.linalg.solve(self._curvature, X.T @ (column.terms * spread))
        found = [(1.0, 0.0)]
        for own in [terms] if column.trend is None else [terms, terms[:, -1:]]:
            sizes, axes = np.linalg.eigh(own.T @ (own * spread))
            if (is_new := sizes > 0.5).any():
                scores = own @ (axes[:, is_new] / np.sqrt(sizes[is_new])) * self._errors[:, None]
                # Rao and Scott's correction, for groups and for weights.
                if groups is not None:
                    scores = np.column_stack([np.bincount(groups, each) for each in scores.T])
                effect = max(1.0, (scores**2).sum() / is_new.sum())
                statistic = (scores.sum(axis=0) ** 2).sum() / effect
                found.append((float(chdtrc(is_new.sum(), statistic)), statistic - is_new.sum()))
        return min(chance for chance, _ in found), max(size for _, size in found)


def find_drivers(table: Coded, y: Integers, evidence: Evidence) -> list[Driver]:
    """Strongest first. Of two classes they are for the rarer, and of more for the largest few."""
    inputs = [i for i in range(table.values.shape[1]) if i not in table.texts]
    most = min(_MOST_ROWS, max(1_000, _MOST_CELLS // max(1, len(inputs))))
    rows = np.random.default_rng(0).permutation(len(y))[:most]
    table, y, evidence = table.rows(rows), y[rows], evidence.rows(rows)
    counts = np.bincount(y)
    classes = [c for c in np.argsort(-counts, kind="stable").tolist() if counts[c] >= _LEAST_ROWS]
    classes = classes[1:] if len(classes) <= 2 else classes[:_MOST_CLASSES]
    if not (inputs and classes):
        return []
    least = max(_LEAST_ROWS, _LEAST_EXPECTED * len(y) / counts[classes].min())
    columns = [_Binned.of(table, i, least) for i in inputs]
    bar = _FALSE_ALARMS / 2 / len(columns) / len(classes)
    found = [own for c in classes for own in _stepwise(columns, c, y, evidence, bar)]
    strongest = dict[str, Driver]()
    for own in sorted(found, key=lambda own: -own.strength):
        if own.strength >= _SLIGHT * max(other.strength for other in found):
            strongest.setdefault(own.column, own)
    return list(strongest.values())[:MOST_DRIVERS]


def _stepwise(
    columns: list[_Binned], sought: int, y: Integers, evidence: Evidence, bar: float
) -> list[Driver]:
    hits, chosen = (y == sought).astype(float), list[_Binned]()
    while columns and len(chosen) <= MOST_DRIVERS:
        fit = _Fit(chosen, hits, evidence)
        tests = {own: fit.test(own) for own in columns}
        first, *columns = sorted(columns, key=lambda own: (tests[own][0] > bar, -tests[own][1]))
        if tests[first][0] > bar:
            break
        chosen, columns = [*chosen, first], columns[: _FINALISTS // (len(chosen) + 1)]
    # One that stood in for later ones has nothing left to say.
    while chosen:
        others = {own: [other for other in chosen if other is not own] for own in chosen}
        tests = {own: _Fit(others[own], hits, evidence).test(own) for own in chosen}
        if tests[weakest := max(chosen, key=lambda own: tests[own][0])][0] <= bar:
            break
        chosen.remove(weakest)
    found = []
    for own in chosen:
        fit = _Fit([*others[own], own], hits, evidence)
        sizes = np.bincount(own.of_row, evidence.weights)
        rates, pushes = (
            np.bincount(own.of_row, evidence.weights * x) / sizes for x in (hits, fit.last)
        )
        if adjusted := bool(sizes * (rates - evidence.mean(hits)) @ pushes < 0):
            rates = np.array([evidence.mean(expit(fit.odds - fit.last + push)) for push in pushes])
        strength, is_ordered = tests[own][1] / len(y), own.trend is not None
        found.append(Driver(own.name, sought, strength, own.values, rates, is_ordered, adjusted))
    return found


def caught_by_one_column(table: Coded, hits: Floats, top: int) -> tuple[str, float]:
    """The column whose order puts most of the `hits` in the `top` rows, and how many."""
    found = [("", 0.0)]
    for i in (i for i in range(table.values.shape[1]) if i not in table.texts):
        if (binned := _Binned.of(table, i, max(_LEAST_ROWS, top / 20))).trend is None:
            orders: list[Floats] = [
                (np.bincount(binned.of_row, hits) / np.bincount(binned.of_row))[binned.of_row]
            ]
        else:
            orders = [binned.trend, -binned.trend]
        for order in orders:
            tiers = np.unique(-order, return_inverse=True)[1]  # rows that tie are taken at random
            reached, caught = (np.r_[0, np.bincount(tiers, each).cumsum()] for each in (None, hits))
            found.append((binned.name, float(np.interp(top, reached, caught))))
    return max(found, key=lambda own: own[1])
