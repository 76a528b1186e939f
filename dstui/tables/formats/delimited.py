"""CSV and its relatives."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain, islice
from typing import Any

from dstui.errors import DstuiError
from dstui.names import find_name
from dstui.tables.formats.orange import declare, is_orange
from dstui.tables.formats.text_file import TextFile
from dstui.tables.grid import Grid, Record, long_cell
from dstui.tables.kinds.numerals import usual_decimal_mark
from dstui.tables.settings import ReadSettings
from dstui.tables.tidy.layout import lay_out

SEPARATORS = {"tab": "\t", "\\t": "\t", "semicolon": ";", "bar": "|", "comma": ",", "space": " "}
QUOTES_AS_TEXT = 'Quotes (") are read as part of the text, since they do not enclose whole cells.'
SWALLOWED = (
    "A quoted cell that starts on line {} runs over lines that look like rows. "
    "If they are rows, remove the stray quote."
)
SAMPLE_LINES, SAMPLE_CHARACTERS = 100, 50_000


def read_delimited(file: TextFile, asked: ReadSettings, known: Sequence[str]) -> Iterator[Grid]:
    lines = (line for line in file.lines(asked.skipped_lines) if line.strip())
    head = list(islice(lines, SAMPLE_LINES))
    head = [line for line in head if not line.startswith("#")] or head
    # Quoting shows only where a cell needs it, which may be far down.
    quoting = islice((line for line in islice(lines, 100_000) if '"' in line), SAMPLE_LINES)
    one_column = len(known) == 1 and any(find_name(line.strip('"\n'), known) for line in head[:9])
    choices = _separators(head, asked.separator or ("," if one_column else None))
    separator, quote, escape = _sniffed(_cut(head) + _cut(quoting), choices)
    source = file.lines(asked.skipped_lines)
    if separator == " " or (separator == "\t" and _is_aligned(head)):
        source = (re.sub(f"[\t{separator}]+", separator, line.strip()) + "\n" for line in source)
    if escape:  # MySQL's mark for a gap is no escaped N
        null = re.compile(rf"(?<![^{re.escape(separator)}])\\N(?![^{re.escape(separator)}\n])")
        source = (null.sub(r"\\\\N", line) for line in source)
    warnings = [] if quote else [QUOTES_AS_TEXT]
    dialect: Any = {"delimiter": separator, "quotechar": quote, "escapechar": escape}
    reader = csv.reader(source, **dialect, skipinitialspace=True, strict=True)
    records = _records(reader, file.name, warnings)
    top = list(islice(records, 3))
    declared = [cells for _, cells in top[1:]]
    if orange := len(top) == 3 and is_orange(*declared):
        top, asked = top[:1], replace(asked, header=True)
    # Semicolons are what spreadsheets write where the comma is the decimal mark.
    mark = None if separator == ";" else "."
    for grid in lay_out(chain(top, records), file.name, asked, known):
        grid.decimal_mark = mark = usual_decimal_mark(grid.cells, mark)
        grid.warnings += warnings
        if orange:
            declare(grid, *declared)
        yield grid


def _separators(lines: list[str], asked: str | None) -> list[str]:
    """Those to choose from. A space separates only where nothing else does."""
    if asked is not None:
        separator = SEPARATORS.get(asked.lower(), asked)
        if len(separator) != 1 or separator in "\"'\\\r\n":
            raise DstuiError(f"--separator cannot be '{asked}'. Give one character, tab or space.")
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


def _records(reader: Any, file: str, warnings: list[str]) -> Iterator[Record]:
    """Blank lines are records too, but not those that end the file."""
    line, blank, separator = 1, [], reader.dialect.delimiter
    try:
        for cells in reader:
            if reader.line_num > line and not warnings:
                widest = max(cell.count(separator) * ("\n" in cell) for cell in cells)
                if widest >= max(len(cells) - 1, 2):
                    warnings.append(SWALLOWED.format(line))
            if not cells:
                blank.append(line)
            else:
                while blank:
                    yield blank.pop(0), [""]
                yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        if "field limit" in str(error):
            raise long_cell(file, line) from error
        raise DstuiError(
            f'Line {line} of {file} has a quote (") that is not closed at the end of its '
            'cell. Close or remove it; inside a quoted cell, write a quote twice ("").'
        ) from error
