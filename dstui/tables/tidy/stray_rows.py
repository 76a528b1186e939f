"""Lines among the data that cannot be rows, and rows that may be notes or totals."""

from collections.abc import Iterator
from math import isclose

import pandas as pd

from dstui.tables.cells import are_figures, matches
from dstui.tables.grid import Grid
from dstui.tables.kinds.numerals import read_numbers
from dstui.tables.table import Table
from dstui.tables.tidy.header import FIGURES
from dstui.tables.wording import on_lines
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
