"""Cells that hold a class or a probability, however they are spelled."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from dstui.arrays import Floats, Integers
from dstui.names import find_name
from dstui.tables.cells import QUIET_GAPS, filled_values
from dstui.tables.kinds.spellings import respellings

NO_CLASS = -1
_YES_OR_NO = {"yes": "1", "no": "0"}


def class_named(text: str, labels: Sequence[str], *, by_truth: bool = True) -> int:
    """The position of the only class that this spells. `by_truth` takes yes for 1 and no for 0."""
    known = list(labels)
    found = respellings([text], known)
    if not found and by_truth:
        text, *known = (_YES_OR_NO.get(word.casefold(), word) for word in [text, *known])
        found = respellings([text], known)
    return known.index(found[text]) if found else NO_CLASS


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


def suffixes(stem: str, names: Sequence[str]) -> dict[str, str]:
    """The columns called STEM_SOMETHING, each with its SOMETHING."""
    size = len(stem)
    return {
        name: name[size + 1 :]
        for name in names
        if name[size:][:1] in ("_", " ", "-", ".") and find_name(stem, [name[:size]])
    }


def class_columns(stem: str, names: Sequence[str], labels: Sequence[str]) -> dict[int, str]:
    """The column STEM_LABEL of each class that has one, in the classes' order."""
    found = {class_named(end, labels): name for name, end in suffixes(stem, names).items()}
    return {position: found[position] for position in sorted(found) if position != NO_CLASS}


def class_in_name(name: str, labels: Sequence[str]) -> tuple[str, int]:
    """A name such as model_yes as its stem and its class; any other, itself and NO_CLASS."""
    for cut, character in enumerate(name):
        if cut and character in "_ -." and (found := class_named(name[cut + 1 :], labels)) >= 0:
            return name[:cut], found
    return name, NO_CLASS
