"""From the rows of a sheet or a delimited file to named columns of data."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from itertools import chain

import numpy as np
import pandas as pd

from dstui.arrays import Mask
from dstui.errors import DstuiError, counted
from dstui.tables.cells import TEXT
from dstui.tables.grid import Grid, Rows
from dstui.tables.names import is_positional
from dstui.tables.settings import Kind, ReadSettings
from dstui.tables.tidy.header import Heading, find_heading
from dstui.tables.tidy.stray_rows import stray_rows
from dstui.tables.wording import Notes, on_lines

SHORT = (
    "Too few cells in {rows} (line {values}): the last columns count as missing there. "
    "If a cell was lost in the middle, add its separator."
)
ORANGE_KINDS: dict[str, Kind | None] = {"c": "numeric", "d": "nominal", "t": "date", "s": None}
ORANGE_TYPE = r"c(ontinuous)?|d(iscrete)?|s(tring)?|t(ime)?|\S+( \S+)+|"
ORANGE_ROLE = r"(c(lass)?|m(eta)?|i(gnore)?|w(eight)?|) ?(\S+=\S+ ?)*"


def lay_out(
    blocks: Iterator[Rows],
    file: str,
    asked: ReadSettings,
    known: Sequence[str],
    percents: Collection[int] = (),
) -> Iterator[Grid]:
    """Rows to learn from are tidied as a whole. Rows to score pass block by block, and all stay."""
    blocks = (rows.only(~rows.cells.index.isin(asked.skipped_lines)) for rows in blocks)
    if not known and (parts := list(blocks)):
        width = max(rows.cells.shape[1] for rows in parts)
        cells = pd.concat([_padded(rows.cells, width) for rows in parts])
        blocks = iter([Rows(cells, pd.concat([rows.widths for rows in parts]))])
    first = next((rows for rows in blocks if not _is_empty(rows.cells).all()), None)
    if first is None:
        return
    filled = first.only(~_is_empty(first.cells))
    unnamed = bool(known) and all(map(is_positional, known)) and asked.header == "auto"
    heading = find_heading(filled, asked, known)
    if unnamed and not set(known) <= set(heading.names or ()):
        heading = Heading(None, 0, 0, 0)
    top, lines = filled.cells.iloc[: heading.end + 2], filled.cells.index
    orange = _orange_rows(top.iloc[heading.end :]) if heading.names else []
    heading = heading._replace(data=heading.end + len(orange)) if orange else heading
    warnings = _heading_notes(
        heading._replace(data=0) if orange else heading,
        lines,
        asked.header == "auto" and not unnamed,
    )
    skipped = {
        *asked.skipped_lines,
        *lines[: heading.start],
        *lines[heading.end : heading.data][len(orange) :],
    }
    body = filled.only(slice(heading.data, None))
    if known:
        body = first.only(first.cells.index > (lines[heading.data - 1] if heading.data else 0))
    elif asked.skip is None and len(body.cells):
        for what, stray in stray_rows(body, filled.cells.iloc[heading.start : heading.data]):
            if len(stray := body.cells.index.intersection(stray)):
                warnings.append(f"Skipped {on_lines(stray)}: {what}. To choose lines, use --skip.")
                body, skipped = body.only(~body.cells.index.isin(stray)), {*skipped, *stray}

    if heading.names is None:
        typed = [""] * int(np.bincount(filled.widths.iloc[heading.data :]).argmax())
    else:
        typed = list(heading.names[: filled.widths.iloc[heading.start : heading.end].max()])
        if _has_row_names(filled.only(lines.isin(body.cells.index)), len(typed), known):
            typed = ["", *typed]
            warnings.append("The header is one name short: the first column is read as row names.")
    # Separators at the ends of lines, and a sheet's margins, are no columns.
    used = [i for i, name in enumerate(typed) if name or not _is_empty(body.cells[[i]]).all()]
    if heading.names is None and used:
        used = list(range(len(known) if used[-1] < len(known) <= len(typed) else used[-1] + 1))
    short = Notes()
    for rows in chain([body], blocks) if used else ():
        if len(typed) > 1:  # only in a table of one column can a blank line be a row
            rows = rows.only((rows.widths > 1).to_numpy() | ~_is_empty(rows.cells))
        cells = _padded(rows.cells, len(typed))
        _refuse_long_rows(Rows(cells, rows.widths), used, file)
        short.add("", SHORT, cells.index.to_series()[(rows.widths <= used[-1]) & (len(typed) > 1)])
        grid = Grid.of(file, cells[used], [typed[i] for i in used])
        at = dict(zip(grid.cells, used, strict=True))
        yield replace(
            _declared_by_orange(grid, orange, at),
            warnings=warnings + short.texts() + grid.warnings,
            has_header=heading.names is not None,
            shown_as_percent=frozenset(name for name, i in at.items() if i in percents),
            skipped=frozenset(skipped),
        )


def _padded(cells: pd.DataFrame, width: int) -> pd.DataFrame:
    if cells.shape[1] >= width:
        return cells
    return cells.reindex(columns=range(width), fill_value="").astype(TEXT)


def _is_empty(cells: pd.DataFrame) -> Mask:
    empty = np.ones(len(cells), dtype=bool)
    for _, column in cells.items():
        if empty.any():
            empty &= (column.str.strip() == "").to_numpy()
    return empty


def _heading_notes(heading: Heading, lines: Sequence[int], guessed: bool) -> list[str]:
    notes, own = [], on_lines(lines[heading.start : heading.end])
    if heading.start:
        above = "header" if heading.names else "data"
        notes.append(f"Skipped {on_lines(lines[: heading.start])} above the {above}.")
    if heading.end - heading.start > 1:
        notes.append(f"The header has two rows: the names are joined from {own}.")
    if heading.data > heading.end:
        below = on_lines(lines[heading.end : heading.data])
        notes.append(f"Skipped {below}: units or a second header row. To choose lines, use --skip.")
    if heading.doubtful:
        notes.append(f"The names on {own} include numbers. If that is data, use --no-header.")
    if heading.names is None and guessed:
        notes.append(
            f"Line {lines[heading.data]} looks like data, so the columns are named column_1, "
            "column_2 and so on. If it is the header, use --header."
        )
    return notes


def _orange_rows(below_names: pd.DataFrame) -> list[list[str]]:
    """Orange follows the names with a row of types, and a row that marks the class."""
    rows = [[cell.strip().lower() for cell in row] for row in below_names.to_numpy()]
    patterns = zip((ORANGE_TYPE, ORANGE_ROLE), rows, strict=False)
    fits = len(rows) == 2 and all(re.fullmatch(p, cell) for p, row in patterns for cell in row)
    return rows if fits and ("class" in rows[1] or ("c" in rows[1] and "" in rows[1])) else []


def _declared_by_orange(grid: Grid, orange: list[list[str]], at: dict[str, int]) -> Grid:
    if not orange:
        return grid
    types, roles = ({name: row[i] for name, i in at.items()} for row in orange)
    kinds = {name: "nominal" if " " in t else ORANGE_KINDS.get(t[:1]) for name, t in types.items()}
    role = {
        name: cell.split(" ")[0][:1] if "=" not in cell.split(" ")[0] else ""
        for name, cell in roles.items()
    }
    return replace(
        grid,
        kinds={name: kind for name, kind in kinds.items() if kind},
        target=next((name for name in at if role[name] == "c"), None),
        unused={
            name: f"the file marks it {roles[name]}" for name in at if role[name] in ("m", "i", "w")
        },
    )


def _has_row_names(body: Rows, header_width: int, known: Sequence[str]) -> bool:
    """R's write.table gives every row a name, and that column none."""
    return bool(
        len(body.cells) > (0 if known and body.cells[0].str.isdigit().all() else 2)
        and (body.widths == header_width + 1).all()
        and not _is_empty(body.cells[[header_width]]).all()
        and body.cells[0].is_unique
    )


def _refuse_long_rows(rows: Rows, used: list[int], file: str) -> None:
    if len(long := rows.widths[~_is_empty(rows.cells.drop(columns=used))]):
        raise DstuiError(
            f"Line {long.index[0]} of {file} has {long.iloc[0]} cells, but the table has "
            f"{counted(len(used), 'column')}. Put quotes around a value that holds the separator, "
            "name the extra columns, or use --separator or --skip."
        )
