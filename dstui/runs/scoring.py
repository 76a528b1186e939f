"""Scoring new rows with a run."""

import warnings
from dataclasses import dataclass, replace

import pandas as pd

from dstui.arrays import Floats, Integers
from dstui.runs.overlap import overlap_warnings, row_hashes
from dstui.runs.run import Run
from dstui.tables.table import Table


@dataclass(frozen=True, eq=False)
class Scored:
    """`answers` has the columns of the estimator's `explain` and `locate`, whose numbers index
    the names here. Only a weak segment has a name. `chances` is rows × classes.
    """

    answers: pd.DataFrame
    chances: Floats
    warnings: list[str]
    region_names: list[str]
    weak_segments: dict[int, str]


def score(run: Run, rows: Table, rule: str | None = None) -> Scored:
    """`rule` is one of the four or a model's name, and by default the run's own."""
    with warnings.catch_warnings(action="ignore"):  # a refit is among those returned
        pool = run.pool
    rule = rule or run.plan.build.rule
    poll = pool.poll(rows)
    decision = pool.decide(poll, rule)
    known, new = run.dataset.training.coded, pool.inputs_of(rows)
    overlap = overlap_warnings(row_hashes(known), row_hashes(new))
    return Scored(
        pool.explain(poll, rule, decision).join(pool.locate(poll, rows)),
        pool.rules.chances(poll, rule, decision),
        rows.warnings + pool.usual.warnings(new) + overlap + run.finished().notes,
        run.insight.region_names,
        {n: run.insight.text_of(s) for n, s in enumerate(run.insight.segments) if s.kind == "weak"},
    )


def supporting_rows(run: Run, rows: Table, row: int, rule: str) -> Integers:
    """The rows of the history behind one prediction."""
    return run.pool.supporting_rows(run.pool.poll(replace(rows, X=rows.X.iloc[[row]])), rule)
