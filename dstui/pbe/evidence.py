"""Held-out evidence for a ranking, by repeating the choice without the rows that judge it."""

import math
from collections.abc import Collection, Sequence
from dataclasses import replace

import numpy as np

from dstui.arrays import Floats
from dstui.pbe.cells import Columns
from dstui.pbe.interval import Estimate, ratio_of
from dstui.pbe.preference import Preference
from dstui.pbe.replay import Credit, Replay
from dstui.pbe.results import Subset
from dstui.pbe.search import MARGIN, Search
from dstui.pbe.stand_ins import StandIns
from dstui.pbe.study import Fold, Study
from dstui.progress import Monitor

# One-sided levels. The folds share rows, which makes a nominal 5% test too eager.
LEADER_DOUBT = 0.01
REFERENCE_DOUBT = 0.001
RUNNER_UP_DOUBT = 0.025
RELEVANCE_DOUBT = 0.005
# A larger subset must lead by one standard error, or by a point where the error is wider than that.
LARGER_DOUBT, LARGER_LEAD = 0.16, 0.01


class Evidence:
    """Replays over all folds. A choice names one subset for each fold.

    `search` saw all rows, and each of the `repeats` only those that its fold learns from. The
    `named` subsets were not chosen from the rows, so they are replayed themselves.
    """

    def __init__(
        self,
        study: Study,
        search: Search,
        repeats: Sequence[Search],
        named: Collection[Columns],
        when: Preference,
        monitor: Monitor,
    ) -> None:
        self._folds, self._monitor = study.folds(monitor), monitor
        held_out = np.concatenate([fold.held_out for fold in self._folds])
        self._units = study.units[held_out]
        self._weights = study.sample.row_weights[held_out]
        random = study.random("replay")
        self._replays = [Replay(fold, when, random) for fold in self._folds]
        self._search, self._named = search, named
        self._values, self._first = search.values(), search.leaders()[0]
        self._best_of_sizes = search.best_of_each_size(1)
        self._stand_ins = [StandIns(repeat) for repeat in repeats]

    def replayed(self, columns: Columns, line: Subset) -> Subset:
        choice = self._choice(columns)
        estimate = self._estimate(self._credits(choice))
        return replace(
            line,
            replay=estimate.mean,
            replay_interval=estimate.interval(0, 1),
            relevant=self._is_relevant(columns),
            chosen_again=None if columns in self._named else choice.count(columns) / len(choice),
        )

    def no_gain(self) -> bool:
        """Neither the first place nor a named subset beats having no columns."""
        none, best = self._always(()), [fold.leader for fold in self._stand_ins]
        return not (
            self._beats(best, none, LEADER_DOUBT)
            or any(self._beats(self._always(s), none, REFERENCE_DOUBT) for s in self._named)
        )

    def too_close(self, first: Columns, second: Columns) -> bool:
        return not self._beats(self._always(first), self._always(second), RUNNER_UP_DOUBT)

    def as_good_as(self, leader: Columns) -> Columns | None:
        """The smallest subset that held-out rows cannot tell from the leader, if any."""
        if leader != self._first:
            return None
        best = [fold.leader for fold in self._stand_ins]
        for columns in self._best_of_sizes:
            if len(columns) >= len(leader):
                break
            choice = [fold.best_up_to(len(columns)) for fold in self._stand_ins]
            lead = self._lead(best, choice)
            if lead.mean <= min(lead.reach(LARGER_DOUBT), LARGER_LEAD):
                return columns
        return None

    def _choice(self, columns: Columns) -> list[Columns]:
        if columns in self._named:
            return self._always(columns)
        if columns == self._first:
            return [fold.leader for fold in self._stand_ins]
        if columns in self._best_of_sizes:
            return [fold.best_of_size(len(columns)) for fold in self._stand_ins]
        behind = self._values[self._first] - self._values[columns]
        return [fold.like(len(columns), behind) for fold in self._stand_ins]

    def _is_relevant(self, columns: Columns) -> bool:
        """Equation 3, tested on held-out rows.

        The level is shared among all the subsets of this size that the search could have picked.
        """
        constraints, rivals = self._search.constraints, 1
        if columns not in self._named:
            rivals = math.comb(len(constraints.optional), len(columns) - len(constraints.required))
        gains = np.concatenate([_uniformity_gains(fold, columns) for fold in self._folds])
        gain = ratio_of(gains * self._weights, self._weights, self._units)
        return gain.is_positive(RELEVANCE_DOUBT / min(max(rivals, 1), 10**30))

    def _always(self, columns: Columns) -> list[Columns]:
        return [columns] * len(self._folds)

    def _beats(self, one: Sequence[Columns], other: Sequence[Columns], doubt: float) -> bool:
        lead = self._lead(one, other)
        return lead.is_positive(doubt) and lead.mean >= MARGIN

    def _lead(self, one: Sequence[Columns], other: Sequence[Columns]) -> Estimate:
        """Paired by row and by draw."""
        differences = [
            Credit(ours.by_row - theirs.by_row, ours.by_draw - theirs.by_draw)
            for ours, theirs in zip(self._credits(one), self._credits(other), strict=True)
        ]
        return self._estimate(differences)

    def _credits(self, choice: Sequence[Columns]) -> list[Credit]:
        self._monitor.check()
        return [fold.credit(columns) for fold, columns in zip(self._replays, choice, strict=True)]

    def _estimate(self, credits: list[Credit]) -> Estimate:
        by_row = np.concatenate([credit.by_row for credit in credits])
        # Neighbouring draws stop at about the same t, so they differ by luck alone.
        from_draws = sum(
            np.mean(np.diff(credit.by_draw) ** 2) / 2 / len(credit.by_draw) for credit in credits
        )
        luck = math.sqrt(from_draws) / self._weights.sum()
        return ratio_of(by_row * self._weights, self._weights, self._units, luck)


def _uniformity_gains(fold: Fold, columns: Columns) -> Floats:
    """For each held-out row, an estimate of U(O|A) − U(O) from its cell-mates among those seen."""
    sample, shares = fold.binned, fold.training.shares
    cell = sample.cells(columns)
    counts = np.zeros((cell.max() + 1, sample.classes))
    np.add.at(counts, (cell[fold.seen], sample.y[fold.seen]), fold.training.row_weights)
    totals = counts.sum(axis=1, keepdims=True)
    # One row's worth of the overall shares, so that the luck of small cells counts for less.
    leaning = ((counts + shares) / (totals + 1) - shares)[cell[fold.held_out]]
    own = leaning[np.arange(len(leaning)), sample.y[fold.held_out]]
    return np.asarray(own - leaning @ shares)
