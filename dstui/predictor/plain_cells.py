"""Cells that need no second look, such as a finite number or a known value, as numbers.

A reader raises KeyError, TypeError or ValueError for any other cell. The row then goes the long
way, through `tables/new_rows.py`, which alone knows spellings, units and warnings.
"""

import math
import re
from collections.abc import Callable, Mapping, Sequence
from datetime import date
from functools import partial
from typing import Any
from unicodedata import normalize

import numpy as np

from dstui.arrays import Floats, Mask
from dstui.selection.imported import CONFIDENCE, LABEL, Holds, ImportedModel, ReadAnswers
from dstui.tables.answers import NO_CLASS
from dstui.tables.kinds.conforming import LOST_BY_PANDAS
from dstui.tables.schema import Schema, Style
from dstui.tables.settings import ISO

CellReader = Callable[[Any], float]

_DECIMAL = re.compile(r"-?(0|[1-9]\d{0,14})(\.(\d{1,2}|\d{4,}))?")  # 1.234 may be a thousand
_DAY = re.compile(r"(19|20)\d\d-\d\d-\d\d")
_LONGER_THAN_A_GAP = 8
_FIRST_DAY = date(1970, 1, 1)


def cell_reader(schema: Schema, i: int) -> CellReader:
    kind, style = schema.kinds[i], schema.styles[i] or Style()
    if kind == "nominal":
        return _value_reader(schema.categories[i] or ())
    if schema.missing or style.unit or style.is_duration or style.zone:
        return _gap
    if kind == "numeric":
        return _number if style.decimal_mark != "," else _typed_number
    return _length if kind == "text" else _day if style.date_format == ISO else _gap


def answer_readers(model: ImportedModel, labels: Sequence[str]) -> dict[str, CellReader]:
    low, high = model.confidence.scale.values[[0, -1]] if model.confidence else (0, 0)
    readers: dict[Holds, CellReader] = {
        LABEL: _value_reader(labels),
        CONFIDENCE: _gap if model.words else partial(_within, 2 * low - high, 2 * high - low),
    }
    pairs = zip(model.columns, model.holds, strict=True)
    found = {name: readers.get(held, partial(_within, 0, 1)) for name, held in pairs}
    return found | ({model.cost: partial(_within, 0, math.inf)} if model.cost else {})


def plain_answers(
    model: ImportedModel, columns: Mapping[str, Floats], n_classes: int
) -> tuple[ReadAnswers, Mask]:
    """With whether it was asked."""
    values: dict[str, Any] = {name: columns[name] for name in model.columns}
    filled = ~np.isnan(list(values.values()))
    if (filled != filled[0]).any():
        raise ValueError
    if label := model.column_of(LABEL):
        values[label] = np.where(filled[0], values[label], NO_CLASS).astype(int)
    return model.said_by(values, n_classes, range(filled.shape[1])), filled[0]


def _value_reader(values: Sequence[str]) -> CellReader:
    places = {value: place for place, value in enumerate(values)}
    may_be_lost = LOST_BY_PANDAS.intersection(values)

    def read(cell: Any) -> float:
        if isinstance(cell, str | int | np.integer):
            return places[str(cell)]
        if may_be_lost:
            raise ValueError
        return _gap(cell)

    return read


def _gap(cell: Any) -> float:
    if cell is None or (isinstance(cell, float) and cell != cell):
        return math.nan
    raise TypeError


def _typed_number(cell: Any) -> float:
    if type(cell) in (int, float, np.int64, np.float64) and abs(cell) < 2**53:
        return float(cell)
    return _gap(cell)


def _number(cell: Any) -> float:
    return float(cell) if type(cell) is str and _DECIMAL.fullmatch(cell) else _typed_number(cell)


def _within(low: float, high: float, cell: Any) -> float:
    if (number := _typed_number(cell)) < low or number > high:
        raise ValueError
    return number


def _day(cell: Any) -> float:
    if type(cell) is str and _DAY.fullmatch(cell):
        return (date.fromisoformat(cell) - _FIRST_DAY).days
    return _gap(cell)


def _length(cell: Any) -> float:
    is_tidy = type(cell) is str and cell.isprintable() and cell == normalize("NFC", cell.strip())
    if not is_tidy or len(cell) < _LONGER_THAN_A_GAP:
        raise TypeError
    return len(cell)
