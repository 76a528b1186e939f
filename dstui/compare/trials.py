"""Rules put to rows that they did not learn from. Costs come later, so any can be tried."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from functools import cached_property
from itertools import accumulate, pairwise
from typing import ClassVar

import numpy as np

from dstui.arrays import Floats, Integers, Mask
from dstui.decide.answers import Answers
from dstui.decide.crossfit import Trial
from dstui.selection.history import SAM
from dstui.settings import RULES

MAJORITY = "the majority vote"


@dataclass(frozen=True)
class SplitAnswers:
    """One split under some costs. `guess` is the best single answer for all rows.

    A model's chances are calibrated in `by_model`, and as it gave them in `own_chances`.
    """

    by_rule: dict[str, Answers]
    by_model: dict[str, Answers]
    own_chances: dict[str, Floats]
    cvm_model: str
    guess: Answers

    @classmethod
    def of(cls, trial: Trial) -> "SplitAnswers":
        history, poll = trial.decider.history, trial.poll
        names = list(enumerate(history.names[:-1] if history.sam_member else history.names))
        counts = np.bincount(history.y, minlength=history.n_classes)
        shares = np.tile(counts / counts.sum(), (len(trial.truth), 1))
        best = history.names[history.totals.argmax()]
        return cls(
            {rule: Answers.joined([trial.answers(rule)]) for rule in RULES},
            {name: Answers(poll.answers[:, j], trial.answers(name).chances) for j, name in names},
            {name: poll.probabilities[:, j] for j, name in names},
            MAJORITY if history.sam_member and best == SAM else best,
            Answers(history.stakes.cheapest(shares), shares),
        )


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
