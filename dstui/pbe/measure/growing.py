"""Choosing ever larger sets of columns from some rows alone."""

from collections.abc import Sequence
from itertools import islice

import numpy as np

from dstui.arrays import Floats, Integers
from dstui.pbe.cells import Columns
from dstui.pbe.constraints import Constraints
from dstui.pbe.measure.model import (
    BOTH,
    KINDS,
    LINE,
    SHARES_ALONE,
    TREES,
    RealModel,
    Validation,
    drawn,
)
from dstui.pbe.study import FOLDS, Study
from dstui.progress import Monitor

CONTESTED_SIZES = 5  # past so many optional columns, the likeliest is added without a trial
MOST_ROWS = 4_000
FEW_ROWS = 1_000  # below this, how the folds fall matters, so close rivals meet on other folds too
REMATCHES, FINALISTS, CLOSE = 2, 3, 0.03
UNTRIED_BLENDS = np.array([[0.5, 0.5, 0], [1, 0, 0], [0, 1, 0]])
WORTH_BUYING = 0.002  # the least gain in skill, so that a free column of noise is not the best buy

BINS = 8
PRIOR_ROWS = 5.0
LEAST_NEW_SHARE = 0.01  # of a column's spread, so that a near copy of those chosen gains nothing


class Grower:
    """At each size, a few sets are tried on folds of the `seen` rows, and the best one is kept.

    They are the set so far with each of its likeliest additions, the columns that the trees find
    most important, and the `proposals` of that size.
    """

    def __init__(
        self,
        study: Study,
        seen: Integers,
        constraints: Constraints,
        proposals: Sequence[Columns],
        examples: int,
        monitor: Monitor,
    ) -> None:
        self.model = RealModel(study, seen)
        self._constraints = constraints
        self._proposals = [columns for columns in proposals if constraints.allows(columns)]
        rows = drawn(seen, study.rows.y, MOST_ROWS, study.random("choosing rows"))
        splits = study.rows.inner_splits(rows, FOLDS, study.seed)
        self._has_trials = bool(splits)
        # With one group or moment nothing can be held out, and the rows must score themselves.
        self._validation = Validation(
            study, self.model, splits or [(rows, rows)], examples, monitor, quick=True
        )
        can_differ = splits and len(rows) < FEW_ROWS and study.rows.stakes.times is None
        seeds = study.random("rematches").integers(2**31, size=REMATCHES if can_differ else 0)
        dealings = (study.rows.inner_splits(rows, FOLDS, seed) for seed in seeds.tolist())
        self._rematches = [
            Validation(study, self.model, other, examples, monitor, quick=True)
            for other in dealings
        ]
        self._guesses = ColumnGuesses(self.model, self._validation.asked, self._validation.weights)
        self._importances = self.model.importances(constraints.permitted, rows)

    def blends(self, columns: Columns) -> Floats:
        """One for each kind of model."""
        if not columns:
            return np.tile(SHARES_ALONE, (len(KINDS), 1))
        return self._validation.trial(columns).blends if self._has_trials else UNTRIED_BLENDS

    def best(self, chosen: Columns, size: int) -> Columns:
        """The best set of `size` columns that follows `chosen`, or fewer if the budget is spent."""
        by_line, by_steps = self._guesses.gains(chosen, self._validation.trial(chosen).errors)
        rivals = [columns for columns in self._proposals if len(columns) == size]
        if size - len(self._constraints.required) > CONTESTED_SIZES:
            # Far from the start, errors are mostly luck, so the trees' view counts as much.
            merits = _shares(np.maximum(by_line, by_steps), chosen)
            sets = [self._filled(chosen, merits + _shares(self._importances, chosen), size)]
            sets += rivals[:1]
        else:
            sets = [
                *self._additions(chosen, by_steps, 2),
                *self._additions(chosen, by_line, 2),
                *self._additions(chosen, self._importances, 1),
                self._filled(self._constraints.required, self._importances, size),
                *rivals,
            ]
        largest = max(map(len, sets))
        if largest <= len(chosen):
            return chosen
        sets = [columns for columns in dict.fromkeys(sets) if len(columns) == largest]
        return sets[0] if len(sets) == 1 else self._winner(sets)

    def best_buy(self, chosen: Columns) -> Columns:
        """`chosen` and the column or bundle that adds the most skill for its cost, if any does."""
        constraints, spent = self._constraints, self._constraints.cost(chosen) or 0
        costs = np.array([constraints.cost((*chosen, i)) or 0 for i in range(self.model.width)])
        nominal_fee = 1e-3 * (costs.max() - spent or 1)  # which tells free columns apart
        gains = np.maximum(*self._guesses.gains(chosen, self._validation.trial(chosen).errors))
        sets = self._additions(chosen, gains / (costs - spent + nominal_fee), 3)
        sets += self._additions(chosen, gains, 2)
        added = [i for columns in sets for i in columns if i not in chosen]
        sets += [tuple(sorted({*chosen, *constraints.bundle_of(i)})) for i in added]
        before = self._skill(chosen)
        buys = {
            columns: (self._skill(columns) - before)
            / ((constraints.cost(columns) or 0) - spent + nominal_fee)
            for columns in sets
            if self._skill(columns) > before + WORTH_BUYING
        }
        return max(buys, key=buys.__getitem__, default=chosen)

    def _winner(self, sets: list[Columns]) -> Columns:
        merits = {columns: _merit(self._validation, columns) for columns in sets}
        leaders = sorted(sets, key=lambda columns: -merits[columns])[:FINALISTS]
        close = [columns for columns in leaders if merits[columns] > merits[leaders[0]] - CLOSE]
        if len(close) == 1:
            return close[0]
        return max(close, key=lambda c: merits[c] + sum(_merit(e, c) for e in self._rematches))

    def _skill(self, columns: Columns) -> float:
        return float(self._validation.trial(columns).skills[BOTH])

    def _by_merit(self, chosen: Columns, merits: Floats) -> list[int]:
        unused = (i for i in self._constraints.optional if i not in chosen)
        return sorted(unused, key=lambda i: -merits[i])

    def _additions(self, chosen: Columns, merits: Floats, count: int) -> list[Columns]:
        sets = (tuple(sorted((*chosen, i))) for i in self._by_merit(chosen, merits))
        return list(islice(filter(self._constraints.affordable, sets), count))

    def _filled(self, chosen: Columns, merits: Floats, size: int) -> Columns:
        for i in self._by_merit(chosen, merits):
            if len(chosen) < size and self._constraints.affordable((*chosen, i)):
                chosen = (*chosen, i)
        return tuple(sorted(chosen))


def _merit(validation: Validation, columns: Columns) -> float:
    """A blend can lean on one member, but the user's model may be like the other."""
    return float(validation.trial(columns).skills[[TREES, LINE]].mean())


def _shares(merits: Floats, chosen: Columns) -> Floats:
    """Each other column's merit, as a share of the largest."""
    merits = np.maximum(merits, 0)
    merits[list(chosen)] = 0
    return np.asarray(merits / (merits.max() or 1))


class ColumnGuesses:
    """Each guess is the squared error that a column explains, less what luck would."""

    def __init__(self, model: RealModel, rows: Integers, weights: Floats) -> None:
        self._model, self._weights = model, weights[:, None]
        numbers = model.numbers[rows]
        self._numbers = numbers - numbers.mean(axis=0)
        wide = model.wide.rows(rows)
        cells = list(map(_cells, wide.values.T, wide.schema.nominal))
        sizes = [int(own.max()) + 1 for own in cells]
        self._cells = np.array(cells) + (np.cumsum(sizes) - sizes)[:, None]
        self._cell_source = model.wide_sources.repeat(sizes)

    def gains(self, chosen: Columns, errors: Floats) -> tuple[Floats, Floats]:
        """For each of the table's columns: what a line in it gains, and what steps do."""
        errors = errors * self._weights
        errors = errors - errors.mean(axis=0)
        return self._by_line(chosen, errors), self._by_steps(errors)

    def _by_line(self, chosen: Columns, errors: Floats) -> Floats:
        sources, numbers = self._model.sources, self._numbers
        basis = np.linalg.qr(numbers[:, np.isin(sources, chosen)])[0]
        new = numbers - basis @ (basis.T @ numbers)
        spread = (new**2).sum(axis=0) + LEAST_NEW_SHARE * (numbers**2).sum(axis=0) + 1
        explained = ((new.T @ errors) ** 2).sum(axis=1) - (new**2).T @ (errors**2).sum(axis=1)
        return self._model.by_column(sources, explained / spread)

    def _by_steps(self, errors: Floats) -> Floats:
        cells, copies = self._cells.ravel(), len(self._cells)
        sums = sum(np.bincount(cells, np.tile(of_class, copies)) ** 2 for of_class in errors.T)
        luck = np.bincount(cells, np.tile((errors**2).sum(axis=1), copies))
        explained = (sums - luck) / (np.bincount(cells) + PRIOR_ROWS)
        return self._model.by_column(self._cell_source, explained)


def _cells(column: Floats, nominal: bool) -> Integers:
    gaps = np.isnan(column)
    if nominal or gaps.all():
        return np.where(gaps, 0, column + 2).astype(np.intp)
    known = np.sort(column[~gaps])
    cuts = known[np.arange(1, BINS) * len(known) // BINS]
    return np.where(gaps, 0, 1 + np.searchsorted(cuts, column))
