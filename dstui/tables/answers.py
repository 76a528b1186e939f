"""Cells that hold a class or a probability, however they are spelled."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from dstui.arrays import Floats, Integers
from dstui.tables.cells import QUIET_GAPS, filled_values
from dstui.tables.kinds.spellings import respellings

NO_CLASS = -1


def class_named(text: str, labels: Sequence[str], *, by_truth: bool = True) -> int:
    """The position of the only class that this spells. `by_truth` takes yes for 1 and no for 0."""
    found = respellings([text], labels, by_truth)
    return labels.index(found[text]) if found else NO_CLASS


def read_classes(values: pd.Series, labels: Sequence[str], *, by_truth: bool = True) -> Integers:
    """Each cell's class, with NO_CLASS for a gap or anything else."""
    codes, spellings = pd.factorize(values)
    found = [class_named(text, labels, by_truth=by_truth) for text in spellings]
    return np.array([*found, NO_CLASS])[codes]


def filled_cells(cells: pd.Series, labels: Sequence[str]) -> pd.Series:
    """The cells with NaN for a gap. "NA" is one, unless it is a class."""
    values = filled_values(cells)
    return values.mask(values.str.lower().isin(QUIET_GAPS) & ~values.isin(labels))


def read_shares(values: pd.Series) -> Floats:
    """0.73, 0,73 and 73% are all 0.73. What is no number is NaN."""
    digits = values.str.rstrip("% \u00a0\u202f").str.replace(",", ".", regex=False)
    numbers = pd.to_numeric(digits.astype(object), errors="coerce").to_numpy(dtype=float)
    return np.where(values.str.endswith("%", na=False).to_numpy(dtype=bool), numbers / 100, numbers)
