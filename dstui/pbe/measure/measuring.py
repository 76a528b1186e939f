"""Skill by number of columns, with the choosing repeated inside the folds; and the advice."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from dstui.arrays import Floats
from dstui.evidence import Estimate
from dstui.pbe.cells import Columns
from dstui.pbe.constraints import Constraints
from dstui.pbe.measure.growing import Grower
from dstui.pbe.measure.model import BOTH, LINE, TREES, Validation, gain
from dstui.pbe.results import Measured, MeasuredSet
from dstui.pbe.study import FOLDS, Fold, Split, Study, luck_weights
from dstui.progress import Monitor, Progress

EVERY_SIZE = 8  # optional columns; past it, sizes grow by half, and only while none will do
MOST_COLUMNS = 100
SMALL_TABLE = 3_000
SKILL_DOUBT = 0.025
WORSE_DOUBT = 0.05
# A loss of skill below the first is too small to matter. One above the second is too large to
# risk, even where the rows are too few to prove it.
SLIGHT_LOSS, LARGE_LOSS = 0.01, 0.015


@dataclass(frozen=True, eq=False)
class Candidate:
    """A set chosen on all rows, and its held-out losses without the luck of that choice.

    The advice goes by `losses`, which allow for as much luck as a fold's choice has. A choice on
    all rows has less, and `likely_losses` are the ones to show. Each fold's are kinds of model ×
    draws × rows. `choices` has the set that each fold chose in its place.
    """

    columns: Columns
    losses: list[Floats]
    likely_losses: list[Floats]
    choices: Sequence[Columns]


class Measuring:
    """`proposals` has PBE's subsets from all rows, and then those from each fold's."""

    def __init__(
        self,
        study: Study,
        constraints: Constraints,
        proposals: Sequence[Sequence[Columns]],
        examples: float,
        monitor: Monitor,
    ) -> None:
        self._constraints, self._monitor = constraints, monitor
        self._steps = (
            min(len(constraints.optional), EVERY_SIZE) * (2 if constraints.has_prices else 1) + 3
        )
        self._done = 0
        self._report("preparing")
        folds, count = study.folds(monitor), round(min(examples, len(study.rows)))
        self._study, self._folds = study, folds
        seen = [np.arange(len(study.rows)), *(fold.seen for fold in folds)]
        if len(folds) == 1:  # which cannot show the luck of a choice, so its own is the one named
            seen[0], proposals = seen[1], [proposals[1]] * 2
        self._growers = [
            Grower(study, rows, constraints, own, count, monitor)
            for rows, own in zip(seen, proposals, strict=True)
        ]
        self._validations = [
            Validation(
                study, grower.model, _splits(study, fold, count), count, monitor, quick=False
            )
            for grower, fold in zip(self._growers[1:], folds, strict=True)
        ]
        self._units = study.units[np.concatenate([each.asked for each in self._validations])]
        self._losses: dict[tuple[int, Columns], Floats] = {}
        self._none = self._validated([()] * len(seen))
        self._report("all columns")
        self._all = self._validated([constraints.permitted] * len(seen))

    def measured(self) -> Measured:
        by_size = list(self._by_size())
        by_cost = list(self._by_cost()) if self._constraints.has_prices else []
        allowed = [*by_size, *by_cost]
        if self._constraints.affordable(self._all.columns):
            allowed.append(self._all)
        has_any = any(map(self._choices_have_skill, allowed))
        skilled = [c for c in allowed if has_any and self._has_skill(c)]
        if skilled:
            advised = self._advised(skilled)
        else:
            advised = by_size[0] if self._constraints.required else self._none
        self._monitor.report(Progress("Measure columns", self._steps, self._steps))
        return Measured(
            examples=round(np.mean([n for each in self._validations for n in each.examples])),
            by_size=tuple(map(self._result, by_size)),
            by_cost=tuple(map(self._result, by_cost)),
            all_columns=self._result(self._all),
            advised=self._result(advised),
            has_skill=bool(skilled),
        )

    def _has_skill(self, candidate: Candidate) -> bool:
        return bool(self._gain(candidate, self._none).is_above_zero(SKILL_DOUBT))

    def _choices_have_skill(self, candidate: Candidate) -> bool:
        """Luck is only estimated, but these were chosen without the rows that score them."""
        losses = [self._losses_of(own, fold) for fold, own in enumerate(candidate.choices)]
        return self._has_skill(replace(candidate, losses=losses))

    def _advised(self, skilled: list[Candidate]) -> Candidate:
        """The cheapest, and then the smallest, that is not clearly worse than all columns."""
        best = max(skilled, key=lambda c: self._gain(c, self._none).mean)
        line = self._all if self._all in skilled else best
        good = [c for c in skilled if self._reaches(c, line) and not self._trails(c, best)]
        safe = [c for c in good if self._serves_each(c, line)]
        cost = self._constraints.cost
        return min(safe or good, key=lambda c: (cost(c.columns) or 0, len(c.columns)))

    def _reaches(self, candidate: Candidate, line: Candidate, kind: int = BOTH) -> bool:
        loss = self._gain(line, candidate, kind)
        return bool(loss.mean <= max(self._slight(line), min(loss.reach(WORSE_DOUBT), LARGE_LOSS)))

    def _serves_each(self, candidate: Candidate, line: Candidate) -> bool:
        """Both members alone, but for one with under half the skill, which nobody would train."""
        least = self._gain(line, self._none).mean / 2
        usable = (k for k in (TREES, LINE) if self._gain(line, self._none, k).mean >= least)
        return all(self._reaches(candidate, line, kind) for kind in usable)

    def _trails(self, candidate: Candidate, best: Candidate) -> bool:
        """The best of many sets leads partly by luck, so its lead must be twice as large."""
        loss = self._gain(best, candidate)
        return bool(loss.mean > 2 * self._slight(best) and loss.is_above_zero(WORSE_DOUBT))

    def _slight(self, rival: Candidate) -> float:
        return min(SLIGHT_LOSS, max(self._gain(rival, self._none).mean, 0) / 10)

    def _by_size(self) -> Iterator[Candidate]:
        required, reached = self._constraints.required, False
        chosen, size = [required] * len(self._growers), len(required)
        if required:
            yield self._validated(chosen)
        while True:
            is_large = size - len(required) >= EVERY_SIZE
            size += size // 2 if is_large else 1
            if is_large and (reached or size > min(MOST_COLUMNS, len(self._all.columns) - 1)):
                return
            self._report(f"sets of {size}")
            grown = [g.best(own, size) for g, own in zip(self._growers, chosen, strict=True)]
            if len(grown[0]) <= len(chosen[0]):
                return
            chosen, candidate = grown, self._validated(grown)
            if self._reaches(candidate, self._all) and self._serves_each(candidate, self._all):
                reached = True
            yield candidate

    def _by_cost(self) -> Iterator[Candidate]:
        chosen = [self._constraints.required] * len(self._growers)
        for _ in range(EVERY_SIZE):
            self._report("the best buys")
            grown = [g.best_buy(own) for g, own in zip(self._growers, chosen, strict=True)]
            if grown[0] == chosen[0]:
                return
            chosen = grown
            yield self._validated(chosen)

    def _validated(self, chosen: Sequence[Columns]) -> Candidate:
        """`chosen` has the set that all rows chose, and then each fold's."""
        (named, *choices), study, folds = chosen, self._study, self._folds
        own = [self._losses_of(named, fold) for fold in range(len(folds))]
        luck = [
            np.sum([weight * self._losses_of(c, fold) for c, weight in weights.items()], axis=0)
            for fold, weights in enumerate(luck_weights(study, folds, choices))
        ]
        # Being chosen never hurts a set, so for a kind of model that says so, there was no luck.
        helped = np.sum([part.mean(axis=1).sum(axis=1) for part in luck], axis=0)[:, None, None] < 0

        def losses(share: float) -> list[Floats]:
            return [mine - share * helped * part for mine, part in zip(own, luck, strict=True)]

        # Luck in a squared error falls in proportion as the rows that choose grow.
        seen_share = float(np.mean([len(fold.seen) for fold in folds])) / len(study.rows)
        return Candidate(named, losses(1), losses(seen_share), choices)

    def _losses_of(self, columns: Columns, fold: int) -> Floats:
        if (fold, columns) not in self._losses:
            blends = self._growers[fold + 1].blends(columns)
            self._losses[fold, columns] = self._validations[fold].losses(columns, blends)
        return self._losses[fold, columns]

    def _gain(self, one: Candidate, other: Candidate, kind: int = BOTH) -> Estimate:
        ours, theirs, shares = ([own[kind] for own in c.losses] for c in (one, other, self._none))
        return gain(ours, theirs, shares, self._units)

    def _result(self, candidate: Candidate) -> MeasuredSet:
        candidate = replace(candidate, losses=candidate.likely_losses)
        skill, loss = self._gain(candidate, self._none), self._gain(self._all, candidate)
        return MeasuredSet(
            attributes=self._constraints.attributes(candidate.columns),
            skill=skill.mean,
            interval=skill.within(-1, 1),
            gives_up=loss.mean,
            gives_up_interval=loss.within(-1, 1),
            cost=self._constraints.cost(candidate.columns),
            trees_skill=self._gain(candidate, self._none, TREES).mean,
            linear_skill=self._gain(candidate, self._none, LINE).mean,
        )

    def _report(self, note: str) -> None:
        done = min(self._done, self._steps - 1)
        self._monitor.report(Progress("Measure columns", done, self._steps, note))
        self._done += 1


def _splits(study: Study, fold: Fold, examples: int) -> list[Split]:
    """Where two thirds of a small table are too few, the rest of a held-out third teaches too.

    The rows that are scored are still unseen, by the model and by the choice of its columns.
    """
    rows = study.rows
    if examples <= len(fold.seen) or rows.stakes.times is not None or len(rows) > SMALL_TABLE:
        return [(fold.seen, fold.held_out)]
    parts = rows.splits(fold.held_out, FOLDS, study.seed) or [(fold.seen[:0], fold.held_out)]
    return [(np.concatenate([fold.seen, rest]), asked) for rest, asked in parts]
