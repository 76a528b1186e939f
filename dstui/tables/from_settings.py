"""Reading a table as settings ask. It needs no scikit-learn, so a preview comes quickly."""

from collections.abc import Mapping

from dstui.names import split_names
from dstui.tables.formats.opening import read_whole
from dstui.tables.grid import Grid
from dstui.tables.kinds.typed_table import type_table
from dstui.tables.settings import KINDS, ReadSettings
from dstui.tables.table import Table


def grid_of(settings: ReadSettings) -> Grid:
    return read_whole(settings)


def table_of(grid: Grid, settings: ReadSettings, reserved: Mapping[str, str] = {}) -> Table:
    named = {
        key: split_names(getattr(settings, key), grid.cells.columns) for key in ("drop", *KINDS)
    }
    return type_table(
        grid, target=settings.target, missing=settings.missing, reserved=reserved, **named
    )
