"""Asking every model of a pool about new rows."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from dstui.arrays import Floats
from dstui.learners.prepare import Inputs, take
from dstui.selection.rules import Poll, Rules

if TYPE_CHECKING:
    from dstui.learners.model import Model

_BLOCK_ROWS = 20_000
_SLIGHT = 0.1


def poll_models(
    models: Sequence[Model], inputs: Inputs, rules: Rules, imported: Floats | None = None
) -> Poll:
    """`imported` has the probabilities of models whose answers came with the rows."""
    history = rules.history
    shape = len(inputs.coded), len(models)
    answers, leaves = np.empty(shape, dtype=np.int16), np.zeros(shape, dtype=np.int64)
    probabilities = np.empty((*shape, history.n_classes), dtype=np.float32)
    for start in range(0, shape[0], _BLOCK_ROWS):
        rows = slice(start, start + _BLOCK_ROWS)
        raw = None if inputs.raw is None else take(inputs.raw, rows)
        block = Inputs(inputs.coded.rows(rows), inputs.preparation, raw)
        for j, model in enumerate(models):
            answers[rows, j], probabilities[rows, j] = model.ask(block, history.n_classes)
            if rules.granularity != "patterns":
                leaves[rows, j] = model.leaves(block, answers[rows, j])
    if imported is not None:
        given = imported.argmax(axis=-1).astype(answers.dtype)
        answers, leaves = np.c_[answers, given], np.c_[leaves, given]
        probabilities = np.concatenate([probabilities, imported], axis=1)
    return rules.poll(answers, probabilities, leaves)


def deciders(weights: Floats, names: Sequence[str]) -> list[list[str]]:
    """For each row, the models with a real say, the weightiest first."""
    order = np.argsort(-weights, axis=1, kind="stable")
    counts = (weights >= _SLIGHT * weights.max(axis=1, keepdims=True)).sum(axis=1)
    ranked = np.array(names, dtype=object)[order].tolist()
    return [row[:count] for row, count in zip(ranked, counts.tolist(), strict=True)]
