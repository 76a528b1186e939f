"""Tables whose columns have types: Parquet files and folders, and DataFrames."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa
from pyarrow import types

from dstui.errors import DstuiError
from dstui.tables.cells import TEXT, text_of
from dstui.tables.coding import kind_of
from dstui.tables.frames import as_frame
from dstui.tables.grid import BLOCK_ROWS, Grid, check_lengths, check_size
from dstui.tables.names import SAVED_INDEX
from dstui.tables.settings import Kind, ReadSettings


def read_parquet(path: Path, asked: ReadSettings) -> Iterator[Grid]:
    from pyarrow import dataset, parquet

    rows = size = 0
    try:
        source = dataset.dataset(path, partitioning="hive" if path.is_dir() else None)
        check_size(path.name, source.count_rows(), len(source.schema))
        index = (source.schema.pandas_metadata or {}).get("index_columns", [])
        for part in source.get_fragments():  # a scan of the whole folder would read far ahead
            keys = dataset.get_partition_keys(part.partition_expression)
            for batch in parquet.ParquetFile(part.path).iter_batches(BLOCK_ROWS):
                grid = _grid(path.name, _flat(pa.table(batch), keys), first_line=rows + 1)
                # A repeated value is stored once, so the file's own figures can be too low.
                rows, size = rows + len(batch), size + grid.cells.memory_usage().sum()
                check_size(path.name, unpacked=size)
                grid.unused = {name: SAVED_INDEX for name in grid.cells if name in index}
                grid.cells = grid.cells[~grid.cells.index.isin(asked.skipped_lines)]
                yield grid
    except (pa.ArrowException, OSError, UnicodeError) as error:
        raise DstuiError(
            f"{path.name} is empty, damaged or not a Parquet file. Export or copy it again."
        ) from error


def grid_of_frame(frame: Any) -> Grid:
    if not isinstance(frame := as_frame(frame), pd.DataFrame):
        raise DstuiError(
            f"A table cannot be read from this {type(frame).__name__}. Give a file's path, a "
            "pandas or polars DataFrame, an Arrow table or a list of dicts."
        )
    if frame.empty:
        raise DstuiError(f"The DataFrame has the shape {frame.shape}. Give it rows and columns.")
    check_size("The DataFrame", *frame.shape)
    columns = [pa.array(c if _has_arrow_type(c) else text_of(c)) for _, c in frame.items()]
    return _grid("DataFrame", pa.table(columns, [str(name) for name in frame.columns]))


def _has_arrow_type(column: pd.Series) -> bool:
    return column.dtype.kind in "iufM" or column.dtype == "category" or kind_of(column) == "date"


def _flat(table: Any, keys: dict[str, Any]) -> Any:
    """With its folder's partition keys, without pandas' unnamed index, and with nothing nested."""
    for name, value in keys.items():
        if name not in table.column_names:
            table = table.append_column(name, pa.repeat(value, len(table)))
    table = table.drop_columns([n for n in table.column_names if n.startswith("__index_level_")])
    while any(map(types.is_struct, table.schema.types)):
        table = table.flatten()
    return table


def _grid(name: str, table: Any, first_line: int = 1) -> Grid:
    lines = range(first_line, first_line + len(table))
    cells = pd.DataFrame({i: _text(column) for i, column in enumerate(table.columns)}, lines)
    grid = Grid.of(name, check_lengths(name, cells), table.column_names)
    kinds = zip(grid.cells, map(_kind, table.schema.types), strict=True)
    grid.kinds = {name: kind for name, kind in kinds if kind}
    return grid


def _text(column: Any) -> Any:
    try:
        text = column.cast(pa.large_string())
    except pa.ArrowException:  # lists, maps and raw bytes
        text = pa.array([None if x is None else str(x) for x in column.to_pylist()], pa.string())
    return pd.array(text.fill_null(""), dtype=TEXT)


def _kind(arrow_type: Any) -> Kind | None:
    if types.is_dictionary(arrow_type) or types.is_boolean(arrow_type):
        return "nominal"
    if types.is_integer(arrow_type) or types.is_floating(arrow_type):
        return "numeric"
    return "date" if types.is_temporal(arrow_type) and not types.is_duration(arrow_type) else None
