"""Column names: making them distinct, and the words in them."""

import re
from collections.abc import Sequence

from dstui.names import tidy_name
from dstui.tables.wording import all_quoted

SAVED_INDEX = "the row index, saved with the table"


def is_positional(name: str) -> bool:
    return re.fullmatch(r"column_\d+", name) is not None


def distinct_names(header: Sequence[str]) -> tuple[list[str], list[str]]:
    """A name for every column, and warnings. A repeat never takes another column's own name."""
    typed = [tidy_name(name) for name in header]
    reserved = set(typed)
    names: dict[str, None] = {}
    renamed: dict[str, str] = {}
    for position, own in enumerate(typed, 1):
        name = stem = own or f"column_{position}"
        copy = 0
        while name in names or (name != own and name in reserved):
            copy += 1
            name = f"{stem}.{copy}"
        names[name] = None
        if own and name != own:
            renamed[name] = own
    if not renamed:
        return list(names), []
    repeats = all_quoted(dict.fromkeys(renamed.values()))
    return list(names), [f"The header repeats {repeats}. Renamed to {all_quoted(renamed)}."]


def name_words(name: str) -> list[str]:
    """The words of a name: "PassengerId" and "passenger_id" give the same two."""
    return re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).casefold())
