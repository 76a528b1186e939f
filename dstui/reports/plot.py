"""Plots as data, and drawn in characters. Each series has its own mark, so none needs colour."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from dstui.reports.plot_canvas import Canvas, Cell, Spot
from dstui.reports.safe_text import printable

_MARKS, _ASCII_MARKS = "●▲■◆○□", "*o+x#@"


@dataclass(frozen=True)
class Series:
    """Later series are drawn over earlier ones. One without a name is left out of the legend.

    The mark · makes a faint series, for a background or a line to compare with.
    `labels` has a text for each point, or "" for none. Where room is short, the labels of later
    series come first.
    """

    name: str
    x: Sequence[float]
    y: Sequence[float]
    joined: bool = True
    mark: str = ""
    labels: Sequence[str] = ()


@dataclass(frozen=True)
class Axis:
    """`names` label the whole numbers from 0, for a nominal column."""

    label: str
    log: bool = False
    percent: bool = False
    names: Sequence[str] = ()


@dataclass(frozen=True)
class Plot:
    title: str
    x: Axis
    y: Axis
    series: Sequence[Series]

    def scales(self) -> tuple["Scale", "Scale"]:
        xs = [x for series in self.series for x in series.x]
        ys = [y for series in self.series for y in series.y]
        return Scale(self.x, xs), Scale(self.y, ys)

    def mark(self, index: int, *, ascii: bool = False) -> str:
        marks = _ASCII_MARKS if ascii else _MARKS
        return self.series[index].mark or marks[index % len(marks)]

    def canvas(self, columns: int, rows: int, *, ascii: bool = False) -> Canvas:
        """What is inside the frame."""
        x_scale, y_scale = self.scales()
        canvas = Canvas(columns, rows, braille=not ascii)
        labelled: list[tuple[Spot, str, int]] = []
        for index, series in enumerate(self.series):
            points = zip(series.x, series.y, strict=True)
            spots = [(x_scale.place(x), y_scale.place(y)) for x, y in points]
            mark = self.mark(index, ascii=ascii)
            if series.joined:
                # Marks only tie a line to the legend. Elsewhere they would pass for its points.
                marked = bool(series.name) and mark != "·" and not series.labels
                canvas.line(spots, mark, index, marked=marked)
            else:
                canvas.points(spots, mark, index)
            if series.labels:
                pairs = zip(spots, series.labels, strict=True)
                own = [(spot, printable(label), index) for spot, label in pairs if label]
                canvas.points([spot for spot, _, _ in own], mark, index)
                labelled = own + labelled
        canvas.label(labelled)
        return canvas


class Scale:
    """From an axis's values to places between 0 and 1."""

    def __init__(self, axis: Axis, values: Sequence[float]) -> None:
        self._axis = axis
        ends = [self._along(f(values, default=1)) for f in (min, max)]
        least = 0.02 if axis.percent else abs(ends[0]) * 1e-6 or 1e-9
        pad = 0.5 if axis.names else max(0, least - (ends[1] - ends[0])) / 2
        self._low, self._high = ends[0] - pad, ends[1] + pad
        if axis.percent and ends[1] <= 1 < self._high:
            self._low, self._high = self._low - (self._high - 1), 1

    def place(self, value: float) -> float:
        return min(1, max(0, (self._along(value) - self._low) / (self._high - self._low)))

    def ticks(self, most: int) -> list[tuple[float, str]]:
        """Round values, as their places and labels."""
        if self._axis.names:
            return [
                (self.place(i), printable(name)[:12]) for i, name in enumerate(self._axis.names)
            ]
        values = self._log_ticks(most) if self._axis.log else self._even_ticks(most)
        scale, unit = (100, "%") if self._axis.percent else (1, "")
        return [(self.place(v), f"{v * scale:,.7g}{unit}") for v in values]

    def ends(self) -> list[tuple[float, str]]:
        return [(0, f"{self._low:.0%}"), (1, f"{self._high:.0%}")]

    def _along(self, value: float) -> float:
        return math.log10(max(value, 1)) if self._axis.log else value

    def _even_ticks(self, most: int) -> list[float]:
        rough = (self._high - self._low) / max(most, 2)
        unit = 10 ** math.floor(math.log10(rough))
        steps = [unit * n for n in (10, 5, 2, 1)]
        for step in steps:
            ticks = range(math.ceil(self._low / step - 1e-9), int(self._high / step + 1e-9) + 1)
            if len(ticks) >= max(2, (most + 1) // 2):
                break
        return [step * i for i in ticks if step * i <= self._high + step * 1e-9]

    def _log_ticks(self, most: int) -> list[float]:
        powers = range(math.floor(self._low), math.ceil(self._high) + 1)
        for leads in (1, 2, 5), (1, 3), (1,):
            values = [float(lead * 10**power) for power in powers for lead in leads]
            values = [v for v in values if self._low - 1e-9 <= math.log10(v) <= self._high + 1e-9]
            if len(values) <= most:
                break
        return values


def draw(plot: Plot, width: int, height: int, *, ascii: bool = False) -> list[list[Cell]]:
    """Lines of cells: the y label, the frame with its ticks, the x label and the legend."""
    legend = _legend(plot, width, ascii)
    x_scale, y_scale = plot.scales()
    rows = max(2, height - len(legend) - 4)
    # With few rows, a round value could be far from the row that it labels.
    ticks = y_scale.ends() if rows < 8 and plot.y.percent else y_scale.ticks(rows // 3 + 2)
    y_ticks = {round((1 - at) * (rows - 1)): label for at, label in ticks}
    margin = max(map(len, y_ticks.values()), default=0)
    columns = max(2, width - margin - 1)
    canvas = plot.canvas(columns, rows, ascii=ascii)
    rule, labels = ["─"] * columns, ""
    for at, label in x_scale.ticks(columns // 8 + 1):
        column = round(at * (columns - 1))
        start = max(0, min(margin + 1 + column - len(label) // 2, width - len(label)))
        if not labels or start > len(labels):
            rule[column], labels = "┬", labels.ljust(start) + label
    x_label = printable(plot.x.label) + (" (log scale)" if plot.x.log else "")
    return [
        _plain(printable(plot.y.label)),
        *(
            _plain(y_ticks.get(row, "").rjust(margin) + "│┤"[row in y_ticks]) + canvas.row(row)
            for row in range(rows)
        ),
        _plain(" " * margin + "└" + "".join(rule)),
        _plain(labels),
        _plain(x_label.center(width).rstrip()),
        *legend,
    ]


def _legend(plot: Plot, width: int, ascii: bool) -> list[list[Cell]]:
    lines: list[list[Cell]] = [[]]
    for index, series in enumerate(plot.series):
        if not series.name:
            continue
        name = printable(series.name)
        name = name if len(name) <= width - 2 else name[: max(0, width - 3)] + "…"
        if lines[-1] and len(lines[-1]) + len(name) + 5 > width:
            lines.append([])
        lines[-1] += [*_plain("   " if lines[-1] else ""), (plot.mark(index, ascii=ascii), index)]
        lines[-1] += _plain(f" {name}")
    return list(filter(None, lines))


def _plain(text: str) -> list[Cell]:
    return [(character, None) for character in text]
