"""Asking models about many rows a block at a time, so that memory stays bounded."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np

from dstui.arrays import Floats, Integers
from dstui.learners.prepare import Inputs

if TYPE_CHECKING:
    from dstui.learners.model import Model

_MOST_ROWS = 50_000
_MOST_CELLS = 10_000_000


def blocks_of(inputs: Inputs, cells_a_row: int) -> Iterator[tuple[slice, Inputs]]:
    """Runs of rows, short enough for work that takes so many numbers for each."""
    size = _block_rows(cells_a_row)
    for start in range(0, len(inputs.coded), size):
        rows = slice(start, start + size)
        yield rows, inputs.rows(rows)


def ask(model: Model, inputs: Inputs, n_classes: int) -> tuple[Integers, Floats]:
    """As `model.ask`, for any number of rows."""
    cells_a_row = n_classes * (n_classes - 1) // 2 if _compares_pairs(model) else n_classes
    if len(inputs.coded) <= _block_rows(cells_a_row):
        return model.ask(inputs, n_classes)  # whole, so that models share the prepared columns
    parts = [model.ask(block, n_classes) for _, block in blocks_of(inputs, cells_a_row)]
    answers, probabilities = zip(*parts, strict=True)
    return np.concatenate(answers), np.concatenate(probabilities)


def leaves_of(model: Model, inputs: Inputs, answers: Integers) -> Integers:
    """As `model.leaves`, for any number of rows."""
    if len(answers) <= _MOST_ROWS:
        return model.leaves(inputs, answers)
    return np.concatenate(
        [model.leaves(part, answers[rows]) for rows, part in blocks_of(inputs, 1)]
    )


def _block_rows(cells_a_row: int) -> int:
    return int(np.clip(_MOST_CELLS // cells_a_row, 1, _MOST_ROWS))


def _compares_pairs(model: Model) -> bool:
    """A support vector machine scores every pair of classes."""
    final = model.estimator.steps[-1][1] if hasattr(model.estimator, "steps") else model.estimator
    return hasattr(final, "decision_function_shape")
