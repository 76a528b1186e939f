"""Excel workbooks."""

import warnings
from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from datetime import datetime, time
from itertools import islice
from pathlib import Path
from typing import IO, Any
from zipfile import ZipFile

import numpy as np

from dstui.errors import DstuiError, unknown
from dstui.names import find_name
from dstui.tables.grid import Grid, Header, Record, check_bytes, check_size, collect, no_rows
from dstui.tables.layout import lay_out
from dstui.tables.numerals import usual_decimal_mark
from dstui.tables.wording import all_quoted, quoted

PREVIEW_ROWS = 100


def read_xlsx(path: Path, header: Header, sheet: str | None) -> Grid:
    with path.open("rb") as stream, warnings.catch_warnings():
        warnings.simplefilter("ignore")  # openpyxl warns of every style that it skips
        try:
            with ZipFile(stream) as archive:
                check_bytes(path.name, sum(part.file_size for part in archive.infolist()))
            with closing(_workbook(stream, formulas=False)) as book:
                title, notes = _chosen_sheet(book, sheet, path.name)
                rows = collect(_records(book[title], path.name), path.name)
                notes += _uncalculated(stream, book[title])
        except DstuiError:
            raise
        except Exception as error:  # a damaged workbook can fail anywhere in zip, XML or openpyxl
            raise DstuiError(
                f"{path.name} is empty, damaged, locked with a password or not an xlsx workbook. "
                "Save it again as xlsx or CSV."
            ) from error
    # A sheet has no short rows: its cells keep their places.
    rows = replace(rows, widths=np.full(len(rows.cells), rows.cells.shape[1]))
    grid = lay_out(rows, path.stem, path.name, header)
    # True numbers always have a point here, so commas in text cells settle nothing.
    mark = "." if usual_decimal_mark(grid.cells, ".") == "." else None
    return replace(grid, warnings=notes + grid.warnings, decimal_mark=mark)


def _workbook(stream: IO[bytes], *, formulas: bool) -> Any:
    from openpyxl import load_workbook

    book = load_workbook(stream, read_only=True, data_only=not formulas, keep_links=False)
    for sheet in book.worksheets:
        sheet.reset_dimensions()  # some programs write a wrong size, which would cut rows off
    return book


def _chosen_sheet(book: Any, wanted: str | None, file: str) -> tuple[str, list[str]]:
    """The sheet asked for by name or number, or else the first visible one with a table."""
    titles = [sheet.title for sheet in book.worksheets]
    if wanted is not None:
        numbered = {str(number): title for number, title in enumerate(titles, 1)}
        if title := find_name(str(wanted), titles) or numbered.get(str(wanted)):
            return title, []
        raise unknown("sheet", wanted, titles)
    sizes = {
        sheet.title: sum(len(cells) > 1 for _, cells in islice(_records(sheet, file), PREVIEW_ROWS))
        for sheet in book.worksheets
        if sheet.sheet_state == "visible"
    }
    if not sizes:
        raise no_rows(file)
    title = next(title for title, size in sizes.items() if size * 4 >= max(sizes.values()))
    if title == titles[0] and not any(size > 1 for name, size in sizes.items() if name != title):
        return title, []
    others = all_quoted(other for other in titles if other != title)
    return title, [f"Read sheet {quoted(title)}, not {others}. To choose, use --sheet."]


def _records(sheet: Any, file: str) -> Iterator[Record]:
    for line, values in enumerate(sheet.iter_rows(values_only=True), 1):
        check_size(file, rows=line)
        cells = [_text(value) for value in values]
        while cells and not cells[-1].strip():
            cells.pop()
        if cells:
            yield line, cells


def _text(value: object) -> str:
    if value is None:
        return ""
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, float):
        return f"{value:.15g}"  # the digits that a spreadsheet shows
    if isinstance(value, datetime) and value.time() == time():
        return str(value.date())
    return str(value)


def _uncalculated(stream: IO[bytes], sheet: Any) -> list[str]:
    """Libraries write formulas without their results, which then look like empty cells."""
    with closing(_workbook(stream, formulas=True)) as book:
        formulas = book[sheet.title].iter_rows(max_row=PREVIEW_ROWS)
        for typed, results in zip(formulas, sheet.iter_rows(max_row=PREVIEW_ROWS), strict=False):
            for cell, result in zip(typed, results, strict=False):
                if cell.data_type == "f" and result.value is None and result.data_type == "n":
                    return [
                        f"Formulas such as the one in {cell.coordinate} have no saved result and "
                        "count as empty. Open the workbook in a spreadsheet and save it."
                    ]
    return []
