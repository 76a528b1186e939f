"""How every model serves each value of a column, or any other set of rows."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from dstui.arrays import Floats, Integers
from dstui.evidence import wilson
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
    def of(cls, parts: Floats, wholes: Floats, row_worth: float) -> "RatesWithIntervals":
        wholes = np.where(wholes > 0, wholes, np.nan) * np.ones_like(parts)
        values = (parts / wholes).clip(0, 1)
        return cls(values, np.stack(wilson(values, wholes * row_worth), axis=-1))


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
    right, worth = history.performance[rows] / history.n_repeats, evidence.units / len(rows)
    classes, answers = range(history.n_classes), history.answers[:, rows]
    real = np.bincount(y, minlength=history.n_classes).astype(float)
    caught = np.column_stack([right[y == c].sum(axis=0) for c in classes])
    said = np.column_stack([(answers == c).sum(axis=(0, 1)) for c in classes]) / history.n_repeats
    gain = None if baseline is None else evidence.estimate(right - right[:, [baseline]])
    return GroupFigures(
        value,
        len(rows),
        evidence.units < FEW_UNITS,
        real / len(rows),
        RatesWithIntervals.of(right.sum(axis=0), np.array(float(len(rows))), worth),
        RatesWithIntervals.of(caught, real, worth),
        RatesWithIntervals.of(caught, said, worth),
        RatesWithIntervals.of(said - caught, len(rows) - real, worth),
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
