"""What a simple learner really achieves with a subset, on rows held out from it. Ours."""

import math
from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from dstui.arrays import Floats, Integers
from dstui.evidence import Estimate
from dstui.pbe.cells import Columns
from dstui.pbe.results import Subset
from dstui.pbe.search import MARGIN, SubsetSearch
from dstui.pbe.study import Fold, Study, luck_weights, ratio_of
from dstui.pbe.value import Preference
from dstui.progress import Monitor

MOST_DRAWS = 128
FEWEST_DRAWS = 24
DRAWN_ROWS = 60_000
BATCH = 2**20

UNLISTED_HANDICAP = 0.005  # a stand-in that its own search lists is preferred, within reason
OTHER_SIZE_HANDICAP = 0.02

# One-sided levels. The folds share rows, which makes a nominal 5% test too eager.
LEADER_DOUBT = 0.01
REFERENCE_DOUBT = 0.001
RUNNER_UP_DOUBT = 0.025
RELEVANCE_DOUBT = 0.005
# A larger subset must lead by one standard error, or by a point where the error is wider than that.
LARGER_DOUBT, LARGER_LEAD = 0.16, 0.01


class Credit(NamedTuple):
    """Each held-out row's chance of a correct prediction, and each draw's number of them."""

    by_row: Floats
    by_draw: Floats


class Replay:
    """The learner predicts its cell's majority so far, else the overall majority so far.

    Each draw stops it after t of the fold's training rows, with t spread as the time preference
    says, and asks it about every held-out row. All subsets meet the same draws. When
    mistakes have costs, a row's vote and its credit both count by its class's cost.
    """

    def __init__(self, fold: Fold, when: Preference, random: np.random.Generator) -> None:
        self._fold = fold
        rows, classes = len(fold.seen), fold.binned.classes
        draws = int(DRAWN_ROWS / (1 + when.mean_examples(rows + 1)))
        draws = min(max(draws, FEWEST_DRAWS), MOST_DRAWS)
        quantiles = (np.arange(draws) + 0.5) / draws
        times = np.searchsorted(np.cumsum(when.weights(rows + 1)), quantiles)
        self._starts = np.concatenate([[0], np.cumsum(times)])
        self._draw = np.repeat(np.arange(draws), times)
        picks = [random.choice(rows, t, replace=False, shuffle=False) for t in times.tolist()]
        self._rows = fold.seen[np.concatenate(picks)]
        self._labels = fold.binned.y[self._rows].astype(np.intp)
        overall = np.bincount(self._labels * draws + self._draw, minlength=classes * draws)
        # Less than one example, so that it only breaks ties and fills empty cells.
        self._prior = overall.reshape(classes, draws) / (times + 1)
        weights = fold.binned.weights
        self._weights = np.ones(classes) if weights is None else weights
        self._credits: dict[Columns, Credit] = {}

    def credit(self, columns: Columns) -> Credit:
        if columns not in self._credits:
            self._credits[columns] = self._replayed(columns)
        return self._credits[columns]

    def _replayed(self, columns: Columns) -> Credit:
        fold, (classes, draws) = self._fold, self._prior.shape
        cell = fold.binned.cells(columns)
        taught, asked = np.zeros((2, len(cell)), dtype=bool)
        taught[cell[self._rows]] = asked[cell[fold.held_out]] = True
        # Slot 0 stands for every cell that is not both taught and asked about.
        slot = np.where(taught & asked, np.cumsum(taught & asked), 0)[cell]
        slots = int(slot.max()) + 1
        answers = fold.binned.y[fold.held_out], slot[fold.held_out]
        questions = np.zeros((classes, slots))
        np.add.at(questions, answers, self._weights[answers[0]])
        chances, by_draw = np.zeros((classes, slots)), []
        step = max(BATCH // (classes * slots), 1)
        for first in range(0, draws, step):
            named = self._named(slot, slots, first, min(step, draws - first))
            chances += named.sum(axis=1) / draws
            by_draw.append(np.einsum("cds,cs->d", named, questions))
        return Credit(chances[answers], np.concatenate(by_draw))

    def _named(self, slot: Integers, slots: int, first: int, draws: int) -> Floats:
        """Classes × draws × slots: 1 where the learner names the class. Tied classes share."""
        classes = len(self._prior)
        part = slice(self._starts[first], self._starts[first + draws])
        keys = (self._labels[part] * draws + self._draw[part] - first) * slots
        counts = np.bincount(keys + slot[self._rows[part]], minlength=classes * draws * slots)
        counts = counts.reshape(classes, draws, slots)
        counts[:, :, 0] = 0
        votes = counts + self._prior[:, first : first + draws, None]
        votes *= self._weights[:, None, None]
        named = votes == votes.max(axis=0)
        return named / named.sum(axis=0)


class StandIns:
    """The listed subsets were chosen on all rows, so replaying them flatters them.

    A stand-in is chosen in the same way without one fold, and shows by how much. Only a subset's
    size and its distance below the leader are used to pick it, never its name.
    """

    def __init__(self, search: SubsetSearch) -> None:
        leaders = search.leaders()
        values = search.values()
        self.leader = leaders[0]
        self._subsets = [columns for columns in values if columns]
        self._behind = values[self.leader] - np.array([values[s] for s in self._subsets])
        self._sizes = np.array([len(columns) for columns in self._subsets])
        listed = set(leaders)
        self._unlisted = np.array([columns not in listed for columns in self._subsets])

    def best_of_size(self, size: int) -> Columns:
        return self._subsets[np.lexsort((self._behind, np.abs(self._sizes - size)))[0]]

    def best_up_to(self, size: int) -> Columns:
        return self.leader if len(self.leader) <= size else self.best_of_size(size)

    def like(self, size: int, behind: float) -> Columns:
        distance = (
            np.abs(self._behind - behind)
            + UNLISTED_HANDICAP * self._unlisted
            + OTHER_SIZE_HANDICAP * np.abs(self._sizes - size)
        )
        return self._subsets[int(np.argmin(distance))]


class Replays:
    """Replays over all folds. A choice names one subset for each fold.

    `search` saw all rows, and each of the `repeats` only those that its fold learns from. The
    `named` subsets were not chosen from the rows, so they need no stand-ins.
    """

    def __init__(
        self,
        study: Study,
        search: SubsetSearch,
        repeats: Sequence[SubsetSearch],
        named: Collection[Columns],
        when: Preference,
        monitor: Monitor,
    ) -> None:
        self._study = study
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
        estimate = self._without_luck(columns, choice)
        is_fair = len(choice) > 1 or choice == [columns]  # one fold cannot show luck
        return replace(
            line,
            replay=estimate.mean if is_fair else None,
            replay_interval=estimate.within(0, 1) if is_fair else None,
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
        return bool(gain.is_above_zero(RELEVANCE_DOUBT / min(max(rivals, 1), 10**30)))

    def _always(self, columns: Columns) -> list[Columns]:
        return [columns] * len(self._folds)

    def _beats(self, one: Sequence[Columns], other: Sequence[Columns], doubt: float) -> bool:
        lead = self._lead(one, other)
        return bool(lead.is_above_zero(doubt) and lead.mean >= MARGIN)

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

    def _without_luck(self, columns: Columns, choice: Sequence[Columns]) -> Estimate:
        """The subset's own replay, less any luck that its stand-ins show."""
        own, fair = self._credits(self._always(columns)), []
        lucks = luck_weights(self._study, self._folds, choice)
        for fold, credit, luck in zip(self._replays, own, lucks, strict=True):
            by_row, by_draw = zip(credit, *map(fold.credit, luck), strict=True)
            shares = [1, *(-weight for weight in luck.values())]
            fair.append(Credit(np.dot(shares, by_row), np.dot(shares, by_draw)))
        lower = min(map(self._estimate, (own, fair)), key=lambda estimate: estimate.mean)
        return replace(lower, mean=max(lower.mean, 0))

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
