"""Conditions on the user's columns: which rows meet them, and how they are written."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from dstui.arrays import Floats, Mask
from dstui.learners.date_parts import PART_LABELS, calendar_parts, date_text
from dstui.stored import storable
from dstui.tables.coding import Coded
from dstui.tables.schema import Schema

DATE_PARTS = ("weekday", "month", "year", "day", "hour")
_NEEDS_QUOTES = re.compile(
    r"""[<>=≤≥≠!&|,"`]|(^|[\s(])'|^\s|\s$|^$|(^|\s)(and|or|is|in|between|missing|empty|null)(\s|$)""",
    re.I,
)


@storable
class Facet(NamedTuple):
    """What a condition looks at: a column, a `part` of a date, or the length of a text."""

    column: int
    part: str = ""

    def name(self, schema: Schema) -> str:
        column = written(schema.names[self.column])
        return f"{self.part} of {column}" if self.part else column

    def labels(self, schema: Schema) -> dict[int, str] | None:
        """The names of its values, or None if they are amounts."""
        if self.part:
            return PART_LABELS.get(self.part)
        categories = schema.categories[self.column]
        return None if categories is None else dict(enumerate(categories))

    def is_date(self, schema: Schema) -> bool:
        return not self.part and schema.kinds[self.column] == "date"

    def values(self, table: Coded) -> Floats:
        column = table.values[:, self.column]
        return calendar_parts(column)[self.part] if self.part in DATE_PARTS else column

    def show(self, value: float, schema: Schema) -> str:
        if labels := self.labels(schema):
            return written(labels[int(value)])
        if self.is_date(schema):
            return date_text(value)
        return repr(float(value)).removesuffix(".0")


def facets_of(schema: Schema) -> list[Facet]:
    parts = {"date": ("", *DATE_PARTS), "text": ("length",)}
    return [
        Facet(i, part) for i, kind in enumerate(schema.kinds) for part in parts.get(kind, ("",))
    ]


@storable
@dataclass(frozen=True)
class Between:
    """Above `low` and up to `high`, unless the flags say otherwise. A gap meets no comparison."""

    facet: Facet
    low: float | None = None
    high: float | None = None
    with_low: bool = False
    with_high: bool = True

    def holds(self, values: Floats) -> Mask:
        inside = ~np.isnan(values)
        if self.low is not None:
            inside &= values >= self.low if self.with_low else values > self.low
        if self.high is not None:
            inside &= values <= self.high if self.with_high else values < self.high
        return inside

    def text(self, schema: Schema) -> str:
        name, upper = self.facet.name(schema), ""
        if self.high is not None:
            upper = f" {'<=' if self.with_high else '<'} {self.facet.show(self.high, schema)}"
        if self.low is None:
            return name + upper
        low, equal = self.facet.show(self.low, schema), "=" if self.with_low else ""
        return f"{low} <{equal} {name}{upper}" if upper else f"{name} >{equal} {low}"


@storable
@dataclass(frozen=True)
class Among:
    """One of some values, or with `negated` any other. A gap is neither."""

    facet: Facet
    values: tuple[float, ...]
    negated: bool = False

    def holds(self, values: Floats) -> Mask:
        return (np.isin(values, self.values) != self.negated) & ~np.isnan(values)

    def text(self, schema: Schema) -> str:
        name, shown = self.facet.name(schema), [self.facet.show(v, schema) for v in self.values]
        if len(shown) == 1:
            return f"{name} {'!=' if self.negated else '='} {shown[0]}"
        return f"{name} {'not in' if self.negated else 'in'} ({', '.join(shown)})"


@storable
@dataclass(frozen=True)
class Missing:
    facet: Facet
    negated: bool = False

    def holds(self, values: Floats) -> Mask:
        return np.asarray(np.isnan(values) != self.negated)

    def text(self, schema: Schema) -> str:
        return f"{self.facet.name(schema)} is {'not missing' if self.negated else 'missing'}"


Condition = Between | Among | Missing
Where = tuple[Condition, ...]
"""Conditions that must all hold."""


def rows_where(where: Sequence[Condition], table: Coded) -> Mask:
    inside = np.ones(len(table), dtype=bool)
    for condition in where:
        inside &= condition.holds(condition.facet.values(table))
    return inside


def where_text(where: Sequence[Condition], schema: Schema) -> str:
    """As `parse_where` reads it."""
    return " and ".join(condition.text(schema) for condition in where)


def written(name: str) -> str:
    """A name or a value, in quotes if it could be taken for part of the condition."""
    return '"' + name.replace('"', '""') + '"' if _NEEDS_QUOTES.search(name) else name
