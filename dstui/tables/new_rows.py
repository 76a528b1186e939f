"""Rows to score, read as the columns that a model was built on."""

from collections.abc import Mapping
from functools import partial
from pathlib import Path

import pandas as pd

from dstui.errors import DstuiError, counted, listed
from dstui.names import find_name, resolve_names
from dstui.tables.coding import Schema
from dstui.tables.columns import date_column
from dstui.tables.frames import grid_of_frame
from dstui.tables.grid import Grid, Header
from dstui.tables.names import is_positional
from dstui.tables.numerals import read_numbers
from dstui.tables.read import read_grid
from dstui.tables.spellings import case_may_matter, read_values, spelling_key
from dstui.tables.table import SetAside, Table
from dstui.tables.wording import all_quoted, first_of, quoted


def read_new_rows(
    path: str | Path,
    schema: Schema,
    *,
    header: Header = "auto",
    encoding: str = "utf-8-sig",
    sheet: str | None = None,
) -> Table:
    """Every row of the file, in order, with exactly the schema's columns and kinds in `X`."""
    read = partial(read_grid, path, encoding=encoding, sheet=sheet)
    # A few rows say little about whether the first is a header; the model's columns say more.
    if header == "auto" and _is_unnamed(schema):
        bare = read(header=False)
        if _starts_with_data(bare, schema):
            return type_new_rows(bare, schema)
    grid = read(header=header)
    first_row = set(grid.cells.iloc[0].str.strip())
    if header == "auto" and not grid.has_header and first_row.issuperset(schema.names):
        grid = read(header=True)
    return type_new_rows(grid, schema)


def type_new_rows(grid: Grid, schema: Schema) -> Table:
    sources = _sources(grid, schema)
    warnings = list(grid.warnings)
    if not grid.has_header and len(sources) < grid.cells.shape[1]:
        warnings.append("With no header, columns are matched by their places in the model's file.")
    inputs = {}
    for i, (name, categories) in enumerate(zip(schema.names, schema.categories, strict=True)):
        cells, style = grid.column(sources[name]), schema.styles[i]
        if schema.kinds[i] == "date":
            column = date_column(cells, style.day_first if style else None)
            values, notes = column.values, column.warnings
        elif schema.kinds[i] == "text":
            values, notes = read_values(cells), []
        elif categories is None:
            values, notes = _numeric(cells, grid.decimal_mark)
        else:
            values, notes = _nominal(cells, categories)
        inputs[name] = values.array
        warnings += notes
    used = set(sources.values())
    extra = [SetAside(name, "not an input of the model") for name in grid.cells if name not in used]
    return Table(
        grid.name, pd.DataFrame(inputs), None, grid.cells, grid.lines, extra, warnings, schema
    )


def conform(frame: pd.DataFrame, schema: Schema) -> Table:
    """New values as the model's. Columns go by name if all of its are there, else by position."""
    if not set(schema.names) <= set(map(str, frame.columns)) and frame.shape[1] == len(
        schema.names
    ):
        frame = frame.set_axis(schema.names, axis=1)
    return type_new_rows(grid_of_frame(frame), schema)


def typed_row(values: Mapping[str, str], schema: Schema) -> Table:
    """One row from its typed cells. A column that is left out or empty is a missing value."""
    typed = dict(zip(resolve_names(values, schema.names), values.values(), strict=True))
    cells = pd.DataFrame({name: [typed.get(name, "")] for name in schema.names}, dtype="str")
    for name, kind in zip(schema.names, schema.kinds, strict=True):
        if kind == "numeric" and len(read_numbers(cells[name], ".").words):
            raise DstuiError(
                f"{quoted(name)} is numeric, and {quoted(typed[name])} is no number. "
                "Type a number, or leave it empty."
            )
    return type_new_rows(Grid("typed row", cells, pd.Series([1])), schema)


def _is_unnamed(schema: Schema) -> bool:
    return all(map(is_positional, schema.names))


def _starts_with_data(grid: Grid, schema: Schema) -> bool:
    """Whether most cells of the first row are values that their columns could have."""
    try:
        sources = _sources(grid, schema)
    except DstuiError:
        return False
    fitting = 0
    for name, categories in zip(schema.names, schema.categories, strict=True):
        cell = grid.column(sources[name]).head(1)
        if categories is None:
            fitting += read_numbers(cell, grid.decimal_mark).words.empty
        else:
            fitting += read_values(cell).dropna().isin(categories).all()
    return fitting * 2 >= len(schema.names)


def _sources(grid: Grid, schema: Schema) -> dict[str, str]:
    """The file's column for each of the model's."""
    names = list(grid.cells.columns)
    if not grid.has_header and _is_unnamed(schema) and len(names) == len(schema.names):
        return dict(zip(schema.names, names, strict=True))
    exact = set(names).intersection(schema.names)
    spare = [name for name in names if name not in exact]
    sources = {}
    for name in schema.names:
        if name in exact:
            sources[name] = name
        elif source := find_name(name, spare):
            sources[name] = source
            spare.remove(source)
    if missing := [name for name in schema.names if name not in sources]:
        if grid.has_header:
            cure = "Add or rename them; their cells may be empty."
        elif _is_unnamed(schema):
            cure = f"Give the model's {len(schema.names)} inputs in order, or all original columns."
        else:
            cure = "The file seems to have no header: add one, or use --header."
        raise DstuiError(
            f"{quoted(grid.name)} lacks {counted(len(missing), 'column')} that the model needs: "
            f"{listed(map(quoted, missing), 12)}. {cure}"
        )
    return sources


def _numeric(cells: pd.Series, decimal_mark: str | None) -> tuple[pd.Series, list[str]]:
    numbers = read_numbers(cells, decimal_mark)
    if len(numbers.words) > numbers.values.count():
        raise DstuiError(
            f"Column {quoted(cells.name)} is numeric in the model, but here holds text such as "
            f"{first_of(numbers.words)}. Give numbers, or leave the cells empty."
        )
    return numbers.finite(), numbers.warnings()


def _nominal(cells: pd.Series, categories: tuple[str, ...]) -> tuple[pd.Series, list[str]]:
    values = read_values(cells)
    strange = values[values.notna() & ~values.isin(categories)].unique().tolist()
    if not strange:
        return values, []
    known: dict[str, list[str]] = {}
    for category in categories:
        known.setdefault(spelling_key(category), []).append(category)
    respelled = {
        value: same[0]
        for value in strange
        if len(same := known.get(key := spelling_key(value), [])) == 1
        and (not case_may_matter(key) or same[0].strip() == value)
    }
    if respelled:
        values = values.map(respelled).fillna(values).astype("str")
    unseen = values[values.notna() & ~values.isin(categories)]
    if unseen.empty:
        return values, []
    return values, [
        f"Column {quoted(cells.name)} has values that the model has not seen, in "
        f"{counted(len(unseen), 'row')}: {all_quoted(unseen.unique())}. They are still scored."
    ]
