"""What `dstui reproduce` prints."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby

from dstui.errors import counted
from dstui.experiments import desjardins, merz
from dstui.reports import subsets
from dstui.reports.html import Block
from dstui.reports.plot import Axis, Plot
from dstui.reports.sheet import Sheet, figure, percent, text


def merz_page(cells: Sequence[merz.Cell], runs: int) -> Iterator[Block]:
    def ours(cell: merz.Cell) -> str:
        error = "" if cell.standard_error is None else f" ±{cell.standard_error * 100:.1f}"
        return (
            f"{cell.ours * 100:.1f}{error}" + " *"[cell.p_value is not None and cell.p_value < 0.05]
        )

    for number, of_table in groupby(cells, lambda cell: cell.table):
        columns = [text("Method", ["SAM", "CVM", "DS", "Best"])]
        for size, of_size in groupby(of_table, lambda cell: cell.examples):
            column = list(of_size)
            columns.append(figure(f"{size}: paper", [f"{c.paper * 100:.1f}" for c in column], str))
            columns.append(text("ours", [ours(cell) for cell in column]))
        table = merz.TABLES[number]
        title = f"Table {number}: {table.example}" + ", with SAM in the pool" * table.sam_member
        yield Sheet(title, len(merz.METHODS), columns)
    yield (
        f"Percent right on the 25% held back, by training size: the mean of {counted(runs, 'run')} "
        "± its standard error. * differs from DS by a paired t-test at 5%. Best is the single "
        "model that did best on those rows, picked with hindsight."
    )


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
    yield replace(subsets.value_plot(result.value_curves), title="Figure 3: the biases' values")
    yield subsets.crossover_sentence(result.crossovers)
    gammas = ", ".join(f"{crossover.gamma:.6f}" for crossover in result.crossovers)
    yield f"The crossovers are at γ = {gammas}. The paper puts the first near 0.999."
