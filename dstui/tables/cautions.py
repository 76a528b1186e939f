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
from dstui.tables.wording import about, quoted
from dstui.words import flag, from_parts, styled, tagged

RARE = 5
LEFT_TO_A_BUILD = "left to a build"
"""The topic of warnings whose cause a build deals with itself."""
CODE = re.compile(r"-?(99+[78]?|888+|777+)(\.9+)?|-[19]")


def cautions(table: Table) -> Iterator[str]:
    for name in table.X.columns[table.schema.of_kind("numeric")]:
        column = table.X[name].set_axis(table.lines).dropna()
        values = np.unique(column)
        if note := _code(column, values) or _wild(column, values) or _long_id(column, values):
            yield tagged(about(column) + note, column=name)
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
            return styled(
                "has {} in {}, apart from its other numbers. If that stands for a gap, use {}.",
                f"{mark:.15g}",
                counted(count, "cell"),
                flag("missing", f"{mark:.15g}"),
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
    return styled(
        "has {}, such as {} on line {}, where most are {} to {}. Correct it or use {--missing}.",
        counted(len(wild), "wild cell"),
        from_parts([(f"{wild.iloc[0]:.15g}", "cell")]),
        wild.index[0],
        f"{low:.6g}",
        f"{high:.6g}",
    )


def _long_id(column: pd.Series, values: Floats) -> str | None:
    distinct = len(values) >= max(0.9 * len(column), 20) and (values % 1 == 0).all()
    if distinct and values[0] >= 1_000 and is_positional(str(column.name)):
        return styled(
            "has a long number for each row. If it is an ID, use {}.", flag("drop", column.name)
        )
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
        words = (
            "Column {} gives the class away: it predicts {} by itself. If it is not known before "
            "the class is, use {}."
        )
        note = styled(words, quoted(name), quoted(y.name), flag("drop", name))
        yield tagged(note, topic=LEFT_TO_A_BUILD)
    repeats = pd.util.hash_pandas_object(pd.concat([X, y], axis=1), index=False).duplicated()
    if len(X.columns) and repeats.any():
        yield tagged(
            f"{counted(int(repeats.sum()), 'duplicate row')}, with the inputs and class of an "
            f"earlier one (first on line {table.lines[repeats].iloc[0]}). Copies of one case on "
            "both sides of a split make accuracies look too high.",
            topic=LEFT_TO_A_BUILD,
        )
