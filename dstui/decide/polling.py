"""Asking the models of a pool about new rows."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from dstui.arrays import Floats, Integers, Mask
from dstui.decide.answers import Poll
from dstui.decide.decider import Decider
from dstui.errors import DstuiError
from dstui.learners.prepare import Inputs
from dstui.log import record
from dstui.selection.blocks import ask, blocks_of
from dstui.selection.history import DECLINED, Given
from dstui.workers.base import Failure

if TYPE_CHECKING:
    from dstui.learners.model import Model


def poll_models(
    models: Sequence[Model],
    inputs: Inputs,
    decider: Decider,
    imported: Given | None = None,
    needed: Mask | None = None,
) -> Poll:
    """`imported` is what came with the rows. A model that is not `needed` is not asked."""
    answers, probabilities, leaves = ask_models(models, inputs, decider, needed)
    if imported is not None:
        given = imported.answers.astype(answers.dtype)
        answers, leaves = np.c_[answers, given], np.c_[leaves, given]
        probabilities = np.concatenate([probabilities, imported.chances], axis=1)
    return decider.poll(answers, probabilities, leaves)


def ask_models(
    models: Sequence[Model], inputs: Inputs, decider: Decider, needed: Mask | None
) -> tuple[Integers, Floats, Integers]:
    """Their answers, probabilities and leaves."""
    history = decider.history
    shape = len(inputs.coded), len(models)
    answers, leaves = np.full(shape, DECLINED, dtype=np.int16), np.zeros(shape, dtype=np.int64)
    probabilities = np.zeros((*shape, history.n_classes), dtype=np.float32)
    asked = [(j, model) for j, model in enumerate(models) if needed is None or needed[j]]
    for rows, block in blocks_of(inputs, max(1, len(inputs.preparation.sources()))):
        for j, model in asked:
            try:
                answers[rows, j], probabilities[rows, j] = ask(model, block, history.n_classes)
            except (Exception, SystemExit) as error:
                raise _failed(history.names[j], error) from error
            if decider.granularity != "patterns":
                leaves[rows, j] = model.leaves(block, answers[rows, j])
    return answers, probabilities, leaves


def _failed(name: str, error: BaseException) -> DstuiError:
    failure = Failure.of(error)
    what = f"{name} could not score these rows: {failure.reason.rstrip('.')}."
    cure = "Check the rows, or build again without that learner."
    return DstuiError(f"{what} {cure} {record(what, failure.details)}".rstrip())
