"""What in a readable table would make its models or their accuracies mislead."""

import re
from collections.abc import Iterator

import numpy as np
import pandas as pd

from dstui.arrays import Floats
from dstui.errors import counted, listed
from dstui.tables.coding import code
from dstui.tables.give_aways import give_aways, sample_of
from dstui.tables.names import is_positional
from dstui.tables.table import Table
from dstui.tables.wording import about, flag, quoted

RARE = 5
# A build deals with these two itself, and knows their warnings by these words.
GIVES_AWAY, DUPLICATES = "gives the class away", "with the inputs and class of an earlier one"
CODE = re.compile(r"-?(99+[78]?|888+|777+)(\.9+)?|-[19]")


def cautions(table: Table) -> Iterator[str]:
    for name in table.X.columns[table.schema.of_kind("numeric")]:
        column = table.X[name].set_axis(table.lines).dropna()
        values = np.unique(column)
        if note := _code(column, values) or _wild(column, values) or _long_id(column, values):
            yield about(column) + note
    if table.y is not None:
        yield from _class_cautions(table, table.y)


def _code(column: pd.Series, values: Floats) -> str | None:
    """A number such as -999 at one end of the column, and apart from the others."""
    codes = [value for value in {*values[:3], *values[-3:]} if CODE.fullmatch(f"{value:.15g}")]
    rest = values[~np.isin(values, codes)]
    for mark in sorted(codes, key=abs, reverse=True) if len(rest) > 1 else ():
        count, distance = int((column == mark).sum()), max(rest[0] - mark, mark - rest[-1])
        far = abs(mark) > 9 and distance > np.ptp(rest) * (0.5 if count > 2 else 3)
        if far or (mark < 0 <= rest[0] and len(rest) > 20 and count > 2):
            return (
                f"has {mark:.15g} in {counted(count, 'cell')}, apart from its other numbers. "
                f"If that stands for a gap, use --missing {mark:.15g}."
            )
    return None


def _wild(column: pd.Series, values: Floats) -> str | None:
    """Far from the other numbers, and not just the end of a long tail."""
    if len(values) < 2 * RARE:
        return None
    low, high = np.quantile(values, [0.1, 0.9], method="nearest")
    distance = np.maximum(low - values, values - high) / (high - low)
    wild = column[column.isin(values[distance > max(50, 10 * distance[distance <= 50].max())])]
    if wild.empty:
        return None
    return (
        f"has {counted(len(wild), 'wild cell')}, such as {wild.iloc[0]:.15g} on line "
        f"{wild.index[0]}, where most are {low:.6g} to {high:.6g}. Correct it or use --missing."
    )


def _long_id(column: pd.Series, values: Floats) -> str | None:
    distinct = len(values) >= max(0.9 * len(column), 20) and (values % 1 == 0).all()
    if distinct and values[0] >= 1_000 and is_positional(str(column.name)):
        return f"has a long number for each row. If it is an ID, use {flag('drop', column.name)}."
    return None


def _class_cautions(table: Table, y: pd.Series) -> Iterator[str]:
    """Rare classes, columns that give the class away, and duplicate rows."""
    X, counts = table.X, y.value_counts()
    if rare := [f"{quoted(c)} ({counted(n, 'row')})" for c, n in counts[counts < RARE].items()]:
        yield (
            f"Rare {'class' if len(rare) == 1 else 'classes'}: {listed(rare)}. So few rows can "
            "hardly be learned or tested; add rows or merge classes."
        )
    rows = sample_of(len(y))
    for name in give_aways(code(X.iloc[rows], table.schema), pd.factorize(y.iloc[rows])[0]):
        yield (
            f"Column {quoted(name)} {GIVES_AWAY}: it predicts {quoted(y.name)} by itself. If it "
            f"is not known before the class is, use {flag('drop', name)}."
        )
    repeats = pd.util.hash_pandas_object(pd.concat([X, y], axis=1), index=False).duplicated()
    if len(X.columns) and repeats.any():
        yield (
            f"{counted(int(repeats.sum()), 'duplicate row')}, {DUPLICATES} (first on line "
            f"{table.lines[repeats].iloc[0]}). Copies of one case on both sides of a split make "
            "accuracies look too high."
        )
