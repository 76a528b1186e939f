"""The four rules that turn a pool's answers into one class."""

from copy import copy
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from dstui.arrays import Floats, Integers, Mask
from dstui.selection.few_groups import GroupDoubt
from dstui.selection.held_out_view import HeldOutView
from dstui.selection.history import History
from dstui.selection.least_cost import Calibrated, cheapest
from dstui.selection.paper_view import PaperView
from dstui.selection.voting import best, majority, vote
from dstui.selection.weighting import Weighting
from dstui.settings import EDITION, RULES

if TYPE_CHECKING:
    from dstui.selection.first_edition import FirstWeighting

_WEIGHED_ROWS = 2_000


@dataclass(frozen=True)
class Poll:
    """What every model said of some rows (Figure 2, step 1).

    `answers` follow the costs of mistakes; `own_answers` are the models' own, which do not.
    """

    answers: Integers
    probabilities: Floats
    leaves: Integers
    own_answers: Integers


@dataclass(frozen=True)
class Decision:
    """`probabilities` is rows × classes; `weights`, each model's say, is rows × models."""

    probabilities: Floats
    weights: Floats
    classes: Integers


class _Learned:
    """What is learned from the models' own answers, once, whatever the costs."""

    def __init__(self, history: History, edition: int) -> None:
        # The first edition's predictions counted rows, not groups.
        self.history = history if edition > 1 else replace(history, groups=None)
        self.edition = edition
        self.calibrated = Calibrated(history)

    @cached_property
    def weighting(self) -> "Weighting | FirstWeighting":
        if self.edition > 1:
            return Weighting(self.history)
        from dstui.selection.first_edition import FirstWeighting  # it imports scikit-learn

        return FirstWeighting(self.history)

    @cached_property
    def doubt(self) -> GroupDoubt | None:
        return None if self.history.groups is None else GroupDoubt(self.history)


class Rules:
    """`own_history` has the models' own answers, and `history` those that follow the costs.

    Wherever a rule is asked for, a model's name stands for that model alone.
    """

    def __init__(self, history: History, granularity: str, edition: int = EDITION) -> None:
        self.history = self.own_history = history
        self.granularity = granularity
        self._learned = _Learned(history, edition)

    def under(self, costs: Floats | None, *, cross_fitted: bool = True) -> "Rules":
        """The same rules under other costs of mistakes. Nothing is learned again."""
        rules = Rules.__new__(Rules)
        rules.own_history, rules.granularity = self.own_history, self.granularity
        rules._learned = self._learned
        rules.history = self.own_history
        if costs is not None:
            rules.history = self.calibrated.history_under(costs, cross_fitted=cross_fitted)
        return rules

    def by(self, granularity: str) -> "Rules":
        """The same rules, with DS matching rows another way."""
        rules = copy(self)
        rules.granularity = granularity
        vars(rules).pop("paper", None)
        return rules

    @property
    def edition(self) -> int:
        return self._learned.edition

    @property
    def calibrated(self) -> Calibrated:
        return self._learned.calibrated

    @property
    def weighting(self) -> "Weighting | FirstWeighting":
        return self._learned.weighting

    @cached_property
    def held_out(self) -> HeldOutView:
        return HeldOutView(self.history)

    @cached_property
    def paper(self) -> PaperView:
        return PaperView(self.history, self.granularity, self._learned.history.row_worth)

    @cached_property
    def mean_weights(self) -> Floats:
        """Each model's say in DW, averaged over the history's rows, or a spread of them."""
        history = self.own_history
        rows = slice(None, None, len(history.y) // _WEIGHED_ROWS + 1)
        _, weights = self.weighting.blend(history.answers[0, rows], history.probabilities[0, rows])
        return weights.mean(axis=0)

    def poll(self, answers: Integers, probabilities: Floats, leaves: Integers) -> Poll:
        """Complete what the models said with SAM's vote, and apply the costs."""
        own = self.own_history
        if own.sam_member:
            votes = majority(answers, own.totals[:-1], own.n_classes)[:, None]
            certain = np.eye(own.n_classes, dtype=probabilities.dtype)[votes]
            answers, leaves = np.c_[answers, votes].astype(answers.dtype), np.c_[leaves, votes]
            probabilities = np.concatenate([probabilities, certain], axis=1)
        return self.costed(Poll(answers, probabilities, leaves, answers))

    def costed(self, poll: Poll) -> Poll:
        """A poll that was taken without costs, under those of these rules."""
        if self.history.costs is None:
            return poll
        answers, leaves = self.calibrated.answers_under(
            self.history, poll.probabilities, poll.leaves
        )
        return replace(poll, answers=answers, leaves=leaves)

    def model_chances(self, poll: Poll) -> Floats:
        """Each model's calibrated probabilities: rows × models × classes."""
        return self._doubted(self.calibrated.of_new_rows(poll.probabilities))

    def decide(self, poll: Poll, rule: str) -> Decision:
        history = self.history
        if rule == "dw":
            shares, weights = self.weighting.blend(poll.own_answers, poll.probabilities)
            shares = self._doubted(shares)
            return Decision(shares, weights, cheapest(shares, history.costs))
        voters = np.broadcast_to(self._voters(poll, rule), poll.answers.shape)
        shares = vote(poll.answers, voters, history.totals, history.n_classes)
        classes = shares.argmax(axis=1)
        if rule not in RULES:
            shares = self.model_chances(poll)[:, history.names.index(rule)]
        return Decision(shares, voters / voters.sum(axis=1, keepdims=True), classes)

    def chances(self, poll: Poll, rule: str, decision: Decision) -> Floats:
        """The chance of each class: rows × classes. Vote shares would overstate it."""
        if rule == "dw" or rule not in RULES:
            return decision.probabilities
        view = self.held_out
        if self.history.groups is not self._learned.history.groups:
            view = HeldOutView(replace(self.history, groups=None))
        return self._doubted(view.class_shares(poll.answers))

    def confidence(self, poll: Poll, rule: str, decision: Decision) -> Floats:
        """The chance that each decision is right."""
        chances = self.chances(poll, rule, decision)
        return chances[np.arange(len(chances)), decision.classes]

    def support(self, poll: Poll, rule: str) -> tuple[Integers, Mask]:
        """The distinct rows in each row's region, and whether its pattern was seen exactly."""
        if rule != "ds":
            return self.held_out.support(poll.answers)
        located = self.paper.locate(poll.answers, poll.leaves)
        return located.support, located.exact

    def supporting_rows(self, poll: Poll, rule: str) -> Integers:
        """The rows of the history that `support` counts, for a poll of one row."""
        if rule == "ds":
            return self.paper.supporting_rows(poll.answers[0], poll.leaves[0])
        return self.held_out.patterns.closest_rows(poll.answers[0])

    def _doubted(self, shares: Floats) -> Floats:
        doubt = self._learned.doubt
        return doubt.apply(shares) if doubt else shares

    def _voters(self, poll: Poll, rule: str) -> Mask:
        names = self.history.names
        if rule == "ds":
            return best(self.paper.locate(poll.answers, poll.leaves).correct)
        if rule == "cvm":
            return best(self.history.totals)
        if rule != "sam":
            return np.arange(len(names)) == names.index(rule)
        everyone = np.ones(len(names), dtype=bool)
        everyone[-1] = not self.history.sam_member  # SAM does not vote in itself
        return everyone
