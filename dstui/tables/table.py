"""A table as dstui understood it."""

from dataclasses import dataclass
from functools import cached_property

import pandas as pd

from dstui.tables.coding import Coded, Schema, code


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

    @cached_property
    def coded(self) -> Coded:
        return code(self.X, self.schema)
