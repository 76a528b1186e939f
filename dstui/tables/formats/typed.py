"""Tables whose columns have types: Parquet files and folders, and DataFrames."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa
from pyarrow import types

from dstui.errors import DstuiError
from dstui.tables.cells import TEXT, text_of
from dstui.tables.coding import kind_of
from dstui.tables.grid import BLOCK_ROWS, Grid, check_lengths, check_size
from dstui.tables.names import SAVED_INDEX
from dstui.tables.settings import Kind, ReadSettings


def read_parquet(path: Path, asked: ReadSettings) -> Iterator[Grid]:
    from pyarrow import dataset

    rows = size = 0
    try:
        source = dataset.dataset(
            path, format="parquet", partitioning="hive" if path.is_dir() else None
        )
        check_size(path.name, source.count_rows(), len(source.schema))
        index = (source.schema.pandas_metadata or {}).get("index_columns", [])
        for table in _blocks(source):
            grid = _grid(path.name, table, first_line=rows + 1)
            # A repeated value is stored once, so the file's own figures can understate the size.
            rows, size = rows + len(table), size + grid.cells.memory_usage().sum()
            check_size(path.name, unpacked=size)
            unused = {name: SAVED_INDEX for name in grid.cells if name in index}
            yield replace(grid, unused=unused).rows(
                ~grid.lines.isin(asked.skipped_lines).to_numpy()
            )
    except (pa.ArrowException, OSError, UnicodeError) as error:
        raise DstuiError(
            f"{path.name} is empty, damaged or not a Parquet file. Export or copy it again."
        ) from error


def grid_of_frame(frame: pd.DataFrame) -> Grid:
    check_size("The DataFrame", *frame.shape)
    columns = [
        pa.array(column) if _has_arrow_type(column) else pa.array(text_of(column))
        for _, column in frame.items()
    ]
    return _grid("DataFrame", pa.table(columns, [str(name) for name in frame.columns]))


def _has_arrow_type(column: pd.Series) -> bool:
    return column.dtype.kind in "iufM" or column.dtype == "category" or kind_of(column) == "date"


def _blocks(source: Any) -> Iterator[Any]:
    """File by file: a scan of the whole folder would read far ahead."""
    from pyarrow import dataset, parquet

    for part in source.get_fragments():
        for batch in parquet.ParquetFile(part.path).iter_batches(BLOCK_ROWS):
            table = pa.Table.from_batches([batch])
            for name, value in dataset.get_partition_keys(part.partition_expression).items():
                if name not in table.schema.names:
                    table = table.append_column(name, pa.repeat(value, len(table)))
            table = table.select(
                [
                    i
                    for i, name in enumerate(table.schema.names)
                    if not name.startswith("__index_level_")
                ]
            )
            while any(types.is_struct(field.type) for field in table.schema):
                table = table.flatten()
            yield table


def _grid(name: str, table: Any, first_line: int = 1) -> Grid:
    lines = range(first_line, first_line + len(table))
    cells = pd.DataFrame({i: _text(column) for i, column in enumerate(table.columns)}, lines)
    grid = Grid.of(name, check_lengths(name, cells), table.schema.names)
    kinds = zip(grid.cells, map(_kind, table.schema.types), strict=True)
    return replace(grid, kinds={name: kind for name, kind in kinds if kind})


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
