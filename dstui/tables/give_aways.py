"""Columns that tell the class so well that they were most likely filled in after it."""

import numpy as np
import pandas as pd

from dstui.arrays import Floats, Integers
from dstui.tables.coding import Coded

SAMPLE_ROWS = 20_000
_ENOUGH_ERRORS = 20
# Of the errors that guessing makes, a give-away leaves no more than these shares. The second is for
# where an honest column has it harder: one class is rare, or a few values must tell many classes.
_STRICT, _LENIENT = 0.01, 0.05
_LOPSIDED = 0.15
_FEW_NUMBERS = 12
_NEIGHBOURS = 3
# In fewer rows, a column may go with a class by nature, as milk does with mammals.
_RARE_SHARE, _RARE_ROWS, _ECHOED_ROWS = 0.26, 25, 50


def sample_of(n_rows: int, size: int = SAMPLE_ROWS) -> Integers:
    """In random order, so that nothing follows from how the file was sorted."""
    return np.random.default_rng(0).choice(n_rows, min(size, n_rows), replace=False)


def give_aways(coded: Coded, y: Integers) -> dict[str, int | None]:
    """Each such column, with the one class that it gives away, or None for all.

    The rows must be in random order.
    """
    sizes = np.bincount(y)
    guessing = len(y) - sizes.max()
    if guessing < _ENOUGH_ERRORS:
        return {}
    found: dict[str, int | None] = {}
    for i, (name, kind) in enumerate(zip(coded.schema.names, coded.schema.kinds, strict=True)):
        column = np.ascontiguousarray(coded.values[:, i])
        cells, values = pd.factorize(column, use_na_sentinel=False)
        is_discrete = kind == "nominal" or (kind != "text" and len(values) <= _FEW_NUMBERS)
        if not is_discrete:
            sizes_of_values = np.bincount(cells)  # an amount may be 0 for all but one class
            is_usual = (cells == sizes_of_values.argmax()) & (2 * sizes_of_values.max() > len(y))
            cells = np.where(np.isnan(column), 2, is_usual)
        counts = _crossed(cells, y, len(sizes))
        errors = _errors_by_value(counts)
        if not is_discrete and kind != "text":
            errors = min(errors, _errors_by_order(column, y, guessing))
        is_harder = guessing < _LOPSIDED * len(y) or (is_discrete and len(sizes) > 2)
        if errors <= (_LENIENT if is_harder else _STRICT) * guessing:
            found[name] = None
        elif len(sizes) > 2 and (marked := _marked_class(counts)) is not None:
            found[name] = marked
        elif len(sizes) > 2 and _echoes(counts):
            found[name] = None
    return found


def nearly_tells(column: Floats, y: Integers) -> bool:
    """Whether these numbers spare nine in ten of the errors of guessing."""
    guessing = len(y) - np.bincount(y).max()
    return bool(_errors_by_order(column, y, guessing) < guessing / 10)


def _crossed(cells: Integers, y: Integers, n_classes: int) -> Integers:
    size = (int(cells.max()) + 1) * n_classes
    return np.bincount(cells * n_classes + y, minlength=size).reshape(-1, n_classes)


def _errors_by_value(counts: Integers) -> int:
    """Of answering each value's commonest class. A value that comes once tells nothing."""
    best, commonest = counts.max(axis=1), counts.sum(axis=0).argmax()
    return int(counts.sum() - np.where(best > 1, best, counts[:, commonest]).sum())


def _errors_by_order(column: Floats, y: Integers, guessing: int) -> int:
    """Rows that are outvoted by their neighbours in the column's order."""
    order = np.argsort(column)
    if np.count_nonzero(np.diff(y[order])) > guessing / 2:
        return guessing
    classes = y[np.argsort(column, kind="stable")]  # slower, but ties stay in random order
    padded = np.pad(classes, _NEIGHBOURS, mode="reflect")
    around = np.lib.stride_tricks.sliding_window_view(padded, 2 * _NEIGHBOURS + 1)
    return int(((around == classes[:, None]).sum(axis=1) <= _NEIGHBOURS).sum())


def _marked_class(counts: Integers) -> int | None:
    """A rare class that has all the column's values but one, which every other row has."""
    sizes, usual = counts.sum(axis=0), counts[counts.sum(axis=1).argmax()]
    unusual = sizes - usual
    marked = int(unusual.argmax())
    errors = usual[marked] + unusual.sum() - unusual[marked]
    is_rare = _RARE_ROWS <= sizes[marked] < _RARE_SHARE * sizes.sum()
    return marked if is_rare and errors <= _STRICT * sizes[marked] else None


def _echoes(counts: Integers) -> bool:
    """Whether the column is the class itself, with some of its labels merged."""
    unusual = counts.sum() - counts.sum(axis=1).max()
    errors = counts.sum() - counts.max(axis=0).sum()
    return bool(unusual >= _ECHOED_ROWS and errors <= _STRICT * unusual)
