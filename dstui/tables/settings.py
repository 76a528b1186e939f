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

    @cached_property
    def skipped_lines(self) -> frozenset[int]:
        lines: set[int] = set()
        for part in filter(str.strip, (self.skip or "").split(",")):
            span = re.fullmatch(r" *(\d{1,12}) *(?:[-–] *(\d{1,12}) *)?", part)
            if not span or int(span[1]) > int(span[2] or span[1]):
                raise DstuiError(f"--skip cannot be '{self.skip}'. Give lines, as in 1-3,124.")
            lines.update(range(int(span[1]), min(int(span[2] or span[1]), MAX_ROWS) + 1))
        return frozenset(lines)
