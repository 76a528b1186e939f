"""Pieces of the messages about a table."""

import shlex
from collections.abc import Iterable

import pandas as pd

from dstui.errors import counted, listed

_SHOWN = 6


class Notes:
    """Warnings that count cells. They come out the same from one block of rows or from many."""

    def __init__(self) -> None:
        self._found: dict[tuple[str, str], tuple[int, pd.Series]] = {}

    def add(self, subject: str, template: str, cells: pd.Series) -> None:
        """`cells` are indexed by line. `template` may use {cells}, {rows}, {first} and {values}."""
        if len(cells):
            count, earlier = self._found.get((subject, template), (0, None))
            examples = pd.concat([earlier, cells]).drop_duplicates().head(_SHOWN + 1)
            self._found[subject, template] = count + len(cells), examples

    def texts(self) -> list[str]:
        return [about + _filled(text, *found) for (about, text), found in self._found.items()]


def _filled(template: str, count: int, examples: pd.Series) -> str:
    values = [quoted(value) if isinstance(value, str) else value for value in examples]
    shown = listed(values if len(values) <= _SHOWN else [*values[: _SHOWN - 1], "others"])
    counts = {"cells": counted(count, "cell"), "rows": counted(count, "row")}
    return template.format(first=first_of(examples), values=shown, **counts)


def quoted(value: object) -> str:
    """A cell or a name in quotes, on one short line."""
    text = str(value).replace("\n", " ")
    return f"'{text if len(text) <= 40 else text[:39] + '…'}'"


def about(cells: pd.Series) -> str:
    return f"Column {quoted(cells.name)} "


def all_quoted(values: Iterable[object]) -> str:
    return listed(map(quoted, values))


def on_lines(lines: Iterable[int]) -> str:
    """Line numbers for a message: "line 3", "lines 1 and 2"."""
    numbers = list(lines)
    return f"{'line' if len(numbers) == 1 else 'lines'} {listed(numbers)}"


def first_of(cells: pd.Series) -> str:
    """The first of some cells that are indexed by line: "'x' on line 3"."""
    return f"{quoted(cells.iloc[0])} on line {cells.index[0]}"


def flag(option: str, column: object) -> str:
    """A flag with its column, ready to paste into a shell."""
    return f"--{option} {shlex.quote(str(column))}"
