"""Decisions when mistakes have costs: the class of least expected cost. Ours."""

from dataclasses import replace
from functools import cached_property

import numpy as np

from dstui.arrays import Floats, Integers, Mask
from dstui.folds import deal_folds
from dstui.selection.calibration import Calibration
from dstui.selection.history import History
from dstui.selection.voting import majority
from dstui.workers.threads import one_thread

_FOLDS = 5


def cheapest(chances: Floats, costs: Floats | None) -> Integers:
    """The class of least expected cost is the one that it would cost most to pass over."""
    return np.asarray((chances if costs is None else chances * costs).argmax(axis=-1))


def expected_cost(chances: Floats, classes: Integers, costs: Floats | None) -> Floats:
    """What answering each row with its class is expected to cost. `chances` is rows × classes."""
    at_stake = chances if costs is None else chances * costs
    return np.asarray(np.where(np.arange(chances.shape[1]) == classes[:, None], 0, at_stake).sum(1))


def referred(chances: Floats, classes: Integers, costs: Floats | None, threshold: float) -> Mask:
    """The rows for a person: those under this confidence or, with costs, over this expected cost.

    Confidence would send every rare row that is flagged, since most of those are false alarms.
    """
    if costs is None:
        return np.asarray(chances[np.arange(len(classes)), classes] < threshold)
    return expected_cost(chances, classes, costs) > threshold


class Calibrated:
    """The models' probabilities made true to the held-out rows. No cost changes them."""

    def __init__(self, history: History) -> None:
        self._history = history

    def of_new_rows(self, probabilities: Floats) -> Floats:
        return self._calibration.apply(probabilities)

    @cached_property
    def held_out(self) -> Floats:
        """Like the history's probabilities. No row helps to calibrate itself."""
        history = self._history
        units = len(history.y) if history.groups is None else len(np.unique(history.groups))
        if units < 2:
            return history.probabilities
        calibrated = np.empty(history.probabilities.shape, dtype=np.float32)
        folds = deal_folds(history.y, min(_FOLDS, units), 1, 0, groups=history.groups)
        with one_thread():
            for seen, unseen in folds.splits():
                calibration = Calibration(history.part(seen))
                calibrated[:, unseen] = calibration.apply(history.probabilities[:, unseen])
        return calibrated

    @cached_property
    def _own_rows(self) -> Floats:
        return self.of_new_rows(self._history.probabilities)

    def history_under(self, costs: Floats, *, cross_fitted: bool = True) -> History:
        """The history that the models would have left, had they kept these costs low.

        Calibration holds only for rows that a model has not seen, so R has held-out answers too.
        A history that is only learned from, and never shown, need not be `cross_fitted`.
        """
        history = self._history
        chances = self.held_out if cross_fitted else self._own_rows
        answers = cheapest(chances, costs).astype(history.answers.dtype)
        if history.sam_member:
            members = replace(history, answers=answers[..., :-1], sam_member=False, costs=costs)
            answers[..., -1] = members.votes
        costed = replace(history, answers=answers, costs=costs)
        if history.leaves is None:
            return costed
        leaves = np.where(self._has_leaves, history.leaves, answers[0])
        return replace(costed, responses=answers[0], leaves=leaves)

    def answers_under(
        self, costed: History, probabilities: Floats, leaves: Integers
    ) -> tuple[Integers, Integers]:
        """The answers and leaves of new rows, to match those of `history_under`."""
        answers = cheapest(self.of_new_rows(probabilities), costed.costs)
        if costed.sam_member:
            answers[:, -1] = majority(answers[:, :-1], costed.totals[:-1], costed.n_classes)
        return answers.astype(costed.answers.dtype), np.where(self._has_leaves, leaves, answers)

    @cached_property
    def _calibration(self) -> Calibration:
        with one_thread():
            return Calibration(self._history)

    @cached_property
    def _has_leaves(self) -> Mask:
        """A model without leaves has its answers in their place."""
        history = self._history
        if history.leaves is None:
            return np.zeros(len(history.names), dtype=bool)
        return np.asarray((history.leaves != history.responses).any(axis=0))
