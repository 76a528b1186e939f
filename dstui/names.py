"""Finding the column that a user means. Every option that names one comes through here."""

import re
import unicodedata
from collections.abc import Collection, Iterable, Sequence

from dstui.errors import unknown

Names = str | Iterable[str]


def tidy_name(name: str) -> str:
    return " ".join(unicodedata.normalize("NFC", name).split())


def find_name(wanted: str, names: Sequence[str]) -> str | None:
    """The exact name, or else the only one that differs just in case, spaces or punctuation."""
    if wanted in names:
        return wanted
    for key in (_folded, _unpunctuated):
        wanted_key = key(wanted)
        if matches := [name for name in names if key(name) == wanted_key]:
            return matches[0] if len(matches) == 1 else None
    return None


def position_of(wanted: str, names: Sequence[str]) -> int:
    if (match := find_name(wanted, names)) is None:
        raise unknown("column", wanted, names)
    return names.index(match)


def resolve_names(wanted: Names, names: Sequence[str]) -> list[str]:
    """The columns that a user named; a bare string is one name."""
    given = [wanted] if isinstance(wanted, str) else wanted
    return [names[position_of(str(name), names)] for name in given]


def split_names(given: Iterable[str], known: Collection[str] = ()) -> tuple[str, ...]:
    """Column names typed with commas between them. A known name keeps its own commas."""
    parts = (part for text in given for part in ([text] if text in known else text.split(",")))
    return tuple(part.strip() for part in parts if part.strip())


def _folded(name: str) -> str:
    return tidy_name(name).casefold()


def _unpunctuated(name: str) -> str:
    return re.sub(r"(?<=\w)[ _-](?=\w)", "_", _folded(name).lstrip("# ").strip("'"))
