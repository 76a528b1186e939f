"""Scoring new rows with a run."""

import warnings
from dataclasses import replace

import numpy as np
import pandas as pd

from dstui.arrays import Integers
from dstui.classifier.following import Follower
from dstui.decide.answers import Answers
from dstui.decide.route.policy import ROUTE
from dstui.names import find_name
from dstui.runs.overlap import overlap_warnings, row_hashes
from dstui.runs.run import Run
from dstui.tables.cells import TEXT
from dstui.tables.coding import Coded
from dstui.tables.grid import Grid
from dstui.tables.table import Table

_ROUTE_ANSWERS = "prediction", "confidence", "asked", "spent", "next"
_SAMPLE_ROWS = 16_000


class Scorer:
    """Scores rows in any number of blocks, and gives the same warnings for them as for one."""

    def __init__(self, run: Run, rule: str | None = None) -> None:
        with warnings.catch_warnings(action="ignore"):  # a refit is among those returned
            self._pool = run.pool
        self._run, self.rule = run, rule or run.rule
        self._follower = Follower(self._pool) if self.rule == ROUTE else None
        self.threshold = run.threshold_for(rule)
        self._hashes: list[Integers] = []
        self._sample = np.empty((0, len(run.dataset.training.coded.schema.names)))
        self._rows, self._step = 0, 1

    def score(self, rows: Table) -> Answers:
        if self._follower:
            self._remember(self._follower.as_if_bought(rows))
            return self._follower.answers(rows)
        pool, poll = self._pool, self._pool.poll(rows)
        answers = pool.decider.supported(pool.decide(poll, self.rule, self.threshold), poll)
        self._remember(pool.inputs_of(rows))
        return pool.located(answers, poll, rows)

    def warnings(self) -> list[str]:
        """About all the rows so far."""
        known = self._run.dataset.training.coded
        changes = self._pool.ranges.warnings(Coded(known.schema, self._sample))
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


def ready_for_route(run: Run, grid: Grid) -> Grid:
    """With an empty column for each priced one that is absent, and no earlier round's answers."""
    cells, wanted = grid.cells, Follower(run.pool).priced_columns
    if set(_ROUTE_ANSWERS) <= set(cells):
        earlier = {*_ROUTE_ANSWERS, "line", *(f"probability_{c}" for c in run.dataset.labels)}
        cells = cells.drop(columns=list(earlier - set(run.pool.schema.names)), errors="ignore")
    absent = [name for name in wanted if find_name(name, list(cells)) is None]
    empty = pd.DataFrame("", cells.index, absent if grid.has_header else [], dtype=TEXT)
    return replace(grid, cells=pd.concat([cells, empty], axis=1))


def supporting_rows(run: Run, rows: Table, row: int, rule: str) -> Integers:
    """The rows of the history behind one prediction."""
    return run.pool.supporting_rows(run.pool.poll(replace(rows, X=rows.X.iloc[[row]])), rule)
