"""Recognising dates and times, which are no input."""

import re

import pandas as pd

from dstui.arrays import Floats
from dstui.tables.names import name_words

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
DAY_WORDS = {"date", "datetime", "timestamp", "day", "dob", "created", "updated"}
TIME_WORDS = DAY_WORDS | {"time", "at", "stamp"}
# Spreadsheet days from 1968 to 2064, and Unix seconds and milliseconds from 1995 to 2049.
SERIAL_DAYS = (25_000, 60_000)
UNIX_TIMES = ((8e8, 2.5e9), (8e11, 2.5e12))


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
