"""Orange's header: under the names, a row of types and a row that marks the class."""

import re
from collections.abc import Sequence
from itertools import zip_longest

from dstui.tables.grid import Grid
from dstui.tables.settings import Kind

TYPE = r"c(ontinuous)?|d(iscrete)?|s(tring)?|t(ime)?|\S+( \S+)+|"
ROLE = r"(c(lass)?|m(eta)?|i(gnore)?|w(eight)?|) ?(\S+=\S+ ?)*"
KINDS: dict[str, Kind] = {"c": "numeric", "d": "nominal", "t": "date"}


def is_orange(types: Sequence[str], roles: Sequence[str]) -> bool:
    fits = all(re.fullmatch(TYPE, c) for c in types) and all(re.fullmatch(ROLE, c) for c in roles)
    return fits and any(types) and ("class" in roles or {"c", ""} <= set(roles))


def declare(grid: Grid, types: Sequence[str], roles: Sequence[str]) -> None:
    for name, kind, role in zip_longest(grid.cells, types, roles, fillvalue=""):
        # A type with spaces lists a nominal column's values, and a role may have notes: a=b.
        if (letter := "d" if " " in kind else kind[:1]) in KINDS:
            grid.kinds[name] = KINDS[letter]
        if re.match(r"c(lass)?( |$)", role):
            grid.target = grid.target or name
        elif role and "=" not in role.split()[0]:
            grid.unused[name] = f"marked {role} in the file"
