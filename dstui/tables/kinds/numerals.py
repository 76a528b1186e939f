"""Numbers as people write them: 1,234.50 and 1.234,5 and $12 and (3) and 7 kg; and durations."""

import re
from contextlib import suppress
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from dstui.arrays import Floats, Integers, Mask
from dstui.errors import SettingError
from dstui.tables.cells import GAP_WORDS, QUIET_GAPS, TEXT, matches, plain_numbers
from dstui.tables.schema import Style
from dstui.tables.wording import Notes, about, first_of
from dstui.words import styled

CURRENCY = r"(?:[A-Z]{0,2}\$|[€£¥₹₩₽₺₪]|USD|EUR|GBP|CHF|JPY)"
DRESSED = (
    rf"^(?P<sign>[-+]? ?)(?P<before>{CURRENCY}?) ?(?P<inner_sign>-?)"
    r"(?P<digits>[.,]?[0-9](?:[0-9.,' ]*[0-9])?(?:[eE][-+]?[0-9]+)?)(?P<last_sign>-?)"
    rf" ?(?P<after>{CURRENCY}|%|°?\pL{{1,8}}(?:/\pL{{1,4}})?[23]?|°|)$"
)
# G stands for the thousands mark, and M for the decimal mark.
DIGITS = (
    r"([0-9]*|[1-9][0-9]{0,2}([G '][0-9]{3})+|[1-9][0-9]?(,[0-9]{2})+,[0-9]{3})"
    r"([M][0-9]+)?([eE][-+]?[0-9]+)?"
)
MAYBE_THOUSANDS = r"[-+]?[1-9][0-9]{0,2}\.[0-9]{3}"
MAYBE_DRESSED = r"\P{Nd}{0,6}\p{Nd}[^\pL]*([eE].*|.{0,14})"
# 1,234 or $1.234: only the other cells can tell a decimal mark from a thousands mark.
EITHER_MARK = r"[^0-9]*[1-9][0-9]{0,2}[.,][0-9]{3}([^0-9.,].*)?"
# As pandas, Python, PostgreSQL, spreadsheets and ISO 8601 write them. Some show nothing else.
_TIME = r":[0-5]\d:[0-5]\d(\.\d+)?"
ONLY_DURATION = (
    rf"-?\d+ days?,? \+?\d\d?{_TIME}|(-\d+|2[5-9]|[3-9]\d|\d{{3,}}){_TIME}"
    r"|-?P(\d+D)?T(\d+H)?(\d+M)?([\d.]+S)?|(\d+d ?)?\d+h ?\d+m(in)?( ?\d+s)?|\d+m(in)? ?\d+s"
)
DURATION = rf"{ONLY_DURATION}|\d\d?{_TIME}|-?\d+ days?|P\d+D|\d+(d|h|m|min|s)|\d+d ?\d+h"
LIMIT = r"^(?:[<>]=?|[≤≥＜＞]) ?"
AT_LIMITS = "{column} has {cells} with a limit, such as {first}. Each is read as that number."
INFINITE = "{column} has {cells} with an infinite value, counted as missing."
UNREADABLE = "{column} has {cells} with no readable number, counted as missing, such as {first}."


class Numbers(NamedTuple):
    """A column read as numbers. All are indexed by line, and all but `values` are cells as typed.

    `words` are neither numbers nor gaps, and `open_cells` could have either decimal mark. `units`
    has the unit of every number that has one. `limits` are cells such as <3 and >300.
    """

    values: pd.Series
    style: Style
    words: pd.Series
    unclear_gaps: pd.Series
    infinite: pd.Series
    open_cells: pd.Series
    units: pd.Series
    limits: pd.Series

    @property
    def readable(self) -> int:
        return int(self.values.count()) + len(self.infinite)

    def check_mark(self, stated: str | None) -> None:
        if stated and len(self.open_cells):
            raise SettingError(
                "{}has numbers that do not fit {--decimal} '{}', so {} could be read in two ways. "
                "Write all with one mark.",
                about(self.values),
                stated,
                first_of(self.open_cells),
            )

    def note(self, notes: Notes, cure: str = "", *, name_unit: bool = True) -> None:
        role = "thousands" if self.style.has_thousands_marks else "decimal"
        doubt = f"{{column}} has {{first}}, read with a {role} mark."
        other = "." if self.style.decimal_mark == "," else ","
        notes.add(styled("{} If it is none, use {--decimal} '{}'.", doubt, other), self.open_cells)
        notes.add(INFINITE, self.infinite)
        notes.add(AT_LIMITS, self.limits)
        unread = pd.concat([self.words, self.unclear_gaps]).sort_index()
        notes.add(UNREADABLE + cure if len(self.words) else UNREADABLE, unread)
        if name_unit and self.style.unit and not is_money(self.style.unit):
            notes.add(f"{{column}} is read without its unit, '{self.style.unit}'.", self.values)


def read_numbers(
    cells: pd.Series,
    mark: str | None = ".",
    learned: Style | None = None,
    stated: str | None = None,
) -> Numbers:
    """`mark` decides only where the column's own cells leave it open; with None, whichever mark
    they have is decimal. A `stated` mark decides whatever they show. Numbers with another unit
    than the `learned` or the usual one are words."""
    none, mark, unit = cells.iloc[:0], stated or mark, (learned and learned.unit) or None
    is_plain = mark == "." or not matches(cells, MAYBE_THOUSANDS).any()
    with suppress(pa.ArrowInvalid):  # the usual column, in one call; a few cells fail sooner
        pa.array(cells.head(100)).cast(pa.float64())
        read = np.array(pa.array(cells).cast(pa.float64()))
        if is_plain and not np.isinf(read).any():
            style = Style(decimal_mark="." if (read > np.floor(read)).any() else mark)
            return Numbers(
                pd.Series(read, cells.index, name=cells.name, copy=False), style, *[none] * 6
            )

    codes, distinct = pd.factorize(cells.fillna(""))
    typed = pd.Series(distinct, dtype=TEXT)
    is_limit = matches(typed, LIMIT + ".*[0-9].*")
    text = typed.mask(is_limit, typed.str.replace(LIMIT, "", regex=True))
    is_plain = mark == "." or not matches(text, MAYBE_THOUSANDS).any()
    read, is_open, units = plain_numbers(text), np.zeros(len(text), dtype=bool), none
    style = Style(decimal_mark="." if (read[np.isfinite(read)] % 1).any() else mark)
    if (learned and learned.is_duration) or _are_durations(text):
        timed = text[matches(text, DURATION)].str.replace("[PT,]", "", regex=True).str.lower()
        timed = timed.str.replace("d(?:ays?)?", "D", regex=True)
        read[timed.index] = pd.to_timedelta(timed, errors="coerce").dt.total_seconds()
        style = Style(is_duration=True)
    elif not is_plain or (np.isnan(read) & matches(text, MAYBE_DRESSED)).any():
        read, is_open, own, style = _dressed(text, np.bincount(codes), mark, unit, bool(stated))
        units = own.take(codes).set_axis(cells.index)[(own != "").to_numpy()[codes]]
    gap, quiet = (text.str.lower().isin(words).to_numpy() for words in (GAP_WORDS, QUIET_GAPS))
    unread = np.isnan(read)
    which = unread & ~gap, gap & ~quiet, np.isinf(read), is_open & ~unread, is_limit & ~unread
    words, unclear, infinite, open_cells, limits = (
        cells[marked[codes]] if marked.any() else none for marked in which
    )
    values = pd.Series(np.where(np.isinf(read), np.nan, read)[codes], cells.index, name=cells.name)
    return Numbers(values, style, words, unclear, infinite, open_cells, units, limits)


def _are_durations(text: pd.Series) -> bool:
    """By themselves, cells such as 08:17:00 are times of day."""
    return bool(matches(text, ONLY_DURATION).any() and matches(text, DURATION).mean() > 0.5)


def _dressed(
    text: pd.Series, counts: Integers, mark: str | None, unit: str | None, is_stated: bool
) -> tuple[Floats, Mask, pd.Series, Style]:
    """For each distinct cell, its value, whether its mark is in doubt, and its unit."""
    point, comma, units, digits = _readings(text)
    has_point, has_comma = ~np.isnan(point), ~np.isnan(comma)
    needs_point, needs_comma = (has_point & ~has_comma).any(), (has_comma & ~has_point).any()
    is_open = has_point & has_comma & (point != comma)
    if is_stated and is_open.any():
        against = has_point & ~has_comma if mark == "," else has_comma & ~has_point
        is_open &= counts[against].sum() > 0.02 * counts[is_open].sum()  # more than a few slips
    elif needs_point != needs_comma:
        mark, is_open = "," if needs_comma else ".", np.zeros_like(is_open)
    elif mark is None and is_open.any():
        mark = "," if matches(digits[is_open], ".*,.*").any() else "."
    read = np.where(has_comma & ((mark == ",") | ~has_point), comma, point)
    read = np.where(np.isnan(read), plain_numbers(text), read)
    units = units.where(~np.isnan(read), "")
    if unit is None:
        rows = pd.Series(counts * ~np.isnan(read)).groupby(units.to_numpy()).sum()
        # A bare number among dollars is dollars, but 12k among bare numbers is not 12.
        money = [name for name in rows.index if is_money(name)]
        unit = str(rows.idxmax()) or (money[0] if len(money) == 1 else "")
    read[~units.isin([own for own in units.unique() if not own or same_unit(own, unit)])] = np.nan
    grouped = matches(digits[~np.isnan(read)], r".*\..*" if mark == "," else ".*,.*").any()
    return read, is_open, units, Style(unit, mark, bool(grouped))


def is_money(unit: str) -> bool:
    return re.fullmatch(CURRENCY, unit) is not None


def same_unit(one: str, other: str) -> bool:
    """KG is kg and EUR is €, but mW is not MW."""
    signs = {"USD": "$", "US$": "$", "EUR": "€", "GBP": "£", "JPY": "¥"}
    keys = {u if u[:1] in "mM" else signs.get(u, u).lower() for u in (one, other)}
    return len(keys) == 1


def usual_decimal_mark(cells: pd.DataFrame, default: str | None) -> str | None:
    """The mark of those numbers in the first rows that can be read in only one way."""
    sample = pd.Series(cells.iloc[:200, :200].to_numpy().ravel(), dtype=TEXT)
    point, comma = (
        matches(sample, rf"\s*-?(0{mark}\d+|[\d{group}]+{mark}(\d\d?|\d{{4,}}))\s*").any()
        for mark, group in ((r"\.", ","), (",", "."))
    )
    return None if point and comma else "." if point else "," if comma else default


def _readings(text: pd.Series) -> tuple[Floats, Floats, pd.Series, pd.Series]:
    """Each cell's value with a decimal point and with a comma (or NaN), its unit and its digits."""
    text = pd.Series(pc.utf8_normalize(pa.array(text), "NFKC"), dtype=TEXT)
    text = text.str.replace("−", "-").str.replace("’", "'")
    # "(1,2)" and "(0,10)" are pairs and ranges far more often than debts.
    debt = matches(text, r"\(.*\)") & ~matches(text, r"\(\d+,\d\)")
    found = pc.extract_regex(pa.array(text.mask(debt, text.str.slice(1, -1))), DRESSED)
    sign, before, inner, digits, last, after = (
        pd.Series(pc.struct_field(found, i).fill_null(""), dtype=TEXT) for i in range(6)
    )
    factor = np.where(debt | matches(sign + inner + last, ".*-.*"), -1, 1)
    point, comma = (
        factor
        * plain_numbers(
            digits.where(matches(digits, DIGITS.replace("G", group).replace("M", mark)), "")
            .str.replace(f"[{group} ']", "", regex=True)
            .str.replace(",", ".")
        )
        for mark, group in (".,", ",.")
    )
    return point, comma, before + after, digits
