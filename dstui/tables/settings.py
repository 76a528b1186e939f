"""How the user asks for a table to be read. Light to import: the first screen needs it."""

import re
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

from dstui.declaring import COLUMN, SWITCH, Notation, as_texts, declared, several, text
from dstui.errors import SettingError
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


# Commas are left for the reader, which knows if they are part of a name.
_NAMES, _FORMAT, _MARK = several("COLUMNS"), text("FORMAT"), text("MARK")
_LINES = Notation("LINES", from_python=lambda given: ",".join(as_texts(given)) or None)
_SEPARATOR = text("TEXT", write=lambda mark: [{"\t": "tab", " ": "space"}.get(mark, mark)])


@dataclass(frozen=True)
class ReadSettings:
    """A table's source, and the options of `read_table`."""

    source: str
    target: str | None = declared(
        "auto",
        "columns",
        COLUMN,
        "the class column",
        noun="class column",
        argument=("target", None),
    )
    drop: tuple[str, ...] = declared((), "columns", _NAMES, "leave these out")
    nominal: tuple[str, ...] = declared((), "columns", _NAMES, "read these as categories")
    numeric: tuple[str, ...] = declared((), "columns", _NAMES, "read these as numbers")
    header: Header = declared(
        "auto", "file", replace(SWITCH, can_refuse=True), "whether the first row names the columns"
    )
    encoding: str = declared("utf-8-sig", "file", text("NAME"), "such as latin-1 (default: UTF-8)")
    sheet: str | None = declared(None, "file", text("NAME"), "of a workbook")
    date: tuple[str, ...] = declared((), "columns", _NAMES, "use these dates as inputs")
    text: tuple[str, ...] = declared((), "columns", _NAMES, "use the words of these as inputs")
    separator: str | None = declared(None, "file", _SEPARATOR, "between cells: ';', tab, space")
    skip: str | None = declared(None, "file", _LINES, "leave out just these lines, as in 1-3,124")
    missing: tuple[str, ...] = declared((), "file", several("VALUE"), "this value is a gap")
    date_format: str | None = declared(None, "file", _FORMAT, "of dates, as in %d/%m/%y")
    decimal: str | None = declared(None, "file", _MARK, "the decimal mark: '.' or ','")

    def __post_init__(self) -> None:
        self.skipped_lines  # noqa: B018 - a fault in them shows at once
        if self.decimal not in (None, ".", ","):
            raise SettingError("{--decimal} cannot be '{}'. Give '.' or ','.", self.decimal)
        if self.date_format is not None and not is_date_format(self.date_format):
            raise SettingError(
                "{--date-format} cannot be '{}'. Give a format with a year, such as %d/%m/%Y or "
                "'%y-%m-%d %H:%M', or {} or {}.",
                self.date_format,
                ", ".join(COUNTED_DATES),
                ISO,
            )

    @cached_property
    def skipped_lines(self) -> frozenset[int]:
        lines: set[int] = set()
        for part in filter(str.strip, (self.skip or "").split(",")):
            span = re.fullmatch(r" *(\d{1,12}) *(?:[-–] *(\d{1,12}) *)?", part)
            if not span or int(span[1]) > int(span[2] or span[1]):
                raise SettingError("{--skip} cannot be '{}'. Give lines, as in 1-3,124.", self.skip)
            lines.update(range(int(span[1]), min(int(span[2] or span[1]), MAX_ROWS) + 1))
        return frozenset(lines)


def is_date_format(form: str) -> bool:
    """In strptime's notation, with each field once. Only a time of day needs no year."""
    fields = [field for field in re.findall("%(.?)", form) if field != "%"]
    known = set(fields) <= set("YyGmbBdjVUWuwaAHIMSfpzZ") and len(set(fields)) == len(fields)
    complete = set(fields) & set("YyG") or (fields and set(fields) <= set("HIMSfpzZ"))
    return form in (ISO, *COUNTED_DATES) or bool(known and complete)
