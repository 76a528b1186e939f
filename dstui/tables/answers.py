"""Cells that hold a class or a probability, however they are spelled."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from dstui.arrays import Floats, Integers
from dstui.tables.cells import QUIET_GAPS, filled_values
from dstui.tables.kinds.spellings import respellings

ANSWERS = "a model's answers"
"""Why such a column is set aside."""
NO_CLASS = -1
# One layer of what a language model puts around a class, which is in the group that matched.
_DRESS = re.compile(
    r"""(?P<mark>[*_`~"'])(.+)(?P=mark)|[“‘„«「(\[](.+)[”’“»」)\]]|(.+)[.!?,;:。！]"""
    r"|(?:#+|[-*>•]|```\w*)\s+(.+?)(?:```)?"
    r"|.*</(?:think|thinking|thought|reasoning)>(.+)|<(?P<tag>\w+)>(.+)</(?P=tag)>",
    re.DOTALL,
)
_MOST_LAYERS = 8


def class_named(text: str, labels: Sequence[str], *, by_truth: bool = True) -> int:
    """The position of the only class that this spells. `by_truth` takes yes for 1 and no for 0."""
    found = respellings([text], labels, by_truth)
    return labels.index(found[text]) if found else NO_CLASS


def read_classes(values: pd.Series, labels: Sequence[str], *, by_truth: bool = True) -> Integers:
    """Each cell's class, with NO_CLASS for a gap or anything else.

    Quotes, Markdown's marks, a model's reasoning and final punctuation come off a layer at a time,
    so that a class such as A* keeps its own.
    """
    codes, spellings = pd.factorize(values)
    classes, left = np.full(len(spellings) + 1, NO_CLASS), dict(enumerate(spellings.tolist()))
    for _ in range(_MOST_LAYERS):
        found, inner = respellings(list(left.values()), labels, by_truth), {}
        for i, text in left.items():
            if text in found:
                classes[i] = labels.index(found[text])
            elif dressed := _DRESS.fullmatch(text):
                inner[i] = dressed[dressed.lastindex or 0].strip()
        if not (left := inner):
            break
    return classes[codes]


def filled_cells(cells: pd.Series, labels: Sequence[str]) -> pd.Series:
    """The cells with NaN for a gap. "NA" is one, unless it is a class."""
    values = filled_values(cells)
    return values.mask(values.str.lower().isin(QUIET_GAPS) & ~values.isin(labels))


def read_shares(values: pd.Series) -> Floats:
    """0.73, 0,73 and 73% are all 0.73. What is no number is NaN."""
    digits = values.str.rstrip("% \u00a0\u202f").str.replace(",", ".", regex=False)
    numbers = pd.to_numeric(digits.astype(object), errors="coerce").to_numpy(dtype=float)
    return np.where(values.str.endswith("%", na=False).to_numpy(dtype=bool), numbers / 100, numbers)
