"""Rows with their answers, for browsing and ranking: new rows, or the run's own."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from dstui.arrays import Floats, Integers
from dstui.compare.quick import quick_trials
from dstui.names import find_name
from dstui.progress import Monitor
from dstui.runs.run import Run
from dstui.runs.scoring import Scored
from dstui.selection.history import SAM
from dstui.settings import RULES
from dstui.tables.answers import filled_cells, read_classes
from dstui.tables.table import Table

_MOST_IDENTIFIERS = 3


@dataclass(frozen=True, eq=False)
class Listing:
    """`actual` has the true classes where the rows have labels, with NO_CLASS for a gap.

    `own_rows` are positions in the run's table, if these are its rows with held-out answers.
    """

    name: str
    rule: str
    lines: Integers
    identifiers: pd.DataFrame
    classes: Integers
    chances: Floats
    regions: Integers
    segments: list[list[int]]
    actual: Integers | None
    own_rows: Integers | None = None

    def __len__(self) -> int:
        return len(self.lines)


def new_listing(run: Run, rows: Table, scored: Scored, rule: str) -> Listing:
    dataset, names = run.dataset, list(rows.cells.columns)
    target, actual = find_name(dataset.target, names), None
    if target and (labels := filled_cells(rows.cells[target], dataset.labels)).notna().any():
        actual = read_classes(labels, dataset.labels)
    extra = [column.name for column in rows.set_aside if column.name != target]
    return Listing(
        rows.name,
        rule,
        rows.lines.to_numpy(),
        _identifying(rows.cells[extra]),
        pd.Index(dataset.training.classes).get_indexer(scored.answers["prediction"]),
        scored.chances,
        scored.answers["broad_region"].to_numpy(),
        scored.answers["segments"].tolist(),
        actual,
    )


def own_listing(run: Run, rule: str, monitor: Monitor) -> Listing:
    """Each row's answer comes from models, and from a rule, that did not learn from that row."""
    dataset, history, insight = run.dataset, run.history, run.insight
    trials = run.comparison.trials if run.comparison else None
    if trials is None or not trials.quick:
        trials = quick_trials(run.rules, dataset.training, run.plan.build.seed, monitor)
    said = []
    for trial in trials.splits:
        monitor.check()
        outcome = trial.outcome(history.costs, cross_fitted=False)
        by_name = {SAM: outcome.by_rule["sam"], **outcome.by_model}
        said.append(outcome.by_rule[rule] if rule in RULES else by_name[rule])
    # A row's first entry is from the first repeat, as its region is.
    rows, first = np.unique(np.concatenate([t.rows for t in trials.splits]), return_index=True)
    in_history = np.searchsorted(history.table_rows, rows)
    return Listing(
        dataset.name,
        rule,
        dataset.lines[rows],
        _identifying(dataset.identifiers.iloc[rows]),
        np.concatenate([part.classes for part in said])[first],
        np.concatenate([part.chances for part in said])[first],
        insight.broad.of_row[in_history],
        insight.segments_of(dataset.training.coded.rows(rows)),
        dataset.training.y[rows],
        rows,
    )


def _identifying(cells: pd.DataFrame) -> pd.DataFrame:
    """The columns that best tell the rows apart come first."""
    distinct = {name: cells[name].head(1_000).nunique() for name in cells}
    return cells[sorted(distinct, key=lambda name: -distinct[name])[:_MOST_IDENTIFIERS]]
