"""The labelled rows that a history is built on."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from dstui.arrays import Integers
from dstui.errors import DstuiError
from dstui.folds import number_groups
from dstui.learners.prepare import Inputs, Preparation, take
from dstui.tables.coding import Coded, code
from dstui.tables.table import Table


@dataclass(frozen=True, eq=False)
class Training:
    """`y` holds positions in `classes`. `raw` is X as the user gave it, for Pipelines."""

    coded: Coded
    y: Integers
    classes: NDArray[Any]
    groups: Integers | None = None
    raw: Any = None

    @classmethod
    def of(cls, table: Table, group: str | None = None) -> "Training":
        """The `group` column keeps rows together, and is no input."""
        if table.y is None:
            raise DstuiError("The table has no class column. Read it with a target.")
        X, groups = table.X.drop(columns=[group], errors="ignore"), None
        if group is not None:
            if group == table.y.name or X.empty:
                raise DstuiError(f"'{group}' is needed to learn from. Give --group another column.")
            names = table.cells[group].str.strip().str.casefold()
            groups = number_groups(names.mask(names.isin(["", "?"])))
        y, classes = pd.factorize(table.y, sort=True)
        return cls(code(X), y, np.asarray(classes, dtype=object), groups, X)

    def inputs(self, rows: Integers | slice, preparation: Preparation | None = None) -> Inputs:
        coded = self.coded.rows(rows)
        raw = None if self.raw is None else take(self.raw, rows)
        return Inputs(coded, preparation or Preparation(coded), raw)

    def rows(self, rows: Integers) -> "Training":
        groups = None if self.groups is None else self.groups[rows]
        raw = None if self.raw is None else take(self.raw, rows)
        return Training(self.coded.rows(rows), self.y[rows], self.classes, groups, raw)
