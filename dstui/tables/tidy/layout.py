"""From the rows of a sheet or a delimited file to named columns of data."""

from collections.abc import Iterator, Sequence
from itertools import chain
from math import isclose

import numpy as np
import pandas as pd

from dstui.arrays import Mask
from dstui.errors import SettingError, counted
from dstui.tables.cells import TEXT, are_figures, matches
from dstui.tables.grid import Grid
from dstui.tables.kinds.numerals import read_numbers
from dstui.tables.settings import ReadSettings
from dstui.tables.table import Table
from dstui.tables.tidy.header import FIGURES, SKIPPED, find_heading
from dstui.tables.wording import Notes, on_lines
from dstui.words import flag, styled

TOTAL = (
    r"(?i)\s*((grand|sub)?[ -]?total(s|e|es)?|sum|summe|gesamt|totaal|итого|合计|合計)([\s:].*)?"
)
SUMMARY = rf"{TOTAL}|\s*(average|avg|mean|median|count|min|max|std|stdev)[\s:.]*"
LAST_ROWS, FEW_ROWS = 8, 10


def stray_rows(body: pd.DataFrame, heading: pd.DataFrame) -> Iterator[tuple[str, pd.Index]]:
    """Each kind of line that cannot be a row, with its lines."""
    cells, widths = body.fillna(""), body.count(axis=1)
    usual_width = widths.median()
    for row in heading.fillna("").to_numpy():
        same = cells
        for i, name in enumerate(row):
            same = same if same.empty else same[same[i].str.strip() == name.strip()]
        yield "the header again", same.index
    comment = matches(cells[0], "(?s)(#|```).*") & (widths < usual_width)
    notes = cells.index[comment | ((widths == 1) & (usual_width > 2))]
    lone = (cells.tail(LAST_ROWS) != "").sum(axis=1) == 1
    for i in range(1, len(lone) if usual_width > 2 else 0):
        if lone.iloc[i:].all() and lone.index[i] - lone.index[i - 1] > 1:
            notes = notes.union(lone.index[i:])
    yield "notes, not data", notes
    rest = cells.tail(LAST_ROWS).index.difference(notes)
    if len(cells) >= FEW_ROWS and len(rest):
        last = cells.loc[rest[-1]].str.strip()
        figures = [i for i, cell in last.items() if FIGURES.fullmatch(cell)]
        sums = sum(_ends_in_sum(cells[i].loc[: rest[-1]]) for i in figures[:5])
        if sums >= (1 if matches(last, TOTAL).any() else 2):
            yield "totals, the sums of the rows above", rest[-1:]


def doubtful_rows(grid: Grid, table: Table) -> Iterator[str]:
    """Rows that could be data, and so are kept, but look like something else."""
    cells, X, y, size = table.cells, table.X, table.y, len(table.cells)
    ends, doubtful = cells.index[:1].union(cells.index[-LAST_ROWS:]), set()
    for name in {n for n in [*cells.columns[:3], cells.columns[-1]] if not are_figures(cells[n])}:
        named = cells.index[matches(cells[name], TOTAL)]
        named = named.union(ends[matches(cells[name][ends], SUMMARY)])
        for i in named if len(named) <= min(size / 5, 200) else ():
            if all(not c.strip(" -") or FIGURES.fullmatch(c) for c in cells.loc[i].drop(name)):
                doubtful.add(i)
    if y is not None and size >= FEW_ROWS:
        lone_label = y[ends].map(y.value_counts()) == 1
        numbers = X.loc[ends].select_dtypes(float)
        blank = (X.loc[ends] if numbers.empty else numbers).isna().mean(axis=1) > 0.5
        doubtful.update(ends[lone_label & blank])
        # Each cell of a second header is the only one of its kind.
        alone = (column.eq(column.iloc[0]).sum() == 1 for _, column in X.items())
        if numbers.empty and lone_label.iloc[0] and all(alone):
            doubtful.add(ends[0])
    if lines := table.lines[sorted(doubtful)].tolist():
        skip = ",".join(map(str, sorted({*grid.skipped, *lines})))
        yield styled(
            "Kept {}, which may be notes or totals. If so, use {}.",
            on_lines(lines),
            flag("skip", skip),
        )


def _ends_in_sum(column: pd.Series) -> bool:
    # A total stands out from the rows above it, which spares reading most columns whole.
    sizes = read_numbers(column.tail(100).str.strip()).values.abs()
    if not sizes.iloc[-1] > sizes.iloc[:-1].max():
        return False
    *above, total = read_numbers(column.str.strip()).values.dropna().tolist()
    return sum(map(bool, above)) > 3 and isclose(total, sum(above), rel_tol=1e-4)


SHORT = (
    "Too few cells in {rows} (line {values}): the last columns count as missing there. "
    "If a cell was lost in the middle, add its separator."
)


def lay_out(
    blocks: Iterator[pd.DataFrame], file: str, asked: ReadSettings, known: Sequence[str]
) -> Iterator[Grid]:
    """Rows to learn from are tidied as a whole. Rows to score pass block by block, and all stay."""
    first = next((rows for rows in blocks if _is_filled(rows).any()), None)
    if first is None:
        return
    first = first if known else pd.concat([first, *blocks])
    filled = _where(first, _is_filled(first))
    heading, lines = find_heading(filled, asked, known), filled.index
    warnings = heading.warnings(lines, guessed=asked.header == "auto" and not known)
    skipped = {*asked.skipped_lines, *lines[: heading.start], *lines[heading.end : heading.data]}
    body = filled.iloc[heading.data :]
    if asked.skip is None and not known and len(body):
        for what, stray in stray_rows(body, filled.iloc[heading.start : heading.data]):
            if len(stray := body.index.intersection(stray)):
                warnings.append(styled(SKIPPED, on_lines(stray), what))
                body, skipped = body.drop(stray), {*skipped, *stray}
    header = heading.names
    if header and _has_row_names(body, len(header)):
        header = ("", *header)
        warnings.append("The header is one name short: the first column is read as row names.")
    names, short = _used_columns(header, body, len(known)), Notes()
    if known:
        body = first.loc[lines[heading.data - 1] + 1 :] if heading.data else first
    for rows in chain([body], blocks) if names else ():
        cells = _cells(rows, list(names), short, file)
        grid = Grid.of(file, cells, list(names.values()), warnings + short.texts())
        grid.places = tuple(names)
        grid.has_header, grid.skipped = bool(header), frozenset(skipped)
        yield grid


def _used_columns(header: Sequence[str], body: pd.DataFrame, least: int) -> dict[int, str]:
    """Their names by place. Separators at the ends of lines, and a sheet's margins, are none."""
    names = header or [""] * int(body.count(axis=1).mode()[0])
    used = [i for i, name in enumerate(names) if name or _is_filled(body[[i]]).any()]
    if header or not used:
        return {i: names[i] for i in used}
    return dict.fromkeys(range(max(used[-1] + 1, min(least, len(names)))), "")


def _cells(rows: pd.DataFrame, used: list[int], short: Notes, file: str) -> pd.DataFrame:
    widths = rows.count(axis=1)
    if len(long := widths[_is_filled(rows.drop(columns=used, errors="ignore"))]):
        raise SettingError(
            "Line {} of {} has {} cells, but the table has {}. Put quotes around a value that "
            "holds the separator, name the extra columns, or use {--separator} or {--skip}.",
            long.index[0],
            file,
            long.iloc[0],
            counted(len(used), "column"),
        )
    if used != [0]:  # only in a table of one column can a blank line be a row
        is_row = (widths > 1) | _is_filled(rows)
        short.add(SHORT, rows.index.to_series()[is_row & (widths <= used[-1])])
        rows = _where(rows, is_row)
    return rows.reindex(columns=used).astype(TEXT).fillna("")


def _where(rows: pd.DataFrame, kept: Mask) -> pd.DataFrame:
    return rows if kept.all() else rows[kept]  # which would copy every cell


def _is_filled(rows: pd.DataFrame) -> Mask:
    filled = np.zeros(len(rows), dtype=bool)
    for _, column in rows.items():
        if not filled.all():
            filled |= (column.str.strip().str.len() > 0).to_numpy()
    return filled


def _has_row_names(body: pd.DataFrame, header_width: int) -> bool:
    """R's write.table gives every row a name, and that column none."""
    return bool(
        (len(body) > 2 or (len(body) and body[0].str.isdigit().all()))
        and (body.count(axis=1) == header_width + 1).all()
        and _is_filled(body[[header_width]]).any()
        and body[0].is_unique
    )
