"""What a history teaches whatever the costs of mistakes, and the history under some costs. Ours."""

from dataclasses import replace
from functools import cached_property

import numpy as np

from dstui.arrays import Floats, Integers, Mask
from dstui.decide.calibration import Calibration, GroupDoubt
from dstui.decide.dw.weighting import Weighting
from dstui.decide.recipe import RECIPE, Recipe
from dstui.selection.history import DECLINED, History
from dstui.stakes import Stakes
from dstui.workers.threads import one_thread

_FOLDS = 5


class Lessons:
    """Each is learned from the models' own answers when first wanted, unless it is `known`."""

    def __init__(self, history: History, recipe: Recipe | None = None, **known: object) -> None:
        self.history, self.recipe = history, recipe or RECIPE
        vars(self).update(known)

    @cached_property
    def calibration(self) -> Calibration:
        with one_thread():
            return Calibration.learn(self.history, self.recipe)

    @cached_property
    def doubt(self) -> GroupDoubt:
        return GroupDoubt.learn(self.history, self.recipe)

    @cached_property
    def weighting(self) -> Weighting:
        with one_thread():
            return Weighting.learn(self.history, self.calibration, self.recipe)

    @cached_property
    def row_worth(self) -> float:
        return self.history.row_worth

    @cached_property
    def held_out_chances(self) -> Floats:
        """The history's probabilities, calibrated. No row helps to calibrate itself."""
        history = self.history
        stakes = Stakes(groups=history.stakes.groups)
        if (units := stakes.n_units(len(history.y))) < 2:
            return history.probabilities
        calibrated = np.empty(history.probabilities.shape, dtype=np.float32)
        with one_thread():
            for seen, unseen in stakes.deal(history.y, min(_FOLDS, units), 1, 0).splits():
                calibration = Calibration.learn(history.part(seen), self.recipe)
                calibrated[:, unseen] = calibration.apply(history.probabilities[:, unseen])
        return calibrated

    def answers_under(self, costs: Floats, *, cross_fitted: bool = True) -> Integers:
        """The held-out answers that the models would have given, had they kept these costs low.

        Answers that are only learned from, and never shown, need not be `cross_fitted`.
        """
        own = self.history
        chances = self.held_out_chances if cross_fitted else self._own_chances
        answers = cheapest_answers(chances, own.answers, costs)
        if own.sam_member:
            members = replace(own.under(costs), answers=answers[..., :-1], sam_member=False)
            answers[..., -1] = members.votes
        return answers

    def history_under(self, costs: Floats, answers: Integers) -> History:
        """Calibration holds only for rows that a model has not seen, so R has held-out answers."""
        costed = replace(self.history.under(costs), answers=answers)
        if costed.leaves is None:
            return costed
        leaves = np.where(self.has_leaves, costed.leaves, answers[0])
        return replace(costed, responses=answers[0], leaves=leaves)

    @cached_property
    def has_leaves(self) -> Mask:
        own = self.history
        if own.leaves is None:
            return np.zeros(len(own.names), dtype=bool)
        return np.asarray((own.leaves != own.responses).any(axis=0))

    @cached_property
    def _own_chances(self) -> Floats:
        return self.calibration.apply(self.history.probabilities)


def cheapest_answers(chances: Floats, own: Integers, costs: Floats | None) -> Integers:
    return np.where(own == DECLINED, own, Stakes(costs).cheapest(chances)).astype(own.dtype)
