"""CSV and its relatives."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import islice
from typing import Any

from dstui.errors import DstuiError
from dstui.names import find_name
from dstui.tables.formats.text_file import TextFile
from dstui.tables.grid import Grid, Record, long_cell, packed
from dstui.tables.kinds.numerals import usual_decimal_mark
from dstui.tables.settings import ReadSettings
from dstui.tables.tidy.layout import lay_out

SEPARATORS = {"tab": "\t", "\\t": "\t", "semicolon": ";", "bar": "|", "comma": ",", "space": " "}
QUOTES_AS_TEXT = 'Quotes (") are read as part of the text, since they do not enclose whole cells.'
SAMPLE_LINES, SAMPLE_CHARACTERS = 100, 50_000


def read_delimited(file: TextFile, asked: ReadSettings, known: Sequence[str]) -> Iterator[Grid]:
    lines = (line for line in file.lines(asked.skipped_lines) if line.strip())
    head = list(islice(lines, SAMPLE_LINES))
    # Quoting shows only where a cell needs it, which may be far down.
    quoting = islice((line for line in islice(lines, 100_000) if '"' in line), SAMPLE_LINES)
    sample = [line for line in head if not line.startswith("#")] or head
    one_column = len(known) == 1 and any(find_name(line.strip('"\n'), known) for line in head[:9])
    dialect = _dialect(sample, list(quoting), asked.separator or ("," if one_column else None))
    separator, source = dialect["delimiter"], file.lines(asked.skipped_lines)
    if separator == " " or (separator == "\t" and _is_aligned(sample)):
        source = (re.sub(f"[\t{separator}]+", separator, line.strip()) + "\n" for line in source)
    warnings = [QUOTES_AS_TEXT] if dialect.get("quotechar", '"') is None else []
    rows = packed(_records(source, dialect, file.name, warnings), file.name)
    # Semicolons are what spreadsheets write where the comma is the decimal mark.
    mark = None if separator == ";" else "."
    for grid in lay_out(rows, file.name, asked, known):
        mark = usual_decimal_mark(grid.cells, mark)
        yield replace(grid, decimal_mark=mark, warnings=grid.warnings + warnings)


def _dialect(lines: list[str], quoting: list[str], separator: str | None) -> dict[str, Any]:
    if separator is None:
        shares = {s: sum(s in line for line in lines) / max(len(lines), 1) for s in "\t;|, "}
        spaced = shares.pop(" ") > 0.9 and max(shares.values()) < 0.5
        choices = [s for s, share in shares.items() if share > max(shares.values()) / 2]
        choices = [" "] if spaced else choices or [","]
    elif (
        len(separator := SEPARATORS.get(separator.lower(), separator)) != 1 or separator in '"\r\n'
    ):
        raise DstuiError(f"--separator cannot be '{separator}'. Give one character, tab or space.")
    else:
        choices = [separator]
    sample = "".join(
        "".join(part)[:SAMPLE_CHARACTERS].rpartition("\n")[0] + "\n"
        for part in (lines, quoting)
        if part
    )
    dialect: dict[str, Any] = {"delimiter": choices[0]}
    if len(choices) > 1 or "'" in sample or '"' in sample or "\\" in sample:
        from clevercsv import Sniffer  # slow to import, and plain files leave nothing to choose

        found = Sniffer().sniff(re.sub("[ \0]+", " ", sample), choices)
        if found and found.delimiter in choices:
            dialect = {
                "delimiter": found.delimiter,
                "escapechar": "\\" if found.escapechar == "\\" else None,
            }
            if found.quotechar == "'" or (
                not found.quotechar
                and re.search(f'(?m)(^|[{re.escape(found.delimiter)}])"', sample)
            ):
                dialect["quotechar"] = found.quotechar or None
    return dialect


def _is_aligned(lines: list[str]) -> bool:
    """Whether the rows are equally wide only if a run of tabs counts as one."""
    single, runs = (
        max(Counter(len(re.findall(tabs, line.strip(" \n"))) for line in lines).values(), default=0)
        for tabs in ("\t", "\t+")
    )
    return runs > single and runs >= 0.95 * len(lines)


def _records(
    lines: Iterable[str], dialect: dict[str, Any], file: str, warnings: list[str]
) -> Iterator[Record]:
    reader = csv.reader(lines, skipinitialspace=True, strict=True, **dialect)
    line, separator = 1, dialect["delimiter"]
    try:
        for cells in reader:
            if (
                reader.line_num > line
                and not warnings
                and any(
                    "\n" in cell and cell.count(separator) >= max(len(cells) - 1, 2)
                    for cell in cells
                )
            ):
                warnings.append(
                    f"A quoted cell that starts on line {line} runs over lines that look like "
                    "rows. If they are rows, remove the stray quote."
                )
            yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        if "field limit" in str(error):
            raise long_cell(file, line) from error
        raise DstuiError(
            f'Line {line} of {file} has a quote (") that is not closed at the end of its '
            'cell. Close or remove it; inside a quoted cell, write a quote twice ("").'
        ) from error
