"""Trying sets of sources on held-out rows, and choosing which sets are worth trying."""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations, islice
from typing import Any, Literal

import numpy as np
from scipy import sparse

from dstui.arrays import Floats, Integers
from dstui.decide.route.judge import (
    Blend,
    ColumnTerms,
    Design,
    Judge,
    ModelTerms,
    RouteInputs,
    RowTerms,
)
from dstui.decide.sources import Held, Source, completed, open_to, price_of
from dstui.learners.lightgbm_trees import Trees
from dstui.stakes import Stakes
from dstui.tables.schema import Schema

MOST_SOURCES_IN_FULL = 5
"""Up to so many, every set of them is tried."""
LEAST_GAIN = 0.01
"""The share of the log loss that a second kind of member must save, to be worth its time."""
SINGLE_LINKS = 5
MOST_LINKS = 9
MOST_MODELS_ALONE = 8
_LINKS_OF_A_DETOUR = 3
_BINS = 6
_PRIOR_ROWS = 5.0

Member = Literal["line", "trees"]
Split = tuple[Integers, Integers]


class Problem:
    """The rows to learn from. It remembers the scores of each fit, since folds share many."""

    def __init__(
        self,
        inputs: RouteInputs,
        schema: Schema,
        y: Integers,
        n_classes: int,
        sources: Sequence[Source],
        stakes: Stakes,
        seen_by_studies: Sequence[Integers],
        on_fit: Callable[[], None],
        unused: Collection[int] = (),
    ) -> None:
        self.inputs, self.y, self.n_classes = inputs, y, n_classes
        self.sources, self.stakes, self.nominal = sources, stakes, schema.nominal
        self.everything = tuple(range(len(sources)))
        self.columns = [
            ColumnTerms.of(i, cells, self.nominal[i]) for i, cells in enumerate(inputs.values.T)
        ]
        self.models = [ModelTerms.of(i, inputs) for i in range(inputs.answers.shape[1])]
        self._reading, self._unused = RowTerms(inputs), set(unused)
        self._scores: dict[tuple[Any, ...], Floats] = {}
        self._final: dict[tuple[Any, ...], Any] = {}
        self._seen_by_studies, self._on_fit = seen_by_studies, on_fit

    def open_to(self, held: Held) -> tuple[tuple[int, ...], tuple[int, ...]]:
        columns, models = open_to(held, self.sources, len(self.columns), len(self.models))
        return tuple(i for i in columns if i not in self._unused), models

    def fitted(self, member: Member, held: Held, taught: Integers) -> Any:
        """Those to all rows are kept, to become judges."""
        key = member, self.open_to(held)[: 2 if member == "line" else 1]
        if len(taught) < len(self.y):
            return self._fit(member, held, taught)
        if key not in self._final:
            self._final[key] = self._fit(member, held, taught)
        return self._final[key]

    def paid_for(self, held: Held, rows: Integers) -> Any:
        """What these rows pay for a set, or its price if all pay the same."""
        if self.inputs.paid is None:
            return price_of(held, self.sources)
        paid = self.inputs.paid[rows][:, list(held)]
        return np.where(np.isnan(paid), [self.sources[i].price for i in held], paid).sum(axis=1)

    def _fit(self, member: Member, held: Held, taught: Integers) -> Any:
        self._on_fit()
        if member == "line":
            return self._design(held, taught).fitted(self.y[taught])
        columns = list(self.open_to(held)[0])
        values = self.inputs.values[taught][:, columns]
        return Trees.small(values, self.y[taught], self.n_classes, self.nominal[columns])

    def scores(self, member: Member, held: Held, taught: Integers, asked: Integers) -> Floats:
        """Taught rows may be asked for only if they are all the rows that some study sees."""
        columns, models = self.open_to(held)
        scored = np.ones(len(self.y), dtype=bool)
        scored[taught] = False
        key = member, columns, models if member == "line" else (), np.packbits(scored).tobytes()
        scored |= any(np.array_equal(taught, seen) for seen in self._seen_by_studies)
        if key not in self._scores:
            fit, rows = self.fitted(member, held, taught), np.flatnonzero(scored)
            self._scores[key] = (
                self._design(held, rows).scores(fit)
                if member == "line"
                else fit.scores(self.inputs.values[rows][:, columns])
            ).astype(np.float32)
        return self._scores[key][scored.cumsum()[asked] - 1]

    @cached_property
    def cells(self) -> tuple[Any, Integers]:
        """Cells × rows, where each priced column and model splits the rows; and whose each is."""
        parts, owners, n = [], [], len(self.y)
        for i, source in enumerate(self.sources):
            codes = [binned(self.inputs.values[:, j], self.nominal[j]) for j in source.columns]
            said = [self._reading.said(self.models[j]) for j in source.models]
            codes += [2 * (own.answers.astype(int) + 1) + (own.rank > 0.5) for own in said]
            for own in codes:
                parts.append(sparse.csr_array((np.ones(n), (own, np.arange(n)))))
                owners += [i] * parts[-1].shape[0]
        return sparse.vstack(parts, format="csc"), np.array(owners)

    def _design(self, held: Held, rows: Integers) -> Design:
        return self._reading.design(*self.terms(held), rows, self.n_classes)

    def terms(self, held: Held) -> tuple[tuple[ColumnTerms, ...], tuple[ModelTerms, ...]]:
        columns, models = self.open_to(held)
        return tuple(self.columns[i] for i in columns), tuple(self.models[i] for i in models)


def binned(cells: Floats, is_nominal: bool) -> Integers:
    """0 for a gap."""
    gaps = np.isnan(cells)
    if is_nominal or gaps.all():
        return np.where(gaps, 0, cells + 2).astype(int)
    cuts = np.quantile(cells[~gaps], np.arange(1, _BINS) / _BINS)
    return np.where(gaps, 0, 1 + np.searchsorted(cuts, cells))


@dataclass(frozen=True, eq=False)
class Trial:
    """A set's chances for the study's rows, and each row's log loss."""

    members: tuple[Member, ...]
    blend: Blend
    chances: Floats
    losses: Floats


class SourceTrials:
    """All that is learned from the `seen` rows, by holding out parts of them in `splits`."""

    def __init__(self, problem: Problem, seen: Integers, splits: Sequence[Split]) -> None:
        self.problem, self._seen, self._splits = problem, seen, splits
        self.rows = np.concatenate([asked for _, asked in splits])
        self.y = problem.y[self.rows]
        self._members = self._useful_members()
        self.trials: dict[Held, Trial] = {}

    def try_sets(self) -> Iterator[Held]:
        """Fills `trials`, and gives each set once it is tried."""
        for held in self._sets():
            if held not in self.trials:
                self.trials[held] = self._tried(held, self._members)
                yield held

    def chances(self, held: Held, asked: Integers) -> Floats:
        """By the judge that learns from all the rows that the study sees."""
        trial = self.trials.get(held) or self._tried(held, self._members)
        return trial.blend.chances(self._scores(trial.members, held, self._seen, asked))

    def judge(self, held: Held) -> Judge:
        problem, trial = self.problem, self.trials[held]
        fits = {member: problem.fitted(member, held, self._seen) for member in trial.members}
        parts: Any = fits.get("line"), fits.get("trees"), trial.blend, float(trial.losses.mean())
        return Judge(held, *problem.terms(held), *parts)

    def try_without(self, source: int) -> None:
        """Where only some sets were tried, a few more that can stand in for this source."""
        if len(self.problem.sources) > MOST_SOURCES_IN_FULL:
            for held in islice(self._chain(0.5, source), _LINKS_OF_A_DETOUR):
                self.trials[held] = self.trials.get(held) or self._tried(held, self._members)

    def _scores(
        self, members: Sequence[Member], held: Held, taught: Integers, asked: Integers
    ) -> Floats:
        scores = [self.problem.scores(member, held, taught, asked) for member in members]
        return np.reshape(scores, (len(members), len(asked), self.problem.n_classes))

    def _tried(self, held: Held, members: Sequence[Member]) -> Trial:
        columns, models = self.problem.open_to(held)
        members = tuple(own for own in members if columns or (models and own == "line"))
        scores = np.hstack([self._scores(members, held, *split) for split in self._splits])
        blend = Blend.of(scores, self.y)
        chances = blend.chances(scores).astype(np.float32)
        losses = -np.log(chances[np.arange(len(self.y)), self.y] + 1e-6)
        return Trial(members, blend, chances, losses)

    def _useful_members(self) -> tuple[Member, ...]:
        """Judged with every source in hand."""
        problem = self.problem
        if not problem.open_to(problem.everything)[0]:
            return ("line",)
        choices: list[tuple[Member, ...]] = [("line",), ("trees",), ("line", "trees")]
        if problem.models:
            del choices[1]
        losses = [self._tried(problem.everything, own).losses.sum() for own in choices]
        losses[-1] = losses[-1] * (1 + LEAST_GAIN) + 2
        return choices[int(np.argmin(losses))]

    def _sets(self) -> Iterator[Held]:
        sources = self.problem.sources
        dear = [i for i, source in enumerate(sources) if source.price]
        yield from [(), completed((), sources), self.problem.everything]
        if len(dear) <= MOST_SOURCES_IN_FULL:
            for size in range(1, len(dear)):
                yield from (completed(own, sources) for own in combinations(dear, size))
            return
        yield from self._chain(thrift=1.0)
        yield from self._chain(thrift=0.3)
        ranked = self._best_additions(completed((), sources), thrift=0.0)
        of_models = [i for i in ranked if sources[i].models][:MOST_MODELS_ALONE]
        yield from (completed([i], sources) for i in [*ranked[:2], *of_models])
        if "trees" in self._members:
            yield from self._used_by_trees()

    def _chain(self, thrift: float, without: int = -1) -> Iterator[Held]:
        """Ever larger sets, each adding what promises most for its price to the power `thrift`."""
        sources = self.problem.sources
        held = completed((), sources)
        for link in range(MOST_LINKS):
            if not (ranked := [i for i in self._best_additions(held, thrift) if i != without]):
                return
            if link in (1, 2) and thrift == 1:
                yield completed([*held, *ranked[1:2]], sources)
            held = completed([*held, *ranked[: 1 if link < SINGLE_LINKS else link - 3]], sources)
            yield held

    def _best_additions(self, held: Held, thrift: float) -> list[int]:
        """A cheap guess: the sources whose cells explain more of a set's errors than luck would."""
        sources, chances = self.problem.sources, self.trials[held].chances
        cells, owners = self.problem.cells
        cells = cells[:, self.rows]
        errors = np.eye(self.problem.n_classes)[self.y] - chances
        luck = cells @ errors**2
        room = luck + _PRIOR_ROWS / self.problem.n_classes
        explained = np.bincount(owners, (((cells @ errors) ** 2 - luck) / room).sum(axis=1))
        gains = explained - 2 * np.sqrt(np.bincount(owners, (luck / room).sum(axis=1)))
        worth = {}
        for i in set(np.flatnonzero(gains > 0).tolist()) - set(held):
            price = price_of(set(completed([*held, i], sources)) - set(held), sources)
            worth[i] = gains[i] / max(price, 1e-12) ** thrift
        return sorted(worth, key=lambda i: (-worth[i], i))

    def _used_by_trees(self) -> Iterator[Held]:
        """Columns that tell nothing one by one may tell much together."""
        problem = self.problem
        gains, used = np.zeros(len(problem.columns)), problem.open_to(problem.everything)[0]
        gains[list(used)] = problem.fitted("trees", problem.everything, self._seen).gains
        gains = np.array([gains[list(own.columns)].sum() for own in problem.sources])
        ranked = np.argsort(-gains, kind="stable")[: (gains > LEAST_GAIN * gains.max()).sum()]
        yield from (completed(ranked[:size].tolist(), problem.sources) for size in (2, 3, 5, 9))
