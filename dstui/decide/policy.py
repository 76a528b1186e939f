"""What every way of deciding can do. docs/architecture.md shows how to add one."""

from abc import ABC, abstractmethod
from collections.abc import Collection
from typing import Self

from dstui.arrays import Integers, Mask
from dstui.decide.answers import Answers, Poll
from dstui.decide.lessons import Lessons
from dstui.decide.sources import Source
from dstui.selection.history import History
from dstui.selection.patterns import Patterns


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
