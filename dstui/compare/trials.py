"""Rules put to rows that they did not learn from. Costs come later, so any can be tried."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from functools import cached_property
from itertools import accumulate, pairwise
from typing import ClassVar

import numpy as np

from dstui.arrays import Floats, Integers, Mask
from dstui.decide.crossfit import Trial, held_out_trials
from dstui.decide.decider import Decider
from dstui.decide.policy import Answers
from dstui.selection.build.training import Training
from dstui.selection.history import SAM
from dstui.selection.measures import confusion, rarer_class
from dstui.settings import RULES
from dstui.stakes import NEUTRAL, Stakes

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
        names = [(j, name) for j, name in names if history.judged[j]]
        shares = np.tile(history.class_shares, (len(trial.truth), 1))
        best = history.names[history.leaders.argmax()]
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

    `positive` is the class to look for, if there are two. `stakes` is for the table's rows.
    """

    splits: list[Trial]
    positive: int | None
    warnings: list[str] = field(default_factory=list)
    stakes: Stakes = NEUTRAL
    quick: ClassVar[bool]

    @cached_property
    def truth(self) -> Integers:
        return np.concatenate([split.truth for split in self.splits])

    @cached_property
    def parts(self) -> list[slice]:
        """Each split's entries."""
        ends = accumulate((len(split.truth) for split in self.splits), initial=0)
        return [slice(start, stop) for start, stop in pairwise(ends)]

    @cached_property
    def sizes(self) -> Floats:
        return self._of_entries.counted(len(self.truth)).weights

    @cached_property
    def drawn(self) -> Integers:
        """The entries, each about as often as it has rows to stand for."""
        return self._of_entries.drawn(len(self.truth))

    @property
    def _of_entries(self) -> Stakes:
        return self.stakes.rows(np.concatenate([split.rows for split in self.splits]))

    @abstractmethod
    def mean(self, values: Floats | Mask) -> float:
        """The mean of a figure that each entry has."""

    def interval(self, differences: Floats) -> list[float]:
        """A 95% interval for the mean of differences between -1 and 1, paired by row."""
        rows, of_entry = self.scored_rows
        by_row = np.bincount(of_entry, differences) / np.bincount(of_entry)
        estimate = self.stakes.rows(rows).counted(len(rows)).estimate(by_row)
        ends = estimate.mean + WIDENING * (np.array(estimate.interval()) - estimate.mean)
        return [float(end) for end in ends.clip(-1, 1)]

    @cached_property
    def scored_rows(self) -> tuple[Integers, Integers]:
        """The table's rows that were held out, and each entry's place among them."""
        return np.unique(np.concatenate([s.rows for s in self.splits]), return_inverse=True)

    @abstractmethod
    def confusion(self, classes: Integers, n_classes: int) -> Integers:
        """True classes × these answers, with each row of the table counted once."""


WIDENING = 1.5
"""Rows show the luck of the test, and not that of what was learned. Nadeau and Bengio's allowance
for the second, with five parts, is the root of 1 + 5/4."""

_BY_PATTERN = (
    "In the quick comparison DS matches rows by pattern, since the leaves come from models that "
    "saw every row. The thorough comparison uses the leaves."
)


@dataclass(eq=False)
class QuickTrials(Trials):
    """Each row has an entry for each repeat of the history."""

    quick = True

    def mean(self, values: Floats | Mask) -> float:
        return float(np.average(values, weights=self.sizes))

    def confusion(self, classes: Integers, n_classes: int) -> Integers:
        """The mean over the repeats, rounded so that each class keeps its number of rows."""
        n_repeats = len(classes) // len(self.scored_rows[0])
        running = (
            confusion(self.truth[self.drawn], classes[self.drawn], n_classes).cumsum(axis=1)
            / n_repeats
        )
        return np.diff(running.round().astype(int), axis=1, prepend=0)


def quick_trials(decider: Decider, training: Training, seed: int) -> QuickTrials:
    splits = held_out_trials(decider.own_history, training.times, seed)
    positive = rarer_class(training.y) if decider.history.n_classes == 2 else None
    warnings = [] if decider.granularity == "patterns" else [_BY_PATTERN]
    return QuickTrials(splits, positive, warnings, training.stakes)
