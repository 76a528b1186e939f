"""What `dstui reproduce` prints."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby

from dstui.errors import counted
from dstui.experiments import desjardins
from dstui.experiments.merz import METHODS, TABLES, Cell
from dstui.experiments.varied_pool import Gap, Section8
from dstui.reports import subsets
from dstui.reports.html import Block
from dstui.reports.plot import Axis, Plot
from dstui.reports.sheet import Sheet, figure, percent, points, points_span, text

_ROWS = ["SAM", "CVM", "DS", "Best", "Best is"]
_NAMES = {"ds": "DS", "sam": "SAM", "cvm": "CVM", "dw": "DW", "hybrid_tree": "Hybrid"}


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


def section_8_page(result: Section8) -> Iterator[Block]:
    lines = [*result.tables, result.mean]
    tables = text("Table", [*(line.table for line in result.tables), "Mean"])
    columns = [
        tables,
        text("Class", [*(line.target for line in result.tables), None], optional=1),
        figure("Rows", [*(line.examples for line in result.tables), None]),
        *(
            figure(name, [line.accuracy[method] * 100 for line in lines], "{:.1f}".format)
            for method, name in _NAMES.items()
        ),
    ]
    yield Sheet("Section 8: the classic pool beside the hybrid tree", len(lines), columns)
    columns = [tables]
    for gaps in zip(*(line.gaps for line in lines), strict=True):
        title = f"{_NAMES[gaps[0].method]} - {_NAMES[gaps[0].against]}"
        columns.append(text(title, [_gap(gap) for gap in gaps]))
    yield Sheet("Section 8: the differences, in points", len(lines), columns, frozen=1)
    yield (
        f"Percent right on the 25% held back: the mean of {counted(result.runs, 'run')}. Rows are "
        "those trained on. The 95% intervals allow for the rows that runs share. The hybrid tree "
        "is ours, after Brodley's MCS, and does not have her rules."
    )
    yield result.finding


def _gap(gap: Gap) -> str:
    return points(gap.difference) + (f" ({points_span(gap.interval)})" if gap.interval else "")


def _percent(cell: Cell) -> str:
    error = "" if cell.standard_error is None else f" ±{cell.standard_error * 100:.1f}"
    differs = cell.p_value is not None and cell.p_value < 0.05
    return f"{cell.ours * 100:.1f}{error}{'*' if differs else ' '}"


def _tag(configuration: int | None) -> str:
    return "" if configuration is None else f"#{configuration}"


def desjardins_page(result: desjardins.Reproduction) -> Iterator[Block]:
    def each(field: str) -> list[object]:
        return [getattr(row, field) for row in result.rows]

    yield result.caveat
    yield Plot(
        f"Figure 1: ID* with four biases, the mean of {counted(result.runs, 'run')}",
        Axis("training examples"),
        Axis("right out of 40"),
        subsets.series_of(result.learning_curves),
    )
    columns = [
        text("Attributes", each("attributes")),
        figure("Expected: paper", each("paper_expected_accuracy"), percent),
        figure("ours", each("expected_accuracy"), percent),
        figure("Right of 40: paper", each("paper_correct"), "{:.1f}".format),
        figure("ours", each("correct"), "{:.1f}".format),
        figure("s.e.", each("standard_error"), "{:.2f}".format),
    ]
    yield Sheet("Figure 2: expected and actual accuracy", len(result.rows), columns)
    yield result.finding
    yield _readings_sheet(result)
    yield result.readings_finding
    yield replace(subsets.value_plot(result.value_curves), title="Figure 3: the biases' values")
    yield subsets.crossover_sentence(result.crossovers)
    gammas = ", ".join(f"{crossover.gamma:.6f}" for crossover in result.crossovers)
    yield f"The crossovers are at γ = {gammas}. The paper puts the first near 0.999."


def _readings_sheet(result: desjardins.Reproduction) -> Sheet:
    today = next(row for row in result.rows if row.attributes == desjardins.ALL)
    lines = [
        desjardins.Reading("The paper", today.paper_correct, None),
        desjardins.Reading("ID* on our domain, as above", today.correct, today.standard_error),
        *result.readings,
    ]
    columns = [
        text("Reading", [line.reading for line in lines]),
        figure("Right of 40", [line.correct for line in lines], "{:.1f}".format),
        figure("s.e.", [line.standard_error for line in lines], "{:.2f}".format),
    ]
    return Sheet("All attributes, under two other readings", len(lines), columns, wraps="Reading")
