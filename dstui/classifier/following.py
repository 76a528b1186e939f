"""Following a pool's route for new rows, and fetching what it wants."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from dstui.arrays import Integers, Mask
from dstui.classifier.pool import FittedPool
from dstui.decide.answers import Answers, Poll
from dstui.decide.polling import ask_models
from dstui.decide.route.sources import Source
from dstui.errors import DstuiError, counted, listed
from dstui.learners import prepare
from dstui.selection.history import DECLINED
from dstui.selection.imported import read_imported, unanswered
from dstui.tables.coding import Coded
from dstui.tables.table import Table

Fetch = Callable[[str, pd.DataFrame], Any]


class Follower:
    """Follows a pool's route. A fitted model is asked only about the rows that need it."""

    def __init__(self, pool: FittedPool) -> None:
        self._pool, self._routing, self._sources = pool, pool.routing, pool.routing.routes.sources
        self._training = pool.insight.training

    def columns_of(self, source: Source) -> list[str]:
        """Those of a new row that hold this source."""
        training = self._training
        own = [training.coded.schema.names[i] for i in source.columns]
        return own + [name for j in self._imported(source) for name in training.imported[j].columns]

    @property
    def priced_columns(self) -> list[str]:
        return [name for source in self._sources for name in self.columns_of(source)]

    def as_if_bought(self, rows: Table) -> Coded:
        """The inputs, with known rows' values where none was bought, so that no gap seems odd."""
        new, known = self._pool.inputs_of(rows), self._training.coded.values
        dear = [i for source in self._sources for i in source.columns]
        values, donors = (
            new.values.copy(),
            np.random.default_rng(0).integers(len(known), size=len(new)),
        )
        values[:, dear] = np.where(
            np.isnan(values[:, dear]), known[donors][:, dear], values[:, dear]
        )
        return replace(new, values=values)

    def answers(self, rows: Table, fetched: Mask | None = None) -> Answers:
        """A source that was `fetched` for a row counts as bought, even if it came back empty."""
        present = self._present(rows) if fetched is None else self._present(rows) | fetched
        unasked = np.array([bool(self._fitted(source)) for source in self._sources])
        poll, have = self._empty_poll(rows), present & ~unasked
        dear = {j for source in self._sources for j in self._fitted(source)}
        n_fitted = len(self._pool.models)
        free = [j for j in self._routing.models if j < n_fitted and j not in dear]
        self._ask(poll, rows, free, np.arange(len(present)))
        while True:
            answers = self._routing.decide(replace(poll, have=have))
            names = np.array([source.name for source in self._sources], dtype=object)
            due = (answers.next[:, None] == names) & present & ~have
            if not due.any():
                return answers
            for i in np.flatnonzero(due.any(axis=0)):
                self._ask(poll, rows, self._fitted(self._sources[i]), np.flatnonzero(due[:, i]))
            have = have | due

    def fetching(
        self, frame: pd.DataFrame, read: Callable[[pd.DataFrame], Table], fetch: Fetch
    ) -> tuple[Answers, Any]:
        """The answers once nothing more can be had, and for each row why a fetch failed."""
        fetched = np.zeros((len(frame), len(self._sources)), dtype=bool)
        errors = np.full(len(frame), None, dtype=object)
        while True:
            answers = self.answers(read(frame), fetched)
            wanting = [(answers.next == s.name) & pd.isna(errors) for s in self._sources]
            if not np.any(wanting):
                return answers, errors
            # The cheapest first, so that rows from several steps reach a dear source together.
            i = min(np.flatnonzero(np.any(wanting, axis=1)), key=lambda i: self._sources[i].price)
            source, at = self._sources[i], np.flatnonzero(wanting[i])
            try:
                rows = frame.iloc[at]
                got = _as_columns(fetch(source.name, rows.copy()), rows, self.columns_of(source))
                filled = _filled(frame, at, got)
                self._empty_poll(read(filled.iloc[at]))  # what cannot be read fails here
                frame, fetched[at, i] = filled, True
            except Exception as error:
                errors[at] = f"{source.name} could not be fetched. {type(error).__name__}: {error}"

    def _fitted(self, source: Source) -> list[int]:
        places = (self._routing.models[j] for j in source.models)
        return [j for j in places if j < len(self._pool.models)]

    def _imported(self, source: Source) -> list[int]:
        places = (self._routing.models[j] - len(self._pool.models) for j in source.models)
        return [j for j in places if j >= 0]

    def _present(self, rows: Table) -> Mask:
        """Rows × sources. Columns that come together were bought if any of them is filled."""
        training, filled = self._training, ~np.isnan(self._pool.inputs_of(rows).values)
        answered = ~unanswered(training.imported, rows.X, training.labels)
        parts = (np.c_[filled[:, s.columns], answered[:, self._imported(s)]] for s in self._sources)
        return np.column_stack([part.any(axis=1) | (not part.shape[1]) for part in parts])

    def _empty_poll(self, rows: Table) -> Poll:
        """With what came with the rows, and no fitted model's answer yet."""
        training, history = self._training, self._pool.decider.own_history
        shape, start = (len(rows.X), len(history.names)), len(self._pool.models)
        answers = np.full(shape, DECLINED, dtype=np.int16)
        chances = np.zeros((*shape, history.n_classes), dtype=np.float32)
        if given := read_imported(training.imported, rows.X, training.labels, rows.lines):
            own = slice(start, start + len(training.imported))
            answers[:, own], chances[:, own] = given.answers, given.chances
        return Poll(answers, chances, answers, answers, self._pool.inputs_of(rows).values)

    def _ask(self, poll: Poll, rows: Table, models: list[int], at: Integers) -> None:
        if not models:
            return
        pool, names = self._pool, list(self._training.coded.schema.names)
        inputs = prepare.Inputs(pool.inputs_of(rows), pool.preparation, rows.X[names]).rows(at)
        said = ask_models(
            pool.models, inputs, pool.decider, np.isin(range(len(pool.models)), models)
        )
        for j in models:
            poll.answers[at, j], poll.probabilities[at, j] = said[0][:, j], said[1][:, j]


def _as_columns(got: Any, rows: pd.DataFrame, columns: list[str]) -> pd.DataFrame:
    """What a user's function returned: columns by name or in order, and rows by index or order."""
    if got is None:
        raise DstuiError("The function returned nothing.")
    frame = pd.DataFrame(got)
    if len(frame) != len(rows):
        raise DstuiError(f"It gave {counted(len(frame), 'row')} for {len(rows):,}.")
    has_index = isinstance(got, pd.Series | pd.DataFrame) and frame.index.is_unique
    if has_index and rows.index.is_unique and rows.index.isin(frame.index).all():
        # An index from 0 may be one that pandas made, which says nothing of the order.
        frame = frame if frame.index.equals(pd.RangeIndex(len(frame))) else frame.loc[rows.index]
    if named := [name for name in columns if name in frame]:
        return frame[named]
    if frame.shape[1] not in (1, len(columns)):
        raise DstuiError(f"It gave {frame.shape[1]} columns. Return {listed(columns)}.")
    return frame.set_axis(columns[: frame.shape[1]], axis=1)


def _filled(frame: pd.DataFrame, at: Integers, got: pd.DataFrame) -> pd.DataFrame:
    frame = frame.copy(deep=False)
    for name, cells in got.items():
        column = frame[name].to_numpy(dtype=object, copy=True)
        column[at] = cells.to_numpy(dtype=object)
        frame[name] = pd.Series(column, frame.index).infer_objects()
    return frame
