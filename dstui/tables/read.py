"""From a file to a typed table, in two steps: the text of its cells, then their kinds."""

import zlib
from dataclasses import replace
from pathlib import Path

import pandas as pd

from dstui.arrays import Mask
from dstui.errors import DstuiError, listed
from dstui.examples import EXAMPLES, locate
from dstui.names import Names, resolve_names
from dstui.tables.arff import read_arff
from dstui.tables.cautions import cautions
from dstui.tables.cells import is_prose
from dstui.tables.coding import kind_of, schema_of
from dstui.tables.columns import forced_column, guessed_column
from dstui.tables.delimited import read_delimited
from dstui.tables.frames import grid_of_frame
from dstui.tables.grid import Grid, Header, Kind
from dstui.tables.jsonl import read_jsonl
from dstui.tables.parquet import read_parquet
from dstui.tables.table import SetAside, Table
from dstui.tables.target import guess_target, read_labels
from dstui.tables.text_file import TextFile
from dstui.tables.wording import quoted
from dstui.tables.xlsx import read_xlsx

WORKBOOKS = {".xlsx", ".xlsm"}
PARQUET = {".parquet", ".pq"}
JSON = {".jsonl", ".ndjson", ".json"}
UNREAD = {
    *(".xls", ".xlsb", ".ods", ".numbers", ".pdf", ".docx", ".html", ".xml", ".png", ".jpg"),
    *(".zip", ".tar", ".tgz", ".bz2", ".xz", ".zst", ".7z", ".db", ".sqlite", ".h5", ".feather"),
    *(".pkl", ".npy", ".npz", ".mat", ".rds", ".rda", ".sav", ".dta", ".sas7bdat", ".dstui"),
}


def read_table(
    path: str | Path,
    *,
    target: str | None = "auto",
    drop: Names = (),
    nominal: Names = (),
    numeric: Names = (),
    date: Names = (),
    text: Names = (),
    header: Header = "auto",
    encoding: str = "utf-8-sig",
    sheet: str | None = None,
) -> Table:
    """Read a CSV, TSV, ARFF, JSON Lines, xlsx or Parquet file, or an example by its name.

    `target` is the class column: "auto" guesses it, and None reads unlabelled rows. `nominal`
    and `numeric` force a column's kind, and bring back a column that would be set aside.
    """
    grid = read_grid(path, header=header, encoding=encoding, sheet=sheet)
    return type_table(
        grid, target=target, drop=drop, nominal=nominal, numeric=numeric, date=date, text=text
    )


def table_of_frame(frame: pd.DataFrame, target: object = "auto") -> Table:
    """A DataFrame, read as a file of its cells would be, but its datetime columns are inputs."""
    grid = grid_of_frame(frame)
    target = None if target is None else str(target)
    dates = [name for name, kind in grid.kinds.items() if kind == "date" and name != target]
    return type_table(grid, target=target, date=dates)


def read_grid(
    path: str | Path,
    *,
    header: Header = "auto",
    encoding: str = "utf-8-sig",
    sheet: str | None = None,
) -> Grid:
    """The file's data rows as text, under its column names."""
    try:
        file = _existing(path)
        return _read_format(file, header, encoding, sheet)
    except (OSError, EOFError, zlib.error) as error:
        if isinstance(error, OSError) and error.strerror:
            cause = f"{error.strerror.lower()}. Check the path and its permissions."
        else:
            cause = "it is damaged, cut short or not gzip. Copy or pack it again."
        raise DstuiError(f"Cannot read {path}: {cause}") from error


def type_table(
    grid: Grid,
    *,
    target: str | None = "auto",
    drop: Names = (),
    nominal: Names = (),
    numeric: Names = (),
    date: Names = (),
    text: Names = (),
) -> Table:
    """Choose the class column, give the others a kind, and set aside those that are no input."""
    names = list(grid.cells.columns)
    dropped = set(resolve_names(drop, names))
    forced = _forced_kinds(
        {"nominal": nominal, "numeric": numeric, "date": date, "text": text}, names
    )
    warnings = list(grid.warnings)
    labelled: slice | Mask = slice(None)
    y = None
    if target is not None:
        target, notes = _chosen_target(grid, target, dropped)
        labels, more = read_labels(grid, target, as_typed=forced.get(target) == "nominal")
        warnings += notes + more
        labelled = labels.notna().to_numpy() if labels.hasnans else labelled
        y = labels.iloc[labelled].reset_index(drop=True)

    columns = {}
    for name in names:
        if name != target and name not in dropped:
            cells = grid.column(name).iloc[labelled]
            if name in forced:
                columns[name] = forced_column(cells, forced[name], grid.decimal_mark)
            else:
                columns[name] = guessed_column(cells, grid.kinds.get(name), grid.decimal_mark)
    prose = [
        n
        for n, c in columns.items()
        if n not in forced and kind_of(c.values) == "nominal" and is_prose(c.values)
    ]
    if all(column.unusable or name in prose for name, column in columns.items()):
        for name in prose:
            forced[name] = "text"
            columns[name] = forced_column(grid.column(name).iloc[labelled], "text", None)
    reasons = dict.fromkeys(dropped, "dropped") | {
        n: c.unusable for n, c in columns.items() if c.unusable
    }
    set_aside = [SetAside(name, reasons[name]) for name in names if name in reasons]
    inputs = {name: column for name, column in columns.items() if not column.unusable}
    if not inputs:
        raise _no_inputs(set_aside)

    X = pd.DataFrame({name: column.values.array for name, column in inputs.items()})
    warnings += [warning for column in inputs.values() for warning in column.warnings]
    schema = schema_of(X, [forced.get(name) or kind_of(X[name]) for name in X])
    schema = replace(schema, styles=tuple(column.style for column in inputs.values()))
    lines = grid.lines.iloc[labelled].reset_index(drop=True)
    if y is not None:
        warnings += cautions(X, y, lines)
    cells = grid.cells.iloc[labelled].reset_index(drop=True)
    return Table(grid.name, X, y, cells, lines, set_aside, warnings, schema)


def _existing(path: str | Path) -> Path:
    file = locate(path)
    if not file.exists():
        raise DstuiError(
            f"There is no file {path}. Check the path, or name an example: {listed(EXAMPLES, 12)}."
        )
    if file.is_dir():
        raise DstuiError(f"{file} is a folder. Name a file in it.")
    if not file.is_file():
        raise DstuiError(f"{file} is a pipe or a device. Save the table to a file first.")
    return file


def _read_format(file: Path, header: Header, encoding: str, sheet: str | None) -> Grid:
    packed = file.suffix.lower() == ".gz"
    inner = Path(file.stem) if packed else file
    name, suffix = inner.stem, inner.suffix.lower()
    if suffix in UNREAD or (packed and suffix in WORKBOOKS | PARQUET):
        raise DstuiError(
            f"{file.name} is not in a format that dstui reads as a table. "
            "Unpack it, or save it as CSV, xlsx, Parquet, JSON Lines or ARFF."
        )
    if suffix in WORKBOOKS:
        return read_xlsx(file, header, sheet)
    if sheet is not None:
        raise DstuiError(f"{file.name} is no workbook, so it has no sheets. Leave out --sheet.")
    if suffix in PARQUET:
        return read_parquet(file)
    text = TextFile(file, encoding)
    if suffix == ".arff":
        return read_arff(text, name)
    if suffix in JSON:
        return read_jsonl(text, name)
    return read_delimited(text, name, header)


def _forced_kinds(asked: dict[Kind, Names], names: list[str]) -> dict[str, Kind]:
    forced: dict[str, Kind] = {}
    for kind, wanted in asked.items():
        for name in resolve_names(wanted, names):
            if forced.setdefault(name, kind) != kind:
                raise DstuiError(
                    f"Both --{forced[name]} and --{kind} name {quoted(name)}. Choose one."
                )
    return forced


def _chosen_target(grid: Grid, target: str, dropped: set[str]) -> tuple[str, list[str]]:
    names = list(grid.cells.columns)
    if len(names) == 1:
        raise DstuiError(
            f"{quoted(grid.name)} has only one column, so there is nothing to learn from. Separate "
            "the columns with commas, semicolons, tabs or bars, and put no quotes around a row."
        )
    if target == "auto":
        if kept := [name for name in names if name not in dropped]:
            return guess_target(grid, kept)
        raise DstuiError("Every column is dropped. Name fewer in --drop.")
    [target] = resolve_names(str(target), names)
    if target in dropped:
        raise DstuiError(
            f"{quoted(target)} is the class column, so it cannot be dropped. "
            "Leave it out of --drop, or choose another --target."
        )
    return target, []


def _no_inputs(set_aside: list[SetAside]) -> DstuiError:
    reasons = listed(f"{quoted(column.name)} ({column.reason})" for column in set_aside)
    return DstuiError(
        f"No column is left to learn from. Set aside: {reasons}. "
        "Drop fewer, or bring one back with --nominal or --numeric."
    )
