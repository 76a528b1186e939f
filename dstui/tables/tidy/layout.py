"""From the rows of a sheet or a delimited file to named columns of data."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from itertools import chain

import numpy as np
import pandas as pd

from dstui.arrays import Mask
from dstui.errors import DstuiError, counted
from dstui.tables.cells import TEXT
from dstui.tables.grid import Grid, Rows
from dstui.tables.settings import ReadSettings
from dstui.tables.tidy.header import Heading, find_heading
from dstui.tables.tidy.stray_rows import stray_rows
from dstui.tables.wording import Notes, on_lines

SHORT = (
    "Too few cells in {rows} (line {values}): the last columns count as missing there. "
    "If a cell was lost in the middle, add its separator."
)


def lay_out(
    blocks: Iterator[Rows],
    file: str,
    asked: ReadSettings,
    known: Sequence[str],
    percents: Collection[int] = (),
) -> Iterator[Grid]:
    """Rows to learn from are tidied as a whole. Rows to score pass block by block, and all stay."""
    blocks = (rows.only(~rows.cells.index.isin(asked.skipped_lines)) for rows in blocks)
    blocks = blocks if known else _as_one(blocks)
    first = next((rows for rows in blocks if not _is_empty(rows.cells).all()), None)
    if first is None:
        return
    filled = first.only(~_is_empty(first.cells))
    heading, lines = find_heading(filled, asked, known), filled.cells.index
    warnings = _heading_notes(heading, lines, guessed=asked.header == "auto" and not known)
    skipped = {*asked.skipped_lines, *lines[: heading.start], *lines[heading.end : heading.data]}
    body = filled.only(slice(heading.data, None))
    if asked.skip is None and not known and len(body.cells):
        for what, stray in stray_rows(body, filled.cells.iloc[heading.start : heading.data]):
            if len(stray := body.cells.index.intersection(stray)):
                warnings.append(f"Skipped {on_lines(stray)}: {what}. To choose lines, use --skip.")
                body, skipped = body.only(~body.cells.index.isin(stray)), {*skipped, *stray}
    header = list(
        (heading.names or ())[: max(filled.widths.iloc[heading.start : heading.end], default=0)]
    )
    if header and _has_row_names(body, len(header)):
        header = ["", *header]
        warnings.append("The header is one name short: the first column is read as row names.")
    names = _used_columns(header, body, len(known))
    if known:
        body = first.only(first.cells.index > (lines[heading.data - 1] if heading.data else 0))
    short = Notes()
    for rows in chain([body], blocks) if names else ():
        cells = _cells(rows, list(names), short, file)
        grid = Grid.of(file, cells, list(names.values()))
        yield replace(
            grid,
            warnings=warnings + short.texts() + grid.warnings,
            has_header=bool(header),
            shown_as_percent=frozenset(grid.cells.columns[cells.columns.isin(percents)]),
            skipped=frozenset(skipped),
        )


def _as_one(blocks: Iterator[Rows]) -> Iterator[Rows]:
    if parts := list(blocks):
        width = max(rows.cells.shape[1] for rows in parts)
        cells = pd.concat([_padded(rows.cells, width) for rows in parts])
        yield Rows(cells, pd.concat([rows.widths for rows in parts]))


def _used_columns(header: list[str], body: Rows, least: int) -> dict[int, str]:
    """Their names by place. Separators at the ends of lines, and a sheet's margins, are none."""
    names = header or [""] * int(np.bincount(body.widths).argmax())
    used = [i for i, name in enumerate(names) if name or not _is_empty(body.cells[[i]]).all()]
    if header or not used:
        return {i: names[i] for i in used}
    return dict.fromkeys(range(max(used[-1] + 1, min(least, len(names)))), "")


def _cells(rows: Rows, used: list[int], short: Notes, file: str) -> pd.DataFrame:
    if used != [0]:  # only in a table of one column can a blank line be a row
        rows = rows.only((rows.widths > 1).to_numpy() | ~_is_empty(rows.cells))
        short.add("", SHORT, rows.cells.index.to_series()[rows.widths <= used[-1]])
    cells = _padded(rows.cells, used[-1] + 1)
    if len(long := rows.widths[~_is_empty(cells.drop(columns=used))]):
        raise DstuiError(
            f"Line {long.index[0]} of {file} has {long.iloc[0]} cells, but the table has "
            f"{counted(len(used), 'column')}. Put quotes around a value that holds the separator, "
            "name the extra columns, or use --separator or --skip."
        )
    return cells[used]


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


def _has_row_names(body: Rows, header_width: int) -> bool:
    """R's write.table gives every row a name, and that column none."""
    names = body.cells[0]
    return bool(
        (len(names) > 2 or (len(names) and names.str.isdigit().all()))
        and (body.widths == header_width + 1).all()
        and not _is_empty(body.cells[[header_width]]).all()
        and names.is_unique
    )
