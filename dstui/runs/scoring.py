"""Scoring new rows with a run."""

import warnings
from dataclasses import replace

import numpy as np

from dstui.arrays import Integers
from dstui.decide.answers import Answers
from dstui.runs.overlap import overlap_warnings, row_hashes
from dstui.runs.run import Run
from dstui.tables.coding import Coded
from dstui.tables.table import Table

_SAMPLE_ROWS = 16_000


class Scorer:
    """Scores rows in any number of blocks, and gives the same warnings for them as for one."""

    def __init__(self, run: Run, rule: str | None = None) -> None:
        with warnings.catch_warnings(action="ignore"):  # a refit is among those returned
            self._pool = run.pool
        self._run, self.rule = run, rule or run.plan.build.rule
        self.threshold = run.threshold_for(rule)
        self._hashes: list[Integers] = []
        self._sample = np.empty((0, len(run.dataset.training.coded.schema.names)))
        self._rows, self._step = 0, 1

    def score(self, rows: Table) -> Answers:
        pool, poll = self._pool, self._pool.poll(rows)
        answers = pool.decider.supported(pool.decide(poll, self.rule, self.threshold), poll)
        self._remember(pool.inputs_of(rows))
        return pool.located(answers, poll, rows)

    def warnings(self) -> list[str]:
        """About all the rows so far."""
        known = self._run.dataset.training.coded
        changes = self._pool.usual.warnings(Coded(known.schema, self._sample))
        overlap = []
        if self._hashes:
            overlap = overlap_warnings(row_hashes(known), np.concatenate(self._hashes))
        return changes + overlap + self._run.finished().notes

    def _remember(self, new: Coded) -> None:
        """Every row's hash, and the values of evenly spaced rows, which thin out as more come."""
        if self._pool.models:  # else nothing was fitted on any row
            self._hashes.append(row_hashes(new))
        self._sample = np.vstack([self._sample, new.values[-self._rows % self._step :: self._step]])
        self._rows += len(new)
        while len(self._sample) > _SAMPLE_ROWS:
            self._sample, self._step = self._sample[::2], self._step * 2


def supporting_rows(run: Run, rows: Table, row: int, rule: str) -> Integers:
    """The rows of the history behind one prediction."""
    return run.pool.supporting_rows(run.pool.poll(replace(rows, X=rows.X.iloc[[row]])), rule)
