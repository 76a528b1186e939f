"""Columns as one matrix of numbers, the form that both methods compute on."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from pandas.api.types import infer_dtype

from dstui.arrays import Floats, Integers, Mask
from dstui.tables.cells import TEXT, is_prose, text_of
from dstui.tables.date_formats import to_days
from dstui.tables.dates import to_dates
from dstui.tables.schema import Schema, Style
from dstui.tables.settings import ISO, Kind

UNSEEN = -1
_NUMBERS = {"integer", "floating", "mixed-integer-float", "decimal"}
_DURATIONS = {"timedelta", "timedelta64"}


@dataclass(frozen=True)
class Coded:
    """Rows × columns, with NaN for a gap.

    A nominal cell is its value's position or UNSEEN, a date is days since 1970, and a text is its
    length. `texts` has the strings of each text column, by position, with "" for a gap, and
    `vectors` what an encoder made of them, if one has read them.
    """

    schema: Schema
    values: Floats
    texts: Mapping[int, NDArray[np.object_]] = field(default_factory=dict)
    vectors: Mapping[int, Floats] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.values)

    def rows(self, which: Integers | Mask | slice) -> "Coded":
        texts = {i: strings[which] for i, strings in self.texts.items()}
        vectors = {i: own[which] for i, own in self.vectors.items()}
        return Coded(self.schema, self.values[which], texts, vectors)

    def columns(self, which: Sequence[int]) -> "Coded":
        texts = {new: self.texts[old] for new, old in enumerate(which) if old in self.texts}
        return Coded(self.schema.columns(which), self.values[:, list(which)], texts)

    def frame(self) -> pd.DataFrame:
        """The inverse of `code`."""
        columns = {name: self._decoded(i) for i, name in enumerate(self.schema.names)}
        return pd.DataFrame(columns, pd.RangeIndex(len(self)))

    def _decoded(self, i: int) -> pd.Series:
        column, categories = self.values[:, i], self.schema.categories[i]
        if i in self.texts:
            return pd.Series(self.texts[i], dtype=TEXT).mask(np.isnan(column))
        if categories is not None:
            codes = np.nan_to_num(column, nan=UNSEEN).astype(int)
            return pd.Series(pd.array(categories, dtype=TEXT).take(codes, allow_fill=True))
        if self.schema.kinds[i] != "date":
            return pd.Series(column)
        style = self.schema.styles[i]
        return to_dates(column).dt.tz_localize("UTC" if style and style.zone else None)


def code(frame: pd.DataFrame, schema: Schema | None = None) -> Coded:
    """Code a frame by position. A user's new rows go through `new_rows.conform` instead."""
    schema = schema or schema_of(frame)
    values, texts = np.empty(frame.shape), {}
    for i, (_, column) in enumerate(frame.items()):
        if schema.kinds[i] == "nominal":
            codes, seen = pd.factorize(text_of(column))
            positions = pd.Index(schema.categories[i], dtype=object).get_indexer(seen)
            values[:, i] = np.append(positions, np.nan)[codes]
        elif schema.kinds[i] == "text":
            strings = text_of(column).fillna("")
            texts[i] = strings.to_numpy(dtype=object)
            values[:, i] = strings.str.len().replace(0, np.nan)
        elif schema.kinds[i] == "date":
            values[:, i] = to_days(column)
        else:
            numbers = numbers_of(column)
            values[:, i] = np.where(np.isinf(numbers), np.nan, numbers)
    return Coded(schema, values, texts)


def schema_of(frame: pd.DataFrame) -> Schema:
    """The kinds follow the frame's types; a frame of nothing but prose is text."""
    columns = [column for _, column in frame.items()]
    kinds = [kind_of(column) for column in columns]
    if set(kinds) == {"nominal"} and all(is_prose(text_of(column)) for column in columns):
        kinds = ["text"] * len(columns)
    names, categories = tuple(map(str, frame.columns)), tuple(map(categories_of, columns, kinds))
    return Schema(names, categories, tuple(kinds), tuple(map(style_of, columns, kinds)))


def categories_of(column: pd.Series, kind: Kind) -> tuple[str, ...] | None:
    return tuple(sorted(text_of(column).dropna().unique())) if kind == "nominal" else None


def kind_of(column: pd.Series) -> Kind:
    held = _held(column)
    if held in {"datetime64", "datetime", "date"}:
        return "date"
    if held == "integer" and (np.abs(numbers_of(column)) >= 2**53).any():
        whole = column.dropna()  # long codes, which floats would merge
        merged = whole.astype(float).nunique() < whole.nunique() <= len(whole) / 2
        return "nominal" if merged else "numeric"
    return "numeric" if held in _NUMBERS | _DURATIONS else "nominal"


def style_of(column: pd.Series, kind: Kind) -> Style:
    if kind != "date":
        return Style(is_duration=_held(column) in _DURATIONS)
    first = next(iter(column.dropna()), None)
    return Style(date_format=ISO, zone=None if first is None else first.strftime("%z"))


def numbers_of(column: pd.Series) -> Floats:
    """A duration is its seconds."""
    if _held(column) in _DURATIONS:
        column = pd.to_timedelta(column).dt.total_seconds()
    return np.asarray(column.to_numpy(dtype=float, na_value=np.nan))


def _held(column: pd.Series) -> str:
    if column.dtype.kind == "m":
        return "timedelta"
    return str(infer_dtype(column.dropna() if column.dtype == object else column))
