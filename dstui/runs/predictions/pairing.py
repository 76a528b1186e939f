"""Which column of labels and which column of numbers go together."""

import numpy as np

from dstui.runs.predictions.naming import (
    CONFIDENCE_WORDS,
    NUMBER_WORDS,
    without_roles,
    words_of,
)
from dstui.runs.predictions.sample import LabelledCells
from dstui.tables.answers import NO_CLASS


def label_beside(sample: LabelledCells, column: str, free: list[str]) -> str | None:
    """The column of labels that is named as this one is, but for its role. A bare confidence
    also goes with a neighbour that is often right."""
    owner = _owner(sample, column)
    alike = [
        name
        for name in free
        if name != column
        and _owner(sample, name) == owner
        and (sample.is_classes(name) or (owner and not sample.is_numbers(name)))
    ]
    lowest = np.nanmin(sample.numbers(column)) * len(sample.labels)
    if not alike and not owner and (words_of(column) & CONFIDENCE_WORDS or lowest >= 1):
        near = (name for name in free if _apart(sample, name, column) == 1)
        alike = [name for name in near if sample.is_classes(name) and sample.agrees(name)]
    return min(alike, key=lambda name: _apart(sample, name, column), default=None)


def numbers_beside(sample: LabelledCells, label: str, free: list[str]) -> list[str]:
    """Such as prediction_score beside prediction_label. Without a word in common, the number
    must also rise with being right, or it may be a measurement called score."""
    owner = _owner(sample, label)
    alike = [
        name
        for name in free
        if words_of(name) & NUMBER_WORDS
        and _owner(sample, name) in ([owner, []] if _apart(sample, name, label) == 1 else [owner])
        and (sample.is_numbers(name) or words_of(name) & CONFIDENCE_WORDS)
    ]
    right = (sample.classes(label) == sample.y).astype(int)
    return [
        name
        for name in alike
        if words_of(name) & (words_of(label) | CONFIDENCE_WORDS)
        or (sample.is_shares(name) and sample.lean(sample.numbers(name), right) > 0.6)
    ]


def is_confidence(sample: LabelledCells, column: str, label: str, *, asked: bool) -> bool:
    """`asked` is whether the user called it a probability, which takes more to overrule."""
    numbers, classes = sample.numbers(column), sample.classes(label)
    if len(sample.labels) > 2:
        return True
    if sample.class_cut_from(column, classes) is not None:
        return False
    both = np.bincount(classes[classes != NO_CLASS], minlength=2).min() > 0
    return not asked or bool(both and np.nanmin(numbers) >= 0.5)


def _owner(sample: LabelledCells, column: str) -> list[str]:
    target = words_of(sample.target)
    return [word for word in without_roles(column) if word not in target]


def _apart(sample: LabelledCells, first: str, second: str) -> int:
    return abs(sample.names.index(first) - sample.names.index(second))
