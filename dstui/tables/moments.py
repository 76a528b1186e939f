"""The column that puts the rows in order of time."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from dstui.arrays import Floats
from dstui.errors import DstuiError, SettingError, counted
from dstui.names import resolve_names
from dstui.settings import FILE_ORDER
from dstui.tables.cells import QUIET_GAPS
from dstui.tables.date_formats import parse
from dstui.tables.dates import AS_ISO, are_numbered_dates, read_dates, stated_format
from dstui.tables.kinds.numerals import read_numbers
from dstui.tables.table import Table
from dstui.tables.wording import first_of, on_lines, quoted


class Moments(NamedTuple):
    """Each row's moment: days since 1970 if they are dates, and else the column's own numbers."""

    values: Floats
    are_dates: bool


def read_moments(table: Table, column: str) -> Moments:
    if column == FILE_ORDER:
        return Moments(np.arange(len(table.lines), dtype=float), False)
    [name] = resolve_names(column, list(table.cells.columns))
    grid = replace(table.origin, cells=table.cells.set_axis(table.lines))
    cells = grid.column(name)
    if len(gaps := cells.index[cells.isna() | cells.str.lower().isin(QUIET_GAPS)]):
        raise DstuiError(
            f"The time column {quoted(name)} is empty on {on_lines(gaps)}. "
            "Every row needs its moment: fill it in, or remove the row."
        )
    stated = stated_format(grid, name)
    numbers = read_numbers(cells, None, stated=grid.stated_mark(name)).values.to_numpy()
    is_dated = stated and np.isfinite(parse(cells.head(100), stated)).any()
    if np.isfinite(numbers).mean() > 0.5 and not (is_dated or are_numbered_dates(cells, numbers)):
        moments, what, cure = Moments(numbers, False), "number", "Give every row a number."
    else:
        moments, what, cure = Moments(read_dates(cells, None, stated)[0], True), "date", AS_ISO
    if len(words := cells[np.isnan(moments.values)]):
        raise SettingError(
            "The time column {} has {} with no readable {}, such as {}. {}",
            quoted(name),
            counted(len(words), "cell"),
            what,
            first_of(words),
            cure,
        )
    return moments
