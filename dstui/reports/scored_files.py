"""Scored rows as a file, a block at a time, in the format that the file's name says."""

import csv
import gzip
import io
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

import pandas as pd

from dstui.errors import DstuiError
from dstui.files import replacing
from dstui.safe_text import spreadsheet_text
from dstui.settings import RUN_SUFFIX
from dstui.tables.cells import matches

Columns = dict[str, pd.Series]

_OTHER_FORMATS = (
    *(RUN_SUFFIX, ".xlsx", ".xlsm", ".xls", ".ods", ".json", ".jsonl", ".ndjson", ".arff"),
    *(".feather", ".arrow", ".orc", ".avro", ".pkl", ".pickle", ".h5", ".db", ".sqlite", ".npy"),
    *(".html", ".htm", ".xml", ".pdf", ".toml", ".yaml", ".py", ".parquet", ".pq", ".tar"),
    *(".zip", ".bz2", ".xz", ".zst", ".7z", ".tgz"),
)


def check_name(path: str) -> None:
    """A name that says no format gets CSV."""
    name = path.lower()
    if not name.endswith((".parquet", ".pq")) and name.removesuffix(".gz").endswith(_OTHER_FORMATS):
        raise DstuiError(
            f"Scored rows cannot be written as {path}. End the name in .csv, .tsv, .csv.gz, "
            ".tsv.gz or .parquet."
        )


@contextmanager
def scored_file(path: str) -> Iterator[Callable[[Columns], None]]:
    """Gives a function that adds a block of rows."""
    name = path.lower()
    with ExitStack() as stack:
        file: Any = stack.enter_context(replacing(path))
        if name.endswith((".parquet", ".pq")):
            yield _parquet_writer(file, stack)
            return
        if name.endswith(".gz"):
            file = stack.enter_context(gzip.GzipFile("", "wb", 6, file))
        yield _text_writer(
            file, "\t" if name.removesuffix(".gz").endswith((".tsv", ".tab")) else ","
        )


def _text_writer(file: Any, separator: str) -> Callable[[Columns], None]:
    has_header = False

    def add(columns: Columns) -> None:
        nonlocal has_header
        stream = io.StringIO()
        writer = csv.writer(stream, delimiter=separator)
        if not has_header:
            writer.writerow(map(spreadsheet_text, columns))
        writer.writerows(zip(*map(_safe_cells, columns.values()), strict=True))
        file.write(stream.getvalue().encode(errors="backslashreplace"))
        has_header = True

    return add


def _parquet_writer(file: Any, stack: ExitStack) -> Callable[[Columns], None]:
    import pyarrow as pa
    from pyarrow.parquet import ParquetWriter

    writer: Any = None

    def add(columns: Columns) -> None:
        nonlocal writer
        texts = {name for name, cells in columns.items() if cells.dtype.kind not in "iuf"}
        block = pa.table(
            {n: pa.array(c.astype("string") if n in texts else c) for n, c in columns.items()}
        )
        writer = writer or stack.enter_context(ParquetWriter(file, block.schema))
        writer.write_table(block)

    return add


def _safe_cells(column: pd.Series) -> list[object]:
    cells = column.tolist()
    if column.dtype.kind not in "iuf":
        for i in matches(column, r"(?s)[^\pL\pN]*[=+@-].*").nonzero()[0]:
            cells[i] = spreadsheet_text(cells[i])
    return cells
