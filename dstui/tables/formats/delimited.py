"""CSV and its relatives."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import chain, dropwhile, islice, zip_longest
from statistics import mode
from typing import Any

import pandas as pd
import pyarrow as pa
from pyarrow import csv as arrow_csv

from dstui import limits
from dstui.errors import DstuiError, SettingError
from dstui.names import find_name
from dstui.tables.cells import TEXT, matches
from dstui.tables.formats.text_file import TextFile
from dstui.tables.grid import Grid, Record, block_rows, check_size, long_cell, packed
from dstui.tables.kinds.numerals import usual_decimal_mark
from dstui.tables.settings import Kind, ReadSettings
from dstui.tables.tidy.layout import lay_out

TYPE = r"c(ontinuous)?|d(iscrete)?|s(tring)?|t(ime)?|\S+( \S+)+|"
ROLE = r"(c(lass)?|m(eta)?|i(gnore)?|w(eight)?|) ?(\S+=\S+ ?)*"
KINDS: dict[str, Kind] = {"c": "numeric", "d": "nominal", "t": "date"}


def is_orange(types: Sequence[str], roles: Sequence[str]) -> bool:
    fits = all(re.fullmatch(TYPE, c) for c in types) and all(re.fullmatch(ROLE, c) for c in roles)
    return fits and any(types) and ("class" in roles or {"c", ""} <= set(roles))


def declare(grid: Grid, types: Sequence[str], roles: Sequence[str]) -> None:
    for name, kind, role in zip_longest(grid.cells, types, roles, fillvalue=""):
        # A type with spaces lists a nominal column's values, and a role may have notes: a=b.
        if (letter := "d" if " " in kind else kind[:1]) in KINDS:
            grid.kinds[name] = KINDS[letter]
        if re.match(r"c(lass)?( |$)", role):
            grid.target = grid.target or name
        elif role and "=" not in role.split()[0]:
            grid.unused[name] = f"marked {role} in the file"


SEPARATORS = {"tab": "\t", "\\t": "\t", "semicolon": ";", "bar": "|", "comma": ",", "space": " "}
QUOTES_AS_TEXT = 'Quotes (") are read as part of the text, since they do not enclose whole cells.'
SWALLOWED = (
    "A quoted cell that starts on line {} runs over lines that look like rows. "
    "If they are rows, remove the stray quote."
)
SAMPLE_LINES, SAMPLE_CHARACTERS, PLAIN_LINES = 100, 50_000, 10_000


def read_delimited(file: TextFile, asked: ReadSettings, known: Sequence[str]) -> Iterator[Grid]:
    text = _plain(file, asked, known) or _guessed(file, asked, known)
    top = text.records(text.lines(), start=1, enough=3)[0][:3]
    declared = [cells for _, cells in top[1:]]
    if orange := len(top) == 3 and is_orange(*declared):
        text.skipped |= {line for line, _ in top[1:]}
        asked = replace(asked, header=True)
    width = max(line.count(text.separator) for line in ["", *islice(text.lines(), SAMPLE_LINES)])
    # Semicolons are what spreadsheets write where the comma is the decimal mark.
    mark = None if text.separator == ";" else "."
    for grid in lay_out(text.blocks(width + 1), file.name, asked, known):
        grid.decimal_mark = mark = usual_decimal_mark(grid.cells, mark)
        grid.warnings += text.warnings if text.quote else [QUOTES_AS_TEXT]
        if orange:
            declare(grid, *declared)
        yield grid


def _plain(file: TextFile, asked: ReadSettings, known: Sequence[str]) -> "Delimited | None":
    """The file as RFC 4180 reads it, if that makes a table with just one of the separators."""
    given = _separators([], asked.separator) if asked.separator is not None else ",;\t|"
    lines = list(islice(file.lines(asked.skipped_lines), PLAIN_LINES))
    if len(known) == 1 or given == [" "] or _is_aligned(lines[:SAMPLE_LINES]):
        return None
    fitting = [separator for separator in given if _is_table(lines, separator)]
    fitting = fitting or [","] * (asked.separator is None and _is_one_column_of_text(lines))
    if len(fitting) != 1 or any('\\"' in line and '\\""' not in line for line in lines):
        return None
    return Delimited(file, asked.skipped_lines, fitting[0], '"', None, is_spaced=False)


def _is_table(lines: list[str], separator: str) -> bool:
    """Whether rows of one width follow any titles. Cells in single quotes are another dialect."""
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    rows: list[list[str]] = []
    try:
        rows.extend(filter(None, reader))
    except csv.Error:
        if reader.line_num < PLAIN_LINES:  # else the sample merely ends inside a cell
            return False
    if len(rows) < 2 or (width := mode(map(len, rows))) < 2:
        return False
    body = list(dropwhile(lambda row: len(row) < width, rows))
    if any(len(row) != width for row in body) or len(body) < 0.8 * len(rows):
        return False
    broken = [row for row in body if "\n" in "".join(row)]
    if broken and all(_holds_rows(row, separator) for row in broken):
        return False
    return not any(cell[:1] == cell[-1:] == "'" for cell in body[0]) and not any(
        all(cell[:1] == "'" for cell in column) for column in zip(*body[1:], strict=True)
    )


def _is_one_column_of_text(lines: list[str]) -> bool:
    """Under a name, lines of so many different lengths that no separator makes them rows."""
    with suppress(csv.Error):
        rows = list(filter(None, csv.reader(lines[:SAMPLE_LINES])))
        widths = Counter(len(row[0].split()) for row in rows)
        is_named = len(rows) > 2 and not re.search(r"[;\t|]", rows[0][0])
        return is_named and {*map(len, rows)} == {1} and max(widths.values()) < len(rows) / 2
    return False


def _holds_rows(cells: list[str], separator: str) -> bool:
    """Whether a cell's lines are as wide as rows, as when two stray quotes enclose some."""
    for cell in cells:
        first, *rest = (line.count(separator) for line in cell.split("\n"))
        if rest and {*rest[:-1], first + rest[-1]} == {len(cells) - 1} and len(cells) > 2:
            return True
    return False


def _guessed(file: TextFile, asked: ReadSettings, known: Sequence[str]) -> "Delimited":
    lines = (line for line in file.lines(asked.skipped_lines) if line.strip())
    head = list(islice(lines, SAMPLE_LINES))
    # Quoting shows only where a cell needs it, which may be far down.
    quoting = islice((line for line in islice(lines, 100_000) if '"' in line), SAMPLE_LINES)
    head = list(dropwhile(lambda line: line.startswith("#"), head)) or head
    one_column = len(known) == 1 and any(find_name(line.strip('"\n'), known) for line in head[:9])
    choices = _separators(head, asked.separator or ("," if one_column else None))
    separator, quote, escape = _sniffed(_cut(head) + _cut(quoting), choices)
    is_spaced = separator == " " or (separator == "\t" and _is_aligned(head))
    return Delimited(file, asked.skipped_lines, separator, quote, escape, is_spaced)


@dataclass
class Delimited:
    """A file and its dialect. `is_spaced` means that a run of separators counts as one."""

    file: TextFile
    skipped: frozenset[int]
    separator: str
    quote: str | None
    escape: str | None
    is_spaced: bool
    warnings: list[str] = field(default_factory=list)

    def lines(self) -> Iterator[str]:
        lines, mark = self.file.lines(self.skipped), re.escape(self.separator)
        if self.is_spaced:
            lines = (re.sub(f"[\t{mark}]+", self.separator, line.strip()) + "\n" for line in lines)
        if self.escape:  # MySQL's mark for a gap is no escaped N
            null = re.compile(rf"(?<![^{mark}])\\N(?![^{mark}\n])")
            lines = (null.sub(r"\\\\N", line) for line in lines)
        return lines

    def blocks(self, width: int) -> Iterator[pd.DataFrame]:
        """Arrow reads each stretch of regular rows. Python's slower reader bears with the rest."""
        lines, start, rows = self.lines(), 1, 0
        while stretch := list(islice(lines, block_rows(width))):
            if (block := self._regular(stretch, start)) is not None:
                blocks, start = [block], start + len(stretch)
            else:
                records, start = self.records(chain(stretch, lines), start, len(stretch))
                kept = (record for record in records if record[0] not in self.skipped)
                blocks = list(packed(kept, self.file.name))
            for block in blocks:
                check_size(self.file.name, rows := rows + len(block), block.shape[1])
                yield block

    def records(self, lines: Iterable[str], start: int, enough: int) -> tuple[list[Record], int]:
        """The records of `enough` lines, and the next line's number. Blank lines are records too,
        but not those that end the file."""
        dialect: Any = {"quotechar": self.quote, "escapechar": self.escape, "strict": True}
        reader = csv.reader(lines, delimiter=self.separator, skipinitialspace=True, **dialect)
        records: list[Record] = []
        line, file = start, self.file.name
        try:
            for cells in reader:
                if len(cells) > limits.MAX_COLUMNS:
                    check_size(file, columns=len(cells))
                is_long = start + reader.line_num > line + 1
                if is_long and not self.warnings and _holds_rows(cells, self.separator):
                    self.warnings.append(SWALLOWED.format(line))
                records.append((line, cells))
                line = start + reader.line_num
                if cells and reader.line_num >= enough:
                    break
        except csv.Error as error:
            if "field limit" in str(error):
                raise long_cell(file, line) from error
            raise DstuiError(
                f'Line {line} of {file} has a quote (") that is not closed at the end of its '
                'cell. Close or remove it; inside a quoted cell, write a quote twice ("").'
            ) from error
        while records and not records[-1][1]:
            records.pop()
        return [(number, cells or [""]) for number, cells in records], line

    def _regular(self, lines: list[str], start: int) -> pd.DataFrame | None:
        """Rows of one width, each on its own line, with quotes only around whole cells."""
        text, s, q = "".join(lines), re.escape(self.separator), self.quote
        is_long = max(map(len, lines)) > limits.MAX_CELL_LENGTH
        if self.escape or not q or not s.isascii() or is_long or self.separator not in lines[0]:
            return None
        if " " in text or q in text:
            cell = f"{q}([^{q}\n]|{q}{q})*{q}|[^{q}{s} \n][^{s}\n]*|"
            if not matches(pd.Series([text], dtype=TEXT), f"(({cell})[{s}\n])*({cell})")[0]:
                return None
        [(_, first)], _ = self.records(lines, start, enough=1)
        names = list(map(str, range(len(first))))
        try:
            table = arrow_csv.read_csv(
                pa.py_buffer(text.encode()),
                arrow_csv.ReadOptions(column_names=names, use_threads=False, block_size=1 << 24),
                arrow_csv.ParseOptions(delimiter=self.separator, quote_char=q),
                arrow_csv.ConvertOptions(column_types=dict.fromkeys(names, pa.large_string())),
            )
        except pa.ArrowInvalid:  # a short or a long row
            return None
        columns = {i: pd.array(column, dtype=TEXT) for i, column in enumerate(table.columns)}
        numbers = range(start, start + len(lines))
        return pd.DataFrame(columns, numbers, copy=False) if len(table) == len(lines) else None


def _separators(lines: list[str], asked: str | None) -> list[str]:
    """Those to choose from. A space separates only where nothing else does."""
    if asked is not None:
        separator = SEPARATORS.get(asked.lower(), asked)
        if len(separator) != 1 or separator in "\"'\\\r\n":
            raise SettingError(
                "{--separator} cannot be '{}'. Give one character, tab or space.", asked
            )
        return [separator]
    counts = {mark: sum(mark in line for line in lines) for mark in "\t;|,"}
    most = max(counts.values())
    if most < len(lines) / 2 and sum(" " in line for line in lines) > 0.9 * len(lines):
        return [" "]
    return [mark for mark, count in counts.items() if count > most / 2] or [","]


def _cut(lines: Iterable[str]) -> str:
    text = "".join(line.rstrip("\n") + "\n" for line in lines)
    return text[: text.rfind("\n", 0, SAMPLE_CHARACTERS) + 1]


def _sniffed(sample: str, choices: list[str]) -> tuple[str, str | None, str | None]:
    """The separator, the quote and the escape character."""
    found = None
    if len(choices) > 1 or "'" in sample or '"' in sample:
        from clevercsv import Sniffer  # slow to import, and plain files leave nothing to choose

        found = Sniffer().sniff(re.sub("[ \0]+", " ", sample), choices)
    if not found or found.delimiter not in choices:
        return choices[0], '"', None
    separator, escape = str(found.delimiter), "\\" if found.escapechar == "\\" else None
    if not found.quotechar and re.search(f'(?m)(^|[{re.escape(separator)}])"', sample):
        return separator, None, escape
    return separator, "'" if found.quotechar == "'" else '"', escape


def _is_aligned(lines: list[str]) -> bool:
    """Whether the rows are equally wide only if a run of tabs counts as one."""
    single, runs = (
        max(Counter(len(re.findall(tabs, line.strip(" \n"))) for line in lines).values(), default=0)
        for tabs in ("\t", "\t+")
    )
    return runs > single and runs >= 0.95 * len(lines)
