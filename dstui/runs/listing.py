"""Rows with their answers, for browsing and ranking: new rows, or the run's own."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from dstui.arrays import Integers
from dstui.decide.policy import Answers
from dstui.names import find_name
from dstui.progress import Monitor
from dstui.runs.run import Run
from dstui.runs.scoring import Scorer
from dstui.tables.answers import filled_cells, read_classes
from dstui.tables.kinds.columns import IDENTIFIER
from dstui.tables.table import Table
from dstui.words import topic_of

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
    answers: Answers
    actual: Integers | None
    warnings: list[str]
    own_rows: Integers | None = None

    def __len__(self) -> int:
        return len(self.lines)

    def rows(self, which: Integers) -> "Listing":
        return replace(
            self,
            lines=self.lines[which],
            identifiers=self.identifiers.iloc[which],
            answers=self.answers.rows(which),
            actual=None if self.actual is None else self.actual[which],
            own_rows=None if self.own_rows is None else self.own_rows[which],
        )


def new_listing(run: Run, rows: Table, rule: str) -> Listing:
    scorer = Scorer(run, rule)
    dataset, names = run.dataset, list(rows.cells.columns)
    target, actual = find_name(dataset.target, names), None
    if target and (labels := filled_cells(rows.cells[target], dataset.labels)).notna().any():
        actual = read_classes(labels, dataset.labels)
    extra = [column.name for column in rows.set_aside if column.name != target]
    return Listing(
        rows.name,
        rule,
        rows.lines.to_numpy(),
        _identifying(run, rows.cells[extra]),
        scorer.score(rows),
        actual,
        rows.warnings + scorer.warnings(),
    )


def own_listing(run: Run, rule: str, monitor: Monitor, source: Table | None = None) -> Listing:
    """Each row's answer comes from models, and from a rule, that did not learn from that row.

    The table that was its `source` may have IDs that the run does not keep.
    """
    dataset, history, insight = run.dataset, run.history, run.insight
    (rows, answers), promise = run.held_out(rule, monitor), rule == run.rule and run.promise
    answers = replace(
        promise.applied(answers)
        if promise
        else answers.settled(history.stakes, *run.thresholds_for(rule)),
        regions=insight.broad.of_row[np.searchsorted(history.table_rows, rows)],
        segments=insight.segments_of(dataset.training.coded.rows(rows)),
    )
    cells = dataset.identifiers.iloc[rows]
    if source is not None and not cells.shape[1]:
        names = [own.name for own in source.set_aside if topic_of(own.reason) == IDENTIFIER]
        cells = source.cells[names].set_axis(source.lines).loc[dataset.lines[rows]]
    identifiers, actual = _identifying(run, cells), dataset.training.y[rows]
    return Listing(dataset.name, rule, dataset.lines[rows], identifiers, answers, actual, [], rows)


def _identifying(run: Run, cells: pd.DataFrame) -> pd.DataFrame:
    """The run's ID comes first, and then the columns that best tell the rows apart."""
    distinct = {name: cells[name].head(1_000).nunique() for name in cells}
    row_id = run.plan.build.id and find_name(run.plan.build.id, list(distinct))
    order = sorted(distinct, key=lambda name: (name != row_id, -distinct[name]))
    return cells[order[:_MOST_IDENTIFIERS]]
