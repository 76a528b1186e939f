"""What every way of deciding can do. docs/architecture.md shows how to add one."""

from abc import ABC, abstractmethod
from typing import Self

from dstui.arrays import Integers, Mask
from dstui.decide.answers import Answers, Poll
from dstui.decide.lessons import Lessons
from dstui.selection.history import History
from dstui.selection.patterns import Patterns


class Policy(ABC):
    """A `stored` dataclass. Its fields are all that it decides by, and a saved run keeps them."""

    @abstractmethod
    def decide(self, poll: Poll) -> Answers:
        """The classes, their chances, and each model's say."""

    @property
    def needs(self) -> Mask | None:
        """The models that it must hear from, if not all."""
        return None

    def supporting_rows(self, history: History, poll: Poll) -> Integers:
        """The rows of the history that are most like the one row of this poll."""
        return Patterns(history.answers[0]).closest_rows(poll.answers[0])


class Rule(Policy):
    """A policy that is learned from the history alone. Every run has each of them."""

    @classmethod
    @abstractmethod
    def learn(cls, history: History, lessons: Lessons, granularity: str) -> Self:
        """`history` has the answers that follow the costs of mistakes."""
