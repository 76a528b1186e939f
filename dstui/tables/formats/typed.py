"""Tables whose columns have types: Parquet files and folders, and DataFrames."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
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
        source = dataset.dataset(path)
        check_size(path.name, source.count_rows(), len(source.schema))
        of_pandas = source.schema.pandas_metadata or {}
        index = of_pandas.get("index_columns", [])
        # Parquet itself keeps only categories of text.
        columns = of_pandas.get("columns", [])
        nominal = {str(c.get("name")) for c in columns if c.get("pandas_type") == "categorical"}
        parts = {file: _partition_keys(Path(file), path) for file in source.files}
        nominal |= {n for keys in parts.values() for n in keys if re.match(r"0\d", keys[n] or "")}
        for file, keys in parts.items():  # a scan of the whole folder would read far ahead
            # In nanoseconds, Spark's 9999-12-31 would wrap around.
            part = parquet.ParquetFile(file, coerce_int96_timestamp_unit="us")
            for batch in part.iter_batches(BLOCK_ROWS):
                grid = _grid(path.name, _flat(pa.table(batch), keys), first_line=rows + 1)
                grid.stored = {name: how for name, how in grid.stored.items() if name not in keys}
                grid.kinds |= {name: "nominal" for name in grid.cells if name in nominal}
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
    grid = _grid("DataFrame", pa.table(columns, [str(name) for name in frame.columns]))
    for name, (_, column) in zip(grid.cells, frame.items(), strict=True):
        if column.dtype == "category" or (column.dtype == object and kind_of(column) == "date"):
            grid.kinds[name] = kind_of(column)
    grid.ticks = {}
    return grid


def _has_arrow_type(column: pd.Series) -> bool:
    """Plain numbers and times. All else is spelled by `text_of`, as it will be in rows to score."""
    return column.dtype.kind in "iufMm" and not isinstance(column.dtype, pd.SparseDtype)


def _partition_keys(file: Path, folder: Path) -> dict[str, str | None]:
    """As typed in the names of its folders: Arrow would make 7 of shop=007."""
    folders = file.absolute().parts[len(folder.absolute().parts) : -1]
    pairs = (map(unquote, name.split("=", 1)) for name in folders if "=" in name)
    return {key: None if value == "__HIVE_DEFAULT_PARTITION__" else value for key, value in pairs}


def _flat(table: Any, keys: dict[str, Any]) -> Any:
    """With its folder's partition keys, without pandas' unnamed index, and with nothing nested."""
    for name, value in keys.items():
        if name not in table.column_names:
            table = table.append_column(name, pa.repeat(pa.scalar(value, pa.string()), len(table)))
    table = table.drop_columns([n for n in table.column_names if n.startswith("__index_level_")])
    for i, column in enumerate(table.columns):
        is_list = types.is_list(column.type) or types.is_large_list(column.type)
        if is_list and pc.all(pc.equal(pc.list_value_length(column), 1)).as_py():
            table = table.set_column(i, table.column_names[i], pc.list_element(column, 0))
    while any(map(types.is_struct, table.schema.types)):
        table = table.flatten()
    return table


def _grid(name: str, table: Any, first_line: int = 1) -> Grid:
    lines = range(first_line, first_line + len(table))
    cells = pd.DataFrame({i: _text(column) for i, column in enumerate(table.columns)}, lines)
    grid = Grid.of(name, check_lengths(name, cells), table.column_names)
    for column, held in zip(grid.cells, table.schema.types, strict=True):
        if kind := _kind(held):
            grid.kinds[column] = kind
        if kind == "numeric" or held in (pa.string(), pa.large_string(), pa.string_view()):
            grid.stored[column] = "number" if kind else "text"
        if types.is_duration(held):
            grid.ticks[column] = 1_000 ** ["s", "ms", "us", "ns"].index(held.unit)
    return grid


def _text(column: Any) -> Any:
    if types.is_duration(column.type) or isinstance(column.type, pa.ExtensionType):
        return text_of(column.to_pandas()).fillna("").array  # Arrow would give the bare counts
    try:
        text = column.cast(pa.large_string())
    except pa.ArrowException:  # lists, maps and raw bytes
        text = pa.array([None if x is None else str(x) for x in column.to_pylist()], pa.string())
    return pd.array(text.fill_null(""), dtype=TEXT)


def _kind(arrow_type: Any) -> Kind | None:
    if types.is_dictionary(arrow_type) or types.is_boolean(arrow_type):
        return "nominal"
    numeric = types.is_integer, types.is_floating, types.is_decimal, types.is_duration
    if any(test(arrow_type) for test in numeric):
        return "numeric"
    return "date" if types.is_temporal(arrow_type) and not types.is_interval(arrow_type) else None
