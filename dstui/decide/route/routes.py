"""The routes that were learned, as plain data, and following one for new rows."""

from dataclasses import dataclass

import numpy as np

from dstui.arguments import amount
from dstui.arrays import Floats, Integers, Mask
from dstui.decide.route.judge import Judge
from dstui.decide.route.sources import Held, RouteInputs, Source
from dstui.decide.route.steps import ALWAYS, Move, Opinion
from dstui.errors import DstuiError
from dstui.stakes import Stakes
from dstui.stored import storable

SETTLED = -1
"""In place of the next source: the row needs no more."""


@storable
@dataclass(frozen=True)
class Point:
    """A mean price and a held-out accuracy, in which a row counts by the cost of its mistake."""

    name: str
    spend: float
    accuracy: float
    interval: tuple[float, float]


@storable
@dataclass(frozen=True)
class Step:
    """`share` of all rows take it, `stopping` of all rows end with it, and `right` of those are.

    `move` is None for answering from what is free. `buys` is in the order of asking.
    """

    move: Move | None
    buys: tuple[int, ...]
    sentence: str
    share: float
    stopping: float
    right: float | None


@storable
@dataclass(frozen=True)
class Route:
    """`accuracy` comes from choosing a route for this spend anew inside each fold."""

    spend: float
    accuracy: float
    interval: tuple[float, float]
    steps: tuple[Step, ...]

    @property
    def sentences(self) -> tuple[str, ...]:
        return tuple(step.sentence for step in self.steps)

    @property
    def is_fixed_set(self) -> bool:
        """Whether every row gets the same sources."""
        moves = [step.move for step in self.steps if step.move]
        return not any(move.conditions or move.bar != ALWAYS for move in moves)


@dataclass(frozen=True, eq=False)
class Followed:
    """For each row. `asked` names the sources used, in order. `next` is a position or SETTLED."""

    classes: Integers
    chances: Floats
    asked: list[tuple[str, ...]]
    spent: Floats
    next: Integers


@storable
@dataclass(frozen=True, eq=False)
class Routes:
    """The `frontier` is cheapest first, and `default` is a position in it.

    `fixed` is the cheapest set for all rows that is not clearly worse than the best such set. If
    routes do not clearly beat the fixed sets of the same spends, it is the default route.
    `alone` has each model's own answers, and last all sources together.
    """

    sources: tuple[Source, ...]
    frontier: tuple[Route, ...]
    default: int
    alone: tuple[Point, ...]
    best_single: Point
    fixed: Point
    beats_fixed: bool
    rows: int
    judges: tuple[Judge, ...]
    miss_costs: Floats | None

    def chosen(self, spend: float | None = None) -> Route:
        """The dearest route within `spend`, or the cheapest not clearly worse than the best."""
        if spend is None:
            return self.frontier[self.default]
        limit = amount("spend", spend) * (1 + 1e-9)
        if within := [route for route in self.frontier if route.spend <= limit]:
            return within[-1]
        raise DstuiError(
            f"No route costs as little as {spend:g} a row. "
            f"The cheapest costs {self.frontier[0].spend:.12g}, so spend at least that."
        )

    def landmarks(self, about: int = 12) -> tuple[Route, ...]:
        """A few routes to list or step through: evenly spread in spend, with the default."""
        spends = np.array([route.spend for route in self.frontier])
        nearest = np.abs(spends[:, None] - np.linspace(spends[0], spends[-1], about)).argmin(axis=0)
        return tuple(self.frontier[i] for i in sorted({self.default, *nearest.tolist()}))

    def matching(self, rival: Point) -> Route | None:
        """The cheapest route that is at least as accurate."""
        return next((own for own in self.frontier if own.accuracy >= rival.accuracy), None)

    def saving(self, route: Route) -> float | None:
        """The share of the best single source's price that it saves: negative if it costs more."""
        return 1 - route.spend / self.best_single.spend if self.best_single.spend else None

    def follow(self, route: Route, inputs: RouteInputs, have: Mask) -> Followed:
        """`have` is rows × sources. A row goes as far as the sources that it has allow.

        What a row does not have, or has but does not need, is never read and may hold anything.
        """
        n, stakes = len(inputs), Stakes(self.miss_costs)
        judges = {judge.held: judge for judge in self.judges}
        chances = np.empty((n, len(judges[()].blend.offsets)))
        turns, wanted = np.zeros((n, len(self.sources)), dtype=int), np.full(n, SETTLED)
        arrived: dict[Held, Mask] = {held: np.full(n, not held) for held in judges}
        for held in sorted(judges, key=len):
            if not len(rows := np.flatnonzero(arrived[held])):
                continue
            here = inputs.rows(rows)
            chances[rows] = own = judges[held].chances(here)
            opinion = Opinion.of(own, stakes)
            for step in route.steps:
                if step.move and step.move.start == held:
                    going = rows[step.move.taken(here.values, opinion)]
                    for turn, source in enumerate(step.buys, len(held) + 1):
                        wanted[going[~have[going, source]]] = source
                        going = going[have[going, source]]
                        turns[going, source] = turn
                    arrived[step.move.end][going] = True
        spent = ((turns > 0) @ np.array([source.price for source in self.sources])).round(12)
        return Followed(stakes.cheapest(chances), chances, self._named(turns), spent, wanted)

    def _named(self, turns: Integers) -> list[tuple[str, ...]]:
        kinds, of_row = np.unique(turns, axis=0, return_inverse=True)
        names = [tuple(self.sources[i].name for i in own.argsort() if own[i]) for own in kinds]
        return [names[kind] for kind in of_row.ravel().tolist()]
