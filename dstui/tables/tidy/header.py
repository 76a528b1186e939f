"""Which of a file's first rows name the columns, and where the data starts."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import accumulate
from typing import NamedTuple

import pandas as pd

from dstui.names import find_name
from dstui.tables.cells import GAP_WORDS
from dstui.tables.names import is_positional
from dstui.tables.settings import ReadSettings
from dstui.tables.wording import on_lines
from dstui.words import styled

SAMPLE_CELLS, MAX_ROWS_ABOVE = 50_000, 100
COMMENT_MARKS = ("#", "//", "```", "sep=")
FIGURES = re.compile(r"[\W\d]*\d[\W\d]*([eE][-+]?\d+)?")
SKIPPED = "Skipped {}: {}. To choose lines, use {--skip}."

Row = tuple[str, ...]


class Heading(NamedTuple):
    """Rows before `start` are titles, and rows from `end` to `data` are units or the like."""

    names: Row
    start: int
    end: int
    data: int
    doubtful: bool = False

    def warnings(self, lines: pd.Index, guessed: bool) -> list[str]:
        notes, own = [], on_lines(lines[self.start : self.end])
        if len(titles := lines[: self.start]):
            above = "header" if self.names else "data"
            notes.append(f"Skipped {on_lines(titles)} above the {above}.")
        if self.end - self.start > 1:
            notes.append(f"The header has two rows: the names are joined from {own}.")
        if len(units := lines[self.end : self.data]):
            notes.append(styled(SKIPPED, on_lines(units), "units or a second header row"))
        if self.doubtful:
            notes.append(
                styled("The names on {} include numbers. If that is data, use {--no-header}.", own)
            )
        if guessed and not self.names:
            notes.append(
                styled(
                    "Line {} looks like data, so the columns are named column_1, column_2 and so "
                    "on. If it is the header, use {--header}.",
                    lines[self.data],
                )
            )
        return notes


class HeaderClues(NamedTuple):
    """How a row's cells compare with the rest of their columns."""

    words: int  # text in a column of numbers
    numbers: int
    strangers: int  # found nowhere else in a column whose values repeat
    regulars: int
    full: bool

    @property
    def unlike_data(self) -> bool:
        strange = self.words > 0 or (self.strangers > 1 and self.full)
        return strange and not self.numbers and not self.regulars

    @property
    def like_names(self) -> bool:
        if self.numbers and self.words <= self.numbers:
            return not self.regulars and self.words + self.strangers > 0
        return self.words > 0 or self.strangers >= self.regulars


class TopRows:
    """The first rows of a file, and what is usual in each of their columns."""

    def __init__(self, rows: pd.DataFrame) -> None:
        rows = rows.head(min(max(SAMPLE_CELLS // rows.shape[1], 40), 1_000))
        self.rows = [tuple(map(str.strip, row)) for row in rows.fillna("").to_numpy()]
        self.widths, self.lines = rows.count(axis=1).tolist(), rows.index
        self.top = range(min(len(self.rows), MAX_ROWS_ABOVE))
        lower = slice(len(self.rows) // 2, None)
        self.usual_width = Counter(self.widths[lower]).most_common(1)[0][0]
        self.counts = [Counter(column) for column in zip(*self.rows, strict=True)]
        columns = list(zip(*self.rows[lower], strict=True))
        self.numeric = [_mostly_figures(column) for column in columns]
        self.used = sum(map(any, columns))

    def evidence(self, i: int) -> HeaderClues:
        # Copies of a header, as in files joined end to end, do not make its names usual.
        own = max(min(self.rows.count(self.rows[i]), len(self.rows) // 10), 1)
        words = numbers = strangers = regulars = 0
        for cell, counts, numeric in zip(self.rows[i], self.counts, self.numeric, strict=True):
            if not cell or (numeric and cell.lower() in GAP_WORDS):
                continue
            if numeric and not FIGURES.fullmatch(cell):
                words += 1
                continue
            numbers += numeric
            regulars += counts[cell] > own
            repeats = len(counts) <= len(self.rows) / (10 if numeric else 2)
            strangers += repeats and counts[cell] <= own
        full = sum(cell.lower() not in GAP_WORDS for cell in self.rows[i]) >= self.used
        return HeaderClues(words, numbers, strangers, regulars, full)

    def cannot_be_data(self, i: int) -> bool:
        """Words in place of numbers, no number, and no value that another row has."""
        found = self.evidence(i)
        return found.unlike_data and (found.words > 1 or found.words == sum(self.numeric) == 1)

    def filled(self, i: int) -> int:
        return sum(map(bool, self.rows[i]))

    def is_dense(self, i: int) -> bool:
        return self.filled(i) * 2 > self.used and not self.is_note(i)

    def is_note(self, i: int) -> bool:
        first = next(filter(None, self.rows[i]), "")
        if first.startswith(COMMENT_MARKS):
            names = self.names(i)
            if sum(map(bool, names)) < self.used or any(names[self.usual_width :]):
                return True
        return self.filled(i) == 1 < self.used and not FIGURES.fullmatch(first)

    def names(self, i: int) -> Row:
        """Without the mark that makes NumPy's header a comment."""
        first, *others = self.rows[i]
        if first == "#" and self.widths[i] > self.usual_width:
            return tuple(others)
        if all(self.numeric[: self.used]):
            first = re.sub(r"^# ?(?=\w)", "", first)
        return first, *others


def find_heading(rows: pd.DataFrame, asked: ReadSettings, known: Sequence[str]) -> Heading:
    sample = TopRows(rows)
    top = sample.top if asked.skip is None else range(1)
    if known and asked.header is not False:
        for i in top:
            if all(find_name(name, sample.names(i)) for name in known):
                return Heading(sample.names(i)[: sample.widths[i]], i, i + 1, i + 1)
        if asked.header == "auto" and all(map(is_positional, known)):
            return Heading((), 0, 0, 0)
    first = next((i for i in top if not sample.is_note(i)), 0)
    found = _names_row(sample, top) if asked.header is not False else None
    if found is None and asked.header is not True:
        return Heading((), *(0 if known else first,) * 3)
    start = first if found is None else found
    names, end = sample.names(start), start + 1
    two_rows = end in sample.top and sample.evidence(end).unlike_data
    # An empty first name is only the row index that pandas and R write.
    if len(set(names) - {""}) + (not names[0]) < sample.used:
        if start and sample.lines[start] - 1 in sample.lines and not sample.is_note(start - 1):
            names, start = _joined(sample.rows[start - 1], names), start - 1
        elif two_rows and not all(names[1 : sample.used]):
            names, end = _joined(names, sample.rows[end]), end + 1
    data = end if known else next((i for i in top[end:] if not sample.cannot_be_data(i)), end)
    doubtful = asked.header == "auto" and sample.evidence(found or 0).numbers > 0
    return Heading(names[: max(sample.widths[start:end])], start, end, data, doubtful)


def _names_row(sample: TopRows, top: range) -> int | None:
    """The row that names the columns, among those above the first full row of data."""
    above: list[int] = []
    for i in top:
        whole = sample.widths[i] >= sample.usual_width or sample.filled(i) >= sample.used
        if sample.evidence(i).unlike_data:
            above += [] if sample.is_note(i) else [i]
        elif whole and sample.is_dense(i):
            numbered = sample.rows[i] == tuple(map(str, range(max(sample.used, 3))))
            if not any(map(sample.is_dense, above)) and (numbered or sample.evidence(i).like_names):
                return i
            break

    def merit(i: int) -> tuple[bool, int, bool, bool]:
        """More different names are better; a blank line below or a # before suggests a title."""
        names, next_line = set(sample.names(i)) - {""}, sample.lines[i] + 1 in sample.lines
        return sample.is_dense(i), len(names), next_line, not sample.rows[i][0].startswith("#")

    return max(above, key=merit, default=None)


def _joined(groups: Row, names: Row) -> Row:
    """One name from two rows. A group's name reaches over the empty cells to its right."""
    counts = Counter(names)
    spread: Iterable[str] = accumulate(groups, lambda left, group: group or left)
    return tuple(
        (f"{group} {name}" if counts[name] > 1 else name) if name else own
        for own, group, name in zip(groups, spread, names, strict=False)
    )


def _mostly_figures(column: Row) -> bool:
    cells = [cell for cell in column if cell.lower() not in GAP_WORDS]
    return sum(FIGURES.fullmatch(cell) is not None for cell in cells) * 2 > len(cells)
