"""Rows to score, matched with the columns that a model was built on. No row is left out."""

from collections.abc import Collection, Mapping
from dataclasses import replace

import pandas as pd

from dstui.errors import DstuiError, SettingError, counted, listed
from dstui.names import find_name, resolve_names
from dstui.tables.cells import TEXT, filled_values, matches
from dstui.tables.grid import Grid
from dstui.tables.kinds.conforming import Conformer
from dstui.tables.names import is_positional
from dstui.tables.schema import Schema
from dstui.tables.table import Table
from dstui.tables.tidy.layout import TOTAL
from dstui.tables.wording import Notes, quoted
from dstui.words import styled

MISSING = "is missing from the table"
TOTALS = "Scored {rows} that may be totals (line {values}). If so, use {--skip}."
EMPTY_ROWS = "No cell is filled in {rows} (line {values}). They are still scored."


class NewRows:
    """Reads one source's rows a block at a time. `warnings` is complete after the last.

    A `priced` column may hold the text of errors, however many.
    """

    def __init__(self, schema: Schema, priced: Collection[str] = ()) -> None:
        self._schema, self._notes, self._priced = schema, Notes(), priced
        self._conformers = [Conformer(schema, i, self._notes) for i in range(len(schema.names))]
        self._of_file: list[str] = []

    def of_cells(self, grid: Grid) -> Table:
        sources, self._of_file = _sources(grid, self._schema), list(grid.warnings)
        if not grid.has_header and len(sources) < grid.cells.shape[1]:
            self._of_file.append("With no header, columns go by their places in the model's file.")
        cells, missing = grid.cells, self._schema.missing + grid.missing
        columns = [
            conformer.from_cells(filled_values(cells[name], missing), grid)
            for conformer, name in zip(self._conformers, sources, strict=True)
        ]
        extra = dict.fromkeys(cells.columns.drop(sources), "not an input of the model")
        table = Table.of(grid, columns, self._schema, extra)
        if len(empty := table.cells[table.X.isna().all(axis=1) & (not self._priced)]):
            self._notes.add(EMPTY_ROWS, table.lines[empty.index[(empty == "").all(axis=1)]])
        if cells.columns[0] in extra:
            self._notes.add(TOTALS, table.lines[matches(cells.iloc[:, 0], TOTAL)])
        return table

    def of_values(self, frame: pd.DataFrame) -> Table:
        lines = pd.RangeIndex(1, len(frame) + 1)
        grid = Grid("DataFrame", frame.set_axis(self._schema.names, axis=1).set_axis(lines))
        pairs = zip(self._conformers, grid.cells.items(), strict=True)
        columns = [conformer.from_values(column, grid) for conformer, (_, column) in pairs]
        return Table.of(grid, columns, self._schema)

    def warnings(self) -> list[str]:
        for name, conformer in zip(self._schema.names, self._conformers, strict=True):
            if name not in self._priced:
                conformer.check()
        return self._of_file + self._notes.texts()


def type_new_rows(grid: Grid, schema: Schema, priced: Collection[str] = ()) -> Table:
    """Every row of the grid, with the schema's columns in `X`."""
    rows = NewRows(schema, priced)
    return replace(rows.of_cells(grid), warnings=rows.warnings())


def typed_row(values: Mapping[str, str], schema: Schema) -> Table:
    """One row from its typed cells. A column that is left out or empty is a missing value."""
    typed = dict(zip(resolve_names(values, schema.names), values.values(), strict=True))
    cells = pd.DataFrame({name: typed.get(name, "") for name in schema.names}, [1], dtype=TEXT)
    return type_new_rows(Grid("typed row", cells), schema)


def conform(frame: pd.DataFrame, schema: Schema, priced: Collection[str] = ()) -> Table:
    """A frame of the model's columns. They go by name if they have its names, else by position."""
    names, rows = [str(name) for name in frame.columns], NewRows(schema, priced)
    if tuple(names) != schema.names and sorted(names) == sorted(schema.names):
        frame = frame.iloc[:, [names.index(name) for name in schema.names]]
    return replace(rows.of_values(frame), warnings=rows.warnings())


def _sources(grid: Grid, schema: Schema) -> list[str]:
    """The file's column for each of the model's."""
    names, unnamed = list(grid.cells.columns), all(map(is_positional, schema.names))
    if unnamed and not grid.has_header and len(names) == len(schema.names):
        return names
    sources = {name: name for name in set(names).intersection(schema.names)}
    for name in [name for name in schema.names if name not in sources]:
        if source := find_name(name, [other for other in names if other not in sources.values()]):
            sources[name] = source
    if missing := [name for name in schema.names if name not in sources]:
        cure = "Add or rename them; their cells may be empty."
        if not grid.has_header:
            cure = styled("The file seems to have no header: add one, or use {--header}.")
        if unnamed:
            cure = f"Give the model's {len(schema.names)} inputs in order, or all original columns."
        raise SettingError(
            "{} lacks {} that the model needs: {}. {}",
            quoted(grid.name),
            counted(len(missing), "column"),
            listed(map(quoted, missing), 12),
            cure,
        )
    return [sources[name] for name in schema.names]


def leniently(
    grid: Grid, schema: Schema, priced: Collection[str] = ()
) -> tuple[Table, dict[str, str]]:
    """With gaps for each column that cannot be read, and what is wrong with it."""
    try:
        return type_new_rows(grid, schema, priced), {}
    except DstuiError:
        found = {name: find_name(name, list(grid.cells.columns)) for name in schema.names}
        if sum(map(bool, found.values())) < len(found) / 2:
            raise  # another table altogether
    unreadable, cells = {}, grid.cells.copy()
    for i, (name, source) in enumerate(found.items()):
        try:
            type_new_rows(grid, schema.columns([i]), priced)
        except DstuiError as error:
            unreadable[name] = f"cannot be read. {error}" if source else MISSING
            cells[source or name] = pd.Series("", cells.index, dtype=cells.dtypes.iloc[0])
    return type_new_rows(replace(grid, cells=cells), schema, priced), unreadable
