"""A file as rows and columns of text, before any column has a kind."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import zip_longest

import numpy as np
import pandas as pd

from dstui import limits
from dstui.arrays import Integers
from dstui.errors import DstuiError
from dstui.tables.settings import Header, Kind

__all__ = ["Grid", "Header", "Kind"]

Record = tuple[int, Sequence[str]]

CELLS_PER_BATCH = 500_000


@dataclass(frozen=True, eq=False)
class Grid:
    """`cells` has the data rows as typed, under distinct names, with "" for an empty cell.

    `kinds` has the kinds that the format itself declares. `decimal_mark` settles numbers such
    as 1,234 and 1.234; it is None where the file gives no clue.
    """

    name: str
    cells: pd.DataFrame
    lines: pd.Series
    warnings: list[str] = field(default_factory=list)
    kinds: Mapping[str, Kind] = field(default_factory=dict)
    decimal_mark: str | None = "."
    has_header: bool = True

    def column(self, name: str) -> pd.Series:
        """One column indexed by line, so that a message can say where a value stands."""
        return pd.Series(self.cells[name].array, self.lines.to_numpy(), name=name, copy=False)


@dataclass(frozen=True, eq=False)
class Rows:
    """Every row that is not blank, header included, padded to one width and indexed by line."""

    cells: pd.DataFrame
    widths: Integers


def collect(records: Iterable[Record], file: str, expected_rows: int = 0) -> Rows:
    """Pack (line, cells) records into Arrow columns, a batch at a time to keep memory low."""
    batches, batch, lines, widths = [], [], [], []
    widest = 1
    for line, cells in records:
        batch.append(cells)
        lines.append(line)
        widths.append(len(cells))
        if len(cells) > widest:
            widest = len(cells)
            check_size(file, len(lines), widest)
        if len(batch) * widest >= CELLS_PER_BATCH:
            check_size(file, len(lines), widest)
            check_size(file, expected_rows, len(cells))
            batches.append(_packed(batch, lines[-len(batch) :], file))
            batch = []
    if not lines:
        raise no_rows(file)
    check_size(file, len(lines), widest)
    if batch:
        batches.append(_packed(batch, lines[-len(batch) :], file))
    padded = [part.reindex(columns=range(widest), fill_value="") for part in batches]
    return Rows(pd.concat(padded).astype("str"), np.array(widths))


def _packed(batch: list[Sequence[str]], lines: list[int], file: str) -> pd.DataFrame:
    columns = zip_longest(*batch, fillvalue="")
    cells = pd.DataFrame(
        {i: pd.array(column, dtype="str") for i, column in enumerate(columns)}, index=lines
    )
    check_lengths(file, cells)
    return cells


def check_size(file: str, rows: int = 0, columns: int = 0) -> None:
    for size, limit, what, cure in (
        (columns, limits.MAX_COLUMNS, "columns", "Keep fewer columns."),
        (rows, limits.MAX_ROWS, "rows", "Give a sample of the rows."),
        (rows * columns, limits.MAX_CELLS, "cells", "Keep fewer rows or columns."),
    ):
        if size > limit:
            raise DstuiError(f"{file} has more than {limit:,} {what}, which is the limit. {cure}")


def check_bytes(file: str, unpacked: int) -> None:
    if unpacked > limits.MAX_UNPACKED_BYTES:
        raise DstuiError(
            f"{file} holds more than {limits.MAX_UNPACKED_BYTES / 1024**3:g} GiB unpacked, "
            "which is the limit. Keep fewer rows or columns."
        )


def check_lengths(file: str, cells: pd.DataFrame) -> None:
    for _, column in cells.items():
        lengths = column.str.len()
        if lengths.max() > limits.MAX_CELL_LENGTH:
            raise long_cell(file, lengths.idxmax())


def long_cell(file: str, line: int) -> DstuiError:
    return DstuiError(
        f"Line {line} of {file} has a cell of more than {limits.MAX_CELL_LENGTH:,} characters, "
        "which is the limit. Shorten it, or close the quote that is left open there."
    )


def no_rows(file: str) -> DstuiError:
    return DstuiError(f"{file} is empty: it has no rows of data. Give a file with a row per case.")
