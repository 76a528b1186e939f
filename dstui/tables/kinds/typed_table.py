"""From a grid of text to a table: the class, each input's kind, and what is set aside."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import pandas as pd

from dstui.errors import DstuiError, listed
from dstui.names import Names, resolve_names
from dstui.tables.cautions import cautions
from dstui.tables.cells import is_prose
from dstui.tables.coding import schema_of
from dstui.tables.grid import Grid
from dstui.tables.kinds.columns import forced_column, guessed_column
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
    forced: dict[str, Kind] = {}
    for kind in KINDS:
        for name in resolve_names(named.get(kind, ()), names):
            if forced.setdefault(name, kind) != kind:
                raise DstuiError(
                    f"--{forced[name]} and --{kind} both name {quoted(name)}. Choose one."
                )
    y, warnings, notes = None, list(grid.warnings), list[str]()
    if target is not None:
        inputs = [name for name, kind in forced.items() if kind in ("date", "text")]
        target, notes = _chosen_target(grid, target, list(reasons), inputs)
        labels, more = read_labels(grid, target, as_typed=forced.get(target) == "nominal")
        grid, y = grid.rows(labels.notna().to_numpy()), labels.dropna().reset_index(drop=True)
        warnings += notes + more

    columns = {
        name: forced_column(grid, name, forced[name])
        if name in forced
        else guessed_column(grid, name)
        for name in names
        if name != target and name not in reasons
    }
    for name in reversed(columns) if notes else ():  # remarks that the guess passed over
        column = columns[name]
        if (
            name in forced
            or column.kind != "nominal"
            or column.values.count() * 2 >= len(grid.lines)
            or names.index(name) < names.index(target)
        ):
            break
        columns[name] = column._replace(unusable=column.unusable or "mostly empty remarks")
    prose = [name for name in columns if name not in forced and is_prose(columns[name].values)]
    if all(column.unusable or name in prose for name, column in columns.items()):
        columns |= {
            name: forced_column(grid, name, "text")
            for name in prose
            if "dates" not in (columns[name].unusable or "")
        }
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
