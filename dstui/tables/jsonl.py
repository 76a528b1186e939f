"""JSON Lines: an object on each line. One array of objects is read too."""

import json
from collections.abc import Iterator
from itertools import accumulate
from typing import Any

import pandas as pd

from dstui import limits
from dstui.errors import DstuiError
from dstui.names import find_name
from dstui.tables.grid import Grid, Record, collect, no_rows
from dstui.tables.names import distinct_names
from dstui.tables.text_file import TextFile
from dstui.tables.wording import quoted

# Numbers stay as typed, so that the label 1.50 does not become 1.5.
DECODER = json.JSONDecoder(parse_float=str, parse_int=str, parse_constant=str)
SPELLED = {None: "", True: "true", False: "false"}


def read_jsonl(file: TextFile, name: str) -> Grid:
    expected_rows = file.measure()
    keys: list[str] = []
    warnings: list[str] = []
    try:
        cells = collect(_records(file, keys, warnings), file.name, expected_rows).cells
        names, renamed = distinct_names(keys)
        named = cells.set_axis(names, axis=1) if keys else None
    except (RecursionError, UnicodeError) as error:
        raise DstuiError(
            f"{file.name} has values nested too deeply, or a \\u escape that is half a character. "
            "Export it again as flat objects."
        ) from error
    if named is None:
        raise no_rows(file.name)
    return Grid(name, named.reset_index(drop=True), pd.Series(cells.index), warnings + renamed)


def _records(file: TextFile, keys: list[str], warnings: list[str]) -> Iterator[Record]:
    """Rows in the order of `keys`, which grows as new keys turn up."""
    positions: dict[str, int] = {}
    for line, value in _values(file):
        if not isinstance(value, dict):
            raise DstuiError(
                f"Row {line} of {file.name} is not a JSON object. "
                'Write each row as {"column": value, ...}.'
            )
        row = dict(_flattened(value))
        if not row.keys() <= positions.keys():
            absent = [key for key in keys if key not in row]
            for key in (key for key in row if key not in positions):
                if same := find_name(key, absent):
                    positions[key] = positions[same]
                    warnings.append(f"Key {quoted(key)} on line {line} is read as {quoted(same)}.")
                else:
                    positions[key] = len(keys)
                    keys.append(key)
        cells = [""] * len(keys)
        for key, cell in row.items():
            cells[positions[key]] = cell
        yield line, cells


def _values(file: TextFile) -> Iterator[tuple[int, Any]]:
    if next(filter(str.strip, file.lines()), "").lstrip().startswith("["):
        yield from enumerate(_decoded(_whole(file), 1, file.name), 1)
        return
    for number, line in enumerate(file.lines(), 1):
        if line := line.strip():
            yield number, _decoded(line.removesuffix(","), number, file.name)


def _whole(file: TextFile) -> str:
    # An array is parsed in one piece, so it has the limit of one line.
    if any(size > limits.MAX_LINE_LENGTH for size in accumulate(map(len, file.lines()))):
        raise DstuiError(
            f"{file.name} is one JSON array of more than {limits.MAX_LINE_LENGTH:,} characters, "
            "which is the limit. Save it as JSON Lines, with one object on each line."
        )
    return "".join(file.lines())


def _decoded(text: str, line: int, file: str) -> Any:
    try:
        return DECODER.decode(text)
    except json.JSONDecodeError as error:
        raise DstuiError(
            f"Line {line + error.lineno - 1} of {file} is not valid JSON ({error.msg}, at "
            f"character {error.colno}). Put one whole object on each line, and nothing else."
        ) from error


def _flattened(value: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, str]]:
    for key, item in value.items():
        if isinstance(item, str):
            yield prefix + key, item
        elif isinstance(item, dict):
            yield from _flattened(item, f"{prefix}{key}.")
        elif isinstance(item, list):
            yield prefix + key, json.dumps(item, ensure_ascii=False)
        else:
            yield prefix + key, SPELLED[item]
