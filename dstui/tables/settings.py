"""How the user asks for a table to be read. Light to import: the first screen needs it."""

import re
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from dstui.errors import DstuiError
from dstui.limits import MAX_ROWS

Header = bool | Literal["auto"]
Kind = Literal["numeric", "nominal", "date", "text"]
KINDS: tuple[Kind, ...] = ("numeric", "nominal", "date", "text")
# Formats of dates beside strptime's: pandas' word, and counts, each with its units in a day.
ISO = "ISO8601"
COUNTED_DATES = {
    "spreadsheet": 1.0,
    "unix-s": 864e2,
    "unix-ms": 864e5,
    "unix-us": 864e8,
    "unix-ns": 864e11,
}


@dataclass(frozen=True)
class ReadSettings:
    """A table's source, and the options of `read_table`. Each has a flag of its own name."""

    source: str
    target: str | None = "auto"
    drop: tuple[str, ...] = ()
    nominal: tuple[str, ...] = ()
    numeric: tuple[str, ...] = ()
    header: Header = "auto"
    encoding: str = "utf-8-sig"
    sheet: str | None = None
    date: tuple[str, ...] = ()
    text: tuple[str, ...] = ()
    separator: str | None = None
    skip: str | None = None
    missing: tuple[str, ...] = ()
    date_format: str | None = None
    decimal: str | None = None

    def __post_init__(self) -> None:
        if self.decimal not in (None, ".", ","):
            raise DstuiError(f"--decimal cannot be '{self.decimal}'. Give '.' or ','.")
        if self.date_format is not None and not is_date_format(self.date_format):
            raise DstuiError(
                f"--date-format cannot be '{self.date_format}'. Give a format with a year, such as "
                f"%d/%m/%Y or '%y-%m-%d %H:%M', or {', '.join(COUNTED_DATES)} or {ISO}."
            )

    @cached_property
    def skipped_lines(self) -> frozenset[int]:
        lines: set[int] = set()
        for part in filter(str.strip, (self.skip or "").split(",")):
            span = re.fullmatch(r" *(\d{1,12}) *(?:[-–] *(\d{1,12}) *)?", part)
            if not span or int(span[1]) > int(span[2] or span[1]):
                raise DstuiError(f"--skip cannot be '{self.skip}'. Give lines, as in 1-3,124.")
            lines.update(range(int(span[1]), min(int(span[2] or span[1]), MAX_ROWS) + 1))
        return frozenset(lines)


def is_date_format(form: str) -> bool:
    """In strptime's notation, with each field once. Only a time of day needs no year."""
    fields = [field for field in re.findall("%(.?)", form) if field != "%"]
    known = set(fields) <= set("YyGmbBdjVUWuwaAHIMSfpzZ") and len(set(fields)) == len(fields)
    complete = set(fields) & set("YyG") or (fields and set(fields) <= set("HIMSfpzZ"))
    return form in (ISO, *COUNTED_DATES) or bool(known and complete)
