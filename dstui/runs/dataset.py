"""A table as a run holds it."""

from dataclasses import dataclass
from functools import cached_property

import pandas as pd

from dstui.arrays import Integers
from dstui.names import resolve_names
from dstui.selection.build.training import Training
from dstui.selection.describe import Describer
from dstui.tables.coding import code
from dstui.tables.grid import Grid, Kind
from dstui.tables.table import SetAside, Table


@dataclass(frozen=True, eq=False)
class Dataset:
    """The inputs and labels, with each row's line in its file. Set-aside cells are not kept."""

    name: str
    target: str
    group: str | None
    training: Training
    lines: Integers
    set_aside: list[SetAside]
    warnings: list[str]

    @classmethod
    def of(cls, table: Table, group: str | None = None) -> "Dataset":
        if group is not None:
            [group] = resolve_names(group, list(table.cells.columns))
        training = Training.of(table, group)
        assert table.y is not None
        lines = table.lines.to_numpy()
        target = str(table.y.name)
        unasked = [c for c in table.set_aside if c.reason != "dropped" and c.name != group]
        warnings = [f"Column '{column.name}' is set aside: {column.reason}." for column in unasked]
        return cls(
            table.name, target, group, training, lines, table.set_aside, table.warnings + warnings
        )

    @property
    def labels(self) -> list[str]:
        return [str(label) for label in self.training.classes]

    @cached_property
    def describer(self) -> Describer:
        return Describer(self.training.coded)

    def overlap_warnings(self, rows: Table) -> list[str]:
        """Scoring the training rows says little about new ones, and users should hear so."""
        table = self.training.coded
        known, new = (
            pd.util.hash_pandas_object(pd.DataFrame(coded.values), index=False)
            for coded in (table, code(rows.X, table.schema))
        )
        seen = int(new.isin(known).sum())
        if 2 * seen <= len(new) or known.duplicated().mean() > 0.1:  # few columns repeat anyway
            return []
        return [
            f"The models were fitted on {seen:,} of these {len(new):,} rows, or on identical ones, "
            "so their confidence there is optimistic."
        ]

    def grid(self) -> Grid:
        """The table as text again, so that a reopened run's columns can be changed."""
        training, schema = self.training, self.training.coded.schema
        frame = training.coded.frame()
        frame[self.target] = training.classes[training.y]
        kinds: dict[str, Kind] = {self.target: "nominal"}
        for name, nominal in zip(schema.names, schema.nominal, strict=True):
            kinds[name] = "nominal" if nominal else "numeric"
        if self.group is not None:
            frame[self.group] = training.groups
        cells = frame.astype("str").mask(frame.isna(), "")
        return Grid(self.name, cells, pd.Series(self.lines), kinds=kinds)
