"""Weka's ARFF, dense and sparse."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from dstui.errors import DstuiError, counted
from dstui.tables.formats.text_file import TextFile
from dstui.tables.grid import Grid, Record, check_size, packed
from dstui.tables.settings import Kind, ReadSettings, is_date_format
from dstui.tables.wording import Notes, quoted

QUOTED = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""
ATTRIBUTE = re.compile(rf"@attribute\s+({QUOTED}|[^\s{{]+)\s*(\S.*)", re.I)
# Weka would cut 10%,20% short, but files that other programs wrote mean the values.
BEFORE_COMMENT = re.compile(rf"(?:{QUOTED}|[^%]|(?<=\d)%(?=[,}}]|$))*")
WORD = re.compile(rf"(?:{QUOTED})(?![^\s,])|[^\s,]+")
BETWEEN_COMMAS = re.compile(rf",\s*+((?:{QUOTED})(?=\s*(?:,|$))|[^,]*)")
WEIGHT = re.compile(r"[,\s]\s*\{\s*[\d.]+\s*\}$")
ESCAPES = {"n": "\n", "t": "\t", "r": "\r"}
KINDS: dict[str, Kind | None] = {"date": "date", "string": None}
KINDS |= dict.fromkeys(("numeric", "real", "integer"), "numeric")
JAVA_FIELDS = {"yy": "%y", "y+": "%Y", "MM?": "%m", "M+": "%b", "d+": "%d", "D+": "%j", "E+": "%a"}
JAVA_FIELDS |= {"H+": "%H", "h+": "%I", "m+": "%M", "s+": "%S", "S+": "%f", "a": "%p"}
JAVA_FIELDS |= {"Z+|X+": "%z"}
UNLISTED = (
    "{column} has values that its @attribute line does not list, such as {first}. They are kept."
)

Lines = Iterator[tuple[int, str]]


class Attribute(NamedTuple):
    name: str
    kind: Kind | None
    values: tuple[str, ...] = ()
    date_format: str | None = None


def read_arff(file: TextFile, asked: ReadSettings) -> Iterator[Grid]:
    lines = _content(file.lines(asked.skipped_lines))
    attributes, notes = _attributes(lines, file.name), Notes()
    warnings: list[str] = []
    for rows in packed(_records(lines, attributes, file.name, warnings), file.name):
        grid = Grid.of(file.name, rows, [attribute.name for attribute in attributes])
        for name, (_, kind, values, date_format) in zip(grid.cells, attributes, strict=True):
            if kind:
                grid.kinds[name] = kind
            if kind == "numeric" and not grid.cells[name].str.contains(",", regex=False).any():
                grid.stored[name] = "number"
            if date_format:
                grid.declared_formats[name] = date_format
            if values:
                cells = grid.column(name).dropna()
                notes.add(UNLISTED, cells[~cells.isin([*map(str.strip, values), "?"])])
        grid.target = next((n for n in grid.cells if n.lower() == "class"), [*grid.cells][-1])
        grid.warnings += warnings + notes.texts()
        yield grid


def _content(lines: Iterator[str]) -> Lines:
    for number, line in enumerate(lines, 1):
        if "%" in line and (content := BEFORE_COMMENT.match(line)):
            line = content[0]
        if line := line.strip():
            yield number, line


def _attributes(lines: Lines, file: str) -> list[Attribute]:
    attributes: list[Attribute] = []
    for number, line in lines:
        if line.lower() == "@data" and attributes:
            return attributes
        if line.lower().startswith(("@relation", "@input", "@output")):
            continue
        if not (match := ATTRIBUTE.fullmatch(line)):
            raise DstuiError(
                f"Line {number} of {file} should be '@attribute NAME TYPE' or, after those, "
                f"'@data', but is {quoted(line)}. Correct it; if this is CSV, name the file .csv."
            )
        name, kind = _unquoted(match[1]), match[2]
        while kind.startswith("{") and not kind.endswith("}") and (more := next(lines, None)):
            kind += f" {more[1]}"
        if kind.startswith("{") and kind.endswith("}"):
            values = _words(kind[1:-1]) + _between_commas(kind[1:-1])
            attributes.append(Attribute(name, "nominal", tuple(values)))
        elif (word := re.split(r"[\s\[(]", kind.lower())[0]) in KINDS:
            pattern = _unquoted(kind[len(word) :].strip()) if word == "date" else ""
            attributes.append(Attribute(name, KINDS[word], date_format=_date_format(pattern)))
        else:
            raise DstuiError(
                f"Line {number} of {file} gives {quoted(name)} the type {quoted(kind)}, which "
                "dstui does not read. Use numeric, string, date or {a list of values}."
            )
        check_size(file, columns=len(attributes))
    raise DstuiError(f"{file} is empty or has no @data line. Put one between header and rows.")


def _date_format(pattern: str) -> str | None:
    """Java's pattern in strptime's notation, if it can be."""

    def directive(part: re.Match[str]) -> str:
        fields = (new for old, new in JAVA_FIELDS.items() if re.fullmatch(old, part[0]))
        return part[0].strip("'") if part[0][0] == "'" else next(fields, "%?")

    form = re.sub(r"'[^']*'|([A-Za-z])\1*", directive, pattern)
    return form if is_date_format(form) else None


def _records(
    lines: Lines, attributes: list[Attribute], file: str, warnings: list[str]
) -> Iterator[Record]:
    width = len(attributes)
    omitted = [a.values[0] if a.values else "0" if a.kind == "numeric" else "" for a in attributes]
    for number, line in lines:
        if line.endswith("}") and (weight := WEIGHT.search(line)):
            line = line[: weight.start()].rstrip(", \t")
            warnings[:] = ["The rows' weights are ignored: every row counts once."]
        if line.startswith("{"):
            cells = _sparse(line, omitted.copy(), f"Line {number} of {file}")
        elif len(cells := _words(line)) != width:
            cells = _between_commas(line)
        if len(cells) < width or any(cells[width:]):
            raise DstuiError(
                f"Line {number} of {file} has {counted(len(_words(line)), 'value')} for "
                f"{counted(width, 'attribute')}. Write ? for a missing value, and put "
                "quotes around one that holds a comma or a space."
            )
        yield number, cells[:width]


def _sparse(line: str, cells: list[str], where: str) -> list[str]:
    words = _words(line[1:-1])
    places = [int(word) if re.fullmatch(r"\d{1,9}", word) else len(cells) for word in words[::2]]
    if len(words) % 2 or max(places, default=0) >= len(cells) or not line.endswith("}"):
        raise DstuiError(
            f"{where} is no sparse row. Write each entry as a position from 0 to "
            f"{len(cells) - 1}, a space and the value, and end with a closing brace."
        )
    for place, value in zip(places, words[1::2], strict=True):
        cells[place] = value
    return cells


def _words(text: str) -> list[str]:
    """Values as Weka finds them: spaces and commas both separate."""
    return [_unquoted(word) for word in WORD.findall(text)]


def _between_commas(text: str) -> list[str]:
    """Other programs leave cells empty, and put no quotes around a value with a space."""
    return [_unquoted(item.strip()) for item in BETWEEN_COMMAS.findall(f",{text}")]


def _unquoted(text: str) -> str:
    if len(text) < 2 or text[0] not in "'\"" or text[-1] != text[0]:
        return text
    bare = re.sub(r"\\(.)", lambda escape: ESCAPES.get(escape[1], escape[1]), text[1:-1])
    return "'?'" if bare == "?" else bare
