"""Letting the table decide where a build's time goes, by learning curves on a sample.

The learners are tried in their fuller forms on some rows, and on a quarter of those. One that is
still improving is grown if it carries weight, or if it improves too fast to tell yet.
"""

from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy.special import softmax

from dstui.arrays import Floats, Integers, Mask
from dstui.errors import DstuiError
from dstui.folds import NEVER, Folds
from dstui.learners.learner import Learner
from dstui.progress import Monitor, Progress
from dstui.selection.build.collector import STAGE
from dstui.selection.build.fitting import Fit, FitJob, Fitted
from dstui.selection.build.training import Training
from dstui.workers.base import Workers
from dstui.workers.checkpoints import Checkpoints

TRIAL_ROWS = (1_200, 30_000)
"""A trial takes a tenth of the table, within these bounds."""
LEAST_WEIGHT = 0.2
STEEP = 0.4
"""The share of its loss that a learner sheds on four times the rows, to grow without weight."""
_FEWEST_ROWS = 150
_CHEAP = 0.2  # seconds to fit a thousand rows
_POWERS = 2 ** np.arange(-3, 2.1, 0.5)
_FLOOR = 1e-3
_WEIGHING_STEPS = 50


@dataclass(frozen=True, eq=False)
class Sizing:
    training: Training
    learners: list[Learner]
    seed: int
    workers: Workers
    monitor: Monitor
    checkpoints: Checkpoints | None

    def sized(
        self, folds: Folds, *, at_once: bool = False
    ) -> tuple[list[Learner], dict[tuple[int, int], list[Learner]]]:
        """The learners for the final fits, and for each repeat's folds.

        No fold's learners are sized by the rows that it holds out, so no figure gains from the
        choice: the first fold's rows decide for the others, and the others' for it. Where no
        figure comes from the folds, all the rows decide `at_once`.
        """
        if not any(learner.can_grow for learner in self.learners):
            return self.learners, {}
        if (spare := at_once | (folds.of_row[0] == NEVER)).any():
            return self._sized_by(spare), {}
        of_fold = {}
        for repeat, of_row in enumerate(folds.of_row):
            half = folds.n_folds // 2
            by_first, by_others = self._sized_by(of_row < half), self._sized_by(of_row >= half)
            for fold in range(folds.n_folds):
                of_fold[repeat, fold] = by_others if fold < half else by_first
        return of_fold[0, folds.n_folds - 1], of_fold

    def _sized_by(self, allowed: Mask) -> list[Learner]:
        size = int(np.clip(len(allowed) // 10, *TRIAL_ROWS))
        rows = np.random.default_rng(self.seed).permutation(np.flatnonzero(allowed))[:size]
        chosen = self._chosen(self.training.rows(np.sort(rows)))
        chosen &= {learner.name for learner in self.learners if learner.can_grow}
        return [learner.grown() if learner.name in chosen else learner for learner in self.learners]

    def _chosen(self, sample: Training) -> set[str]:
        """The names of those that are worth growing. A sample that cannot tell names none."""
        if len(sample.y) < _FEWEST_ROWS:
            return set()
        try:
            folds = sample.deal(3, 1, self.seed)
        except DstuiError:  # too few groups or moments
            return set()
        seen, held_out = folds.split(0, 2)
        cheap = [one for one in self.learners if one.spec.entry and one.spec.entry.cost[1] < _CHEAP]
        whole = [learner.grown(len(seen)) for learner in cheap]
        quartered = [_on_a_quarter(learner, len(seen)) for learner in whole]
        job = FitJob(sample, whole + quartered, folds, self.seed)
        said = dict(self._fitted(job, [Fit(0, 2, j) for j in range(len(job.learners))]))
        tried = [j for j in range(len(whole)) if j in said and j + len(whole) in said]
        if not tried:
            return set()
        on_all, on_quarter = (
            np.array([_chances_of(sample.y[held_out], said[j + start]) for j in tried])
            for start in (0, len(whole))
        )
        return {whole[j].name for j in np.array(tried)[worth_growing(on_quarter, on_all)]}

    def _fitted(self, job: FitJob, fits: list[Fit]) -> Iterator[tuple[int, Any]]:
        """Each learner's position and probabilities. The build itself reports any that fails."""
        self.monitor.report(Progress(STAGE, 0, 1, "trying the learners on a sample"))
        pending = []
        for fit in fits:
            if self.checkpoints and (stored := self.checkpoints.get(job.key(fit))):
                yield fit.learner, stored.probabilities
            else:
                pending.append(fit)
        results: Any = self.workers.run(job, pending, self.monitor)
        with closing(results):
            for fit, result in results:
                if isinstance(result, Fitted):
                    if self.checkpoints:
                        self.checkpoints.put(job.key(fit), result)
                    yield fit.learner, result.probabilities


def worth_growing(on_quarter: Floats, on_all: Floats) -> Mask:
    """From the chance that each learner gave to each held-out row's class: learners × rows."""
    gains = np.log(on_all / on_quarter)
    gain, error = gains.mean(axis=1), gains.std(axis=1) / gains.shape[1] ** 0.5
    steep = gain >= STEEP * -np.log(on_quarter).mean(axis=1)
    return np.asarray((gain > 2 * error) & (steep | (_weights(on_all) >= LEAST_WEIGHT)))


def _weights(chances: Floats) -> Floats:
    """Of the likeliest mixture, by EM. It stops early, so that near ties share their weight."""
    weights = np.full(len(chances), 1 / len(chances))
    for _ in range(_WEIGHING_STEPS):
        weights *= (chances / (weights[:, None] * chances).sum(axis=0)).mean(axis=1)
    return weights


def _chances_of(y: Integers, probabilities: Floats) -> Floats:
    """At their best sharpness, as DW would calibrate them: caution or boldness is no fault."""
    logs, rows = np.log(probabilities.astype(float) + _FLOOR), np.arange(len(y))
    sharpened = (softmax(logs * power, axis=1)[rows, y] for power in _POWERS)
    return np.asarray(max(sharpened, key=lambda chances: np.log(chances).sum()))


def _on_a_quarter(learner: Learner, n_rows: int) -> Learner:
    most = min(learner.spec.max_rows or n_rows, n_rows)
    return replace(learner, spec=replace(learner.spec, max_rows=max(2, most // 4)))
