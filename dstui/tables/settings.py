"""How the user asks for a table to be read. Light to import: the first screen needs it."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class ReadSettings:
    """A table's source, and the options of `read_table`."""

    source: str
    target: str = "auto"
    drop: tuple[str, ...] = ()
    nominal: tuple[str, ...] = ()
    numeric: tuple[str, ...] = ()
    header: bool | Literal["auto"] = "auto"
    encoding: str = "utf-8-sig"
    sheet: str | None = None
