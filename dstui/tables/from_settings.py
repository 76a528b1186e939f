"""Reading a table as settings ask. It needs no scikit-learn, so a preview comes quickly."""

from dstui.names import split_names
from dstui.tables.grid import Grid
from dstui.tables.read import read_grid, type_table
from dstui.tables.settings import KINDS, ReadSettings
from dstui.tables.table import Table


def grid_of(settings: ReadSettings) -> Grid:
    return read_grid(
        settings.source, header=settings.header, encoding=settings.encoding, sheet=settings.sheet
    )


def table_of(grid: Grid, settings: ReadSettings) -> Table:
    named = {
        option: split_names(getattr(settings, option), grid.cells.columns)
        for option in ("drop", *KINDS)
    }
    return type_table(grid, target=settings.target, **named)
