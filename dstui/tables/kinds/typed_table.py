"""From a grid of text to a table: the class, each input's kind, and what is set aside."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import takewhile

import pandas as pd

from dstui.errors import DstuiError, listed
from dstui.names import Names, resolve_names
from dstui.tables.cautions import cautions
from dstui.tables.cells import is_prose
from dstui.tables.coding import schema_of
from dstui.tables.grid import Grid
from dstui.tables.kinds.columns import DATES, Column, forced_column, guessed_column
from dstui.tables.kinds.target import guess_target, read_labels
from dstui.tables.settings import KINDS, Kind
from dstui.tables.table import SetAside, Table
from dstui.tables.tidy.stray_rows import doubtful_rows
from dstui.tables.wording import quoted


def type_table(
    grid: Grid,
    *,
    target: str | None = "auto",
    missing: Sequence[str] = (),
    reserved: Mapping[str, str] = {},
    **named: Names,
) -> Table:
    """`named` has the columns to `drop`, and those that are to be of each kind. `reserved` has
    columns with another job, such as the time, which are set aside with that reason."""
    grid, names = replace(grid, missing=tuple(missing)), list(grid.cells.columns)
    reasons = dict.fromkeys(resolve_names(named.get("drop", ()), names), "dropped") | dict(reserved)
    forced = _forced_kinds(named, names)
    y, warnings = None, list(grid.warnings)
    if target is not None:
        inputs = [name for name, kind in forced.items() if kind in ("date", "text")]
        target, guessed = _chosen_target(grid, target, list(reasons), inputs)
        labels, notes = read_labels(grid, target, as_typed=forced.get(target) == "nominal")
        grid, y = grid.rows(labels.notna().to_numpy()), labels.dropna().reset_index(drop=True)
        warnings += guessed + notes
        if guessed:
            remarks = takewhile(partial(_is_remarks, grid), names[: names.index(target) : -1])
            reasons = {n: "mostly empty remarks" for n in remarks if n not in forced} | reasons

    columns = _columns(grid, [name for name in names if name not in {target, *reasons}], forced)
    reasons |= {name: column.unusable for name, column in columns.items() if column.unusable}
    set_aside = [SetAside(name, reasons[name]) for name in names if name in reasons]
    columns = {name: column for name, column in columns.items() if name not in reasons}
    if not columns and not reserved:
        aside = listed(f"{quoted(column.name)} ({column.reason})" for column in set_aside)
        raise DstuiError(
            f"No column is left to learn from. Set aside: {aside}. "
            "Drop fewer, or bring one back with --nominal, --numeric, --date or --text."
        )
    X = pd.DataFrame(
        {name: column.values.array for name, column in columns.items()}, grid.lines.index
    )
    schema = schema_of(X, [column.kind for column in columns.values()])
    schema = replace(schema, styles=tuple(c.style for c in columns.values()), missing=grid.missing)
    table = Table(grid.name, X, y, grid.cells, grid.lines, set_aside, warnings, schema)
    warnings += [warning for column in columns.values() for warning in column.warnings]
    warnings += doubtful_rows(grid, table) + cautions(table)
    return table


def _forced_kinds(named: Mapping[str, Names], names: list[str]) -> dict[str, Kind]:
    forced: dict[str, Kind] = {}
    for kind in KINDS:
        for name in resolve_names(named.get(kind, ()), names):
            if (other := forced.setdefault(name, kind)) != kind:
                raise DstuiError(f"--{other} and --{kind} both name {quoted(name)}. Choose one.")
    return forced


def _columns(grid: Grid, names: list[str], forced: dict[str, Kind]) -> dict[str, Column]:
    """Prose is an input unasked only where there is nothing else to learn from."""
    guessed = {name: guessed_column(grid, name) for name in names if name not in forced}
    prose = [n for n, c in guessed.items() if c.unusable != DATES and is_prose(c.values)]
    if all(name in prose or (name in guessed and guessed[name].unusable) for name in names):
        forced = dict.fromkeys(prose, "text")
    return {n: forced_column(grid, n, forced[n]) if n in forced else guessed[n] for n in names}


def _is_remarks(grid: Grid, name: str) -> bool:
    _, values, _, unusable, _ = guessed_column(grid, name)
    return values.dtype != float and not unusable and values.count() * 2 < len(values)


def _chosen_target(
    grid: Grid, target: str, dropped: list[str], inputs: list[str]
) -> tuple[str, list[str]]:
    names = list(grid.cells.columns)
    if len(names) == 1:
        raise DstuiError(
            f"{quoted(grid.name)} has only one column, so there is nothing to learn from. Name "
            "what separates the columns with --separator, and put no quotes around a whole row."
        )
    if target == "auto":
        if kept := [name for name in names if name not in dropped + inputs]:
            return guess_target(grid, kept)
        raise DstuiError("Every column is dropped, so none can be the class. Name fewer in --drop.")
    [target] = resolve_names(str(target), names)
    if target in dropped:
        raise DstuiError(
            f"{quoted(target)} is the class column, so it cannot be dropped. "
            "Leave it out of --drop, or choose another --target."
        )
    return target, []
