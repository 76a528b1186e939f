"""What in a readable table would make its accuracies mislead."""

import numpy as np
import pandas as pd

from dstui.arrays import Integers
from dstui.errors import counted, listed
from dstui.tables.wording import flag, quoted

RARE = 5
SAMPLE_ROWS = 20_000


def cautions(X: pd.DataFrame, y: pd.Series, lines: pd.Series) -> list[str]:
    return [*_rare_classes(y), *_giveaways(X, y), *_duplicates(X, y, lines)]


def _rare_classes(y: pd.Series) -> list[str]:
    counts = y.value_counts()
    rare = [f"{quoted(label)} ({counted(n, 'row')})" for label, n in counts[counts < RARE].items()]
    if not rare:
        return []
    return [
        f"Rare {'class' if len(rare) == 1 else 'classes'}: {listed(rare)}. So few rows can "
        "hardly be learned or tested; add rows or merge classes."
    ]


def _giveaways(X: pd.DataFrame, y: pd.Series) -> list[str]:
    rows = np.random.default_rng(0).permutation(len(y))[:SAMPLE_ROWS]
    classes = pd.factorize(y.iloc[rows])[0]
    return [
        f"Column {quoted(name)} gives the class away: it predicts {quoted(y.name)} by itself. "
        f"If it is not known before the class is, use {flag('drop', name)}."
        for name in X.columns
        if _predicts(X[name].iloc[rows], classes)
    ]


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


def _duplicates(X: pd.DataFrame, y: pd.Series, lines: pd.Series) -> list[str]:
    repeats = pd.util.hash_pandas_object(pd.concat([X, y], axis=1), index=False).duplicated()
    if not repeats.any():
        return []
    return [
        f"{counted(int(repeats.sum()), 'duplicate row')}, with the inputs and class of an earlier "
        f"one (first on line {lines[repeats].iloc[0]}). All are kept; if they are copies of one "
        "case, remove them, or accuracies will look too high."
    ]
