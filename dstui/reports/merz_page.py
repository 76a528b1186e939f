"""What `dstui reproduce merz` prints."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from dstui.errors import counted
from dstui.experiments.merz import METHODS, TABLES, Cell
from dstui.reports.html import Block
from dstui.reports.sheet import Sheet, figure, text

_ROWS = ["SAM", "CVM", "DS", "Best", "Best is"]


def merz_page(cells: Sequence[Cell], runs: int) -> Iterator[Block]:
    for number, of_table in groupby(cells, lambda cell: cell.table):
        columns = [text("Method", _ROWS)]
        for size, of_size in groupby(of_table, lambda cell: cell.examples):
            column = list(of_size)
            best = column[METHODS.index("best")]
            paper = [f"{cell.paper * 100:.1f}" for cell in column]
            ours = [_percent(cell) for cell in column]
            columns.append(figure(f"{size}: paper", [*paper, _tag(best.paper_configuration)], str))
            columns.append(text("ours", [*ours, _tag(best.configuration)]))
        title = f"Table {number}: {TABLES[number].example}"
        if TABLES[number].sam_member:
            title += ", with SAM in the pool"
        yield Sheet(title, len(_ROWS), columns)
    yield (
        f"Percent right on the 25% held back, by training size: the mean of {counted(runs, 'run')} "
        "± its standard error. * differs from DS by a paired t-test at 5%. Best is the single "
        "model that did best on those rows, picked with hindsight."
    )
    named = sorted({(cell.configuration, cell.model) for cell in cells if cell.configuration})
    yield (
        f"Our configurations: {'; '.join(f'#{number} {name}' for number, name in named)}. "
        "The paper does not say how it numbers its own, so the two need not match."
    )


def _percent(cell: Cell) -> str:
    error = "" if cell.standard_error is None else f" ±{cell.standard_error * 100:.1f}"
    differs = cell.p_value is not None and cell.p_value < 0.05
    return f"{cell.ours * 100:.1f}{error}{'*' if differs else ' '}"


def _tag(configuration: int | None) -> str:
    return "" if configuration is None else f"#{configuration}"
