"""Learning the frontier of routes, and measuring it by learning it again inside folds."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cache

import numpy as np
from scipy.optimize import isotonic_regression
from threadpoolctl import threadpool_limits

from dstui.arguments import amount
from dstui.arrays import Floats, Integers, Mask
from dstui.decide.route.judge import RouteInputs
from dstui.decide.route.routes import Point, Route, Routes, Step, Trail
from dstui.decide.route.search import NEARLY_ALL, RouteSearch
from dstui.decide.route.steps import Moves, Opinion, fixed_plan, last_moves, walk
from dstui.decide.route.study import MOST_SOURCES_IN_FULL, Problem, SourceTrials, Split
from dstui.decide.route.words import TOGETHER, Wording
from dstui.decide.sources import Held, Source, completed, in_order, price_of, with_needs
from dstui.errors import DstuiError, SettingError, counted
from dstui.evidence import Evidence, wilson
from dstui.progress import Monitor, Progress
from dstui.stakes import NEUTRAL, Stakes
from dstui.tables.schema import Schema

STAGE = "Finding routes"
MOST_ROWS = 40_000
MANY_ROWS = 2_500
LEAST_FOLDS = 3
LEAST_BUDGET = 0.02
"""As a share of the dearest route's spend."""
CLEARLY = 0.1
"""The doubt left when a route is called worse. Routes are so close together that the default is
one at this very edge, so a stricter test would give away real accuracy on small tables."""
_SHORTLISTED = 24
# Round spends, each within 8% of the next, so that any spend has a route just under it.
_ROUND = np.r_[
    np.arange(100, 130, 5), np.arange(130, 200, 10), 200, 210, 225, 240, 250, 265, 280,
    300, 320, 335, 350, np.arange(375, 550, 25), 550, 575, 600, 625, np.arange(650, 1000, 50),
]  # fmt: skip


def learn_routes(
    inputs: RouteInputs,
    y: Integers,
    sources: Sequence[Source],
    schema: Schema,
    labels: Sequence[str],
    *,
    models: Sequence[str] = (),
    stakes: Stakes = NEUTRAL,
    spend: float | None = None,
    seed: int = 0,
    monitor: Monitor | None = None,
    unused: Collection[int] = (),
    rows: Integers | None = None,
) -> Routes:
    """Models' answers must be for rows that they did not learn from. A model without a name gets no
    figure of its own. The `unused` columns are not read, and `rows` are the numbers by which the
    trail knows these rows.

    The frontier gets a route for exactly `spend`, besides those for round spends.
    """
    if not sources:
        raise DstuiError("Nothing has a price. Give a price to a column or a model.")
    wanted = [] if spend is None else [amount("spend", spend)]
    kept = _sample(len(y), stakes, seed)
    inputs, y, stakes, monitor = inputs.rows(kept), y[kept], stakes.rows(kept), monitor or Monitor()
    with threadpool_limits(1):  # the matrices are small, and sums must not depend on the cores
        splits = _splits(y, stakes, seed)
        seen = [np.arange(len(y)), *(taught for taught, _ in splits)]
        problem = Problem(
            inputs, schema, y, len(labels), sources, stakes, seen, monitor.check, unused
        )
        wording = Wording(sources, schema, labels, stakes.has_costs, any(problem.open_to(())))
        learning = _Learning(problem, wording, splits, monitor)
        routes = learning.routes(wanted, models, kept if rows is None else rows[kept])
    routes.chosen(spend)
    return routes


@dataclass(frozen=True)
class _Wanted:
    """What each fold is to measure: routes at `spends`, sought within `budgets`, and fixed sets."""

    budgets: list[float]
    spends: list[float]
    set_prices: list[float]
    singles: list[Held]


class _Fold:
    """What was learned without the `asked` rows: a study, and its own plan for each spend."""

    def __init__(self, study: SourceTrials, asked: Integers, plans: dict[float, Moves]) -> None:
        self._problem, self._asked, self._plans = study.problem, asked, plans
        self.chances = cache(lambda held: study.chances(held, asked))
        self._opinion = cache(lambda held: Opinion.of(self.chances(held), study.problem.stakes))
        self._right = cache(self._is_right)

    def right(self, plans: Iterable[Moves]) -> Floats:
        """Asked rows × plans."""
        return np.array(list(map(self._right, plans)), dtype=float).reshape(-1, len(self._asked)).T

    def right_at(self, spends: Sequence[float]) -> Floats:
        """Its plans spend a little more or less, so a spend is read between its neighbours."""
        between = [np.interp(spends, list(self._plans), unit) for unit in np.eye(len(self._plans))]
        return self.right(self._plans.values()) @ np.array(between)

    def nearest(self, spend: float) -> Moves:
        return self._plans[min(self._plans, key=lambda own: abs(own - spend))]

    def ends(self, plan: Moves) -> tuple[list[Held], Integers]:
        """The sets that a row may end with, and which it is for each."""
        takers = walk(plan, self._problem.inputs.values[self._asked], self._opinion)
        return [(), *(move.end for move in plan)], last_moves(takers, len(self._asked))

    def _is_right(self, plan: Moves) -> Mask:
        sets, ends = self.ends(plan)
        answers = np.array([self._opinion(held).answers for held in sets])
        return np.asarray(answers[ends, np.arange(len(ends))] == self._problem.y[self._asked])


class _Learning:
    def __init__(
        self, problem: Problem, wording: Wording, splits: list[Split], monitor: Monitor
    ) -> None:
        self._problem, self._wording, self._monitor = problem, wording, monitor
        self._sources = problem.sources
        self._splits = splits
        # A fold's own study holds out the other folds in turn, so two folds share each of its fits.
        self._nested = [
            (seen, asked, inner)
            for seen, asked in self._splits
            if (inner := _within(seen, self._splits))
        ]
        if not self._nested:
            raise SettingError(
                "Too few rows come before others, in groups of their own, to measure a route. Use "
                "{--time} or {--group}, not both."
            )
        self._asked = np.concatenate([asked for _, asked, _ in self._nested])
        self._evidence: Evidence = problem.stakes.rows(self._asked).evidence(problem.y[self._asked])
        n_dear = sum(source.price > 0 for source in self._sources)
        self._n_sets = 2**n_dear if n_dear <= MOST_SOURCES_IN_FULL else _SHORTLISTED
        self._studies_done = 0

    def routes(self, wanted: list[float], models: Sequence[str], rows: Integers) -> Routes:
        study = self._studied(np.arange(len(self._problem.y)), self._splits)
        search, n_tried = RouteSearch(study, self._monitor), len(study.trials)
        prices = sorted({price_of(held, self._sources) for held in study.trials})
        sets = _first_of_each(prices, [search.fixed(price) for price in prices])
        budgets = _budgets(search.dearest(), [*sets.values(), *wanted])
        plans = _first_of_each(budgets, search.plans(budgets))
        spends = {plan: search.spend(plan) for plan in [*plans, *sets]}
        singles = self._singles(study)
        figures = _Wanted(budgets, [spends[plan] for plan in plans], [*sets.values()], singles)

        folds, found = zip(*(self._measured(*own, figures) for own in self._nested), strict=True)
        routed, rivals, fixed, single, together = map(np.vstack, zip(*found, strict=True))
        beats_fixed = bool(self._evidence.estimate((routed - rivals).mean(axis=1)).is_above_zero())
        best_set = self._cheapest_of_the_best(self._rising(fixed))
        set_plan, set_right = list(sets)[best_set], fixed[:, best_set]

        # Of plans with one spend, the last was chosen with the most freedom.
        by_spend = {spends[plan]: (plan, own) for plan, own in zip(plans, routed.T, strict=True)}
        if not beats_fixed:
            by_spend[spends[set_plan]] = set_plan, set_right
        order = [by_spend[spend][0] for spend in sorted(by_spend)]
        right = self._rising(np.column_stack([by_spend[spend][1] for spend in sorted(by_spend)]))
        default = self._cheapest_of_the_best(right) if beats_fixed else order.index(set_plan)
        set_right = set_right if beats_fixed else right[:, default]
        # With nothing free, buying nothing is a blind guess, and no route unless it does as well.
        first = int(default > 0 and not order[0] and not self._wording.has_free_inputs)
        frontier = [
            self._route(
                study,
                search,
                plan,
                self._point("", spends[plan], own, {i for m in plan for i in m.end}),
            )
            for plan, own in zip(order[first:], right.T[first:], strict=True)
        ]

        alone = [self._model_alone(i, name) for i, name in enumerate(models) if name]
        dear = [self._set_point(*own) for own in zip(singles, single.T, strict=True)]
        dear = [point for point in alone if point.spend] or dear
        everything = replace(
            self._set_point(self._problem.everything, together[:, 0]), name=TOGETHER
        )
        used = sorted({i for plan in order for move in plan for i in move.end})
        for source in used:
            study.try_without(source)
        search = search if len(study.trials) == n_tried else RouteSearch(study, self._monitor)
        detours = tuple(map(search.detour, used))
        followed = [*order, *(plan for detour in detours for plan in detour.plans)]
        ends = {(), *singles, *(move.end for plan in followed for move in plan)}
        self._report(self._n_sets + 1, len(self._nested))
        return Routes(
            sources=tuple(self._sources),
            frontier=tuple(frontier),
            default=default - first,
            alone=(*alone, everything),
            best_single=max(dear, key=lambda own: (own.accuracy, -own.spend), default=everything),
            fixed=self._set_point(set_plan[0].end if set_plan else (), set_right),
            beats_fixed=beats_fixed,
            rows=len(self._asked),
            judges=tuple(map(study.judge, sorted(ends))),
            detours=detours,
            miss_costs=self._problem.stakes.costs,
            trail=_trail(folds, frontier, rows[self._asked]),
        )

    def _studied(self, seen: Integers, splits: Sequence[Split]) -> SourceTrials:
        self._report(0, self._studies_done)
        study = SourceTrials(self._problem, seen, splits)
        for done, _ in enumerate(study.try_sets(), 1):
            self._report(min(done, self._n_sets), self._studies_done)
        self._studies_done += 1
        return study

    def _report(self, sets_done: int, fold: int) -> None:
        each, n_folds = self._n_sets + 1, len(self._nested)
        note = f"measuring, fold {fold} of {n_folds}" if fold else "trying sets of sources"
        self._monitor.report(Progress(STAGE, fold * each + sets_done, (n_folds + 1) * each, note))

    def _singles(self, study: SourceTrials) -> list[Held]:
        each = (completed([i], self._sources) for i, own in enumerate(self._sources) if own.price)
        return [held for held in dict.fromkeys(each) if held in study.trials]

    def _measured(
        self, seen: Integers, asked: Integers, inner: list[Split], wanted: _Wanted
    ) -> tuple[_Fold, list[Floats]]:
        """Whether each asked row is right under each way of choosing, repeated without it."""
        study = self._studied(seen, inner)
        search = RouteSearch(study, self._monitor)
        plans = dict.fromkeys(search.plans([*wanted.budgets, wanted.budgets[-1] / NEARLY_ALL]))
        fold = _Fold(study, asked, dict(sorted({search.spend(p): p for p in plans}.items())))
        return fold, [
            fold.right_at(wanted.spends),
            fold.right([search.fixed(spend) for spend in wanted.spends]),
            fold.right([search.fixed(price) for price in wanted.set_prices]),
            fold.right([fixed_plan(held) for held in wanted.singles]),
            fold.right([fixed_plan(self._problem.everything)]),
        ]

    def _rising(self, right: Floats) -> Floats:
        """Neighbours that luck has put out of order share their figures, which flatters neither."""
        starts = isotonic_regression(self._evidence.mean(right)).blocks
        sizes = np.diff(starts)
        return np.repeat(np.add.reduceat(right, starts[:-1], axis=1) / sizes, sizes, axis=1)

    def _cheapest_of_the_best(self, right: Floats) -> int:
        """The first column that is not clearly worse than the last."""
        # As if two more rows had gone each way, so that three lucky rows prove nothing.
        shortfalls = self._evidence.estimate(right[:, -1:] - right, pseudo_rows=5)
        return int(shortfalls.is_above_zero(CLEARLY).argmin())

    def _point(self, name: str, spend: float, right: Floats, held: Iterable[int]) -> Point:
        """Only rows that really had these sources count in the interval."""
        real, right = self._problem.inputs.real, np.ascontiguousarray(right)
        share, y = 1.0, self._problem.y
        for had in [] if real is None else real[:, list(held)].T:
            # Kish's design effect, where some classes had it more often than others.
            rates = (np.bincount(y, had) + had.mean()) / (np.bincount(y) + 1)
            share = min(share, 1 / np.mean(1 / rates[y].clip(1e-6)))
        accuracy = float(np.clip(self._evidence.mean(right), 0, 1))
        low, high = map(float, wilson(accuracy, self._evidence.effective_rows(right) * share))
        return Point(name, spend, accuracy, (low, high))

    def _set_point(self, held: Held, right: Floats) -> Point:
        return self._point(self._wording.names(held), price_of(held, self._sources), right, held)

    def _model_alone(self, model: int, name: str) -> Point:
        givers = [i for i, source in enumerate(self._sources) if model in source.models]
        right = self._problem.inputs.answers[self._asked, model] == self._problem.y[self._asked]
        return self._point(
            name, price_of(with_needs(givers, self._sources), self._sources), right, givers
        )

    def _route(self, study: SourceTrials, search: RouteSearch, plan: Moves, point: Point) -> Route:
        takers, n = search.takers(plan), len(study.y)
        stakes = self._problem.stakes.rows(study.rows)
        last, weights, mean = last_moves(takers, n), stakes.weights(study.y), stakes.counted(n).mean
        numbers = np.arange(len(plan) + 1)[:, None]
        stops = numbers == last
        ends = [(), *(move.end for move in plan)]
        is_right = np.array([search.held_out[held].answers == study.y for held in ends])
        # Here judges that never saw a row send it on: one that did is unsure where it was wrong.
        unseen = numbers == last_moves(walk(plan, search.values, search.held_out.__getitem__), n)
        counted_in = np.where(unseen.any(axis=1, keepdims=True), unseen, stops)
        shares = (is_right * counted_in) @ weights / np.maximum(counted_in @ weights, 1e-300)
        right = _meeting(point.accuracy, shares, stops @ weights)
        outcomes = [
            (float(mean(own)), float(share) if own.any() else None)
            for own, share in zip(stops, right, strict=True)
        ]
        start = Step(None, (), self._wording.start(plan), 1.0, *outcomes[0])
        steps = [start] if start.stopping else []
        for i, move in enumerate(plan):
            buys = in_order(set(move.end) - set(move.start), self._sources)
            sentence, share = self._wording.move(plan, i), float(mean(takers[i]))
            steps.append(Step(move, buys, sentence, share, *outcomes[i + 1]))
        return Route(point.spend, point.accuracy, point.interval, tuple(steps))


def _trail(folds: Sequence[_Fold], frontier: Sequence[Route], rows: Integers) -> Trail:
    places: dict[Held, int] = {}

    def ends_of(fold: _Fold, route: Route) -> Integers:
        sets, ends = fold.ends(route.plan if route.is_fixed_set else fold.nearest(route.spend))
        return np.array([places.setdefault(held, len(places)) for held in sets], np.int16)[ends]

    order = np.argsort(rows)
    ends = np.array([np.concatenate([ends_of(f, route) for f in folds]) for route in frontier])
    chances = np.array([np.vstack([f.chances(held) for f in folds]) for held in places], np.float16)
    # Chances that no route ends with would be most of a saved run.
    chances *= np.array([(ends == i).any(axis=0) for i in range(len(places))])[..., None]
    return Trail(rows[order], tuple(places), ends[:, order], chances[:, order])


def _meeting(accuracy: float, shares: Floats, at_stake: Floats) -> Floats:
    """Each step's share right, moved in proportion until together they make `accuracy`.

    These rows chose the steps' bars, which flatters them. `accuracy` has no such flattery.
    """
    overall = shares @ at_stake / at_stake.sum()
    # A step has more luck in it the nearer it is to a toss-up.
    for room in (shares * (1 - shares), shares if accuracy < overall else 1 - shares):
        if total := room @ at_stake / at_stake.sum():
            moved = shares + (accuracy - overall) * room / total
            if ((moved >= 0) & (moved <= 1)).all():
                return moved
    return shares


def _sample(n_rows: int, stakes: Stakes, seed: int) -> Integers:
    """All the rows or, of very many, the latest or a random sample."""
    order = np.random.default_rng(seed).random(n_rows) if stakes.times is None else -stakes.times
    return np.sort(np.argsort(order, kind="stable")[:MOST_ROWS])


def _splits(y: Integers, stakes: Stakes, seed: int) -> list[Split]:
    units, noun = stakes.n_units(len(y)), "row" if stakes.groups is None else "group"
    spare = 0
    if stakes.times is not None:
        units, noun, spare = len(np.unique(stakes.times)), "different moment", 1
    if units < LEAST_FOLDS + spare:
        raise DstuiError(
            f"A route cannot be measured on {counted(units, noun)}. "
            f"Give it at least {LEAST_FOLDS + spare}."
        )
    n_folds = 4 if len(y) > MANY_ROWS and stakes.times is None else 5
    return list(stakes.deal(y, min(n_folds, units - spare), 1, seed).splits())


def _within(seen: Integers, splits: Sequence[Split]) -> list[Split]:
    inner = [
        (taught[np.isin(taught, seen)], asked[np.isin(asked, seen)]) for taught, asked in splits
    ]
    return [(taught, asked) for taught, asked in inner if len(taught) and len(asked)]


def _budgets(dearest: float, others: Sequence[float]) -> list[float]:
    budgets = {0.0, dearest, *(own for own in others if own <= dearest)}
    if dearest:
        top = int(np.floor(np.log10(dearest)))
        round_ = (float(f"{digits}e{top - power}") for power in (2, 3, 4) for digits in _ROUND)
        budgets |= {own for own in round_ if LEAST_BUDGET * dearest <= own < dearest}
    return sorted(budgets)


def _first_of_each(budgets: Sequence[float], plans: Sequence[Moves]) -> dict[Moves, float]:
    """Each plan, with the least budget that it was chosen for."""
    first: dict[Moves, float] = {}
    for budget, plan in zip(budgets, plans, strict=True):
        first.setdefault(plan, budget)
    return first
