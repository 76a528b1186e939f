"""How the user asks for a table to be read. Light to import: the first screen needs it."""

from dataclasses import dataclass
from typing import Literal

Header = bool | Literal["auto"]
Kind = Literal["numeric", "nominal", "date", "text"]
KINDS: tuple[Kind, ...] = ("numeric", "nominal", "date", "text")


@dataclass(frozen=True)
class ReadSettings:
    """A table's source, and the options of `read_table`. Each has a flag of its own name."""

    source: str
    target: str = "auto"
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
