"""From what the models said of some rows to the poll that a policy decides by."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np

from dstui.arrays import Floats, Integers, Mask
from dstui.decide.calibration import Calibration
from dstui.decide.lessons import cheapest_answers
from dstui.decide.policy import Poll
from dstui.errors import DstuiError
from dstui.learners.prepare import Inputs
from dstui.log import record
from dstui.selection.blocks import ask, blocks_of
from dstui.selection.history import DECLINED, Given
from dstui.selection.patterns import majority
from dstui.stored import stored
from dstui.workers.base import Failure

if TYPE_CHECKING:
    from dstui.learners.model import Model


@stored
class Poller:
    """Adds SAM's vote, if it is a member, and gives each model's answer under the `costs`.

    `totals` break SAM's ties, without the costs and with them. A model without leaves has its
    answers in their place, and so have all if no policy `wants_leaves`.
    """

    n_classes: int
    totals: tuple[Floats, Floats] | None
    costs: Floats | None
    calibration: Calibration | None
    has_leaves: Mask
    wants_leaves: bool

    def poll(self, answers: Integers, probabilities: Floats, leaves: Integers) -> Poll:
        if self.totals:
            votes = majority(answers, self.totals[0][:-1], self.n_classes)[:, None]
            certain = np.eye(self.n_classes, dtype=probabilities.dtype)[votes]
            answers, leaves = np.c_[answers, votes].astype(answers.dtype), np.c_[leaves, votes]
            probabilities = np.concatenate([probabilities, certain], axis=1)
        return self.costed(Poll(answers, probabilities, leaves, answers))

    def costed(self, poll: Poll) -> Poll:
        """For a poll that was taken without costs."""
        if self.calibration is None:
            return poll
        chances = self.calibration.apply(poll.probabilities)
        answers = cheapest_answers(chances, poll.own_answers, self.costs)
        if self.totals:
            answers[:, -1] = majority(answers[:, :-1], self.totals[1][:-1], self.n_classes)
        return replace(
            poll, answers=answers, leaves=np.where(self.has_leaves, poll.leaves, answers)
        )


class Said:
    """What the models have said so far. The imported ones come after those that are fitted."""

    def __init__(self, poller: Poller, models: Sequence["Model | None"], given: Given) -> None:
        self._poller, self._models = poller, models
        shape = len(given.answers), len(models) + given.answers.shape[1]
        self._answers, self._asked = np.full(shape, DECLINED, np.int16), np.zeros(shape, bool)
        self._chances = np.zeros((*shape, poller.n_classes), dtype=np.float32)
        self._leaves = np.zeros(shape, dtype=np.int64)
        self.enter(given)

    def enter(self, given: Given) -> None:
        own = np.s_[:, len(self._models) :]
        self._answers[own] = self._leaves[own] = given.answers
        self._chances[own], self._asked[own] = given.chances, given.asked

    def ask(self, models: Mapping[int, str], inputs: Inputs, rows: Integers) -> None:
        """These fitted models, by place and name, about the `rows` whose `inputs` these are."""
        for part, block in blocks_of(inputs, max(1, inputs.preparation.width)) if models else ():
            for j, name in models.items():
                model, at = self._models[j], (rows[part], j)
                assert model is not None
                try:
                    answers, self._chances[at] = ask(model.plain, block, self._poller.n_classes)
                except (Exception, SystemExit) as error:
                    raise _failed(name, error) from error
                self._answers[at], self._asked[at] = answers, True
                if self._poller.wants_leaves:
                    self._leaves[at] = model.leaves(block, answers)

    def poll(self, **more: Any) -> Poll:
        poll = self._poller.poll(self._answers, self._chances, self._leaves)
        return replace(poll, asked=self._asked, **more)


def poll_models(
    models: Sequence["Model"],
    names: Sequence[str],
    inputs: Inputs,
    poller: Poller,
    given: Given | None,
) -> Poll:
    """Of all the models, with what came with the rows."""
    n = len(inputs.coded)
    said = Said(poller, models, given or Given.unasked(n, 0, poller.n_classes))
    said.ask(dict(enumerate(names[: len(models)])), inputs, np.arange(n))
    return said.poll()


def _failed(name: str, error: BaseException) -> DstuiError:
    failure = Failure.of(error)
    what = f"{name} could not score these rows: {failure.reason.rstrip('.')}."
    cure = "Check the rows, or build again without that learner."
    return DstuiError(f"{what} {cure} {record(what, failure.details)}".rstrip())
