"""Lines and marks on a grid of characters. A braille character holds 2 × 4 dots."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple
from unicodedata import combining, east_asian_width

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
