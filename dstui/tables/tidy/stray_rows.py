"""Lines among the data that cannot be rows, and rows that may be notes or totals."""

from collections.abc import Iterator
from math import isclose

import numpy as np
import pandas as pd

from dstui.tables.cells import matches
from dstui.tables.grid import Grid, Rows
from dstui.tables.kinds.numerals import read_numbers
from dstui.tables.table import Table
from dstui.tables.tidy.header import FIGURES
from dstui.tables.wording import on_lines

TOTAL = (
    r"(?i)\s*((grand|sub)?[ -]?total(s|e|es)?|sum|summe|gesamt|totaal|итого|合计|合計)([\s:].*)?"
)
SUMMARY = rf"{TOTAL}|\s*(average|avg|mean|median|count|min|max|std|stdev)[\s:.]*"
LAST_ROWS, FEW_ROWS = 8, 10


def stray_rows(body: Rows, heading: pd.DataFrame) -> Iterator[tuple[str, pd.Index]]:
    """Each kind of line that cannot be a row, with its lines."""
    cells, usual_width = body.cells, np.median(body.widths)
    for row in heading.to_numpy():
        same = cells
        for i, name in enumerate(row):
            same = same if same.empty else same[same[i].str.strip() == name.strip()]
        yield "the header again", same.index
    comment = matches(cells[0], "(?s)(#|```).*") & (body.widths < usual_width)
    notes = cells.index[comment | ((body.widths == 1) & (usual_width > 2))]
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


def doubtful_rows(grid: Grid, table: Table) -> list[str]:
    """Rows that could be data, and so are kept, but look like something else."""
    cells, size = table.cells, len(table.cells)
    ends = np.isin(np.arange(size), [0, *range(size - LAST_ROWS, size)])
    doubtful = np.zeros(size, dtype=bool)
    for name in {*cells.columns[:3], cells.columns[-1]} if size >= FEW_ROWS else ():
        named = matches(cells[name], TOTAL)
        named[ends] = matches(cells[name][ends], SUMMARY)
        for i in np.flatnonzero(named) if named.sum() <= min(size / 5, 200) else ():
            doubtful[i] |= all(
                not c.strip(" -") or FIGURES.fullmatch(c) for c in cells.iloc[i].drop(name)
            )
    if table.y is not None and size >= FEW_ROWS:
        lone_label = table.y[ends].map(table.y.value_counts()).to_numpy() == 1
        inputs = table.X[ends]
        numbers = inputs.select_dtypes(float)
        blank = (numbers if numbers.shape[1] else inputs).isna().mean(axis=1).to_numpy() > 0.5
        doubtful[ends] |= lone_label & blank
        if numbers.empty and lone_label[0]:  # as a second header would be
            doubtful[0] |= all(
                (column == column.iloc[0]).sum() == 1 for _, column in table.X.items()
            )
    if not doubtful.any():
        return []
    lines = table.lines[doubtful].tolist()
    skip = ",".join(map(str, sorted({*grid.skipped, *lines})))
    return [f"Kept {on_lines(lines)}, which may be notes or totals. If so, use --skip {skip}."]


def _ends_in_sum(column: pd.Series) -> bool:
    # A total stands out from the rows above it, which spares reading most columns whole.
    sizes = read_numbers(column.tail(100).str.strip()).values.abs()
    if not sizes.iloc[-1] > sizes.iloc[:-1].max():
        return False
    *above, total = read_numbers(column.str.strip()).values.dropna().tolist()
    return sum(map(bool, above)) > 3 and isclose(total, sum(above), rel_tol=1e-4)
