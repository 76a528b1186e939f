"""Finding the best plan for each spend, from the held-out chances of each set of sources.

For one exchange rate between price and mistakes, moves are chosen from the largest set down. They
are then chosen again for just the rows that reach them, where they may branch on what is known.
Between the spends that the rates give, the bar of one move is turned until the spend is met.
"""

from collections.abc import Iterator, Sequence
from copy import copy
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse

from dstui.arrays import Floats, Integers, Mask
from dstui.decide.route.routes import Detour
from dstui.decide.route.steps import (
    ALWAYS,
    ANSWER,
    DOUBT,
    Condition,
    Move,
    Moves,
    Opinion,
    fixed_plan,
    last_moves,
    walk,
)
from dstui.decide.route.study import SourceTrials
from dstui.decide.sources import Held, price_of
from dstui.progress import Monitor

REAL_SHARE = 0.3
"""Of a row's loss. The rest is the loss that its chances expect, which has less luck in it."""
UNKNOWN_LOSS = 0.1
"""In mistakes, for buying a source on a row of a kind that the log never put to it."""
MOVE_WORTH = (1.0, 0.0002)
"""What a move must save: so many mistakes, and so many more for each row."""
TO_BUY = 0.025
"""The significance level at which some set must beat buying nothing."""
# In standard errors.
TO_MOVE = 1.0
TO_BRANCH = 0.8
"""Times what luck gives the best of all the conditions tried."""
MOST_BRANCHES = 6
MOST_RATES = 16
NEARLY_ALL = 0.93
"""A plan that spends less of its budget than this must be better by more than a move's worth."""
_DETOUR_RATES = 5
_DETOUR_SPENDS = np.geomspace(0.02, 1, 50)
"""As shares of the dearest, each within 9% of the next."""
_DETOUR_SLACK = 0.003
"""The share of the rows that the advised detour may get wrong beyond the best one."""
_LEAST_RATE = 0.003
_CUTS = 12
_BANDS = 10
_DIGITS = np.r_[np.arange(10, 30, 0.5), np.arange(30, 100)]


@dataclass(frozen=True, eq=False)
class _Ending:
    """What becomes of each row: its loss with the price at the going rate, and its real cost."""

    loss: Floats
    real: Floats

    def unless(self, taken: Mask, other: "_Ending") -> "_Ending":
        return _Ending(
            np.where(taken, other.loss, self.loss), np.where(taken, other.real, self.real)
        )


class RouteSearch:
    _most_rates = MOST_RATES

    def __init__(self, study: SourceTrials, monitor: Monitor) -> None:
        problem, self._monitor = study.problem, monitor
        stakes, self._n = problem.stakes.rows(study.rows), len(study.rows)
        self.values = np.asfortranarray(problem.inputs.values[study.rows])
        self._problem, self._groups = problem, stakes.groups
        weights = stakes.weights(study.y)
        self._unit = float(weights.mean())
        self._worth = self._unit * (MOVE_WORTH[0] + MOVE_WORTH[1] * self._n)
        self._sets = sorted(study.trials, key=lambda held: (len(held), held))
        gains = [study.trials[()].losses - study.trials[held].losses for held in self._sets]
        # Judges that all fall back on the class shares differ by rounding, which is no gain.
        evidence = stakes.counted(self._n)
        if not any(g.sum() > 1 and evidence.estimate(g).is_above_zero(TO_BUY) for g in gains):
            self._sets = [()]
        self._prices = {held: price_of(held, problem.sources) for held in self._sets}
        sizes = stakes.counted(self._n).weights
        self._paid = {h: problem.paid_for(h, study.rows) * sizes / sizes.mean() for h in self._sets}
        self._onward = {held: _next_larger(held, self._sets) for held in self._sets}
        decades = np.arange(-5, 2) + int(np.floor(np.log10(self._unit)))
        bars = [float(f"{digits}e{power - 1}") for power in decades for digits in _DIGITS]
        self._bars = np.array([ALWAYS, *bars])
        self.opinions: dict[Held, Opinion] = {}
        self.held_out: dict[Held, Opinion] = {}
        self._stops: dict[Held, _Ending] = {}
        self._levels: dict[Held, Integers] = {}
        self._forks: dict[Held, _Forks] = {}
        unknown = None if problem.inputs.unknown is None else problem.inputs.unknown[study.rows]
        for held in self._sets:
            own = self.held_out[held] = Opinion.of(study.trials[held].chances, stakes)
            real = weights * (own.answers != study.y)
            loss = REAL_SHARE * real + (1 - REAL_SHARE) * own.doubts * sizes
            if unknown is not None:
                loss += UNKNOWN_LOSS * weights * unknown[:, list(held)].any(axis=1)
            self._stops[held] = _Ending(loss, real)
            # Rows take the moves that the final judge would send them on. The folds' judges would
            # spread like rows across a bar, and so misjudge the spend. Losses are held out.
            self.opinions[held] = Opinion.of(study.chances(held, study.rows), stakes)
            doubts = self.opinions[held].doubts
            # The highest bar that each row's doubt is over.
            self._levels[held] = np.searchsorted(self._bars, doubts) - 1

    def detour(self, source: int) -> Detour:
        """The corners of the frontier without this source."""
        other = copy(self)
        other._sets = [held for held in self._sets if source not in held]
        other._onward = {held: _next_larger(held, other._sets) for held in other._sets}
        other._prices, other._most_rates = {h: self._prices[h] for h in other._sets}, _DETOUR_RATES
        vars(other).pop("corners", None)
        singles = sorted(filter(None, other._prices.values()))[:1]
        budgets = sorted({*singles, *(max([other.dearest(), *singles]) * _DETOUR_SPENDS)})
        by_spend = {other.spend(plan): plan for plan in other.plans([b * 1.001 for b in budgets])}
        spends = sorted(by_spend)
        losses = np.array([other._ends(by_spend[spend])[1].mean() for spend in spends])
        default = int((losses <= losses.min() + _DETOUR_SLACK * self._unit).argmax())
        return Detour(source, tuple(by_spend[spend] for spend in spends), tuple(spends), default)

    def fixed(self, budget: float) -> Moves:
        """The best set to buy for every row."""
        paid = [source.price > 0 for source in self._problem.sources]
        losses = {
            held: self._stops[held].loss.sum() + self._worth * sum(paid[i] for i in held)
            for held in self._sets
            if self._prices[held] <= budget
        }
        return fixed_plan(min(losses, key=losses.__getitem__))

    def plans(self, budgets: Sequence[float]) -> list[Moves]:
        """The best plan within each budget."""
        limits = np.array(budgets) * (1 + 1e-9)
        best, plans = np.full(len(limits), np.inf), [fixed_plan(())] * len(limits)
        for plan, turned, spends, losses in self._candidates():
            at = np.searchsorted(-spends, -limits).clip(max=len(spends) - 1)
            loss = losses[at] + self._worth * (len(plan) + 1.5 * (spends[at] < NEARLY_ALL * limits))
            for i in np.flatnonzero((spends[at] <= limits) & (loss < best - 1e-9)):
                best[i] = loss[i]
                plans[i] = plan if turned is None else _with_bar(plan, turned, self._bars[at[i]])
        tidied = {plan: self._tidied(plan) for plan in set(plans)}
        return [tidied[plan] for plan in plans]

    def spend(self, plan: Moves) -> float:
        return round(float(self._ends(plan)[0].mean()), 12)

    def dearest(self) -> float:
        """The spend beyond which more buys next to nothing."""
        losses = {plan: self._ends(plan)[1].sum() for plan in self.corners}
        enough = min(losses.values()) + self._worth
        return min(self.spend(plan) for plan, loss in losses.items() if loss <= enough)

    def takers(self, plan: Moves) -> list[Mask]:
        return walk(plan, self.values, self.opinions.__getitem__)

    @cached_property
    def corners(self) -> list[Moves]:
        """The best plans at several exchange rates, each rate taken from the widest gap left."""
        if not (dearest := max(self._prices.values())):
            return [self.fixed(0)]
        found: dict[Moves, tuple[float, float]] = {}

        def point(plan: Moves) -> tuple[float, float]:
            spends, losses = self._ends(plan)
            return found.setdefault(plan, (spends.mean(), losses.mean()))

        gaps = [(point(()), point(self._solved(_LEAST_RATE * self._unit / dearest)))]
        for _ in range(self._most_rates):
            gaps = [(low, high) for low, high in gaps if high[0] > low[0] and high[1] < low[1]]
            if not gaps:
                break
            gaps.sort(key=lambda gap: (gap[1][0] - gap[0][0]) * (gap[0][1] - gap[1][1]))
            low, high = gaps.pop()
            middle = point(self._solved((low[1] - high[1]) / (high[0] - low[0])))
            if low[0] < middle[0] < high[0]:
                gaps += [(low, middle), (middle, high)]
        return list(found)

    def _candidates(self) -> Iterator[tuple[Moves, int | None, Floats, Floats]]:
        """A plan, the move whose bar is turned, and the falling spend and the loss at each bar."""
        shortened = [plan[:size] for plan in self.corners for size in range(1, len(plan) + 1)]
        for plan in dict.fromkeys([*map(fixed_plan, self._sets), *shortened]):
            spends, losses = self._ends(plan)
            yield plan, None, spends.mean(keepdims=True), losses.sum(keepdims=True)
        turnable = [(_with_bar(plan, i, ALWAYS), i) for plan in shortened for i in range(len(plan))]
        for plan, i in dict.fromkeys(turnable):
            self._monitor.check()
            levels, shut = self._levels[plan[i].start], self._ends(_with_bar(plan, i, np.inf))
            spends, losses = (
                none.sum() + self._over_bars(levels, every - none)
                for none, every in zip(shut, self._ends(plan), strict=True)
            )
            yield plan, i, np.minimum.accumulate(spends / self._n), losses

    def _ends(self, plan: Moves) -> tuple[Floats, Floats]:
        """What each row pays, and what it loses."""
        last, ends = last_moves(self.takers(plan), self._n), [(), *(move.end for move in plan)]
        at = last * self._n + np.arange(self._n)
        paid = np.concatenate([self._paid[held] for held in ends])
        return paid.take(at), np.concatenate([self._stops[held].loss for held in ends]).take(at)

    def _tidied(self, plan: Moves) -> Moves:
        """Without moves that no row takes, or bars that stop no row."""
        takers, kept = self.takers(plan), []
        for i, move in enumerate(plan):
            if takers[i].any():
                is_idle = (self.takers(_with_bar(plan, i, ALWAYS))[i] == takers[i]).all()
                kept.append(replace(move, bar=ALWAYS) if is_idle else move)
        if kept and all(move.is_for_all for move in kept):
            return fixed_plan(kept[-1].end)
        return tuple(kept)

    def _solved(self, rate: float) -> Moves:
        self._monitor.check()
        stops = {
            held: _Ending(stop.loss + rate * self._paid[held], stop.real)
            for held, stop in self._stops.items()
            if held in self._onward
        }
        everyone, chosen = np.ones(self._n, dtype=bool), dict[Held, list[Move]]()
        for _ in range(2):
            endings: dict[Held, _Ending] = {}
            for held in reversed(self._sets):
                moves = chosen.get(held)
                if moves is None:
                    moves = self._best_move(held, (), everyone, stops[held], endings)
                endings[held] = self._after(moves, stops[held], endings)
            arrived: dict[Held, Mask] = {(): everyone}
            chosen = {}
            for held in filter(arrived.__contains__, self._sets):
                chosen[held] = self._branches(held, arrived[held], stops[held], endings)
                for move in chosen[held]:
                    taken = arrived[held] & move.taken(self.values, self.opinions[held])
                    arrived[move.end] = arrived.get(move.end, ~everyone) | taken
        return tuple(move for moves in chosen.values() for move in moves)

    def _after(self, moves: list[Move], stop: _Ending, endings: dict[Held, _Ending]) -> _Ending:
        for move in moves:
            stop = stop.unless(
                move.taken(self.values, self.opinions[move.start]), endings[move.end]
            )
        return stop

    def _best_move(
        self,
        held: Held,
        conditions: tuple[Condition, ...],
        rows: Mask,
        stop: _Ending,
        endings: dict[Held, _Ending],
    ) -> list[Move]:
        """For these rows, one move or none."""
        levels, best, most = self._levels[held], [], self._worth
        for end in self._onward[held]:
            gains = self._over_bars(levels, (stop.loss - endings[end].loss) * rows)
            gains[0] += self._worth / 4  # a bar must earn its place too
            level = int(gains.argmax())
            if gains[level] > most:
                mended = (stop.real - endings[end].real) * (rows & (levels >= level))
                if self._is_clear(mended, TO_MOVE):
                    best = [Move(held, end, float(self._bars[level]), conditions)]
                    most = gains[level]
        return best

    def _branches(
        self, held: Held, rows: Mask, stop: _Ending, endings: dict[Held, _Ending]
    ) -> list[Move]:
        """One move for all the rows, unless it clearly pays to tell them apart."""
        if not self._onward[held]:
            return []
        if held not in self._forks:
            self._forks[held] = self._forks_of(held)
        gains = np.column_stack([stop.loss - endings[end].loss for end in self._onward[held]])
        waiting = [(tuple[Condition, ...](), rows, self._best_move(held, (), rows, stop, endings))]
        settled: list[list[Move]] = []
        while waiting:
            conditions, rows, whole = waiting.pop(0)
            has_room = len(settled) + len(waiting) + 2 <= MOST_BRANCHES
            fork = self._forks[held].best(gains * rows[:, None], self._worth) if has_room else None
            if fork:
                sides = []
                for side in (fork, replace(fork, holds=False)):
                    own = (*conditions, side)
                    met = rows & side.met(self.values, self.opinions[held])
                    sides.append((own, met, self._best_move(held, own, met, stop, endings)))
                before = self._after(whole, stop, endings)
                after = self._after([*sides[0][2], *sides[1][2]], stop, endings)
                saved = (before.loss - after.loss) * rows
                # The loss has a share of the luck in real mistakes, and is judged by all of it.
                luck = self._luck(saved + (1 - REAL_SHARE) * (before.real - after.real) * rows)
                if saved.sum() > max(2 * self._worth, TO_BRANCH * self._forks[held].by_luck * luck):
                    waiting += sides
                    continue
            settled.append(whole)
        return [move for moves in settled for move in moves]

    def _forks_of(self, held: Held) -> "_Forks":
        problem, opinion = self._problem, self.opinions[held]
        columns = [
            (i, self.values[:, i], bool(problem.nominal[i])) for i in problem.open_to(held)[0]
        ]
        return _Forks(
            [(ANSWER, opinion.answers, True), (DOUBT, opinion.doubts, False), *columns],
            opinion.doubts,
        )

    def _over_bars(self, levels: Integers, amounts: Floats) -> Floats:
        """For each bar, the sum over the rows that are over it."""
        return np.bincount(levels, amounts, len(self._bars))[::-1].cumsum()[::-1]

    def _luck(self, gains: Floats) -> float:
        """The standard error of a sum, were there nothing to gain."""
        summed = gains if self._groups is None else np.bincount(self._groups, gains)
        return float(np.sqrt(summed @ summed))

    def _is_clear(self, gains: Floats, errors: float) -> bool:
        return bool(gains.sum() > errors * self._luck(gains))


class _Forks:
    """The conditions that could tell rows apart, all judged at once on coarse bands of doubt."""

    def __init__(self, columns: list[tuple[int, Any, bool]], doubts: Floats) -> None:
        n = len(doubts)
        bands = np.searchsorted(np.quantile(doubts, np.arange(1, _BANDS) / _BANDS), doubts)
        self._conditions: list[Condition] = []
        cells, blocks = [bands], [np.ones((1, 1))]
        for column, own, is_nominal in columns:
            marks = _marks(own, is_nominal)
            if not len(marks):
                continue
            places = np.searchsorted(marks, own)
            if is_nominal:
                places[~np.isin(own, marks)] = len(marks)
            cells.append((sum(block.shape[1] for block in blocks) + places) * _BANDS + bands)
            blocks.append((np.eye if is_nominal else np.tri)(len(marks), len(marks) + 1))
            self._conditions += [Condition(column, float(mark), is_nominal) for mark in marks]
        self.by_luck = np.sqrt(2 * np.log(len(self._conditions) + 1))
        self._sums = sparse.block_diag(blocks, format="csr")
        places = np.column_stack(cells).ravel(), np.arange(n + 1) * len(cells)
        shape = self._sums.shape[1] * _BANDS, n
        self._cells = sparse.csc_array((np.ones(n * len(cells)), *places), shape)

    def best(self, gains: Floats, least: float) -> Condition | None:
        """`gains` is rows × moves."""
        if not self._conditions:
            return None
        sums = self._sums @ (self._cells @ gains).reshape(self._sums.shape[1], -1)
        over = sums.reshape(len(sums), _BANDS, -1)[:, ::-1].cumsum(axis=1)
        met, unmet = (
            own.reshape(len(own), -1).max(axis=1).clip(0) for own in (over, over[0] - over)
        )
        gained = (met + unmet)[1:] - met[0]
        return self._conditions[gained.argmax()] if gained.max() > least else None


def _marks(cells: Any, is_nominal: bool) -> Floats:
    """The values worth comparing with, rising."""
    known = cells[~np.isnan(cells)]
    values, counts = np.unique(known, return_counts=True)
    if len(values) < 2:
        return np.empty(0)
    if is_nominal:
        return np.sort(values[np.argsort(-counts, kind="stable")[: 2 * _CUTS]])
    if len(values) <= _CUTS:
        return np.asarray(values[:-1])
    cuts = np.quantile(known, np.arange(1, _CUTS) / _CUTS)
    reach = (cuts[-1] - cuts[0]) or (values[-1] - values[0])
    return np.unique(cuts.round(2 - int(np.floor(np.log10(reach)))))


def _with_bar(plan: Moves, i: int, bar: float) -> Moves:
    return (*plan[:i], replace(plan[i], bar=float(bar)), *plan[i + 1 :])


def _next_larger(held: Held, sets: Sequence[Held]) -> list[Held]:
    """The sets that hold it and more, with no other set between."""
    larger = [other for other in sets if set(held) < set(other)]
    return [own for own in larger if not any(set(other) < set(own) for other in larger)]
