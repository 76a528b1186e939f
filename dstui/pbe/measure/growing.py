"""Choosing ever larger sets of columns from some rows alone."""

from collections.abc import Sequence
from itertools import islice

import numpy as np

from dstui.arrays import Floats, Integers
from dstui.pbe.cells import Columns
from dstui.pbe.constraints import Constraints
from dstui.pbe.measure.exam import BOTH, KINDS, LINE, SHARES_ALONE, TREES, Exam, drawn
from dstui.pbe.measure.model import RealModel
from dstui.pbe.measure.screening import Screen
from dstui.pbe.study import FOLDS, Study
from dstui.progress import Monitor

CONTESTED_SIZES = 5  # past so many optional columns, the likeliest is added without a trial
MOST_ROWS = 4_000
FEW_ROWS = 1_000  # below this, how the folds fall matters, so close rivals meet on other folds too
REMATCHES, FINALISTS, CLOSE = 2, 3, 0.03
UNTRIED_BLENDS = np.array([[0.5, 0.5, 0], [1, 0, 0], [0, 1, 0]])
WORTH_BUYING = 0.002  # the least gain in skill, so that a free column of noise is not the best buy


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
        self._exam = Exam(
            study, self.model, splits or [(rows, rows)], examples, monitor, quick=True
        )
        can_differ = splits and len(rows) < FEW_ROWS and study.rows.times is None
        seeds = study.random("rematches").integers(2**31, size=REMATCHES if can_differ else 0)
        dealings = (study.rows.inner_splits(rows, FOLDS, seed) for seed in seeds.tolist())
        self._rematches = [
            Exam(study, self.model, other, examples, monitor, quick=True) for other in dealings
        ]
        self._screen = Screen(self.model, self._exam.asked, self._exam.weights)
        self._importances = self.model.importances(constraints.permitted, rows)

    def blends(self, columns: Columns) -> Floats:
        """One for each kind of model."""
        if not columns:
            return np.tile(SHARES_ALONE, (len(KINDS), 1))
        return self._exam.trial(columns).blends if self._has_trials else UNTRIED_BLENDS

    def best(self, chosen: Columns, size: int) -> Columns:
        """The best set of `size` columns that follows `chosen`, or fewer if the budget is spent."""
        by_line, by_steps = self._screen.gains(chosen, self._exam.trial(chosen).errors)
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
        gains = np.maximum(*self._screen.gains(chosen, self._exam.trial(chosen).errors))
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
        merits = {columns: _merit(self._exam, columns) for columns in sets}
        leaders = sorted(sets, key=lambda columns: -merits[columns])[:FINALISTS]
        close = [columns for columns in leaders if merits[columns] > merits[leaders[0]] - CLOSE]
        if len(close) == 1:
            return close[0]
        return max(close, key=lambda c: merits[c] + sum(_merit(e, c) for e in self._rematches))

    def _skill(self, columns: Columns) -> float:
        return float(self._exam.trial(columns).skills[BOTH])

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


def _merit(exam: Exam, columns: Columns) -> float:
    """A blend can lean on one member, but the user's model may be like the other."""
    return float(exam.trial(columns).skills[[TREES, LINE]].mean())


def _shares(merits: Floats, chosen: Columns) -> Floats:
    """Each other column's merit, as a share of the largest."""
    merits = np.maximum(merits, 0)
    merits[list(chosen)] = 0
    return np.asarray(merits / (merits.max() or 1))
