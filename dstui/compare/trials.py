"""Rules put to rows that they did not learn from. Costs come later, so any can be tried."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from functools import cached_property
from itertools import accumulate, pairwise
from typing import ClassVar

import numpy as np

from dstui.arrays import Floats, Integers, Mask
from dstui.selection.history import SAM
from dstui.selection.least_cost import cheapest
from dstui.selection.rules import Poll, Rules
from dstui.settings import RULES

MAJORITY = "the majority vote"


@dataclass(frozen=True)
class Said:
    """What a rule or model said of some rows. `chances` is rows × classes."""

    classes: Integers
    chances: Floats

    @classmethod
    def joined(cls, parts: list["Said"]) -> "Said":
        return cls(
            np.concatenate([part.classes for part in parts]),
            np.concatenate([part.chances for part in parts]),
        )


@dataclass(frozen=True)
class Outcome:
    """One split under some costs. `guess` is the best single answer for all rows."""

    by_rule: dict[str, Said]
    by_model: dict[str, Said]
    cvm_model: str
    guess: Said


@dataclass(frozen=True, eq=False)
class Trial:
    """One split: rules without costs, and their poll of other rows, whose classes are `truth`."""

    rules: Rules
    poll: Poll
    truth: Integers
    rows: Integers

    @property
    def model_names(self) -> list[str]:
        history = self.rules.history
        return list(history.names[:-1] if history.sam_member else history.names)

    def own_chances(self, model: str) -> Floats:
        """As the model gave them, before calibration."""
        return self.poll.probabilities[:, self.model_names.index(model)]

    def outcome(self, costs: Floats | None, *, cross_fitted: bool = True) -> Outcome:
        rules = self.rules.under(costs, cross_fitted=cross_fitted)
        poll, history = rules.costed(self.poll), rules.history
        by_rule = {"dw": Said(cheapest(self._blend, costs), self._blend)}
        chances = None
        for rule in RULES[1:]:
            decision = rules.decide(poll, rule)
            if chances is None:  # the rules that vote all have the region's class shares
                chances = rules.chances(poll, rule, decision)
            by_rule[rule] = Said(decision.classes, chances)
        calibrated = rules.model_chances(poll)
        by_model = {
            name: Said(poll.answers[:, j], calibrated[:, j])
            for j, name in enumerate(self.model_names)
        }
        counts = np.bincount(history.y, minlength=history.n_classes)
        shares = np.tile(counts / counts.sum(), (len(self.truth), 1))
        best = history.names[history.totals.argmax()]
        cvm_model = MAJORITY if history.sam_member and best == SAM else best
        return Outcome(by_rule, by_model, cvm_model, Said(cheapest(shares, costs), shares))

    @cached_property
    def _blend(self) -> Floats:
        return self.rules.decide(self.poll, "dw").probabilities


@dataclass(eq=False)
class Trials(ABC):
    """All the splits of a comparison. An entry is one held-out row of one split.

    `positive` is the class to look for, if there are two.
    """

    splits: list[Trial]
    positive: int | None
    warnings: list[str] = field(default_factory=list)
    quick: ClassVar[bool]

    @cached_property
    def truth(self) -> Integers:
        return np.concatenate([split.truth for split in self.splits])

    @cached_property
    def parts(self) -> list[slice]:
        """Each split's entries."""
        ends = accumulate((len(split.truth) for split in self.splits), initial=0)
        return [slice(start, stop) for start, stop in pairwise(ends)]

    @abstractmethod
    def mean(self, values: Floats | Mask) -> float:
        """The mean of a figure that each entry has."""

    @abstractmethod
    def interval(self, differences: Floats) -> list[float]:
        """A 95% interval for the mean of differences between -1 and 1."""

    @abstractmethod
    def confusion(self, classes: Integers, n_classes: int) -> Integers:
        """True classes × these answers, with each row of the table counted once."""
