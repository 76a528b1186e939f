"""A table as dstui understood it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import pandas as pd

from dstui.tables.coding import Coded, Schema, code
from dstui.tables.grid import Grid


@dataclass(frozen=True)
class SetAside:
    """A column of the file that is no input, and why."""

    name: str
    reason: str


@dataclass(frozen=True, eq=False)
class Table:
    """`X`, `y` and `cells` have the same rows, in the file's order, indexed from 0.

    In `X` a numeric column is float64, a date datetime64, and any other str. `y` is
    named after the class column. `cells` has every column of the file as typed, and `lines`
    says where each row stands in the file, as an editor or a spreadsheet counts.
    """

    name: str
    X: pd.DataFrame
    y: pd.Series | None
    cells: pd.DataFrame
    lines: pd.Series
    set_aside: list[SetAside]
    warnings: list[str]
    schema: Schema

    @classmethod
    def of(
        cls,
        grid: Grid,
        columns: Sequence[pd.Series],
        schema: Schema,
        set_aside: Mapping[str, str] = {},
        y: pd.Series | None = None,
    ) -> "Table":
        cells, lines = grid.cells.reset_index(drop=True), pd.Series(grid.cells.index)
        X = pd.DataFrame(dict(enumerate(column.array for column in columns)), cells.index)
        aside = [SetAside(name, reason) for name, reason in set_aside.items()]
        return cls(grid.name, X.set_axis(schema.names, axis=1), y, cells, lines, aside, [], schema)

    @cached_property
    def coded(self) -> Coded:
        return code(self.X, self.schema)
