"""What in a readable table would make its models or their accuracies mislead."""

import re
from collections.abc import Iterator

import numpy as np
import pandas as pd

from dstui.arrays import Floats, Integers
from dstui.errors import counted, listed
from dstui.tables.names import is_positional
from dstui.tables.table import Table
from dstui.tables.wording import about, flag, quoted

RARE, SAMPLE_ROWS = 5, 20_000
CODE = re.compile(r"-?(99+[78]?|888+|777+)(\.9+)?|-[19]")


def cautions(table: Table) -> Iterator[str]:
    for name in table.X.columns[table.schema.of_kind("numeric")]:
        column = table.X[name].set_axis(table.lines).dropna()
        values = np.unique(column)
        if note := _code(column, values) or _wild(column, values) or _long_id(column, values):
            yield about(column) + note
    if table.y is not None:
        yield from _class_cautions(table.X, table.y, table.lines)


def _code(column: pd.Series, values: Floats) -> str | None:
    """A number such as -999 at one end of the column, and apart from the others."""
    codes = [value for value in {*values[:3], *values[-3:]} if CODE.fullmatch(f"{value:.15g}")]
    rest = values[~np.isin(values, codes)]
    for code in sorted(codes, key=abs, reverse=True) if len(rest) > 1 else ():
        count, distance = int((column == code).sum()), max(rest[0] - code, code - rest[-1])
        far = abs(code) > 9 and distance > np.ptp(rest) * (0.5 if count > 2 else 3)
        if far or (code < 0 <= rest[0] and len(rest) > 20 and count > 2):
            return (
                f"has {code:.15g} in {counted(count, 'cell')}, apart from its other numbers. "
                f"If that stands for a gap, use --missing {code:.15g}."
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


def _class_cautions(X: pd.DataFrame, y: pd.Series, lines: pd.Series) -> Iterator[str]:
    """Rare classes, columns that give the class away, and duplicate rows."""
    counts = y.value_counts()
    if rare := [f"{quoted(c)} ({counted(n, 'row')})" for c, n in counts[counts < RARE].items()]:
        yield (
            f"Rare {'class' if len(rare) == 1 else 'classes'}: {listed(rare)}. So few rows can "
            "hardly be learned or tested; add rows or merge classes."
        )
    rows = np.random.default_rng(0).permutation(len(y))[:SAMPLE_ROWS]
    classes = pd.factorize(y.iloc[rows])[0]
    for name in X.columns:
        if _predicts(X[name].iloc[rows], classes):
            yield (
                f"Column {quoted(name)} gives the class away: it predicts {quoted(y.name)} by "
                f"itself. If it is not known before the class is, use {flag('drop', name)}."
            )
    repeats = pd.util.hash_pandas_object(pd.concat([X, y], axis=1), index=False).duplicated()
    if len(X.columns) and repeats.any():
        yield (
            f"{counted(int(repeats.sum()), 'duplicate row')}, with the inputs and class of an "
            f"earlier one (first on line {lines[repeats].iloc[0]}). All are kept; if they are "
            "copies of one case, remove them, or accuracies will look too high."
        )


def _predicts(column: pd.Series, classes: Integers) -> bool:
    """Whether one class per value, or one range of numbers per class, is nearly never wrong."""
    errors_of_guessing = len(classes) - np.bincount(classes).max()
    if errors_of_guessing < 2 * RARE:
        return False
    codes, values = pd.factorize(column, sort=True, use_na_sentinel=False)
    counts = np.zeros((len(values), classes.max() + 1), dtype=np.int32)
    np.add.at(counts, (codes, classes), 1)
    if len(classes) - counts.max(axis=1).sum() > 0.01 * errors_of_guessing:
        return False
    if len(values) * RARE <= len(classes):
        return True
    ranges = 1 + np.count_nonzero(np.diff(counts[~pd.isna(values)].argmax(axis=1)))
    return bool(column.dtype == float and ranges <= counts.shape[1])
