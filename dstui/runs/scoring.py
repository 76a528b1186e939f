"""Scoring new rows with a run."""

import warnings
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from dstui.arrays import Floats, Integers, Mask
from dstui.runs.overlap import overlap_warnings, row_hashes
from dstui.runs.run import Run
from dstui.selection.least_cost import referred
from dstui.tables.coding import Coded
from dstui.tables.table import Table

_SAMPLE_ROWS = 16_000


@dataclass(frozen=True, eq=False)
class Scored:
    """`answers` has the columns of the estimator's `explain` and `locate`, whose numbers index
    the names here. Only a weak segment has a name. `chances` is rows × `labels`, and `to_person`
    marks the rows to refer, if the run has a threshold for this rule.
    """

    answers: pd.DataFrame
    chances: Floats
    warnings: list[str]
    region_names: list[str]
    weak_segments: dict[int, str]
    labels: list[str]
    to_person: Mask | None = None

    def referring(self, run: Run, threshold: float | None) -> "Scored":
        if threshold is None:
            return replace(self, to_person=None)
        classes = pd.Index(self.labels).get_indexer(self.answers["prediction"].map(str))
        return replace(
            self, to_person=referred(self.chances, classes, run.history.costs, threshold)
        )


class Scorer:
    """Scores rows in any number of blocks, and gives the same warnings for them as for one."""

    def __init__(self, run: Run, rule: str | None = None) -> None:
        with warnings.catch_warnings(action="ignore"):  # a refit is among those returned
            self._pool = run.pool
        self._run, self._rule = run, rule or run.plan.build.rule
        self.threshold = run.threshold_for(rule)
        self._hashes: list[Integers] = []
        self._sample = np.empty((0, len(run.dataset.training.coded.schema.names)))
        self._rows, self._step = 0, 1

    def score(self, rows: Table) -> Scored:
        pool, insight, rule = self._pool, self._run.insight, self._rule
        poll = pool.poll(rows)
        decision = pool.decide(poll, rule)
        self._remember(pool.inputs_of(rows))
        return Scored(
            pool.explain(poll, rule, decision).join(pool.locate(poll, rows)),
            pool.rules.chances(poll, rule, decision),
            rows.warnings,
            insight.region_names,
            {n: insight.text_of(s) for n, s in enumerate(insight.segments) if s.kind == "weak"},
            self._run.dataset.labels,
        ).referring(self._run, self.threshold)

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


def score(run: Run, rows: Table, rule: str | None = None) -> Scored:
    """`rule` is one of the four or a model's name, and by default the run's own."""
    scorer = Scorer(run, rule)
    scored = scorer.score(rows)
    return replace(scored, warnings=scored.warnings + scorer.warnings())


def supporting_rows(run: Run, rows: Table, row: int, rule: str) -> Integers:
    """The rows of the history behind one prediction."""
    return run.pool.supporting_rows(run.pool.poll(replace(rows, X=rows.X.iloc[[row]])), rule)
