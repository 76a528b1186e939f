"""From a file or a DataFrame to a typed table."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from dstui.declaring import settings_of
from dstui.names import Names
from dstui.tables.formats.opening import read_grid
from dstui.tables.formats.typed import grid_of_frame
from dstui.tables.grid import Grid
from dstui.tables.kinds.typed_table import type_table
from dstui.tables.settings import Header, ReadSettings
from dstui.tables.table import Table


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
    sheet: str | int | None = None,
    separator: str | None = None,
    skip: str | int | Iterable[int] | None = None,
    missing: str | float | Iterable[str | float] = (),
    date_format: str | None = None,
    decimal: str | None = None,
) -> Table:
    """Read a CSV, TSV, ARFF, JSON, xlsx or Parquet file, or an example by its name.

    Parameters
    ----------
    path : str or Path
        The file, whose ending chooses the format. "-" is standard input.
    target : str or None, default="auto"
        The class column. "auto" guesses it, and None reads unlabelled rows.
    drop : str or list of str, default=()
        Columns to leave out.
    nominal, numeric, date, text : str or list of str, default=()
        Columns to use as inputs of this kind, even if they would be set aside.
    header : bool or "auto", default="auto"
        Whether the first row names the columns.
    encoding : str, default="utf-8-sig"
        The encoding of a text file.
    sheet : str or int, optional
        The sheet of a workbook, by name or counting from 1.
    separator : str, optional
        The character between cells, in place of the guess.
    skip : str, int or list of int, optional
        Lines to leave out, counting from 1, as in "1-3,124". With it, none is skipped by guess.
    missing : str, number or a list of them, default=()
        Values that stand for a gap. A run remembers them for new rows.
    date_format : str, optional
        How dates are written, as in "%d/%m/%y". Without it, the one format that fits is taken.
    decimal : {".", ","}, optional
        The decimal mark. Without it, each column's own numbers show it.

    Returns
    -------
    Table
        The inputs `X` and the labels `y`, with the columns `set_aside` and any `warnings`.

    Raises
    ------
    DstuiError
        If the file cannot be read as asked. The message names the cause and the cure.

    Examples
    --------
    >>> from dstui import read_table
    >>> table = read_table("penguins", drop="year")
    >>> table.X.shape, table.y.name
    ((344, 6), 'species')
    """
    given = locals()
    options = {s.name: s.notation.from_python(given[s.name]) for s in settings_of(ReadSettings)}
    asked = ReadSettings(str(path), **options)
    return type_table(read_grid(asked), asked)


def frame_reading(frame: Any, target: object = "auto") -> tuple[Grid, ReadSettings]:
    """A DataFrame is read as a file of its cells would be, but its datetime columns are inputs."""
    grid = grid_of_frame(frame)
    return grid, ReadSettings(grid.name, str(target), date=frame_dates(grid, str(target)))


def frame_dates(grid: Grid, target: str | None) -> tuple[str, ...]:
    return tuple(name for name, kind in grid.kinds.items() if kind == "date" and name != target)


def table_of_frame(frame: Any, target: object = "auto") -> Table:
    return type_table(*frame_reading(frame, target))
