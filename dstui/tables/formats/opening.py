"""From a path to blocks of rows, by the reader that the file's ending names."""

import re
import sys
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain
from mmap import ACCESS_READ, mmap
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any

import pandas as pd

from dstui.errors import DstuiError, SettingError, listed
from dstui.examples import EXAMPLES, locate
from dstui.tables.formats.arff import read_arff
from dstui.tables.formats.delimited import read_delimited
from dstui.tables.formats.json_file import read_json
from dstui.tables.formats.text_file import TextFile
from dstui.tables.formats.typed import read_parquet
from dstui.tables.grid import Grid, check_size
from dstui.tables.settings import ReadSettings

WORKBOOKS, PARQUET = {".xlsx", ".xlsm"}, {".parquet", ".pq"}
JSON = {".jsonl", ".ndjson", ".json"}
JSON_START = re.compile(rb'(\xef\xbb\xbf)?\s*(\[\s*)?\{\s*"|\s*\[\s*\[')
_TABLE_LOGS = {
    "_delta_log": "a Delta Lake",
    "../_delta_log": "part of a Delta Lake",
    "metadata/*.metadata.json": "an Iceberg",
    "../metadata/*.metadata.json": "part of an Iceberg",
    ".hoodie": "a Hudi",
}
UNREAD = {
    *(".xls", ".xlsb", ".ods", ".numbers", ".pdf", ".docx", ".html", ".xml", ".png", ".jpg"),
    *(".zip", ".tar", ".tgz", ".bz2", ".xz", ".zst", ".7z", ".db", ".sqlite", ".h5", ".feather"),
    *(".pkl", ".npy", ".npz", ".mat", ".rds", ".rda", ".sav", ".dta", ".sas7bdat", ".dstui"),
}


def read_blocks(asked: ReadSettings, known: Sequence[str] = ()) -> Iterator[Grid]:
    """Blocks of rows, each with the warnings so far. `known` are the columns of a model that is to
    score them: then the header is found by those names, and every line below it is a row."""
    rows = 0
    try:
        file, content = _from_stdin() if asked.source == "-" else (_existing(asked.source), None)
        inner = Path(file.stem) if file.suffix.lower() == ".gz" else file
        path = "" if asked.source == "-" else str(file.absolute())
        for grid in _read_format(file, inner.suffix.lower(), asked, known, content):
            if asked.source.lower() in EXAMPLES and file != Path(asked.source):
                grid.target = grid.cells.columns[-1]
            if len(grid.cells):
                rows += len(grid.cells)
                yield replace(grid.as_asked(asked), name=inner.stem, path=path)
    except (OSError, EOFError, zlib.error) as error:
        cause = "it is damaged, cut short or not gzip. Copy or pack it again."
        if isinstance(error, OSError) and error.strerror:
            cause = f"{error.strerror.lower()}. Check the path and its permissions."
        raise DstuiError(f"Cannot read {asked.source}: {cause}") from error
    if not rows:
        raise DstuiError(f"{file.name} is empty: it has no rows of data. Give a row per case.")


def read_grid(asked: ReadSettings, known: Sequence[str] = ()) -> Grid:
    blocks = list(read_blocks(asked, known))
    return replace(blocks[-1], cells=pd.concat([block.cells for block in blocks]))


def _from_stdin() -> tuple[Path, Any]:
    """Readers pass over it more than once. Its copy has no name, and so ends with the process."""
    if sys.stdin is None or sys.stdin.isatty():
        raise DstuiError("Nothing is piped in for - to read. Pipe in a table, or name its file.")
    block = sys.stdin.buffer.read(1 << 20)
    name = "stdin.json" if JSON_START.match(block) else "stdin"
    with TemporaryFile() as copy:
        while copy.write(block):
            check_size(name, unpacked=copy.tell())
            block = sys.stdin.buffer.read(1 << 20)
        copy.flush()
        return Path(name), mmap(copy.fileno(), 0, access=ACCESS_READ) if copy.tell() else b""


def _existing(path: str) -> Path:
    file = locate(path)
    if not file.exists():
        raise DstuiError(
            f"There is no file {path}. Check the path, or name an example: {listed(EXAMPLES, 12)}."
        )
    for log, kind in _TABLE_LOGS.items():
        if file.is_dir() and any(file.glob(log)):
            raise DstuiError(
                f"{file} is {kind} table, whose files still hold its deleted rows. Read it with "
                "its own library, and save the rows as plain Parquet or CSV."
            )
    parts = chain(file.glob("*=*"), file.glob("part*.parquet"))
    if file.is_dir() and file.suffix.lower() not in PARQUET and not any(parts):
        raise DstuiError(f"{file} is a folder, and no Parquet table. Name a file in it.")
    if not file.is_file() and not file.is_dir():
        raise DstuiError(f"{file} is a pipe or a device. Pipe the table in, and name it -.")
    return file


def _read_format(
    file: Path, suffix: str, asked: ReadSettings, known: Sequence[str], content: Any
) -> Iterator[Grid]:
    if suffix in UNREAD or (suffix != file.suffix.lower() and suffix in WORKBOOKS | PARQUET):
        raise DstuiError(
            f"{file.name} is not in a format that dstui reads as a table. "
            "Unpack it, or save it as CSV, xlsx, Parquet, JSON Lines or ARFF."
        )
    if asked.separator is not None and suffix in {*WORKBOOKS, *PARQUET, *JSON, ".arff"}:
        raise SettingError("{} is not delimited text. Leave out {--separator}.", file.name)
    if suffix in WORKBOOKS:
        from dstui.tables.formats.xlsx import read_xlsx  # openpyxl is slow to import

        return read_xlsx(file, asked, known)
    if asked.sheet is not None:
        raise SettingError(
            "{} is no workbook, so it has no sheets. Leave out {--sheet}.", file.name
        )
    if suffix in PARQUET or (content is None and file.is_dir()):
        return read_parquet(file, asked)
    text = TextFile(file, asked.encoding, content)
    text.measure()
    if suffix == ".arff":
        return read_arff(text, asked)
    return read_json(text, asked) if suffix in JSON else read_delimited(text, asked, known)
