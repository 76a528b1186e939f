"""What models said of some rows, what is decided for them, and what every policy can do.

docs/architecture.md shows how to add one.
"""

from abc import ABC, abstractmethod
from collections.abc import Collection, Sequence
from dataclasses import dataclass, fields, replace
from typing import Any, Self

import numpy as np

from dstui.arrays import Floats, Integers, Mask
from dstui.decide.lessons import Lessons
from dstui.decide.sources import Source
from dstui.selection.history import History
from dstui.selection.patterns import Patterns
from dstui.stakes import Stakes
from dstui.stored import stored

_SLIGHT = 0.1


@dataclass(frozen=True)
class Poll:
    """What every model said of some rows (Figure 2, step 1).

    `answers` follow the costs of mistakes; `own_answers` are the models' own, which do not. A model
    that was `asked` and failed has DECLINED, and so has one that was not. A policy with sources
    also reads the rows' coded `columns`, and, as rows × sources, which they `have`, the `faults` of
    those that failed, and what they `paid` if that is not the usual price.
    """

    answers: Integers
    probabilities: Floats
    leaves: Integers
    own_answers: Integers
    asked: Mask | None = None
    columns: Floats | None = None
    have: Mask | None = None
    faults: Any = None
    paid: Floats | None = None


@dataclass(frozen=True, eq=False)
class Answers:
    """The one record of a decision, from a policy to the screen, a file, JSON and Python.

    Each field has an entry a row, and is None where nobody has worked it out. `chances` is rows ×
    classes, and `say` rows × models. `support` counts the history's rows that got the same
    answers or, where none is `exact`, the nearest. `regions` and `segments` hold numbers.
    A policy with sources names those that it `asked`, and the `next` if it wants one. `error` says
    why one could not be had.
    """

    classes: Integers
    chances: Floats
    say: Floats | None = None
    support: Integers | None = None
    exact: Mask | None = None
    regions: Integers | None = None
    segments: Any = None
    to_person: Mask | None = None
    asked: Any = None
    spent: Floats | None = None
    next: Any = None
    error: Any = None

    def __len__(self) -> int:
        return len(self.classes)

    @classmethod
    def joined(cls, parts: Sequence["Answers"]) -> "Answers":
        """Only the classes and chances, since the parts may come from different pools."""
        return cls(*map(np.concatenate, zip(*((p.classes, p.chances) for p in parts), strict=True)))

    def rows(self, which: Integers | slice) -> "Answers":
        parts: Any = (getattr(self, field.name) for field in fields(self))
        kept: Any = (part if part is None else part[which] for part in parts)
        return Answers(*kept)

    @property
    def confidence(self) -> Floats:
        """The chance that each answer is right."""
        return self.chances[np.arange(len(self)), self.classes]

    def deciders(self, names: Sequence[str]) -> list[list[str]]:
        """For each row, the models with a real say, the weightiest first."""
        assert self.say is not None
        order = np.argsort(-self.say, axis=1, kind="stable")
        real = (self.say >= _SLIGHT * self.say.max(axis=1, keepdims=True)) & (self.say > 0)
        ranked = np.array(names, dtype=object)[order].tolist()
        return [row[:count] for row, count in zip(ranked, real.sum(axis=1).tolist(), strict=True)]

    def referred(self, stakes: Stakes, threshold: float) -> Mask:
        """The rows under this confidence or, with costs, over this expected cost.

        Confidence would send every rare row that is flagged, since most of those are false alarms.
        """
        if stakes.has_costs:
            return stakes.expected_cost(self.chances, self.classes) > threshold
        return self.confidence < threshold

    def settled(
        self, stakes: Stakes, threshold: float | None, cutoff: "Cutoff | None"
    ) -> "Answers":
        """With the user's thresholds. Referral goes by the policy's answer, as its curve does."""
        marked = replace(
            self, to_person=None if threshold is None else self.referred(stakes, threshold)
        )
        return cutoff.applied(marked) if cutoff else marked


@stored
class Cutoff:
    """Of two classes, answer `positive` from this chance of it on, whatever the costs would say."""

    positive: int
    chance: float

    def applied(self, answers: Answers) -> Answers:
        flagged = answers.chances[:, self.positive] >= self.chance
        return replace(answers, classes=np.where(flagged, self.positive, 1 - self.positive))


class Policy(ABC):
    """A `stored` dataclass. Its fields are all that it decides by, and a saved run keeps them."""

    @abstractmethod
    def decide(self, poll: Poll) -> Answers:
        """The classes, their chances, and each model's say."""

    @property
    def needs(self) -> Mask | None:
        """The models that it wants at once and for every row, if not all."""
        return None

    @property
    def sources(self) -> tuple[Source, ...]:
        """What it may want for some rows, which its answers then name as `next`."""
        return ()

    @property
    def columns(self) -> Collection[int]:
        """The table's columns that it reads by itself."""
        return ()

    @property
    def values(self) -> Collection[tuple[int, int]]:
        """The nominal values that it tells apart, each by its column and its place there."""
        return ()

    @property
    def planned_spend(self) -> float:
        return 0.0

    def held_out(self) -> tuple[Integers, Answers] | None:
        """Rows of the table and their held-out answers, if learning it made those on the way."""
        return None

    def bare(self) -> "Policy":
        """With no more than deciding takes."""
        return self

    def supporting_rows(self, history: History, poll: Poll) -> Integers:
        """The rows of the history that are most like the one row of this poll."""
        return Patterns(history.answers[0]).closest_rows(poll.answers[0])


class Rule(Policy):
    """A policy that is learned from the history alone. Every run has each of them."""

    @classmethod
    @abstractmethod
    def learn(cls, history: History, lessons: Lessons, granularity: str) -> Self:
        """`history` has the answers that follow the costs of mistakes."""
