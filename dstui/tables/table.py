"""A table as dstui understood it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import pandas as pd

from dstui.tables.coding import Coded, code
from dstui.tables.grid import Grid
from dstui.tables.schema import Schema

# Marks an `X` whose times had zones, so that a model can be given it back.
IN_UTC = "times_in_utc"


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
    says where each row stands in the file, as an editor or a spreadsheet counts. `origin` is
    the grid without its rows, and knows how the cells are written.
    """

    name: str
    X: pd.DataFrame
    y: pd.Series | None
    cells: pd.DataFrame
    lines: pd.Series
    set_aside: list[SetAside]
    warnings: list[str]
    schema: Schema
    origin: Grid
    unlabelled: pd.DataFrame = field(default_factory=pd.DataFrame, kw_only=True, repr=False)
    """The cells of the rows that have no label, by line."""
    own_models: object = field(default=None, kw_only=True, repr=False)
    """The user's models, once a build has found them among the columns or in their files."""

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
        # A copy joins the columns, which pandas likes for wide frames. Long ones cannot spare it.
        arrays = dict(enumerate(column.array for column in columns))
        X = pd.DataFrame(arrays, cells.index, copy=len(columns) > 50)
        aside = [SetAside(name, reason) for name, reason in set_aside.items()]
        X, origin = X.set_axis(schema.names, axis=1), replace(grid, cells=pd.DataFrame())
        if any(style and style.zone for style in schema.styles):
            X.attrs[IN_UTC] = True
        return cls(grid.name, X, y, cells, lines, aside, [], schema, origin)

    @cached_property
    def coded(self) -> Coded:
        return code(self.X, self.schema)
