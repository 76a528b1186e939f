"""The steps of a route, and which rows take them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from dstui.arrays import Floats, Integers, Mask
from dstui.decide.sources import Held
from dstui.stakes import Stakes
from dstui.stored import storable

ANSWER = -1
"""In place of a column: the best answer so far."""
DOUBT = -2
"""In place of a column: what that answer is expected to cost."""
ALWAYS = -1.0
"""A bar that every doubt is over."""


@dataclass(frozen=True, eq=False)
class Opinion:
    """For each row, the best answer so far and its expected cost: the chance that it is wrong,
    unless mistakes have costs.
    """

    answers: Integers
    doubts: Floats

    @classmethod
    def of(cls, chances: Floats, stakes: Stakes) -> "Opinion":
        answers = stakes.cheapest(chances)
        return cls(answers, stakes.expected_cost(chances, answers))


@storable
@dataclass(frozen=True)
class Condition:
    """Whether a column equals `value` or, if not nominal, is at most that. A gap does neither."""

    column: int
    value: float
    is_nominal: bool
    holds: bool = True

    def met(self, values: Floats, opinion: Opinion) -> Mask:
        special = {ANSWER: opinion.answers, DOUBT: opinion.doubts}
        cells = special[self.column] if self.column in special else values[:, self.column]
        passes = cells == self.value if self.is_nominal else cells <= self.value
        return np.asarray(passes == self.holds)


@storable
@dataclass(frozen=True)
class Move:
    """A row that holds `start`, meets the conditions and has a doubt over `bar` goes on to `end`.

    No row meets the conditions of two moves with the same start.
    """

    start: Held
    end: Held
    bar: float = ALWAYS
    conditions: tuple[Condition, ...] = ()

    @property
    def is_for_all(self) -> bool:
        return self.bar == ALWAYS and not self.conditions

    def taken(self, values: Floats, opinion: Opinion) -> Mask:
        taken = opinion.doubts > self.bar
        for condition in self.conditions:
            taken &= condition.met(values, opinion)
        return taken


Moves = tuple[Move, ...]
"""Moves from smaller sets come first. A row stops where no move takes it."""


def fixed_plan(held: Held) -> Moves:
    return (Move((), held),) if held else ()


def walk(plan: Sequence[Move], values: Floats, opinion_of: Callable[[Held], Opinion]) -> list[Mask]:
    """The rows that take each move, when every source is there to be had."""
    arrived: dict[Held, Mask] = {(): np.ones(len(values), dtype=bool)}
    nobody, takers = ~arrived[()], []
    for move in plan:
        takers.append(arrived.get(move.start, nobody) & move.taken(values, opinion_of(move.start)))
        arrived[move.end] = arrived.get(move.end, nobody) | takers[-1]
    return takers


def last_moves(takers: Sequence[Mask], n_rows: int) -> Integers:
    """The number, from 1, of the last move that each row takes, or 0 for none."""
    last = np.zeros(n_rows, dtype=np.intp)
    for number, taken in enumerate(takers, 1):
        np.maximum(last, taken * number, out=last)
    return last
