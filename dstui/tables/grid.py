"""A file as rows and columns of text, before any column has a kind."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa

from dstui import limits
from dstui.errors import DstuiError
from dstui.tables.cells import TEXT, filled_values
from dstui.tables.names import distinct_names
from dstui.tables.settings import Kind

__all__ = ["Grid", "Kind"]

Record = tuple[int, Sequence[str]]
BLOCK_ROWS, BLOCK_CELLS = 10_000, 500_000


@dataclass(frozen=True, eq=False)
class Grid:
    """`cells` has the data rows as typed, under distinct names, with "" for an empty cell.

    `kinds`, `target` and `unused` (column → reason) are what the format itself declares, and
    `shown_as_percent` are columns that hold 0.12 and show 12%. `decimal_mark` settles numbers such
    as 1,234; it is None where the file gives no clue. `skipped` has the lines that were left out.
    """

    name: str
    cells: pd.DataFrame
    lines: pd.Series
    warnings: list[str] = field(default_factory=list)
    kinds: Mapping[str, Kind] = field(default_factory=dict)
    decimal_mark: str | None = "."
    has_header: bool = True
    target: str | None = None
    unused: Mapping[str, str] = field(default_factory=dict)
    shown_as_percent: frozenset[str] = frozenset()
    skipped: frozenset[int] = frozenset()
    missing: tuple[str, ...] = ()

    @classmethod
    def of(cls, name: str, cells: pd.DataFrame, header: Sequence[str]) -> "Grid":
        """From cells that are indexed by line."""
        names, warnings = distinct_names(header)
        named = cells.set_axis(names, axis=1).reset_index(drop=True)
        return cls(name, named, pd.Series(cells.index), warnings)

    def column(self, name: str) -> pd.Series:
        """One column's values, indexed by line so that a message can say where one stands."""
        return filled_values(self.cells[name].set_axis(self.lines.to_numpy()), self.missing)

    def rows(self, which: np.ndarray) -> "Grid":
        if which.all():
            return self
        cells, lines = (part[which].reset_index(drop=True) for part in (self.cells, self.lines))
        return replace(self, cells=cells, lines=lines)


class Rows(NamedTuple):
    """Rows padded to one width, and how many cells each really had. Both are indexed by line."""

    cells: pd.DataFrame
    widths: pd.Series

    def only(self, which: np.ndarray | slice) -> "Rows":
        if not isinstance(which, slice) and which.all():
            return self  # a copy would double the memory
        return Rows(self.cells.iloc[which], self.widths.iloc[which])


def packed(records: Iterable[Record], file: str) -> Iterator[Rows]:
    """(line, cells) records as Arrow columns, a block at a time to keep memory low."""
    lines, rows, widest, before = [], [], 1, 0
    for line, cells in records:
        lines.append(line)
        rows.append(cells)
        widest = max(widest, len(cells))
        if len(rows) == BLOCK_ROWS or len(rows) * widest >= BLOCK_CELLS:
            check_size(file, before := before + len(rows), widest)
            yield _block(lines, rows, file)
            lines, rows = [], []
    check_size(file, before + len(rows), widest)
    if rows:
        yield _block(lines, rows, file)


def _block(lines: list[int], rows: list[Sequence[str]], file: str) -> Rows:
    lists = pa.array(rows, pa.list_(pa.large_string()))
    flat, widths = pd.array(lists.values, dtype=TEXT), np.diff(lists.offsets)
    starts, columns = np.asarray(lists.offsets)[:-1], {}
    for i in range(widths.max()):
        columns[i] = flat.take(np.where(i < widths, starts + i, -1), allow_fill=True, fill_value="")
    return Rows(check_lengths(file, pd.DataFrame(columns, lines)), pd.Series(widths, lines))


def check_size(file: str, rows: int = 0, columns: int = 0, unpacked: int = 0) -> None:
    for size, limit, what, cure in (
        (columns, limits.MAX_COLUMNS, "columns", "Keep fewer columns."),
        (rows, limits.MAX_ROWS, "rows", "Give a sample of the rows."),
        (rows * columns, limits.MAX_CELLS, "cells", "Keep fewer rows or columns."),
        (unpacked, limits.MAX_UNPACKED_BYTES, "bytes unpacked", "Keep fewer rows or columns."),
    ):
        if size > limit:
            raise DstuiError(f"{file} has more than {limit:,} {what}, which is the limit. {cure}")


def check_lengths(file: str, cells: pd.DataFrame) -> pd.DataFrame:
    for _, column in cells.items():
        if (lengths := column.str.len()).max() > limits.MAX_CELL_LENGTH:
            raise long_cell(file, lengths.idxmax())
    return cells


def long_cell(file: str, line: int) -> DstuiError:
    return DstuiError(
        f"Line {line} of {file} has a cell of more than {limits.MAX_CELL_LENGTH:,} characters, "
        "which is the limit. Shorten it, or close the quote that is left open there."
    )
