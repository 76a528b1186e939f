"""Columns of dates. Each is read in one format: stated, learned, or the only one that fits."""

import re
from collections.abc import Iterable
from contextlib import suppress

import numpy as np
import pandas as pd

from dstui.arrays import Floats
from dstui.errors import DstuiError, SettingError
from dstui.tables.cells import QUIET_GAPS, TEXT, matches
from dstui.tables.date_formats import (
    CLOCK,
    ENGLISH_MONTH,
    FIGURES,
    MILLISECONDS_A_DAY,
    NO_YEAR,
    day_part,
    formats_of,
    offsets,
    parse,
)
from dstui.tables.grid import Grid
from dstui.tables.names import name_words
from dstui.tables.schema import Style
from dstui.tables.settings import COUNTED_DATES, ISO
from dstui.tables.wording import about, first_of, quoted
from dstui.words import flag, styled

AS_ISO = styled("Write dates as year-month-day, as in 2024-01-31, or give their {--date-format}.")
NO_DATE = (
    "{column} has {cells} with no readable date, counted as missing, such as {first}. " + AS_ISO
)
DAY_WORDS = {"date", "datetime", "timestamp", "day", "dob", "created", "updated"}
TIME_WORDS = DAY_WORDS | {"time", "at", "stamp", "ts", "epoch"}
MONTH_WORDS = DAY_WORDS | {"month", "period", "cohort", "ym", "yyyymm", "yearmonth"}
# Spreadsheet days from 1968 to 2064, and Unix times in any unit from 1995 to 2049.
SERIAL_DAYS = (25_000, 60_000)
UNIX_TIMES = tuple((8e8 * unit, 2.5e9 * unit) for unit in (1, 1e3, 1e6, 1e9))
# From 2040 on, a year of two digits is as likely a birth as a maturity.
LAST_SHORT_YEAR_DAY = 25_566
SAMPLE = 100


def to_dates(days: Floats) -> pd.Series:
    return pd.Series(np.round(days * MILLISECONDS_A_DAY).astype("datetime64[ms]"))


def are_dates(values: pd.Series) -> bool:
    sample = values.dropna().head(2 * SAMPLE).tolist()
    dates = {cell for cell in set(sample) if set(formats_of(cell)) - set(FIGURES)}
    return sum(cell in dates for cell in sample) > 0.8 * len(sample)


def are_numbered_dates(cells: pd.Series, numbers: Floats) -> bool:
    """Figures such as 20240131 and 11.2023, or days and seconds under a telling name."""
    words, gaps = set(name_words(str(cells.name))), np.isnan(numbers)
    first = cells.iloc[gaps.argmin()]
    for form, figures in FIGURES.items():
        if re.fullmatch(figures, first) and (matches(cells, figures) | gaps).all():
            if form == "%Y.%m":  # 2023.5 is the middle of a year
                return bool(matches(cells, r".*\.\d\d").any())
            return form == "%Y%m%d" or bool(words & MONTH_WORDS) or cells.nunique() > 3
    low, high = np.nanmin(numbers), np.nanmax(numbers)
    spans = [*UNIX_TIMES, SERIAL_DAYS] if words & DAY_WORDS else UNIX_TIMES
    return bool(words & TIME_WORDS) and any(start <= low <= high <= end for start, end in spans)


def stated_format(grid: Grid, name: str) -> str | None:
    """The user's format or the file's. Beside the column that the user meant, others may differ."""

    def fits(form: str, column: str) -> bool:
        cells = grid.cells[column]
        return not np.isnan(parse(cells[cells != ""].head(SAMPLE).str.strip(), form)).all()

    given, declared = grid.date_format, grid.declared_formats.get(name)
    for form in filter(None, [given, declared]):
        if fits(form, name):
            return form
    return (
        None if not given or fits(ISO, name) or any(fits(given, n) for n in grid.cells) else given
    )


def read_dates(
    values: pd.Series, learned: Style | None = None, stated: str | None = None
) -> tuple[Floats, Style, pd.Series]:
    """Days since 1970, their format and zone, and the cells that are no date in any format."""
    values = values.astype(TEXT)
    values = values.mask(values.str.lower().isin({*QUIET_GAPS, "nat"}))
    cells = values.dropna().drop_duplicates()
    readings = {stated: parse(cells, stated)} if stated else _readings(cells, learned)
    best = max(readings, key=lambda form: _count(readings[form]))
    _refuse_other_dates(cells, readings[best], best, bool(stated))
    form, *equals = _fitting_formats(cells, readings, best, learned)
    days, is_read = readings[form], ~np.isnan(readings[form])
    # A model that kept no format has learned years up to 68 as 2068.
    if "%y" in form and (not learned or learned.date_format):
        _refuse_open_century(cells[days > LAST_SHORT_YEAR_DAY])
    style = Style()
    if is_read.any():
        # Dates such as 01/01/2024 teach nothing about other rows. pandas writes any time as Unix's.
        is_open = any(day_part(other) != day_part(form) for other in equals)
        zone = None if form.startswith("unix") else _zone(cells[is_read], form)
        style = Style(date_format=ISO if is_open else form, zone=zone)
    days = np.append(days, np.nan)[pd.Index(cells).get_indexer(values)]
    return days, style, values[values.notna() & np.isnan(days)]


def format_flag(form: str) -> str:
    return flag("date-format", form)


def _count(days: Floats) -> int:
    return int(np.isfinite(days).sum())


def _readings(cells: pd.Series, learned: Style | None) -> dict[str, Floats]:
    """The cells in each format that some of them suggest. What the model learned comes first."""
    readings: dict[str, Floats] = {}
    forms = [(learned and learned.date_format) or ISO, ISO]
    for _ in range(3):
        for form in [form for form in dict.fromkeys(forms) if form not in readings]:
            readings[form] = parse(cells, form)
            if form == forms[0] and len(readings) == 1 and _count(readings[form]) == len(cells):
                return readings
        unread = cells[np.isnan(max(readings.values(), key=_count))]
        forms = _suggested(unread.iloc[:: len(unread) // SAMPLE + 1])
    return readings


def _suggested(cells: Iterable[str]) -> list[str]:
    """A zone's name is no format: CST is in Chicago, Havana and Shanghai."""
    forms: list[str] = []
    for cell in cells:
        forms += formats_of(cell)
        with suppress(ValueError):
            forms += COUNTED_DATES if np.isfinite(float(cell)) else ()
    return [form for form in dict.fromkeys(forms) if "%Z" not in form][:SAMPLE]


def _refuse_other_dates(cells: pd.Series, days: Floats, form: str, is_stated: bool) -> None:
    """A cell that is no date is a slip, but a date in another format puts all of them in doubt."""
    unread = cells[np.isnan(days) & matches(cells, r".*\d.*")]
    unread = unread.iloc[:: len(unread) // (10 * SAMPLE) + 1]
    for other in _suggested(unread):
        if len(found := unread[np.isfinite(parse(unread, other))]) and not is_stated:
            raise DstuiError(
                f"{about(cells)}has dates in two formats: {first_of(cells[np.isfinite(days)])} is "
                f"{form}, but {first_of(found)} is {other}. Write them all in one."
            )
        if len(found):
            raise SettingError(
                "{}has {}, which is not written as {}. Correct it or, if all the dates are written "
                "so, use {}.",
                about(cells),
                first_of(found),
                form,
                format_flag(other),
            )
    for i, cell in enumerate(unread):
        forms, fault = "".join(formats_of(cell)), ""
        if "%Z" in forms and (time := CLOCK.search(cell)):
            fault = (
                f"names the time zone {quoted(time['zone'].strip())}, and such names stand for "
                "several zones. Write its offset, as in -05:00, or leave the zones out."
            )
        elif "%b" in forms and not re.search(f"(?i){ENGLISH_MONTH}", cell):
            fault = "has a month that is not in English. Write dates as in 2024-01-31."
        if fault:
            raise DstuiError(f"In column {quoted(cells.name)}, {first_of(unread.iloc[i:])} {fault}")


def _fitting_formats(
    cells: pd.Series, readings: dict[str, Floats], best: str, learned: Style | None
) -> list[str]:
    """They all give the same dates: where two differ, only what the model learned may choose."""

    def fits(form: str) -> bool:
        """One slip, such as 31/02/24, must not turn a column's days into its years."""
        lost = cells[np.isnan(readings[form]) & np.isfinite(readings[best])].head(SAMPLE)
        return all(day_part(form) in map(day_part, formats_of(cell)) for cell in lost)

    if not _count(readings[best]):
        return [best]
    ranked = sorted(readings, key=lambda form: -_count(readings[form]))
    rivals = [form for form in ranked if fits(form)]
    rivals = [form for form in rivals if _is_as_learned(form, learned)] or rivals
    if any("%d.%m" in form for form in rivals):  # with points, the day comes before the month
        rivals = [form for form in rivals if "%m.%d.%y" not in day_part(form)]
    first, *others = rivals
    for other in others:
        if (differ := np.abs(readings[first] - readings[other]) > 0).any():
            i = int(differ.argmax())
            one, two = (_meaning(readings[form][i], form) for form in (first, other))
            raise DstuiError(
                f"In column {quoted(cells.name)}, {first_of(cells.iloc[i:])} could be {one} or "
                f"{two}, and no other date settles it. Say which, or write dates as in 2024-01-31."
            )
    if NO_YEAR.fullmatch(first):
        dates = cells[np.isfinite(readings[first])]
        raise DstuiError(
            f"{about(cells)}has dates with no year, such as {first_of(dates)}. Add it."
        )
    return rivals


def _is_as_learned(form: str, learned: Style | None) -> bool:
    if learned is None or learned.date_format:
        return bool(learned and day_part(form) == day_part(learned.date_format or ""))
    orders = {True: ["dmy"], False: ["mdy"], None: ["dmy", "mdy"]}[learned.day_first]
    return "".join(re.findall("%(.)", day_part(form))) in [*orders, "by"]


def _meaning(day: float, form: str) -> str:
    if NO_YEAR.fullmatch(form):
        return "a day with no year"
    return styled("{} ({})", np.datetime64(int(np.floor(day)), "D"), format_flag(form))


def _refuse_open_century(late: pd.Series) -> None:
    if len(late):
        raise DstuiError(
            f"In column {quoted(late.name)}, {first_of(late)} could be in the 1900s or the 2000s. "
            "Write the years with four digits."
        )


def _zone(cells: pd.Series, form: str) -> str:
    """The first offset from UTC, or "" if the times have none."""
    zones = offsets(cells, form).dropna()
    zoned, bare = zones[zones != ""], zones[zones == ""]
    if len(zoned) and len(bare):
        raise DstuiError(
            f"{about(cells)}has a time zone in {first_of(cells[zoned.index])}, but none in "
            f"{first_of(cells[bare.index])}. Give every time its zone, or none."
        )
    return str(zoned.iloc[0]) if len(zoned) else ""
