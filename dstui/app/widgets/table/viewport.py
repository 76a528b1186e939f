"""Which rows and columns of a table are in view. It scrolls just so far that the cursor shows."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

from rich.text import Text

from dstui.reports.column_widths import Layout

Shown = list[tuple[int, list[Text]]]
"""Positions with their lines. The blank lines above pinned rows have position -1."""


@dataclass
class Viewport:
    """`top` is the first position in view, and `end` is just past the last one that scrolls."""

    top: int = 0
    end: int = 0
    first_column: int = 0

    def columns(self, layout: Layout, cursor: int, width: int) -> list[int]:
        self.first_column = min(self.first_column, cursor)
        while self.first_column < cursor and cursor not in layout.window(self.first_column, width):
            self.first_column += 1
        return layout.window(self.first_column, width)

    def rows(
        self, draw: Callable[[int], list[Text]], total: int, pinned: int, cursor: int, room: int
    ) -> Shown:
        """The last `pinned` positions stay in view, if there is room for more than them."""
        lines_at = cache(draw)
        scrolling = max(0, total - pinned) if room > 3 else total
        fixed = [(position, lines_at(position)) for position in range(scrolling, total)]
        room -= sum(len(lines) for _, lines in fixed)
        anchor = min(cursor, scrolling - 1)
        self.top = max(0, anchor - room + 1, min(self.top, anchor, scrolling - room))
        while self.top < anchor and room < sum(
            len(lines_at(position)) for position in range(self.top, anchor + 1)
        ):
            self.top += 1
        shown: Shown = []
        for position in range(self.top, scrolling):
            if len(lines_at(position)) > room and shown:
                break
            shown.append((position, lines_at(position)[: max(1, room)]))
            room -= len(shown[-1][1])
        if len(shown) == scrolling:
            self.end = total
            return shown + fixed
        self.end = self.top + len(shown)
        return [*shown, (-1, [Text()] * room), *fixed]
