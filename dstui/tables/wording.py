"""Pieces of the messages about a table."""

import re
from collections.abc import Callable, Collection, Iterable

import pandas as pd

from dstui.errors import counted, listed
from dstui.words import Styled, flag, from_parts, reworded, styled, tagged

_SHOWN = 6


class Notes:
    """Warnings about cells. They come out the same from one block of rows or from many."""

    def __init__(self) -> None:
        self._found: dict[tuple[str, object], tuple[int, pd.Series]] = {}

    def add(self, template: str, cells: pd.Series) -> None:
        """Nothing is said without `cells`, which are indexed by line. `template` may use their
        {column}, the flag {as_nominal}, their number in {cells} or {rows}, {first} and {values}."""
        if len(cells):
            count, earlier = self._found.get((template, cells.name), (0, None))
            examples = pd.concat([earlier, cells]).drop_duplicates().head(_SHOWN + 1)
            self._found[template, cells.name] = count + len(cells), examples

    def texts(self) -> list[str]:
        return [_filled(template, *found) for (template, _), found in self._found.items()]


def _filled(template: str, count: int, examples: pd.Series) -> str:
    values = [quoted(value) if isinstance(value, str) else value for value in examples]
    note = styled(
        template,
        column=styled("Column {}", quoted(examples.name)),
        as_nominal=flag("nominal", examples.name),
        cells=counted(count, "cell"),
        rows=counted(count, "row"),
        first=first_of(examples),
        values=listed(values if len(values) <= _SHOWN else [*values[: _SHOWN - 1], "others"]),
    )
    return tagged(note, column=str(examples.name))


def quoted(value: object) -> Styled:
    """A cell or a name in quotes, on one short line."""
    text = str(value).replace("\n", " ")
    return from_parts([(f"'{text if len(text) <= 40 else text[:39] + '…'}'", "cell")])


def about(cells: pd.Series) -> Styled:
    return styled("Column {} ", quoted(cells.name))


def all_quoted(values: Iterable[object]) -> str:
    return listed(map(quoted, values))


def on_lines(lines: Collection[int]) -> str:
    """Line numbers for a message: "line 3", "lines 1 and 2"."""
    return f"{'line' if len(lines) == 1 else 'lines'} {listed(lines)}"


def first_of(cells: pd.Series) -> Styled:
    """The first of some cells that are indexed by line: "'x' on line 3"."""
    return styled("{} on line {}", quoted(cells.iloc[0]), cells.index[0])


def discreetly(public: Iterable[str]) -> Callable[[str], str]:
    """Makes messages fit for a run that may be passed on: a cell may be an address."""

    def letters(text: str) -> str:  # so that another spelling of a public value is public too
        return re.sub(r"[\W_]", "", text).casefold()

    shown = {"", *(letters(quoted(value)) for value in public)}
    return lambda message: reworded(
        message, lambda words, tone: words if tone != "cell" or letters(words) in shown else "'…'"
    )
