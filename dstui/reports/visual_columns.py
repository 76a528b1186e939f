"""Columns that show figures at a glance: the cells of a heat map, and bars."""

import math
from collections.abc import Callable
from typing import Any

from dstui.reports.bars import Bar
from dstui.reports.sheet import Column, figure, percent
from dstui.words import faint

_BLOCKS = "▁▂▃▄▅▆▇█"


def bare_percent(share: float) -> str:
    """Without its sign. As in `percent`, only certainty is 100."""
    return f"{min(share, 0.99) * 100:.0f}" if share < 1 else "100"


def heat(
    title: str,
    values: Any,
    goodness: Any,
    best: Any = None,
    show: Callable[[Any], str] = bare_percent,
    **options: Any,
) -> Column:
    """Each cell is shaded from red at `goodness` 0 to green at 1, with a * where it is `best`."""
    return Column(
        title,
        lambda row: _known(values[row]),
        show,
        right=True,
        shade=lambda row: _known(goodness[row]),
        flag=None if best is None else lambda row: "*" if best[row] else "",
        **options,
    )


def bars(
    title: str,
    estimates: Any,
    intervals: Any = None,
    *,
    reference: Any = None,
    scale: tuple[float, float] = (0, 1),
    show: Callable[[Any], str] = percent,
    higher_is_better: bool = True,
    **options: Any,
) -> Column:
    """Bars that stretch to the room that is left, under the ends of their `scale`.

    `reference` is one value, or one for each row. Without `intervals` the bars are solid.
    """

    def place(value: float) -> float:
        return float(value - scale[0]) / ((scale[1] - scale[0]) or 1)

    def bar(row: int) -> Bar | None:
        if (estimate := _known(estimates[row])) is None:
            return None
        ends = None if intervals is None else intervals[row]
        mark = _known(reference[row] if hasattr(reference, "__len__") else reference)
        known = ends is not None and all(_known(end) is not None for end in ends)
        return Bar(
            place(estimate),
            (place(min(ends)), place(max(ends))) if ends is not None and known else None,
            None if mark is None else place(mark),
            higher_is_better,
        )

    ends = show(scale[0]), show(scale[1])
    return Column(title, lambda row: _known(estimates[row]), show, bar=bar, ends=ends, **options)


def numbered(numbers: Any, **options: Any) -> Column:
    """The colon keeps a number apart from a text that starts with one."""
    return figure("#", numbers, lambda number: faint(f"{number}:"), **options)


def _known(value: Any) -> Any:
    return None if value is None or not math.isfinite(value) else value


def sparkline(heights: Any) -> str:
    """From 0 to 1, with a space where one is unknown."""
    return "".join(" " if math.isnan(h) else _BLOCKS[min(7, int(h * 8))] for h in heights)
