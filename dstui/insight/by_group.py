"""How every model serves each value of a column, or any other set of rows."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import partial
from itertools import pairwise

import numpy as np

from dstui.arrays import Floats, Integers
from dstui.evidence import Evidence
from dstui.insight.conditions import Facet
from dstui.selection.history import History
from dstui.tables.coding import Coded

FEW_UNITS = 30
MISSING, OTHERS = "(missing)", "(all others)"
_MOST_VALUES = 60
_MOST_NUMBERS, _RANGES = 10, 5


@dataclass(frozen=True, eq=False)
class RatesWithIntervals:
    """Any shape of shares, NaN where no row counts. `intervals` has one more axis, of two ends."""

    values: Floats
    intervals: Floats

    @classmethod
    def of(cls, parts: Floats, wholes: Floats, evidence: Evidence) -> "RatesWithIntervals":
        """Both are rows × anything. A rate rests on the rows, and groups, of its whole."""
        wholes = np.broadcast_to(wholes, parts.shape)
        found = np.full((parts.shape[1], 3), np.nan)
        for i, (part, whole) in enumerate(zip(parts.T, wholes.T, strict=True)):
            if (rows := whole > 0).any():
                own = evidence.rows(rows)
                own = Evidence(own.weights * whole[rows], own.groups)
                found[i] = own.share(part[rows] / whole[rows])
        return cls(found[:, 0], found[:, 1:])

    @classmethod
    def by_class(cls, each: Iterable["RatesWithIntervals"]) -> "RatesWithIntervals":
        values, intervals = zip(*((one.values, one.intervals) for one in each), strict=True)
        return cls(np.stack(values, axis=1), np.stack(intervals, axis=1))


@dataclass(frozen=True, eq=False)
class GroupFigures:
    """Every row counts the same here, whatever the costs of mistakes.

    `accuracy` has an entry a model, and the other shares are models × classes. `false_alarms` is
    the share of the other classes' rows that were given the class. `difference` and its
    `difference_intervals` are from the baseline's accuracy, paired by row.
    """

    value: str
    rows: int
    is_small: bool
    class_shares: Floats
    accuracy: RatesWithIntervals
    recall: RatesWithIntervals
    precision: RatesWithIntervals
    false_alarms: RatesWithIntervals
    difference: Floats | None
    difference_intervals: Floats | None


def figures_on(history: History, value: str, rows: Integers, baseline: int | None) -> GroupFigures:
    y, evidence = history.y[rows], history.stakes.counted(len(history.y)).rows(rows)
    right, answers = history.performance[rows] / history.n_repeats, history.answers[:, rows]
    rates = partial(RatesWithIntervals.of, evidence=evidence)
    by_class = []
    for c in range(history.n_classes):
        real, said = (y == c)[:, None], (answers == c).mean(axis=0)
        caught = right * real
        by_class.append((rates(caught, real), rates(caught, said), rates(said - caught, ~real)))
    recall, precision, alarms = map(RatesWithIntervals.by_class, zip(*by_class, strict=True))
    gain = None if baseline is None else evidence.estimate(right - right[:, [baseline]])
    return GroupFigures(
        value,
        len(rows),
        evidence.units < FEW_UNITS,
        np.bincount(y, evidence.weights, history.n_classes) / evidence.weights.sum(),
        rates(right, np.ones((len(rows), 1))),
        recall,
        precision,
        alarms,
        gain.mean if gain else None,
        np.column_stack(gain.interval()).clip(-1, 1) if gain else None,
    )


def values_of(table: Coded, column: int) -> list[tuple[str, Integers]]:
    """Each value or range of the column, with its rows. Names come commonest first."""
    schema, cells = table.schema, table.values[:, column]
    known, names = ~np.isnan(cells), schema.categories[column]
    if schema.kinds[column] == "text":
        texts, positions = np.unique(table.texts[column][known].astype(str), return_inverse=True)
        cells, names = np.full(len(cells), np.nan), tuple(texts.tolist())
        cells[known] = positions
    distinct, counts = np.unique(cells[known], return_counts=True)
    if names is not None:
        common = distinct[np.argsort(-counts, kind="stable")[:_MOST_VALUES]]
        sets = [(names[int(value)], cells == value) for value in common]
        sets.append((OTHERS, known & ~np.isin(cells, common)))
    elif len(distinct) <= _MOST_NUMBERS:
        sets = [(Facet(column).show(value, schema), cells == value) for value in distinct]
    else:
        edges = _edges(cells[known], is_date=schema.kinds[column] == "date")
        words = [Facet(column).show(edge, schema) for edge in edges]
        ranges = [f"up to {words[0]}", *(f"over {a}, up to {b}" for a, b in pairwise(words))]
        places = np.where(known, np.searchsorted(edges, cells), -1)
        sets = [(name, places == i) for i, name in enumerate([*ranges, f"over {words[-1]}"])]
    return [(name, np.flatnonzero(rows)) for name, rows in [*sets, (MISSING, ~known)] if rows.any()]


def _edges(numbers: Floats, *, is_date: bool) -> Floats:
    """Round numbers that cut these into ranges of about equal rows."""
    edges = np.unique(np.quantile(numbers, np.arange(1, _RANGES) / _RANGES, method="lower"))
    step = np.diff(edges).min() if len(edges) > 1 else np.ptp(numbers) / 100
    decimals = int(-np.floor(np.log10(step / 2)))
    return np.unique(edges.round(max(decimals, 0) if is_date else decimals))
