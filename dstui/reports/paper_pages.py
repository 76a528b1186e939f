"""What `dstui reproduce desjardins` prints."""

from collections.abc import Iterator
from dataclasses import replace

from dstui.errors import counted
from dstui.experiments import desjardins
from dstui.reports import subsets
from dstui.reports.html import Block
from dstui.reports.plot import Axis, Plot
from dstui.reports.sheet import Sheet, figure, percent, text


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
