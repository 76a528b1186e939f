"""The four rules that turn a pool's answers into one class."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from dstui.arrays import Floats, Integers, Mask
from dstui.selection.held_out_view import HeldOutView
from dstui.selection.history import History
from dstui.selection.paper_view import PaperView
from dstui.selection.voting import best, vote
from dstui.selection.weighting import Weighting

_WEIGHED_ROWS = 2_000


@dataclass(frozen=True)
class Poll:
    """What every model said of some rows (Figure 2, step 1)."""

    answers: Integers
    probabilities: Floats
    leaves: Integers


@dataclass(frozen=True)
class Decision:
    """`probabilities` is rows × classes; `weights`, each model's say, is rows × models."""

    probabilities: Floats
    weights: Floats

    @property
    def classes(self) -> Integers:
        return self.probabilities.argmax(axis=1)


class Rules:
    def __init__(self, history: History, granularity: str) -> None:
        self.history = history
        self.granularity = granularity

    @cached_property
    def held_out(self) -> HeldOutView:
        return HeldOutView(self.history)

    @cached_property
    def paper(self) -> PaperView:
        return PaperView(self.history, self.granularity)

    @cached_property
    def weighting(self) -> Weighting:
        return Weighting(self.history)

    @cached_property
    def mean_weights(self) -> Floats:
        """Each model's say in DW, averaged over the history's rows, or a spread of them."""
        rows = slice(None, None, len(self.history.y) // _WEIGHED_ROWS + 1)
        answers, probabilities = self.history.answers[0, rows], self.history.probabilities[0, rows]
        return self.weighting.blend(answers, probabilities)[1].mean(axis=0)

    def decide(self, poll: Poll, rule: str) -> Decision:
        if rule == "dw":
            return Decision(*self.weighting.blend(poll.answers, poll.probabilities))
        voters = np.broadcast_to(self._voters(poll, rule), poll.answers.shape)
        shares = vote(poll.answers, voters, self.history.totals, self.history.n_classes)
        return Decision(shares, voters / voters.sum(axis=1, keepdims=True))

    def confidence(self, poll: Poll, rule: str, decision: Decision) -> Floats:
        """The chance that each decision is right. Vote shares would overstate it."""
        shares = (
            decision.probabilities if rule == "dw" else self.held_out.class_shares(poll.answers)
        )
        return shares[np.arange(len(shares)), decision.classes]

    def support(self, poll: Poll, rule: str) -> tuple[Integers, Mask]:
        """The distinct rows in each row's region, and whether its pattern was seen exactly."""
        if rule != "ds":
            return self.held_out.support(poll.answers)
        located = self.paper.locate(poll.answers, poll.leaves)
        return located.support, located.exact

    def supporting_rows(self, poll: Poll, rule: str) -> Integers:
        """The rows that `support` counts, for a poll of one row."""
        if rule == "ds":
            return self.paper.supporting_rows(poll.answers[0], poll.leaves[0])
        return self.held_out.patterns.closest_rows(poll.answers[0])

    def _voters(self, poll: Poll, rule: str) -> Mask:
        if rule == "ds":
            return best(self.paper.locate(poll.answers, poll.leaves).correct)
        if rule == "cvm":
            return best(self.history.totals)
        everyone = np.ones(len(self.history.names), dtype=bool)
        everyone[-1] = not self.history.sam_member  # SAM does not vote in itself
        return everyone
