"""Lines and marks on a grid of characters. A braille character holds 2 × 4 dots."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

Cell = tuple[str, int | None]
"""A character, and the series that it belongs to."""
Spot = tuple[float, float]
"""Places from 0 to 1, from the left and from the bottom."""

_BRAILLE = 0x2800
_DOTS = ((0x01, 0x08), (0x02, 0x10), (0x04, 0x20), (0x40, 0x80))
_MARK_EVERY = 14


class Canvas:
    """With `braille`, a line carries its mark now and then. Without, it is made of its mark."""

    def __init__(self, columns: int, rows: int, *, braille: bool) -> None:
        self._columns, self._rows, self._braille = columns, rows, braille
        self._cells: dict[tuple[int, int], Cell] = {}
        self._dots: dict[tuple[int, int], int] = {}
        self._marks: dict[tuple[int, int], Cell] = {}

    def points(self, spots: Sequence[Spot], mark: str, series: int) -> None:
        for spot in spots:
            x, y = self._dot(spot)
            self._marks[x // 2, y // 4] = mark, series

    def line(self, spots: Sequence[Spot], mark: str, series: int) -> None:
        path: dict[int, int] = {}
        for x, y in _between([self._dot(spot) for spot in spots]):
            at = x // 2, y // 4
            path[at[0]] = at[1]
            self._dots[at] = self._dots.get(at, 0) | _DOTS[y % 4][x % 2]
            # Where lines run together they take turns, so that none is hidden.
            if at not in self._cells or at[0] % (series + 1) == 0:
                self._cells[at] = mark, series
        if self._braille and mark != "·":
            columns = sorted(path)
            for column in columns[(3 * series + 2) % _MARK_EVERY :: _MARK_EVERY] or columns[-1:]:
                self._marks[column, path[column]] = mark, series

    def row(self, row: int) -> list[Cell]:
        return [self._cell((column, row)) for column in range(self._columns)]

    def _cell(self, at: tuple[int, int]) -> Cell:
        if at in self._marks:
            return self._marks[at]
        if self._braille and at in self._dots:
            return chr(_BRAILLE + self._dots[at]), self._cells[at][1]
        return self._cells.get(at, (" ", None))

    def _dot(self, spot: Spot) -> tuple[int, int]:
        """The ends of each axis are the middles of its end cells, where their ticks are."""
        x, y = spot[0] * (self._columns - 1), (1 - spot[1]) * (self._rows - 1)
        return int(2 * x + 1), int(4 * y + 2)


def _between(dots: list[tuple[int, int]]) -> Iterator[tuple[int, int]]:
    yield from dots[:1]
    for (x0, y0), (x1, y1) in pairwise(dots):
        steps = max(abs(x1 - x0), abs(y1 - y0), 1)
        for step in range(1, steps + 1):
            yield round(x0 + (x1 - x0) * step / steps), round(y0 + (y1 - y0) * step / steps)
