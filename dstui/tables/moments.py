"""The column that puts the rows in order of time."""

from typing import NamedTuple

import numpy as np

from dstui.arrays import Floats
from dstui.errors import DstuiError, counted
from dstui.names import resolve_names
from dstui.tables.cells import QUIET_GAPS, filled_values
from dstui.tables.dates import AS_ISO, are_numbered_dates, read_dates
from dstui.tables.kinds.numerals import read_numbers
from dstui.tables.table import Table
from dstui.tables.wording import first_of, on_lines, quoted


class Moments(NamedTuple):
    """Each row's moment: days since 1970 if they are dates, and else the column's own numbers."""

    values: Floats
    are_dates: bool


def read_moments(table: Table, column: str) -> Moments:
    [name] = resolve_names(column, list(table.cells.columns))
    cells = filled_values(table.cells[name].set_axis(table.lines), table.schema.missing)
    if len(gaps := cells.index[cells.isna() | cells.str.lower().isin(QUIET_GAPS)]):
        raise DstuiError(
            f"The time column {quoted(name)} is empty on {on_lines(gaps)}. "
            "Every row needs its moment: fill it in, or remove the row."
        )
    numbers = read_numbers(cells, None).values.to_numpy()
    has_number = ~np.isnan(numbers)
    if has_number.mean() > 0.5 and not are_numbered_dates(numbers[has_number], name):
        moments, what, cure = Moments(numbers, False), "number", "Give every row a number."
    else:
        moments, what, cure = Moments(read_dates(cells)[0], True), "date", AS_ISO
    if len(words := cells[np.isnan(moments.values)]):
        raise DstuiError(
            f"The time column {quoted(name)} has {counted(len(words), 'cell')} with no readable "
            f"{what}, such as {first_of(words)}. {cure}"
        )
    return moments
