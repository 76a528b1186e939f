"""The labelled rows that a history is built on."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from dstui.arrays import Floats, Integers, Mask
from dstui.errors import DstuiError
from dstui.folds import Folds, deal_folds
from dstui.learners.encoder import Encoder
from dstui.learners.prepare import Inputs, Preparation, take
from dstui.selection.history import Given
from dstui.selection.imported import ImportedModel, answers_schema
from dstui.stakes import Stakes
from dstui.tables.coding import Coded
from dstui.tables.schema import Schema
from dstui.tables.table import Table


@dataclass(frozen=True, eq=False)
class Training:
    """`y` holds positions in `classes`. `raw` is X as the user gave it, for Pipelines.

    `given` has what the `imported` models said. `times`
    are days since 1970 if they are dates. `sizes` weigh the rows so that they stand for the
    `unlabelled` too, or for the share of all rows that they have `covered`. `gaps` says in words
    where the log has no evidence. The `reserved` rows teach nothing: they test a promise.
    """

    coded: Coded
    y: Integers
    classes: NDArray[Any]
    groups: Integers | None = None
    raw: Any = None
    times: Floats | None = None
    imported: tuple[ImportedModel, ...] = ()
    given: Given | None = None
    times_are_dates: bool = False
    sizes: Floats | None = None
    gaps: tuple[str, ...] = ()
    unlabelled: int = 0
    covered: float = 1.0
    encoder: Encoder | None = None
    needs_topics: bool = True
    reserved: Mask | None = None

    @classmethod
    def of(cls, table: Table) -> "Training":
        if table.y is None:
            raise DstuiError("The table has no class column. Read it with a target.")
        y, classes = pd.factorize(table.y, sort=True)
        return cls(table.coded, y, np.asarray(classes, dtype=object), raw=table.X)

    @property
    def labels(self) -> list[str]:
        return [str(label) for label in self.classes]

    @property
    def stakes(self) -> Stakes:
        return Stakes(None, self.groups, self.times, self.sizes)

    @cached_property
    def new_rows_schema(self) -> Schema:
        """The columns that rows to score must have."""
        return answers_schema(self.coded.schema, self.imported)

    def without(self, columns: Collection[str]) -> "Training":
        kept = [i for i, name in enumerate(self.coded.schema.names) if name not in columns]
        if len(kept) == len(self.coded.schema.names):
            return self
        return replace(self, coded=self.coded.columns(kept), raw=take(self.raw, kept, axis=1))

    def deal(self, n_folds: int, n_repeats: int, seed: int) -> Folds:
        return deal_folds(self.y, n_folds, n_repeats, seed, groups=self.groups, times=self.times)

    def inputs(self, rows: Integers | slice, preparation: Preparation | None = None) -> Inputs:
        """Without a `preparation`, one is learned from these rows."""
        coded = self.coded.rows(rows)
        raw = None if self.raw is None else take(self.raw, rows)
        return Inputs(coded, preparation or self.prepared(coded), raw)

    def prepared(self, rows: Coded) -> Preparation:
        return Preparation(rows, self.encoder, topics=self.needs_topics)

    @cached_property
    def teaching_rows(self) -> Integers:
        return np.arange(len(self.y)) if self.reserved is None else np.flatnonzero(~self.reserved)

    @cached_property
    def teaching(self) -> "Training":
        return self if self.reserved is None else self.rows(self.teaching_rows)

    def rows(self, rows: Integers) -> "Training":
        return replace(
            self,
            coded=self.coded.rows(rows),
            y=self.y[rows],
            groups=None if self.groups is None else self.groups[rows],
            raw=None if self.raw is None else take(self.raw, rows),
            times=None if self.times is None else self.times[rows],
            reserved=None,
            sizes=None if self.sizes is None else self.sizes[rows],
            given=None if self.given is None else self.given.rows(rows),
        )
