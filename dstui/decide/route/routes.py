"""The routes that were learned, as plain data, and following one as a policy."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from dstui.arguments import amount
from dstui.arrays import Floats, Integers, Mask
from dstui.decide.policy import Answers, Policy, Poll
from dstui.decide.route.judge import Judge, RouteInputs, RowTerms
from dstui.decide.route.steps import Move, Moves, Opinion, fixed_plan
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
class Detour:
    """The best plans `without` one source, with their `spends`. The `default` is advised."""

    without: int
    plans: tuple[Moves, ...]
    spends: tuple[float, ...]
    default: int

    def chosen(self, spend: float | None) -> Moves:
        """It buys something, even if the cheapest that is left costs more than `spend`."""
        within = np.searchsorted(self.spends, spend or 0, "right") - 1
        return self.plans[self.default if spend is None else max(0, int(within))]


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
    detours: tuple[Detour, ...] = ()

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

    def follow(
        self,
        route: Route,
        inputs: RouteInputs,
        have: Mask,
        faults: Any = None,
        spend: float | None = None,
    ) -> Answers:
        """`have` and `faults` are rows × sources. A row goes as far as its sources allow.

        Where the next has failed, it starts again on the best plan without, within `spend`. What a
        row does not have, or has but does not need, is never read and may hold anything.
        """
        walk, terms = _Walk(self, len(inputs)), RowTerms(inputs)
        waiting: list[tuple[Held, Integers]] = [((), np.arange(len(inputs)))]
        for down, rows in waiting:
            walk.follow(self._without(down, spend) if down else route.plan, terms, have, rows)
            for i in set(walk.wanted[rows].tolist()) - {SETTLED} if faults is not None else ():
                if len(failed := rows[(walk.wanted[rows] == i) & faults[rows, i].astype(bool)]):
                    walk.note_failure(failed, i, faults)
                    waiting.append(((*down, i), failed))
        walk.judge_detours(terms)
        return walk.answers(inputs.paid)

    def _without(self, down: Held, spend: float | None) -> Moves:
        """A detour or, if each needs another source that is down, the best set that is left."""
        for plan in (own.chosen(spend) for own in self.detours if own.without in down):
            if all(set(move.end).isdisjoint(down) for move in plan):
                return plan
        left = [judge.held for judge in self.ranked if set(judge.held).isdisjoint(down)]
        prices = [price_of(held, self.sources) for held in left]
        limit = max(np.inf if spend is None else spend, min(filter(None, prices), default=0))
        return fixed_plan(
            next(held for held, price in zip(left, prices, strict=True) if price <= limit)
        )

    @cached_property
    def ranked(self) -> list[Judge]:
        return sorted(self.judges, key=lambda judge: (judge.loss, -len(judge.held)))

    @cached_property
    def judge_of(self) -> dict[Held, Judge]:
        return {judge.held: judge for judge in self.judges}

    def only(self, route: Route) -> "Routes":
        """Enough to follow this route, and its detours."""
        plans = [route.plan, *(plan for detour in self.detours for plan in detour.plans)]
        sets = {move.end for plan in plans for move in plan}
        judges = tuple(judge for judge in self.judges if judge.held in sets or len(judge.held) < 2)
        return replace(self, frontier=(route,), default=0, judges=judges, trail=None)

    def held_out_answers(self, route: Route) -> tuple[Integers, Answers] | None:
        if (trail := self.trail) is None:
            return None
        ends = trail.ends[self.frontier.index(route)]
        walk = _Walk(self, len(ends))
        walk.chances = trail.chances[ends, np.arange(len(ends))].astype(float)
        walk.way_of_row = ends
        walk.ways = [in_order(held, self.sources) for held in trail.sets]
        return trail.rows, walk.answers(None)


class _Walk:
    """Where some rows have got to. A way is the sources that a row was given, in order."""

    def __init__(self, routes: Routes, n: int) -> None:
        self._routes, self._stakes = routes, Stakes(routes.miss_costs)
        self.chances = np.empty((n, len(routes.judges[0].blend.offsets)))
        self.ways: list[tuple[int, ...]] = [()]
        self.way_of_row: Integers = np.zeros(n, dtype=np.intp)
        self.wanted, self._errors = np.full(n, SETTLED), np.full(n, None, dtype=object)

    def follow(self, plan: Moves, terms: RowTerms, have: Mask, rows: Integers) -> None:
        self.wanted[rows] = SETTLED
        arriving: list[tuple[Held, Integers]] = [((), rows)]
        for held, here in arriving:
            moves = [move for move in plan if move.start == held]
            # Where all go on whatever the judge says, only a row that has to wait needs its answer.
            goes_on = moves and moves[0].is_for_all and have[here][:, list(moves[0].end)].all()
            if not goes_on:
                self.chances[here] = own = self._routes.judge_of[held].chances(terms, here)
                opinion = Opinion.of(own, self._stakes)
            for move in moves:
                going = here if goes_on else here[move.taken(terms.inputs.values[here], opinion)]
                for source in in_order(set(move.end) - set(held), self._routes.sources):
                    self.wanted[going[~have[going, source]]] = source
                    self._give(going := going[have[going, source]], source)
                arriving += [(move.end, going)] * bool(len(going))

    def note_failure(self, rows: Integers, source: int, faults: Any) -> None:
        name = self._routes.sources[source].name
        pairs = zip(self._errors[rows], faults[rows, source], strict=True)
        self._errors[rows] = [
            f"{f'{before} ' if before else ''}{name} could not be had: {why}."
            for before, why in pairs
        ]

    def judge_detours(self, terms: RowTerms) -> None:
        """By the best judge of all that a row has paid for, on its first plan too."""
        rows = np.flatnonzero(self._errors)
        for way in set(self.way_of_row[rows].tolist()):
            judge = next(own for own in self._routes.ranked if set(own.held) <= set(self.ways[way]))
            here = rows[self.way_of_row[rows] == way]
            self.chances[here] = judge.chances(terms, here)

    def answers(self, paid: Floats | None) -> Answers:
        sources, n = self._routes.sources, len(self.chances)
        named = [[sources[i].name for i in way] for way in self.ways]
        bought = np.array([[i in way for i in range(len(sources))] for way in self.ways])
        prices = np.array([source.price for source in sources])
        paid = prices if paid is None else np.where(np.isnan(paid), prices, paid)
        return Answers(
            self._stakes.cheapest(self.chances),
            self.chances,
            asked=np.fromiter((named[i].copy() for i in self.way_of_row.tolist()), object, n),
            spent=(bought[self.way_of_row] * paid).sum(axis=1).round(12),
            next=np.array([*(source.name for source in sources), None], dtype=object)[self.wanted],
            error=self._errors,
        )

    def _give(self, rows: Integers, source: int) -> None:
        before = self.way_of_row[rows]
        for way in set(before.tolist()):
            if source not in self.ways[way]:
                self.way_of_row[rows[before == way]] = len(self.ways)
                self.ways.append((*self.ways[way], source))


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
        plans = [self.route.plan, *(plan for own in self.routes.detours for plan in own.plans)]
        forks = (
            own for plan in plans for move in plan for own in move.conditions if own.is_nominal
        )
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
        said = poll.own_answers[:, known], poll.probabilities[:, known]
        inputs = RouteInputs(poll.columns, *said, poll.paid)
        return self.routes.follow(self.route, inputs, poll.have, poll.faults, self.spend)

    def held_out(self) -> tuple[Integers, Answers] | None:
        return self.routes.held_out_answers(self.route)

    def bare(self) -> "Routing":
        return replace(self, routes=self.routes.only(self.route))
