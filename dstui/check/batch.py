"""The new rows of a check, and what a run makes of them.

A column that cannot be read is a finding here, not an error.
"""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy.special import softmax

from dstui.arrays import Floats, Integers, Mask
from dstui.check.shifts import DOUBT, Sizes
from dstui.decide.crossfit import history_poll
from dstui.decide.policy import Answers, Policy, Poll
from dstui.errors import DstuiError
from dstui.evidence import Estimate, Evidence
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
from dstui.tables.new_rows import MISSING, leniently
from dstui.tables.table import Table

_TOLERATED = 0.1
_NEARLY_ALL = 0.95


@dataclass(frozen=True)
class Spend:
    """Mean prices of a row. For `waiting` rows, `now` counts the next source and no later one."""

    planned: float
    now: float
    waiting: int
    too_high: bool

    @classmethod
    def of(cls, policy: Policy, answers: Answers, evidence: Evidence, sizes: Sizes) -> "Spend":
        prices = {source.name: source.price for source in policy.sources}
        due = np.array([prices.get(name, 0.0) for name in answers.next]) + answers.spent
        planned, now = policy.planned_spend, float(due.mean())
        excess = evidence.estimate((due - planned) / (max(prices.values()) or 1))
        error = excess.error * np.sqrt(1 + sizes.new / sizes.old)
        is_clear = Estimate(excess.mean, error, excess.units).is_above_zero(DOUBT)
        waiting = sum(name is not None for name in answers.next)
        return cls(planned, now, waiting, bool(is_clear and now > (1 + _TOLERATED) * planned))


@dataclass(frozen=True, eq=False)
class Alike:
    """The rows of the history, and the new rows, on which a thing can be compared.

    A source that only some rows need is known only for those, which are unlike the rest. So it is
    compared with the old rows that need it too. Anything else is compared on all rows.
    """

    columns: dict[str, tuple[Mask, Mask]]
    old: Mask
    new: Mask
    """Rows × models."""

    @classmethod
    def of(
        cls, run: Run, predictor: Predictor, rows: Arrivals, answers: Answers, poll: Poll
    ) -> "Alike":
        sources, history = predictor.policy.sources, run.history
        assert poll.asked is not None
        old = np.ones(history.answers.shape[1:], bool)[:, : poll.asked.shape[1]]
        new = poll.asked.copy()
        if not sources:
            return cls({}, old, np.ones_like(new))
        past = history_poll(run.decider, np.arange(len(old)))
        whole = np.ones((len(old), len(sources)), dtype=bool)
        before = predictor.policy.decide(
            replace(past, columns=run.insight.coded.values, have=whole)
        )
        columns: dict[str, tuple[Mask, Mask]] = {}
        for source, there in zip(sources, predictor.there(rows)[0].T, strict=True):
            is_fitted = any(j < len(predictor.models) for j in source.models)
            if is_fitted or there.mean() < _NEARLY_ALL:
                bought = [
                    np.array([source.name in own for own in a.asked]) for a in (before, answers)
                ]
                old[:, source.models], new[:, source.models] = (side[:, None] for side in bought)
                columns |= {
                    predictor.inputs.names[i]: (bought[0], bought[1]) for i in source.columns
                }
        return cls(columns, old, new)

    def filled(self, rows: Table, known: Coded) -> Table:
        """Where a column was not bought, it gets the values of old rows that do not need it."""
        X, rng = rows.X.copy(), np.random.default_rng(0)
        for name, (old, new) in self.columns.items():
            donors = rng.choice(np.flatnonzero(~old | old.all()), len(new))
            usual = known.columns([known.schema.position(name)]).rows(donors).frame()[name]
            X[name] = X[name].where(new, usual)
        return replace(rows, X=X)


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
    rows, unreadable = leniently(
        answers.joined(grid, lenient=True), answers.intake.schema, answers.intake.priced
    )
    rows = replace(rows, warnings=rows.warnings + answers.warnings())
    for model in training.imported:
        if all(unreadable.get(column) == MISSING for column in model.columns):
            unreadable = {
                name: why for name, why in unreadable.items() if name not in model.columns
            }
            unreadable[model.name] = f"{MISSING}, and no file of that model's answers was given"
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


def _groups(grid: Grid, dataset: Dataset) -> Integers | None:
    """Without the group column, the rows are taken to come in groups of the run's mean size."""
    known = dataset.training.groups
    if known is None:
        return None
    if dataset.group and (name := find_name(dataset.group, list(grid.cells.columns))):
        return group_numbers(grid.cells[name])
    return np.arange(len(grid.cells)) * len(np.unique(known)) // len(known)
