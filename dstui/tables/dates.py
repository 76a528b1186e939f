"""Recognising dates and times, and reading them."""

import re
import warnings

import numpy as np
import pandas as pd

from dstui.arrays import Floats
from dstui.errors import DstuiError
from dstui.tables.cells import QUIET_GAPS, matches
from dstui.tables.names import name_words
from dstui.tables.schema import Style
from dstui.tables.wording import first_of, quoted

MONTH = (
    r"(jan|feb|f[eé]v|mar|mär|a[pvb]r|ma[yi]|jun|jul|jui|aug|ao[uû]|ago|sep|o[ck]t|nov|d[eéi][cz])"
    r"[a-zéû]{0,6}\.?"
)
DAY = r"\d\d?(st|nd|rd|th|\.)?"
YEAR = r"(\d{4}|\d\d)"
DATE = "|".join(
    [
        r"\d{4}[-/.年] ?\d\d?[-/.月] ?\d\d?[.日]?",
        rf"[0-3]?\d[-/.] ?[0-3]?\d[-/.] ?{YEAR}",
        r"(19|20)\d\d[-/](0[1-9]|1[0-2]|w\d\d)|[01]?\d/(19|20)\d\d",
        rf"{DAY}[-/ ]?{MONTH}[-/, ]*{YEAR}",
        rf"{MONTH}[-/ ]({DAY}[-/, ]+)?{YEAR}",
        rf"\d{{4}}[-/ ]{MONTH}[-/ ]{DAY}",
        r"\d{8}t\d{6}z?",
    ]
)
WEEKDAY = r"(mon|tue|wed|thu|fri|sat|sun)[a-z]*,? "
TIME = r"\d\d?:\d\d(:\d\d([.,]\d+)?)?\s?([ap]\.?m\.?)? ?(z|[a-z]{3,4})? ?([-+]\d\d(:?\d\d)?)?"
MOMENT = re.compile(
    rf"({WEEKDAY})?(({DATE})((t|,? |,? at ){TIME})?|{MONTH} +{DAY} {TIME} ?{YEAR})|{TIME}", re.I
)
DAY_AND_MONTH = r"^(?:[A-Za-z]+,? )?(\d\d?)([-/.]) ?(\d\d?)[-/.] ?(\d{4}|\d\d)\.?((?:[T ,].*)?)$"
AS_ISO = "Write dates as year-month-day, as in 2024-01-31."
NO_DATE = (
    "{column} has {cells} with no readable date, counted as missing, such as {first}. " + AS_ISO
)
DAY_WORDS = {"date", "datetime", "timestamp", "day", "dob", "created", "updated"}
TIME_WORDS = DAY_WORDS | {"time", "at", "stamp"}
# Spreadsheet days from 1968 to 2064, and Unix seconds and milliseconds from 1995 to 2049.
SERIAL_DAYS = (25_000, 60_000)
UNIX_TIMES = ((8e8, 2.5e9), (8e11, 2.5e12))
MILLISECONDS_A_DAY = 86_400_000


def to_days(dates: pd.Series) -> Floats:
    """Days since 1970. A date with a time zone counts in UTC."""
    moments = pd.to_datetime(dates, utc=True).dt.tz_localize(None).to_numpy("datetime64[ms]")
    return (moments - np.datetime64(0, "ms")) / np.timedelta64(MILLISECONDS_A_DAY, "ms")


def to_dates(days: Floats) -> pd.Series:
    return pd.Series(np.round(days * MILLISECONDS_A_DAY).astype("datetime64[ms]"))


def are_dates(values: pd.Series) -> bool:
    sample = values.dropna().head(200).tolist()
    return sum(MOMENT.fullmatch(value) is not None for value in sample) > 0.8 * len(sample)


def are_numbered_dates(numbers: Floats, name: str) -> bool:
    """Dates such as 20240131, or days and seconds since an epoch under a telling name."""
    low, high = numbers.min(), numbers.max()
    if 1900_00_00 < low <= high < 2100_00_00:
        months, days = numbers // 100 % 100, numbers % 100
        return bool(((months >= 1) & (months <= 12) & (days >= 1) & (days <= 31)).all())
    words = set(name_words(name))
    spans = [*UNIX_TIMES, SERIAL_DAYS] if words & DAY_WORDS else UNIX_TIMES
    return bool(words & TIME_WORDS) and any(start <= low <= high <= end for start, end in spans)


def read_dates(values: pd.Series, learned: Style | None = None) -> tuple[Floats, Style, pd.Series]:
    """Days since 1970, their style, and the cells that are no date.

    The `learned` order of day and month decides only where the values leave that open.
    """
    values = values.mask(values.str.lower().isin({*QUIET_GAPS, "nat"}))
    distinct = values.dropna().drop_duplicates()
    text, day_first = _year_first(distinct, learned.day_first if learned else None)
    text = text.str.replace("[年月]", "-", regex=True).str.replace("日", "")
    text = text.str.replace(r"^([A-Za-z]+)[- ](\d\d)$", r"1 \1 \2", regex=True)  # Mar-24
    text = text.mask(matches(text, f"(?i){TIME}"), "1970-01-01 " + text)
    figures = matches(text, r"([0-9]{5,7}|[0-9]{9,13})(\.[0-9]+)?")
    days = to_days(pd.to_datetime(text.mask(figures), format="ISO8601", errors="coerce", utc=True))
    days[figures] = _counted_days(text[figures].to_numpy(dtype=float))
    # Left to itself, the parser would make a date of "May" or "12".
    spelled = [i for i in np.flatnonzero(np.isnan(days)) if MOMENT.fullmatch(text.iloc[i])]
    with warnings.catch_warnings(action="ignore"):
        dates = pd.to_datetime(text.iloc[spelled], format="mixed", errors="coerce", utc=True)
    days[spelled] = to_days(dates)
    days = np.append(days, np.nan)[pd.Index(distinct).get_indexer(values)]
    return days, Style(day_first=day_first), values[values.notna() & np.isnan(days)]


def _year_first(text: pd.Series, day_first: bool | None) -> tuple[pd.Series, bool | None]:
    """31/01/2024 and 01/31/24 as 2024-01-31."""
    found = matches(text, DAY_AND_MONTH)
    if not found.any():
        return text, day_first
    dated = text[found]
    left, mark, right, year, clock = (part for _, part in dated.str.extract(DAY_AND_MONTH).items())
    first, second = left.astype(int), right.astype(int)
    days_lead, months_lead = (first > 12) & (second <= 12), (second > 12) & (first <= 12)
    if days_lead.any() and months_lead.any():
        raise DstuiError(
            f"Column {quoted(text.name)} has the day first in {first_of(dated[days_lead])}, but "
            f"the month first in {first_of(dated[months_lead])}. {AS_ISO}"
        )
    if days_lead.any() or months_lead.any():
        day_first = bool(days_lead.any())
    elif (mark == ".").all() and day_first is None:
        day_first = True
    elif day_first is None and (first != second).any():
        raise DstuiError(
            f"In column {quoted(text.name)}, {first_of(dated[first != second])} could have the day "
            f"or the month first, and no other date settles it. {AS_ISO}"
        )
    day, month = (left, right) if day_first else (right, left)
    year = year.map(lambda y: y if len(y) == 4 else ("19" if y >= "69" else "20") + y)
    iso = text.copy()
    iso[found] = (year + "-" + month + "-" + day + clock).to_numpy()
    return iso, day_first


def _counted_days(numbers: Floats) -> Floats:
    """A spreadsheet's days since 1900, or Unix seconds or milliseconds."""
    spans = [numbers < 80_000, numbers < 1e8, numbers < 1e11]
    return np.select(spans, [numbers - 25_569, np.nan, numbers / 86_400], numbers / 86_400_000)
