"""JSON Lines, or one JSON document in any of the layouts that pandas writes."""

import json
from collections.abc import Iterator
from itertools import accumulate, islice
from typing import Any

import pandas as pd

from dstui import limits
from dstui.errors import DstuiError
from dstui.names import find_name
from dstui.tables.formats.text_file import TextFile
from dstui.tables.grid import Grid, packed
from dstui.tables.names import SAVED_INDEX
from dstui.tables.settings import ReadSettings
from dstui.tables.wording import quoted


class Number(str):
    """It stays as typed, so that the label 1.50 does not become 1.5."""


DECODER = json.JSONDecoder(parse_float=Number, parse_int=Number, parse_constant=Number)
SPELLED = {None: "", True: "true", False: "false"}

Row = tuple[int, dict[str, str]]


def read_json(file: TextFile, asked: ReadSettings) -> Iterator[Grid]:
    try:
        start = [line.strip() for line in islice(filter(str.strip, file.lines()), 2)]
        by_line = len(start) != 1 and all(line[0] == "{" and line != "{" for line in start[:1])
        document = None if by_line else _document(file)
        # Any row may bring a new key, so the keys have a pass of their own.
        keys, worded, warnings = _keys(_rows(file, document, asked))
        names = list(dict.fromkeys(keys.values()))
        rows = _rows(file, document, asked)
        named = ((line, {keys[key]: cell for key, cell in row.items()}) for line, row in rows)
        records = ((line, [row.get(name, "") for name in names]) for line, row in named if names)
        schema = document.get("schema") if isinstance(document, dict) else None
        index = schema.get("primaryKey", ()) if isinstance(schema, dict) else ()
        for block in packed(records, file.name):
            grid = Grid.of(file.name, block, names, warnings)
            grid.unused = {name: SAVED_INDEX for name in names if name in index}
            grid.stored = {name: "number" for name in names if name not in worded}
            yield grid
    except (RecursionError, UnicodeError) as error:
        raise DstuiError(
            f"{file.name} has values nested too deeply, or a \\u escape that is half a character. "
            "Export it again as flat objects."
        ) from error


def _keys(rows: Iterator[Row]) -> tuple[dict[str, str], set[str], list[str]]:
    """The column of each key, and the columns that hold more than numbers. A key that stands in
    for another, in other letter case, joins it."""
    keys: dict[str, str] = {}
    worded: set[str] = set()
    warnings = []
    for line, row in rows:
        for key in [key for key in row if key not in keys]:
            keys[key] = find_name(key, [name for name in keys.values() if name not in row]) or key
            if keys[key] != key:
                warnings.append(f"Key {quoted(key)} on line {line} is read as {quoted(keys[key])}.")
        worded.update(keys[key] for key, cell in row.items() if cell and type(cell) is not Number)
    return keys, worded, warnings


def _rows(file: TextFile, document: Any, asked: ReadSettings) -> Iterator[Row]:
    for line, item in enumerate(file.lines() if document is None else _listed(document), 1):
        if line in asked.skipped_lines or (document is None and not item.strip()):
            continue
        row = _decoded(item.strip().removesuffix(","), line, file) if document is None else item
        if isinstance(row, list):
            row = {f"column_{i}": cell for i, cell in enumerate(row, 1)}
        if not isinstance(row, dict):
            raise DstuiError(
                f"Row {line} of {file.name} is not a JSON object. "
                'Write each row as {"column": value, ...}.'
            )
        yield line, dict(_flattened(row))


def _document(file: TextFile) -> Any:
    if any(size > limits.MAX_LINE_LENGTH for size in accumulate(map(len, file.lines()))):
        raise DstuiError(
            f"{file.name} is one JSON document of more than {limits.MAX_LINE_LENGTH:,} characters, "
            "which is the limit. Save it as JSON Lines, with one object on each line."
        )
    return _decoded("".join(file.lines()), 1, file)


def _listed(document: Any) -> list[Any]:
    """The rows of a document. An object of plain values is one row."""
    if not isinstance(document, dict):
        return document if isinstance(document, list) else [document]
    lists = [value for value in document.values() if isinstance(value, list)]
    if {"columns", "data"} <= document.keys() and len(lists) == len(document):
        names, rows = list(map(str, document["columns"])), document["data"]
        return [dict(zip(names, r, strict=False)) if isinstance(r, list) else r for r in rows]
    if len(lists) == 1 and lists[0] and isinstance(lists[0][0], dict):  # beside a schema or a count
        return lists[0]
    if not all(isinstance(value, dict | list) for value in document.values()):
        return [document]
    frame = pd.DataFrame(
        {key: pd.Series(value, dtype=object) for key, value in document.items()},
        index=next((list(v) for v in document.values() if isinstance(v, dict)), None),
    )
    # Either side may name the rows. They are the one that is numbered, or else the longer one.
    down, across = ((all(str(key).isdigit() for key in axis), len(axis)) for axis in frame.axes)
    frame = frame.T if across > down else frame
    return frame.where(frame.notna(), None).rename(columns=str).to_dict("records")


def _decoded(text: str, line: int, file: TextFile) -> Any:
    try:
        return DECODER.decode(text)
    except json.JSONDecodeError as error:
        raise DstuiError(
            f"Line {line + error.lineno - 1} of {file.name} is not valid JSON ({error.msg}, at "
            f"character {error.colno}). Give one whole document, or one whole object on each line."
        ) from error


def _flattened(value: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, str]]:
    for key, item in value.items():
        while isinstance(item, list) and len(item) <= 1:  # a list of one is its value
            item = item[0] if item else None
        if isinstance(item, dict):
            yield from _flattened(item, f"{prefix}{key}.")
        elif isinstance(item, list):
            yield prefix + key, json.dumps(item, ensure_ascii=False)
        else:
            yield prefix + key, SPELLED.get(item, item)
