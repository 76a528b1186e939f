"""Asking every model of a pool about new rows."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from dstui.arrays import Floats
from dstui.errors import DstuiError
from dstui.learners.prepare import Inputs
from dstui.log import record
from dstui.selection.blocks import ask, blocks_of
from dstui.selection.history import Given
from dstui.selection.rules import Poll, Rules
from dstui.workers.base import Failure

if TYPE_CHECKING:
    from dstui.learners.model import Model

_SLIGHT = 0.1


def poll_models(
    models: Sequence[Model], inputs: Inputs, rules: Rules, imported: Given | None = None
) -> Poll:
    """`imported` has the probabilities of models whose answers came with the rows."""
    history = rules.history
    shape = len(inputs.coded), len(models)
    answers, leaves = np.empty(shape, dtype=np.int16), np.zeros(shape, dtype=np.int64)
    probabilities = np.empty((*shape, history.n_classes), dtype=np.float32)
    for rows, block in blocks_of(inputs, max(1, len(inputs.preparation.sources()))):
        for j, model in enumerate(models):
            try:
                answers[rows, j], probabilities[rows, j] = ask(model, block, history.n_classes)
            except (Exception, SystemExit) as error:
                raise _failed(history.names[j], error) from error
            if rules.granularity != "patterns":
                leaves[rows, j] = model.leaves(block, answers[rows, j])
    if imported is not None:
        given = imported.answers.astype(answers.dtype)
        answers, leaves = np.c_[answers, given], np.c_[leaves, given]
        probabilities = np.concatenate([probabilities, imported.chances], axis=1)
    return rules.poll(answers, probabilities, leaves)


def _failed(name: str, error: BaseException) -> DstuiError:
    failure = Failure.of(error)
    what = f"{name} could not score these rows: {failure.reason.rstrip('.')}."
    cure = "Check the rows, or build again without that learner."
    return DstuiError(f"{what} {cure} {record(what, failure.details)}".rstrip())


def deciders(weights: Floats, names: Sequence[str]) -> list[list[str]]:
    """For each row, the models with a real say, the weightiest first."""
    order = np.argsort(-weights, axis=1, kind="stable")
    counts = (weights >= _SLIGHT * weights.max(axis=1, keepdims=True)).sum(axis=1)
    ranked = np.array(names, dtype=object)[order].tolist()
    return [row[:count] for row, count in zip(ranked, counts.tolist(), strict=True)]
