"""Pieces of the messages about a table."""

import shlex
from collections.abc import Collection, Iterable

import pandas as pd

from dstui.errors import counted, listed

_SHOWN = 6


class Notes:
    """Warnings about cells. They come out the same from one block of rows or from many."""

    def __init__(self) -> None:
        self._found: dict[tuple[str, object], tuple[int, pd.Series]] = {}

    def add(self, template: str, cells: pd.Series) -> None:
        """Nothing is said without `cells`, which are indexed by line. `template` may use their
        {column}, its {name} for a flag, their number in {cells} or {rows}, {first} and {values}."""
        if len(cells):
            count, earlier = self._found.get((template, cells.name), (0, None))
            examples = pd.concat([earlier, cells]).drop_duplicates().head(_SHOWN + 1)
            self._found[template, cells.name] = count + len(cells), examples

    def texts(self) -> list[str]:
        return [_filled(template, *found) for (template, _), found in self._found.items()]


def _filled(template: str, count: int, examples: pd.Series) -> str:
    values = [quoted(value) if isinstance(value, str) else value for value in examples]
    return template.format(
        column=f"Column {quoted(examples.name)}",
        name=shlex.quote(str(examples.name)),
        cells=counted(count, "cell"),
        rows=counted(count, "row"),
        first=first_of(examples),
        values=listed(values if len(values) <= _SHOWN else [*values[: _SHOWN - 1], "others"]),
    )


def quoted(value: object) -> str:
    """A cell or a name in quotes, on one short line."""
    text = str(value).replace("\n", " ")
    return f"'{text if len(text) <= 40 else text[:39] + '…'}'"


def about(cells: pd.Series) -> str:
    return f"Column {quoted(cells.name)} "


def all_quoted(values: Iterable[object]) -> str:
    return listed(map(quoted, values))


def on_lines(lines: Collection[int]) -> str:
    """Line numbers for a message: "line 3", "lines 1 and 2"."""
    return f"{'line' if len(lines) == 1 else 'lines'} {listed(lines)}"


def first_of(cells: pd.Series) -> str:
    """The first of some cells that are indexed by line: "'x' on line 3"."""
    return f"{quoted(cells.iloc[0])} on line {cells.index[0]}"


def flag(option: str, column: object) -> str:
    """A flag with its column, ready to paste into a shell."""
    return f"--{option} {shlex.quote(str(column))}"
