"""Orange's header: under the names, a row of types and a row that marks the class."""

import re
from collections.abc import Sequence
from dataclasses import replace

from dstui.tables.grid import Grid
from dstui.tables.settings import Kind

TYPE = r"c(ontinuous)?|d(iscrete)?|s(tring)?|t(ime)?|\S+( \S+)+|"
ROLE = r"(c(lass)?|m(eta)?|i(gnore)?|w(eight)?|) ?(\S+=\S+ ?)*"
KINDS: dict[str, Kind] = {"c": "numeric", "d": "nominal", "t": "date"}


def is_orange(types: Sequence[str], roles: Sequence[str]) -> bool:
    fits = all(re.fullmatch(TYPE, c) for c in types) and all(re.fullmatch(ROLE, c) for c in roles)
    return fits and any(types) and ("class" in roles or {"c", ""} <= set(roles))


def as_declared(grid: Grid, types: Sequence[str], roles: Sequence[str]) -> Grid:
    """A type with spaces lists a nominal column's values."""
    letters = zip(grid.cells, ("d" if " " in kind else kind[:1] for kind in types), strict=False)
    marks = {n: r for n, r in zip(grid.cells, roles, strict=False) if r and "=" not in r.split()[0]}
    return replace(
        grid,
        kinds={name: KINDS[letter] for name, letter in letters if letter in KINDS},
        target=next((name for name, role in marks.items() if role[0] == "c"), None),
        unused={
            name: f"marked {role} in the file" for name, role in marks.items() if role[0] != "c"
        },
    )
