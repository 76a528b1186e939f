"""Excel workbooks."""

import re
import warnings
from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import datetime, time, timedelta
from itertools import islice
from pathlib import Path
from typing import Any, Literal
from xml.etree.ElementTree import iterparse
from zipfile import ZipFile

import pandas as pd
from openpyxl import load_workbook
from openpyxl.utils import range_boundaries

from dstui.errors import DstuiError, unknown
from dstui.names import find_name
from dstui.tables.grid import Grid, check_size, packed
from dstui.tables.kinds.numerals import usual_decimal_mark
from dstui.tables.settings import ReadSettings
from dstui.tables.tidy.layout import lay_out
from dstui.tables.wording import all_quoted, quoted
from dstui.words import styled

# A long text is stored once, however many cells hold it.
MAX_GROWTH, ALWAYS_ALLOWED = 100, 50_000_000
STORED: tuple[Literal["number", "text"], ...] = ("number", "text")
PERCENT_FORMAT = re.compile(r'(?:"[^"]*"|\\.|[^"\\%])*%')


def read_xlsx(path: Path, asked: ReadSettings, known: Sequence[str]) -> Iterator[Grid]:
    # openpyxl warns of every style that it skips.
    with path.open("rb") as stream, warnings.catch_warnings(action="ignore"):
        try:
            unpacked = sum(part.file_size for part in ZipFile(stream).infolist())
            check_size(path.name, unpacked=unpacked)
            book = load_workbook(stream, read_only=True, data_only=True, keep_links=False)
            sheet, notes = _chosen_sheet(book, asked.sheet)
            rows, percents, last = _cells(sheet, path.name, asked.decimal or ".")
            merged, uncalculated = _merges_and_formulas(sheet)
        except (DstuiError, MemoryError):
            raise
        except Exception as error:  # a damaged workbook can fail anywhere in zip, XML or openpyxl
            raise DstuiError(
                f"{path.name} is empty, damaged, locked with a password or not an xlsx workbook. "
                "Save it again as xlsx or CSV."
            ) from error
    if uncalculated:
        notes.append(
            f"Formulas such as the one in {uncalculated} have no saved result and count as empty. "
            "Open the workbook in a spreadsheet and save it."
        )

    def grids() -> Iterator[Grid]:
        if sum(len(cell) for row in rows for cell in row) > ALWAYS_ALLOWED + MAX_GROWTH * unpacked:
            raise DstuiError(
                f"{path.name} repeats long texts so often that its cells hold over {MAX_GROWTH} "
                "times its size, which is the limit. Shorten them, or remove their column."
            )
        records = (record for record in enumerate(rows, 1) if record[0] not in asked.skipped_lines)
        return lay_out(packed(records, path.name), path.name, asked, known)

    if merged and (first := next(grids(), None)) and len(first.cells):
        _spread(rows, [span for span in merged if span[1] >= first.cells.index[0]])
    for grid in grids():
        # True numbers always have a point here, so commas in text cells settle nothing.
        grid.decimal_mark = "." if usual_decimal_mark(grid.cells, ".") == "." else None
        places = dict(zip(grid.cells, grid.places, strict=True))
        grid.shown_as_percent = frozenset(name for name in places if places[name] in percents)
        for name, i in places.items() if len(grid.cells) else ():
            held = [how for how in STORED if last.get((i, how), 0) >= grid.cells.index[0]]
            if held == ["text"] or (held == ["number"] and asked.decimal != ","):
                grid.stored[name] = held[0]
        grid.warnings = notes + grid.warnings
        yield grid


def _chosen_sheet(book: Any, wanted: str | None) -> tuple[Any, list[str]]:
    """The sheet asked for by name or number, or else the first visible one with a table."""
    titles, sizes = [sheet.title for sheet in book.worksheets], {}
    for sheet in book.worksheets:
        sheet.reset_dimensions()  # some programs write a wrong size, which would cut rows off
        if sheet.sheet_state == "visible":
            filled = (len(row) - row.count(None) for row in sheet.iter_rows(values_only=True))
            sizes[sheet.title] = sum(count > 1 for count in islice(filter(None, filled), 100))
    if wanted is not None:
        numbered = {str(number): title for number, title in enumerate(titles, 1)}
        if title := find_name(wanted, titles) or numbered.get(wanted):
            return book[title], []
        raise unknown("sheet", wanted, titles)
    title = next(title for title, size in sizes.items() if size * 4 >= max(sizes.values()))
    if title == titles[0] and not any(size > 1 for name, size in sizes.items() if name != title):
        return book[title], []
    others = all_quoted(other for other in titles if other != title)
    return book[title], [
        styled("Read sheet {}, not {}. To choose, use {--sheet}.", quoted(title), others)
    ]


def _cells(
    sheet: Any, file: str, mark: str
) -> tuple[list[list[str]], set[int], dict[tuple[int, str], int]]:
    """The rows as text; the columns whose numbers are mostly shown as percentages; and for each
    column, the last line that holds figures as a "number" and as "text"."""
    lines: dict[tuple[int, str], int] = {}
    rows: list[list[str]] = []
    percents: Counter[int] = Counter()
    last = width = 0
    for row in sheet.iter_rows():
        # A cell with nothing but a style is no cell; one that was written empty is.
        used = [i for i, cell in enumerate(row) if cell.value is not None or cell.data_type != "n"]
        rows.append([_text(cell.value, mark) for cell in row[: max(used, default=-1) + 1]])
        last, width = len(rows) if used else last, max(width, len(rows[-1]))
        check_size(file, last or len(rows), width)
        for i in used:
            if row[i].data_type == "n":
                percents[i] += 1 if PERCENT_FORMAT.match(row[i].number_format) else -1
                lines[i, "number"] = len(rows)
            elif row[i].data_type == "s" and re.search(r"\d", rows[-1][i]):
                lines[i, "text"] = len(rows)
    # A sheet has no short rows: its cells keep their places.
    rows = [row + [""] * (width - len(row)) for row in rows[:last]]
    return rows, {i for i, lead in percents.items() if lead > 0}, lines


def _text(value: object, mark: str) -> str:
    if isinstance(value, str):
        # openpyxl has undone the escape of text such as _x0100_, so that must stay as it is.
        return value.replace("_x000D_", "\r").replace("_x005F_", "_")
    if isinstance(value, timedelta):
        return str(pd.Timedelta(value))
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, float):
        return f"{value:.15g}".replace(".", mark)  # the digits that a spreadsheet shows
    if isinstance(value, datetime) and value.time() == time():
        return str(value.date())
    return "" if value is None else str(value)


def _merges_and_formulas(sheet: Any) -> tuple[list[Any], str | None]:
    """What openpyxl drops as it streams: merged ranges, and the first formula with no result."""
    merged, uncalculated = [], None
    with sheet._get_source() as xml:
        for _, element in iterparse(xml):
            if element.tag.endswith("}mergeCell"):
                merged.append(range_boundaries(element.attrib["ref"]))
            elif element.tag.endswith("}row"):
                for cell in element.iterfind("{*}c/{*}f/.."):
                    if not cell.findtext("{*}v") and cell.get("t", "n") == "n":
                        uncalculated = uncalculated or cell.get("r") or "a cell"
                element.clear()
    return merged, uncalculated


def _spread(rows: list[list[str]], merged: list[Any]) -> None:
    """Merged cells hold their value throughout, but a note across an empty row stays one cell."""
    for left, top, right, bottom in merged:
        first = rows[top - 1] if top <= len(rows) else []
        if left <= len(first) and sum(map(bool, first)) > 1:
            for row in rows[top - 1 : bottom]:
                row[left - 1 : right] = [first[left - 1]] * (min(right, len(row)) - left + 1)
