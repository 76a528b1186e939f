"""Reading a table as settings ask. It needs no scikit-learn, so a preview comes quickly."""

from dstui.names import split_names
from dstui.tables.grid import Grid
from dstui.tables.read import read_grid, type_table
from dstui.tables.settings import ReadSettings
from dstui.tables.table import Table


def grid_of(settings: ReadSettings) -> Grid:
    return read_grid(
        settings.source, header=settings.header, encoding=settings.encoding, sheet=settings.sheet
    )


def table_of(grid: Grid, settings: ReadSettings) -> Table:
    drop, nominal, numeric = (
        split_names(names, grid.cells.columns)
        for names in (settings.drop, settings.nominal, settings.numeric)
    )
    return type_table(grid, target=settings.target, drop=drop, nominal=nominal, numeric=numeric)
