"""A file as rows and columns of text, before any column has a kind."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from dstui import limits
from dstui.errors import DstuiError, SettingError
from dstui.tables.cells import TEXT, filled_values, without
from dstui.tables.names import distinct_names
from dstui.tables.settings import Kind, ReadSettings

Record = tuple[int, Sequence[str]]
BLOCK_ROWS, BLOCK_CELLS = 10_000, 500_000


@dataclass(eq=False)
class Grid:
    """`cells` has the data rows as typed, indexed by line, with "" for an empty cell.

    The format itself declares `kinds`, `target`, `unused` (column → reason), `declared_formats`
    of dates, which columns are `stored` as numbers or as text, and the `ticks` in a second of
    each duration. Columns `shown_as_percent` hold 0.12 and show 12%. `decimal_mark` is what the
    file's numbers suggest, if anything. `skipped` has the lines that were left out, and `places`
    each column's position in a sheet. `missing`, `date_format` and `decimal` are the user's, and
    `nulls` are a database's marks for a gap.
    """

    name: str
    cells: pd.DataFrame
    warnings: list[str] = field(default_factory=list)
    kinds: dict[str, Kind] = field(default_factory=dict)
    decimal_mark: str | None = "."
    has_header: bool = True
    target: str | None = None
    unused: dict[str, str] = field(default_factory=dict)
    shown_as_percent: frozenset[str] = frozenset()
    skipped: frozenset[int] = frozenset()
    missing: tuple[str, ...] = ()
    date_format: str | None = None
    decimal: str | None = None
    nulls: tuple[str, ...] = ()
    declared_formats: dict[str, str] = field(default_factory=dict)
    stored: dict[str, Literal["number", "text"]] = field(default_factory=dict)
    ticks: dict[str, float] = field(default_factory=dict)
    places: tuple[int, ...] = ()
    path: str = ""
    models: tuple[str, ...] = ()
    """Those whose lines were made columns."""
    sampling: object = None
    """For a run's own table, what is known of the rows without labels, which it does not keep."""

    @classmethod
    def of(
        cls, name: str, cells: pd.DataFrame, header: Sequence[str], warnings: Sequence[str] = ()
    ) -> "Grid":
        """With the header's names made distinct."""
        names, renamed = distinct_names(header)
        return cls(name, cells.set_axis(names, axis=1), [*warnings, *renamed])

    def column(self, name: str) -> pd.Series:
        return without(filled_values(self.cells[name], self.missing), self.nulls)

    def as_asked(self, asked: ReadSettings) -> "Grid":
        return replace(
            self, missing=asked.missing, date_format=asked.date_format, decimal=asked.decimal
        )

    def stated_mark(self, name: str) -> str | None:
        """The decimal mark, if the format or the user leaves no doubt of it."""
        return "." if self.stored.get(name) == "number" else self.decimal


def block_rows(width: int) -> int:
    return min(BLOCK_ROWS, BLOCK_CELLS // width + 1)


def packed(records: Iterable[Record], file: str) -> Iterator[pd.DataFrame]:
    """(line, cells) records a block at a time, to keep memory low. A short row ends in NaN."""
    records, count = iter(records), 0
    while True:
        rows, widest = {}, 1
        for line, cells in records:
            rows[line], widest = cells, max(widest, len(cells))
            if len(rows) >= block_rows(widest):
                break
        if not rows:
            return
        check_size(file, count := count + len(rows), widest)
        # Several times as fast as turning the rows into columns in Python.
        lists = pa.array(rows.values(), pa.list_(pa.large_string()))
        flat, offsets = pd.array(lists.values, dtype=TEXT), np.asarray(lists.offsets)
        places = offsets[:-1] + np.arange(widest)[:, None]
        places[places >= offsets[1:]] = -1
        columns = (flat.take(column, allow_fill=True) for column in places)
        yield check_lengths(file, pd.DataFrame(dict(enumerate(columns)), list(rows)))


def check_size(file: str, rows: int = 0, columns: int = 0, unpacked: int = 0) -> None:
    for size, limit, what, cure in (
        (columns, limits.MAX_COLUMNS, "columns", "Keep fewer columns."),
        (rows, limits.MAX_ROWS, "rows", "Give a sample of the rows."),
        (rows * columns, limits.MAX_CELLS, "cells", "Keep fewer rows or columns."),
        (unpacked, limits.MAX_UNPACKED_BYTES, "bytes unpacked", "Keep fewer rows or columns."),
    ):
        if size > limit:
            raise SettingError(
                "{} has more than {} {}, which is the limit. {}", file, f"{limit:,}", what, cure
            )


def check_lengths(file: str, cells: pd.DataFrame) -> pd.DataFrame:
    for _, column in cells.items():
        lengths = np.asarray(pc.utf8_length(pa.array(column.array)).fill_null(0))
        if lengths.max(initial=0) > limits.MAX_CELL_LENGTH:
            raise long_cell(file, cells.index[lengths.argmax()])
    return cells


def long_cell(file: str, line: int) -> DstuiError:
    return DstuiError(
        f"Line {line} of {file} has a cell of more than {limits.MAX_CELL_LENGTH:,} characters, "
        "which is the limit. Shorten it, or close the quote that is left open there."
    )
