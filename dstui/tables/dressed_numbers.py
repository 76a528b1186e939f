"""Numbers as people write them: 1,234.50 and 1.234,5 and $12 and (3) and 7 kg."""

import re
import unicodedata
from dataclasses import dataclass

import numpy as np
import pandas as pd

from dstui.arrays import Floats, Integers
from dstui.tables.wording import quoted

CURRENCY = r"(?:[A-Z]{0,2}\$|[€£¥₹₩₽₺₪]|USD|EUR|GBP|CHF|JPY)"
DRESSED = re.compile(
    rf"(?P<sign>[-+]?) ?(?P<before>{CURRENCY}?) ?(?P<inner_sign>-?)"
    r"(?P<digits>[.,]?[0-9](?:[0-9.,' ]*[0-9])?(?:[eE][-+]?[0-9]+)?)(?P<last_sign>-?)"
    rf" ?(?P<after>{CURRENCY}|%|°?[^\W\d_]{{1,8}}(?:/[^\W\d_]{{1,4}})?[23]?|°|)"
)
WITH_MARK = {
    mark: re.compile(
        rf"([0-9]*|[1-9][0-9]{{0,2}}([{group} '][0-9]{{3}})+|[1-9][0-9]?(,[0-9]{{2}})+,[0-9]{{3}})"
        rf"([{mark}][0-9]+)?([eE][-+]?[0-9]+)?"
    )
    for mark, group in (".,", ",.")
}


@dataclass(frozen=True)
class Spelling:
    """One cell's value under either decimal mark (NaN if it has none), and its unit."""

    with_point: float = np.nan
    with_comma: float = np.nan
    unit: str = ""


def _spelling(cell: str) -> Spelling:
    text = unicodedata.normalize("NFKC", cell).replace("−", "-").replace("’", "'")
    bracketed = text.startswith("(") and text.endswith(")")
    match = DRESSED.fullmatch(text[1:-1] if bracketed else text)
    # "(1,2)" and "(0,10)" are pairs and ranges far more often than debts.
    if match is None or (bracketed and re.fullmatch(r"\(\d+,\d\)", text)):
        return Spelling()
    sign = -1 if bracketed or "-" in match.group("sign", "inner_sign", "last_sign") else 1
    digits = match["digits"]
    with_point, with_comma = (
        sign * float(re.sub(f"[{group} ']", "", digits).replace(",", "."))
        if WITH_MARK[mark].fullmatch(digits)
        else np.nan
        for mark, group in (".,", ",.")
    )
    return Spelling(with_point, with_comma, match["before"] + match["after"])


def read_dressed(
    cells: list[str], counts: Integers, decimal_mark: str | None
) -> tuple[Floats, list[str]]:
    """The value of each distinct cell, which occurs `counts` times, and notes on the reading."""
    spellings = [_spelling(cell) for cell in cells]
    point = np.array([spelling.with_point for spelling in spellings])
    comma = np.array([spelling.with_comma for spelling in spellings])
    has_point, has_comma = ~np.isnan(point), ~np.isnan(comma)
    needs_point, needs_comma = (has_point & ~has_comma).any(), (has_comma & ~has_point).any()
    open_cells = np.flatnonzero(has_point & has_comma & (point != comma))
    settled = needs_point != needs_comma
    if settled:
        use_comma = bool(needs_comma)
    elif decimal_mark is None:
        use_comma = any("," in cells[i] for i in open_cells)
    else:
        use_comma = decimal_mark == ","
    values = np.where(has_comma & (use_comma | ~has_point), comma, point)
    notes = []
    if len(open_cells) and not settled:
        first = open_cells[0]
        other = point[first] if use_comma else comma[first]
        notes.append(
            f"has numbers such as {quoted(cells[first])}, read as {values[first]:g}. "
            f"If {other:g} is meant, write the column as plain numbers."
        )

    units = np.array([spelling.unit for spelling in spellings])
    rows_by_unit = pd.Series(counts * ~np.isnan(values)).groupby(units).sum()
    unit = str(rows_by_unit.idxmax())
    # A bare number among dollars is dollars, but 12k among bare numbers is not 12.
    money = [name for name in rows_by_unit.index if re.fullmatch(CURRENCY, name)]
    same = ["", *money] if len(money) == 1 and unit in ("", *money) else [unit]
    if unit and unit not in money:
        notes.append(f"is read without its unit, {quoted(unit)}.")
    return np.where(np.isin(units, same), values, np.nan), notes
