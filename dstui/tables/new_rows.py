"""Rows to score, matched with the columns that a model was built on. No row is left out."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from dstui.errors import DstuiError, counted, listed
from dstui.names import find_name, resolve_names
from dstui.tables.cells import TEXT, matches
from dstui.tables.formats.opening import read_blocks, read_whole
from dstui.tables.grid import Grid
from dstui.tables.kinds.conforming import Conformer
from dstui.tables.names import is_positional
from dstui.tables.schema import Schema
from dstui.tables.settings import ReadSettings
from dstui.tables.table import SetAside, Table
from dstui.tables.tidy.stray_rows import TOTAL
from dstui.tables.wording import quoted

TOTALS = "Scored {rows} that may be totals (line {values}). If so, use --skip."
EMPTY_ROWS = "No cell is filled in {rows} (line {values}). They are still scored."


class NewRows:
    """A file's rows a block at a time. `warnings` is complete once they have all been read."""

    def __init__(self, asked: ReadSettings, schema: Schema) -> None:
        self._asked, self._conformer = asked, Conformer(schema)
        self._of_file: list[str] = []

    def __iter__(self) -> Iterator[Table]:
        return map(self.table, read_blocks(self._asked, self._conformer.schema.names))

    def table(self, grid: Grid) -> Table:
        schema = self._conformer.schema
        grid = replace(grid, missing=schema.missing + self._asked.missing)
        sources, self._of_file = _sources(grid, schema), list(grid.warnings)
        if not grid.has_header and len(sources) < grid.cells.shape[1]:
            self._of_file.append("With no header, columns go by their places in the model's file.")
        columns = (
            self._conformer.from_cells(i, grid.column(name), grid) for i, name in enumerate(sources)
        )
        X = pd.DataFrame({name: c.array for name, c in zip(schema.names, columns, strict=True)})
        if len(empty := grid.lines[X.isna().all(axis=1)]):
            blank = (grid.cells.loc[empty.index] == "").all(axis=1)
            self._conformer.notes.add("", EMPTY_ROWS, empty[blank])
        lead = grid.cells.iloc[:, 0]
        if (totals := matches(lead, TOTAL)).any() and lead.name not in sources:
            self._conformer.notes.add("", TOTALS, grid.lines[totals])
        extra = [
            SetAside(name, "not an input of the model") for name in grid.cells.columns.drop(sources)
        ]
        return Table(grid.name, X, None, grid.cells, grid.lines, extra, [], schema)

    def warnings(self) -> list[str]:
        return self._of_file + self._conformer.warnings()


def read_new_rows(path: str | Path, schema: Schema, **options: Any) -> Table:
    """Every row of the file, with the schema's columns in `X`. `options` are ReadSettings."""
    return type_new_rows(new_rows_grid(path, schema, **options), schema)


def new_rows_grid(path: str | Path, schema: Schema, **options: Any) -> Grid:
    asked = ReadSettings(str(path), **options)
    return replace(read_whole(asked, schema.names), missing=asked.missing)


def type_new_rows(grid: Grid, schema: Schema) -> Table:
    rows = NewRows(ReadSettings(grid.name, missing=grid.missing), schema)
    return replace(rows.table(grid), warnings=rows.warnings())


def typed_row(values: Mapping[str, str], schema: Schema) -> Table:
    """One row from its typed cells. A column that is left out or empty is a missing value."""
    typed = dict(zip(resolve_names(values, schema.names), values.values(), strict=True))
    cells = pd.DataFrame({name: [typed.get(name, "")] for name in schema.names}, dtype=TEXT)
    return type_new_rows(Grid("typed row", cells, pd.Series([1])), schema)


def conform(frame: pd.DataFrame, schema: Schema) -> Table:
    """New values as the model's. Columns go by name if all of its are there, else by position."""
    names, lines = [str(name) for name in frame.columns], pd.RangeIndex(1, len(frame) + 1)
    reordered = tuple(names) != schema.names and sorted(names) == sorted(schema.names)
    if reordered or len(names) != len(schema.names):
        grid = Grid("DataFrame", frame.iloc[:0].set_axis(names, axis=1), pd.Series(lines))
        frame = frame.iloc[:, [names.index(name) for name in _sources(grid, schema)]]
    conformer, cells = Conformer(schema), frame.set_axis(schema.names, axis=1).set_axis(lines)
    X = pd.DataFrame(
        {i: conformer.from_values(i, column).array for i, (_, column) in enumerate(cells.items())}
    )
    X, cells = X.set_axis(schema.names, axis=1), cells.reset_index(drop=True)
    return Table("DataFrame", X, None, cells, pd.Series(lines), [], conformer.warnings(), schema)


def _sources(grid: Grid, schema: Schema) -> list[str]:
    """The file's column for each of the model's."""
    names, unnamed = list(grid.cells.columns), all(map(is_positional, schema.names))
    if unnamed and not grid.has_header and len(names) == len(schema.names):
        return names
    sources = {name: name for name in set(names).intersection(schema.names)}
    for name in schema.names:
        if name not in sources and (
            source := find_name(name, [n for n in names if n not in sources.values()])
        ):
            sources[name] = source
    if missing := [name for name in schema.names if name not in sources]:
        cure = "Add or rename them; their cells may be empty."
        if not grid.has_header:
            cure = "The file seems to have no header: add one, or use --header."
        if unnamed:
            cure = f"Give the model's {len(schema.names)} inputs in order, or all original columns."
        raise DstuiError(
            f"{quoted(grid.name)} lacks {counted(len(missing), 'column')} that the model needs: "
            f"{listed(map(quoted, missing), 12)}. {cure}"
        )
    return [sources[name] for name in schema.names]
