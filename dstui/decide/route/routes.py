"""The routes that were learned, as plain data, and following one as a policy."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from dstui.arguments import amount
from dstui.arrays import Floats, Integers, Mask
from dstui.decide.policy import Answers, Policy, Poll
from dstui.decide.route.judge import Judge, RouteInputs, RowTerms
from dstui.decide.route.steps import Move, Moves, Opinion
from dstui.decide.sources import Held, Source, in_order, price_of
from dstui.errors import DstuiError
from dstui.stakes import Stakes
from dstui.stored import storable, stored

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

    @cached_property
    def plan(self) -> Moves:
        return tuple(step.move for step in self.steps if step.move)

    @property
    def is_fixed_set(self) -> bool:
        """Whether every row gets the same sources."""
        return all(move.is_for_all for move in self.plan)


@stored
class Trail:
    """Where routes that were learned without them took these `rows`.

    `ends` is frontier × rows, with positions in `sets`. `chances` is sets × rows × classes.
    """

    rows: Integers
    sets: tuple[Held, ...]
    ends: Integers
    chances: Floats


@stored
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
    trail: Trail | None = None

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

    def follow(self, route: Route, inputs: RouteInputs, have: Mask) -> Answers:
        """`have` is rows × sources. A row goes as far as the sources that it has allow.

        What a row does not have, or has but does not need, is never read and may hold anything.
        """
        n, stakes, reading = len(inputs), Stakes(self.miss_costs), RowTerms(inputs)
        chances = np.empty((n, len(self.judges[0].blend.offsets)))
        ways: list[tuple[int, ...]] = []
        way_of_row, wanted = np.empty(n, dtype=np.intp), np.full(n, SETTLED)
        arriving: list[tuple[Held, tuple[int, ...], Integers]] = [((), (), np.arange(n))]
        for held, way, rows in arriving:
            moves = [move for move in route.plan if move.start == held]
            # Where all go on whatever the judge says, only a row that has to wait needs its answer.
            goes_on = moves and moves[0].is_for_all and have[rows][:, list(moves[0].end)].all()
            if not goes_on:
                chances[rows] = own = self._judge_of[held].chances(reading, rows)
                way_of_row[rows], opinion = len(ways), Opinion.of(own, stakes)
                ways.append(way)
            for move in moves:
                going = rows if goes_on else rows[move.taken(inputs.values[rows], opinion)]
                onward = way
                for source in (
                    in_order(set(move.end) - set(held), self.sources) if len(going) else ()
                ):
                    wanted[going[~have[going, source]]] = source
                    going, onward = going[have[going, source]], (*onward, source)
                    way_of_row[going] = len(ways)
                    ways.append(onward)
                arriving += [(move.end, onward, going)] * bool(len(going))
        return self._answers(chances, ways, way_of_row, wanted)

    def _answers(
        self, chances: Floats, ways: list[tuple[int, ...]], way_of_row: Integers, wanted: Integers
    ) -> Answers:
        """A way is the sources that a row was given, in order."""
        names = [source.name for source in self.sources]
        named = [[names[i] for i in way] for way in ways]
        return Answers(
            Stakes(self.miss_costs).cheapest(chances),
            chances,
            asked=np.fromiter((named[i].copy() for i in way_of_row.tolist()), object, len(chances)),
            spent=np.array([price_of(way, self.sources) for way in ways])[way_of_row],
            next=np.array([*names, None], dtype=object)[wanted],
        )

    @cached_property
    def _judge_of(self) -> dict[Held, Judge]:
        return {judge.held: judge for judge in self.judges}

    def only(self, route: Route) -> "Routes":
        """Enough to follow this route."""
        sets = {(), *(move.end for move in route.plan)}
        judges = tuple(judge for judge in self.judges if judge.held in sets)
        return replace(self, frontier=(route,), default=0, judges=judges, trail=None)

    def held_out_answers(self, route: Route) -> tuple[Integers, Answers] | None:
        if (trail := self.trail) is None:
            return None
        ends = trail.ends[self.frontier.index(route)]
        chances = trail.chances[ends, np.arange(len(ends))].astype(float)
        ways = [in_order(held, self.sources) for held in trail.sets]
        return trail.rows, self._answers(chances, ways, ends, np.full(len(ends), SETTLED))


@stored
class Routing(Policy):
    """The route for `spend`, or the advised one. Routes know only these `models` of the pool."""

    routes: Routes
    models: tuple[int, ...]
    spend: float | None

    @cached_property
    def route(self) -> Route:
        return self.routes.chosen(self.spend)

    @cached_property
    def needs(self) -> Mask:
        dear = [j for source in self.sources for j in source.models]
        return np.bincount(np.setdiff1d(self.models, dear).astype(int)) > 0

    @cached_property
    def sources(self) -> tuple[Source, ...]:
        return tuple(
            replace(source, models=tuple(self.models[j] for j in source.models))
            for source in self.routes.sources
        )

    @property
    def columns(self) -> Collection[int]:
        return {terms.column for judge in self.routes.judges for terms in judge.columns}

    @property
    def values(self) -> Collection[tuple[int, int]]:
        forks = (own for move in self.route.plan for own in move.conditions if own.is_nominal)
        told = {(fork.column, int(fork.value)) for fork in forks}
        for judge in self.routes.judges:
            columns = [terms.column for terms in judge.columns]
            told |= {(own.column, int(value)) for own in judge.columns for value in own.values}
            told |= {
                (columns[i], value) for i, value in (judge.trees.values if judge.trees else ())
            }
        return told

    @property
    def planned_spend(self) -> float:
        return self.route.spend

    def decide(self, poll: Poll) -> Answers:
        assert poll.columns is not None
        assert poll.have is not None
        known = list(self.models)
        inputs = RouteInputs(poll.columns, poll.own_answers[:, known], poll.probabilities[:, known])
        return self.routes.follow(self.route, inputs, poll.have)

    def held_out(self) -> tuple[Integers, Answers] | None:
        return self.routes.held_out_answers(self.route)

    def bare(self) -> "Routing":
        return replace(self, routes=self.routes.only(self.route), spend=None)
