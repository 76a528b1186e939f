"""The new rows of a check. A column that cannot be read is a finding here, not an error."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy.special import softmax

from dstui.arrays import Floats, Integers
from dstui.check.buying import Alike
from dstui.decide.answers import Answers, Poll
from dstui.errors import DstuiError
from dstui.evidence import Evidence
from dstui.folds import group_numbers
from dstui.names import find_name
from dstui.predictor.intake import Arrivals
from dstui.predictor.predictor import Predictor
from dstui.runs.dataset import Dataset
from dstui.runs.predictions.files import NewAnswers
from dstui.runs.run import Run
from dstui.runs.stand_in import StandIn
from dstui.tables.answers import filled_cells, read_classes
from dstui.tables.coding import Coded
from dstui.tables.grid import Grid
from dstui.tables.new_rows import type_new_rows
from dstui.tables.schema import Schema
from dstui.tables.table import Table

_MISSING = "is missing from the table"


@dataclass(frozen=True, eq=False)
class Batch:
    """`unreadable` says what is wrong with each column that `rows` has as gaps instead.

    `labels` has the class column's cells by line, NaN where empty, if any is filled in.
    """

    rows: Table
    unreadable: dict[str, str]
    labels: pd.Series | None
    evidence: Evidence

    def classes(self, dataset: Dataset) -> Integers:
        assert self.labels is not None
        return read_classes(self.labels, dataset.labels)


@dataclass(frozen=True, eq=False)
class Scored:
    """A batch with what a run made of it, which every part of a check starts from."""

    run: Run
    predictor: Predictor
    batch: Batch
    rows: Arrivals
    poll: Poll
    answers: Answers
    alike: Alike
    stand_in: StandIn

    @property
    def is_whole(self) -> bool:
        """Whether every model has answered every row."""
        return not self.predictor.policy.sources

    def stand_in_chances(self, rows: Coded) -> Floats:
        return np.asarray(softmax(self.stand_in.scores(rows), axis=1))


def read_batch(grid: Grid, dataset: Dataset, answers: NewAnswers) -> Batch:
    """`answers` has the files of the user's own models, if their answers are not in the table."""
    training, names = dataset.training, list(grid.cells.columns)
    rows, unreadable = _leniently(answers.joined(grid, lenient=True), training.new_rows_schema)
    rows = replace(rows, warnings=rows.warnings + answers.warnings())
    for model in training.imported:
        if all(unreadable.get(column) == _MISSING for column in model.columns):
            unreadable = {
                name: why for name, why in unreadable.items() if name not in model.columns
            }
            unreadable[model.name] = f"{_MISSING}, and no file of that model's answers was given"
            continue
        try:
            if not unreadable.keys() & set(model.columns):
                model.said(rows.X.set_axis(rows.lines), training.labels)
        except DstuiError as error:
            unreadable[model.columns[0]] = f"cannot be read. {error}"
    labels = None
    if target := find_name(dataset.target, names):
        cells = filled_cells(grid.column(target), training.labels)
        labels = cells if cells.notna().any() else None
    evidence = Evidence(np.ones(len(rows.X)), _groups(grid, dataset))
    return Batch(rows, unreadable, labels, evidence)


def _leniently(grid: Grid, schema: Schema) -> tuple[Table, dict[str, str]]:
    try:
        return type_new_rows(grid, schema), {}
    except DstuiError:
        found = {name: find_name(name, list(grid.cells.columns)) for name in schema.names}
        if sum(map(bool, found.values())) < len(found) / 2:
            raise  # another table altogether
    unreadable, cells = {}, grid.cells.copy()
    for i, (name, source) in enumerate(found.items()):
        try:
            type_new_rows(grid, schema.columns([i]))
        except DstuiError as error:
            unreadable[name] = f"cannot be read. {error}" if source else _MISSING
            cells[source or name] = pd.Series("", cells.index, dtype=cells.dtypes.iloc[0])
    return type_new_rows(replace(grid, cells=cells), schema), unreadable


def _groups(grid: Grid, dataset: Dataset) -> Integers | None:
    """Without the group column, the rows are taken to come in groups of the run's mean size."""
    known = dataset.training.groups
    if known is None:
        return None
    if dataset.group and (name := find_name(dataset.group, list(grid.cells.columns))):
        return group_numbers(grid.cells[name])
    return np.arange(len(grid.cells)) * len(np.unique(known)) // len(known)
