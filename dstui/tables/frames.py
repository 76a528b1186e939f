"""A DataFrame as a grid."""

import pandas as pd

from dstui.tables.cells import text_of
from dstui.tables.coding import kind_of
from dstui.tables.grid import Grid, check_size, no_rows
from dstui.tables.names import distinct_names


def grid_of_frame(frame: pd.DataFrame) -> Grid:
    check_size("The DataFrame", *frame.shape)
    if frame.empty:
        raise no_rows("The DataFrame")
    names, warnings = distinct_names([str(name) for name in frame.columns])
    frame = frame.set_axis(names, axis=1).reset_index(drop=True)
    kinds = {
        name: kind
        for name, column in frame.items()
        if (kind := kind_of(column)) != "nominal" or column.dtype.name in ("category", "bool")
    }
    cells = pd.DataFrame({name: text_of(column).fillna("") for name, column in frame.items()})
    return Grid("DataFrame", cells, pd.Series(frame.index + 1), warnings, kinds)
