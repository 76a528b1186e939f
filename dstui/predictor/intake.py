"""Reading new rows into what a policy and its models take. Each cell is read once."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from dstui.arrays import Floats
from dstui.names import find_name
from dstui.predictor.plain_cells import CellReader, answer_readers, cell_reader, plain_answers
from dstui.selection.history import Given
from dstui.selection.imported import ImportedModel, answers_schema, given_by, read_imported
from dstui.tables.cells import TEXT, text_of
from dstui.tables.coding import UNSEEN, Coded
from dstui.tables.grid import Grid
from dstui.tables.new_rows import conform
from dstui.tables.schema import Schema
from dstui.tables.table import Table
from dstui.tables.wording import quoted

_EARLIER_ANSWERS = "prediction", "confidence", "asked", "spent", "next"


@dataclass(frozen=True, eq=False)
class Arrivals:
    """New rows, as far as they are known. `raw` is for models that take the columns as they are.

    `faults` has, for each priced column with cells that are neither empty nor an answer, what is
    wrong in each row, or None. A model's are under its first column.
    """

    coded: Coded
    given: Given
    raw: Any = None
    warnings: Sequence[str] = ()
    faults: Mapping[str, Any] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.coded)


@dataclass(frozen=True, eq=False)
class Intake:
    """Only the `read` inputs are looked at. The `priced` columns may be empty, or absent."""

    inputs: Schema
    read: tuple[int, ...]
    imported: tuple[ImportedModel, ...]
    labels: list[str]
    priced: tuple[str, ...] = ()

    @cached_property
    def schema(self) -> Schema:
        """What rows to score must have."""
        return answers_schema(self.inputs.columns(self.read), self.imported)

    def only(self, columns: Collection[str]) -> "Intake":
        read = tuple(i for i in self.read if self.inputs.names[i] in columns)
        imported = tuple(model for model in self.imported if model.columns[0] in columns)
        return replace(self, read=read, imported=imported)

    def completed(self, grid: Grid) -> Grid:
        """With absent priced columns added empty, and without an earlier round's answers."""
        cells = grid.cells
        if self.priced and set(_EARLIER_ANSWERS) <= set(cells):
            earlier = {
                *_EARLIER_ANSWERS,
                "line",
                "error",
                "to_person",
                *(f"probability_{c}" for c in self.labels),
            }
            cells = cells.drop(columns=list(earlier - set(self.schema.names)), errors="ignore")
        absent = [name for name in self.priced if find_name(name, list(cells)) is None]
        if absent and grid.has_header:
            cells = pd.concat([cells, pd.DataFrame("", cells.index, absent, dtype=TEXT)], axis=1)
        return replace(grid, cells=cells)

    def of_table(self, rows: Table) -> Arrivals:
        """`rows` conform to `schema`."""
        raw, coded, cells = rows.X, rows.coded, rows.X.set_axis(rows.lines)
        if self.imported:
            raw, coded = raw.iloc[:, : len(self.read)], coded.columns(range(len(self.read)))
        given, faults = read_imported(self.imported, cells, self.labels), {}
        for j, model in enumerate(self.imported):
            if model.columns[0] in self.priced and (asked := given.asked[:, j]).any():
                faults[model.columns[0]] = model.failures(
                    cells, model.said(cells, self.labels), asked
                )
        for name, nominal, values in zip(raw, coded.schema.nominal, coded.values.T, strict=True):
            if name in self.priced and (typed := find_name(name, list(rows.cells))):
                unread = np.isnan(values) | (nominal & (values == UNSEEN))
                texts = text_of(rows.cells[typed][unread]).fillna("").str.strip()
                faults[name] = np.full(len(values), None, dtype=object)
                faults[name][unread] = [quoted(text) if text else None for text in texts]
        return Arrivals(self._widened(coded.values, coded.texts), given, raw, rows.warnings, faults)

    def of_frame(self, frame: pd.DataFrame) -> Arrivals:
        """It has the columns of `schema`."""
        return self.of_table(conform(frame, self.schema, self.priced))

    def of_plain(self, rows: Sequence[Mapping[str, Any]]) -> Arrivals | None:
        """Without pandas, for a few rows whose every cell is plainly what it seems. Else None."""
        try:
            cells = [[read(row[name]) for name, read in self._readers.items()] for row in rows]
            values = np.array(cells, dtype=float)
            columns = dict(zip(self._readers, values.T, strict=True))
            said = [plain_answers(model, columns, len(self.labels)) for model in self.imported]
        except (KeyError, TypeError, ValueError, OverflowError):
            return None
        shape = len(rows), len(said), len(self.labels)
        given = given_by(self.imported, [s[0] for s in said], [s[1] for s in said], shape)
        names = self.schema.names
        for j, model in enumerate(self.imported):
            given.paid[:, j] = columns.get(model.cost or "", np.nan)
        texts = {
            i: np.array([row[names[i]] for row in rows], dtype=object)
            for i in range(len(self.read))
            if self.schema.kinds[i] == "text"
        }
        return Arrivals(self._widened(values[:, : len(self.read)], texts), given)

    @cached_property
    def _readers(self) -> dict[str, CellReader]:
        readers = {self.inputs.names[i]: cell_reader(self.inputs, i) for i in self.read}
        for model in self.imported:
            readers |= answer_readers(model, self.labels)
        return readers

    def _widened(self, values: Floats, texts: Mapping[int, Any]) -> Coded:
        """With gaps in the inputs that are not read."""
        if len(self.read) == len(self.inputs.names):
            return Coded(self.inputs, values, texts)
        wide = np.full((len(values), len(self.inputs.names)), np.nan)
        wide[:, self.read] = values
        of_text = np.flatnonzero(self.inputs.of_kind("text")).tolist()
        empty = dict.fromkeys(of_text, np.full(len(values), "", dtype=object))
        return Coded(self.inputs, wide, empty | {self.read[i]: own for i, own in texts.items()})
