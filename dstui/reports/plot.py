"""Plots as data, and drawn in characters. Each series has its own mark, so none needs colour."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple
from unicodedata import combining, east_asian_width

from dstui.safe_text import printable

Cell = tuple[str, int | None]
"""A character, and the series that it belongs to."""
Spot = tuple[float, float]
"""Places from 0 to 1, from the left and from the bottom."""

_BRAILLE = 0x2800
_DOTS = ((0x01, 0x08), (0x02, 0x10), (0x04, 0x20), (0x40, 0x80))
_MARK_EVERY = 14


class Label(NamedTuple):
    """It starts at `column` and `row`, and belongs to the mark in the cell `point`."""

    text: str
    series: int
    column: int
    row: int
    point: tuple[int, int]

    @property
    def last_column(self) -> int:
        return self.column + len(_cells_of(self.text)) - 1


class Canvas:
    """With `braille`, a line carries its mark now and then. Without, it is made of its mark."""

    def __init__(self, columns: int, rows: int, *, braille: bool) -> None:
        self._columns, self._rows, self._braille = columns, rows, braille
        self._cells: dict[tuple[int, int], Cell] = {}
        self._dots: dict[tuple[int, int], int] = {}
        self._marks: dict[tuple[int, int], Cell] = {}
        self._letters: dict[tuple[int, int], Cell] = {}
        self.labels: list[Label] = []

    def points(self, spots: Sequence[Spot], mark: str, series: int) -> None:
        for spot in spots:
            x, y = self._dot(spot)
            self._marks[x // 2, y // 4] = mark, series

    def line(self, spots: Sequence[Spot], mark: str, series: int, *, marked: bool) -> None:
        path: dict[int, int] = {}
        for x, y in _between([self._dot(spot) for spot in spots]):
            at = x // 2, y // 4
            path[at[0]] = at[1]
            self._dots[at] = self._dots.get(at, 0) | _DOTS[y % 4][x % 2]
            # Where lines run together they take turns, so that none is hidden.
            if at not in self._cells or at[0] % (series + 1) == 0:
                self._cells[at] = mark, series
        if self._braille and marked:
            columns = sorted(path)
            for column in columns[(3 * series + 2) % _MARK_EVERY :: _MARK_EVERY] or columns[-1:]:
                self._marks[column, path[column]] = mark, series

    def label(self, labelled: Sequence[tuple[Spot, str, int]]) -> None:
        """Call it last. Points in one cell share a label, and one with no room is cut short."""
        sharing: dict[tuple[int, int], list[tuple[str, int]]] = {}
        for spot, text, series in labelled:
            x, y = self._dot(spot)
            sharing.setdefault((x // 2, y // 4), []).append((text, series))
        for point, texts in sharing.items():
            whole = _cells_of(", ".join(dict.fromkeys(text for text, _ in texts)))
            ends = range(min(len(whole), self._columns) - 3, 4, -3)
            for cells in whole, *(_cells_of("".join(whole[:end]) + "…") for end in ends):
                if start := self._room(point, len(cells), set(sharing)):
                    self.labels.append(Label("".join(cells), texts[0][1], *start, point))
                    for column, cell in enumerate(cells, start[0]):
                        self._letters[column, start[1]] = cell, texts[0][1]
                    break

    def _room(
        self, point: tuple[int, int], size: int, points: set[tuple[int, int]]
    ) -> tuple[int, int] | None:
        """Where a label is nearest to its point and hides least. It never hides another."""
        x, y = point
        costs = {(x + 2, y): 0, (x - size - 1, y): 1}
        for rise in -1, 1, -2, 2:
            for start in range(x - size, x + 2):
                is_aligned = start in (x, x - size + 1)
                costs[start, y + rise] = 3 * rise**2 + (not is_aligned)
        for (start, row), cost in list(costs.items()):
            cells = [(column, row) for column in range(start - 1, start + size + 1)]
            is_inside = 0 <= start <= self._columns - size and 0 <= row < self._rows
            if not is_inside or any(at in self._letters or at in points for at in cells):
                del costs[start, row]
                continue
            # Right beside another point, it would be read as that point's.
            misleads = {(start - 2, row), (start + size + 1, row)} & (points - {point})
            hidden = sum(at in self._cells for at in cells)
            hidden += 4 * sum(self._marks.get(at, "·")[0] != "·" for at in cells)
            costs[start, row] = cost + 2 * hidden + 6 * len(misleads)
        return min(costs, key=costs.__getitem__, default=None)

    def row(self, row: int) -> list[Cell]:
        return [self._cell((column, row)) for column in range(self._columns)]

    def _cell(self, at: tuple[int, int]) -> Cell:
        if at in self._letters:
            return self._letters[at]
        if at in self._marks:
            return self._marks[at]
        if self._braille and at in self._dots:
            return chr(_BRAILLE + self._dots[at]), self._cells[at][1]
        return self._cells.get(at, (" ", None))

    def _dot(self, spot: Spot) -> tuple[int, int]:
        """The ends of each axis are the middles of its end cells, where their ticks are."""
        x, y = spot[0] * (self._columns - 1), (1 - spot[1]) * (self._rows - 1)
        return int(2 * x + 1), int(4 * y + 2)


def _cells_of(text: str) -> list[str]:
    """A wide letter takes two cells, and an accent none."""
    cells: list[str] = []
    for letter in text:
        if cells and combining(letter):
            cells[-1] += letter
        else:
            cells += [letter, ""] if east_asian_width(letter) in "WF" else [letter]
    return cells


def _between(dots: list[tuple[int, int]]) -> Iterator[tuple[int, int]]:
    yield from dots[:1]
    for (x0, y0), (x1, y1) in pairwise(dots):
        steps = max(abs(x1 - x0), abs(y1 - y0), 1)
        for step in range(1, steps + 1):
            yield round(x0 + (x1 - x0) * step / steps), round(y0 + (y1 - y0) * step / steps)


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
