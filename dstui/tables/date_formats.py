"""The formats that a date may be written in, and reading cells in one of them."""

import re
from datetime import datetime

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from dstui.arrays import Floats
from dstui.tables.cells import TEXT, matches, plain_numbers
from dstui.tables.settings import COUNTED_DATES, ISO

MILLISECONDS_A_DAY = 86_400_000
LAST_DAY = 2_932_896
_DAYS_IN_400_YEARS, _MOST_FAR_YEARS = 146_097, 20
ENGLISH_MONTH = "jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec"
MONTH = rf"(?:{ENGLISH_MONTH}|f[eé]v|mär|a[vb]r|mai|jui|ao[uû]|ago|okt|d[eéi][cz])[a-zéû]{{0,6}}\.?"
WEEKDAY = "(mon|tue|wed|thu|fri|sat|sun)[a-z]*"
ORDINAL = r"(\d)(?:st|nd|rd|th)\b"
CLOCK = re.compile(
    r"\d\d?:\d\d(?P<seconds>:\d\d(?P<fraction>[.,]\d+)?)?(?P<half>\s?[ap]\.?m\b\.?)?"
    r"(?:(?P<offset> ?(?:gmt|utc)?[-+]\d\d?(?::?\d\d)?(?: \(.*\)| [a-z]{3,4}$)?| ?(?:z|utc|gmt)\b)"
    r"|(?P<zone> ?[a-z]{3,4}\b))?",
    re.I,
)
# What stands around the fields (#), the time of day (\0) and the weekday (\1).
SHAPE = re.compile(
    r"(\x01,? )?(#([-/.,年月 ]{0,2}#){1,2}[.月日]?((t|,? |,? at )\0)?|# +# \0 #)|\0", re.I
)
FIELDS = {"Y": r"\d{4}", "y": r"\d\d", "m": "0?[1-9]|1[0-2]", "d": "0?[1-9]|[12][0-9]|3[01]"}
FIELDS["b"] = MONTH
# Each with what its fields and marks must look like besides, so that 10.2.3 and 1 2 24 are none.
ORDERS = {
    **dict.fromkeys(["Ymd", "dmY", "mdY", "dmy", "mdy"], r"\d+[-/.年] ?\d+[-/.月].*"),
    "ymd": r"\d\d[-/.年]\d\d[-/.月]\d\d.*",
    "Ym": r"(19|20)\d\d([-/]\d\d|年\d+月)",
    "mY": r"\d+[-/](19|20)\d\d",
    **dict.fromkeys(["dbY", "dby", "bdY", "bdy", "Ybd"], ".*"),
    **dict.fromkeys(["bY", "Yb", "by", "bd"], r".*[-/ ].*"),
}
_Y, _M, _D = r"(19|20)\d\d", "(0[1-9]|1[0-2])", r"(0[1-9]|[12]\d|3[01])"
FIGURES = {
    "%Y%m%d": _Y + _M + _D,
    "%Y%m": _Y + _M,
    "%Y%m%d%H%M": _Y + _M + _D + r"[0-2]\d[0-5]\d",
    "%Y%m%d%H%M%S": _Y + _M + _D + r"[0-2]\d[0-5]\d[0-5]\d",
    "%d%m%Y": f"({_D}|[1-9]){_M}{_Y}",
    "%m%d%Y": f"({_M}|[1-9]){_D}{_Y}",
    "%m.%Y": rf"({_M}|[1-9])\.{_Y}",
    "%Y.%m": rf"{_Y}\.({_M}|[1-9])",
}
WHOLE_CELLS = {"%G-W%V": rf"{_Y}-w\d\d", ISO: r"\d{8}t\d{6}z?", **FIGURES}
NO_YEAR = re.compile(r"(?!.*%[YyG]).*%[dbm].*")


def to_days(dates: pd.Series) -> Floats:
    """Days since 1970. A date with a time zone counts in UTC."""
    if dates.dtype == object:  # through nanoseconds, pandas 2 would end with the year 2262
        each = [None if pd.isna(day) else pd.Timestamp(day).asm8 for day in dates]
        moments = np.array(each, "datetime64[ms]")
    else:
        moments = pd.to_datetime(dates, utc=True).dt.tz_localize(None).to_numpy("datetime64[ms]")
    return (moments - np.datetime64(0, "ms")) / np.timedelta64(MILLISECONDS_A_DAY, "ms")


def formats_of(cell: str) -> list[str]:
    """Every format whose fields the cell fits, even if it is the 30th of February."""
    if whole := [form for form, shape in WHOLE_CELLS.items() if re.fullmatch(shape, cell, re.I)]:
        return whole
    if len(cell) > 100:
        return []
    clock = ""
    if time := CLOCK.search(cell):
        parts = {"seconds": ":%S", "fraction": ".%f", "half": "%p", "offset": "%z", "zone": " %Z"}
        clock = "%I:%M" if time["half"] else "%H:%M"
        clock += "".join(directive for part, directive in parts.items() if time[part])
        cell = cell.replace(time[0], "\0")
    cell = re.sub(f"(?i)^{WEEKDAY}", "\1", re.sub(f"(?i){ORDINAL}", r"\1", cell))
    pieces = re.split(rf"(?i)([0-9]+|{MONTH})", cell)
    marks, fields = pieces[::2], pieces[1::2]
    if not SHAPE.fullmatch("#".join(marks)):
        return []
    template = "%{}".join(marks).replace("\0", clock).replace("\1", "%a")
    day = re.sub(r"^\x01,? |(?i:t|,? |,? at )\0$", "", cell)
    return [
        template.format(*order)
        for order, looks in (ORDERS.items() if fields else [("", ".*")])
        if len(order) == len(fields)
        and re.fullmatch(looks, day)
        and all(re.fullmatch(FIELDS[o], f, re.I) for o, f in zip(order, fields, strict=True))
    ]


def day_part(form: str) -> str:
    """A format without its weekday and time of day, and with years of any length."""
    return re.sub(r"^%a,? |(T|,? |,? at )%[HI].*", "", form).replace("%Y", "%y")


def parse(cells: pd.Series, form: str) -> Floats:
    """Days since 1970, with NaN for each cell that is not written in this format."""
    if form in COUNTED_DATES:
        return _counted(plain_numbers(cells), form)
    text, form = _plainly(cells.reset_index(drop=True), form)
    dates = pd.to_datetime(text, format=form, errors="coerce", utc=True)
    if not re.search(f"%[YyG]|{ISO}", form):  # a time of day
        return to_days(dates + (datetime(1970, 1, 1) - datetime(1900, 1, 1)))
    days = to_days(dates)
    # pandas 2 reads only the years 1678 to 2261. The calendar repeats every 400 years.
    unread = text[np.isnan(days) & matches(text, r".*\d{4}.*")]
    years = unread.str.extract(r"(\d{4})", expand=False).astype(int)
    for year in years[~years.between(1678, 2261) & (years > 0)].unique()[:_MOST_FAR_YEARS]:
        turns, own = (year - 1800) // 400, unread[years == year]
        near = own.str.replace(f"{year:04}", str(year - 400 * turns), n=1, regex=False)
        read = pd.to_datetime(near, format=form, errors="coerce", utc=True)
        days[own.index] = to_days(read) + turns * _DAYS_IN_400_YEARS
    return days


def offsets(cells: pd.Series, form: str) -> pd.Series:
    """Each cell's offset from UTC, as in +1000: "" for a time with none, and NaN for a day."""
    if form == ISO or re.search("%[zZ]", form):
        text = _with_offsets(cells)
        zone = r"(?P<time>:\d\d|T\d\d)[^-+Z]*(?P<zone>[-+]\d{4}|Z|)"
        found = pc.struct_field(pc.extract_regex(pa.array(text), zone), "zone")
        zones = pd.Series(pd.array(found, dtype=TEXT), cells.index).replace("Z", "+0000")
        return zones if form == ISO else zones.where(zones.fillna("") != "", "+0000")
    return pd.Series("", cells.index, dtype=TEXT)


def _counted(numbers: Floats, unit: str) -> Floats:
    """A count in the wrong unit lands millennia ahead, or by itself just after 1970."""
    if unit == "spreadsheet":
        fits = (numbers >= 3_000) & (numbers < 80_000) | (np.floor(numbers) - 25_569 == LAST_DAY)
        return np.where(fits, numbers - 25_569, np.nan)
    days = numbers / COUNTED_DATES[unit]
    # From 1836 to 2104. Databases write 9999-12-31 for "never", which is 1978 in the next unit.
    fits = (np.abs(days) < 49_000) & (np.floor(days * 1_000) != LAST_DAY) | (
        np.floor(days) == LAST_DAY
    )
    early = np.abs(days) < 1_158
    if not (~early & (days < 7_000)).any():
        fits &= ~early | ((np.floor(days) == days) & (days != 0))
    return np.where(fits, days, np.nan)


def _plainly(cells: pd.Series, form: str) -> tuple[pd.Series, str]:
    """The cells and the format without what changes no date: 1st, Sept., p.m., a left-out :00."""
    # pandas takes "now" for a date in any format, and 2024 or 202401 for the start of many.
    shape = r"\d{4}([-/.]\d\d?([-/.]\d.*)?)?|\d{8}(T.*)?" if form == ISO else r".*\d.*"
    if re.fullmatch("(%[YymdHMS])+", form):
        width = len(datetime(2000, 1, 1).strftime(form))
        shape = rf"\d{{{width - (form[1] in 'dm')},{width}}}"
        text = cells.where(matches(cells, shape))
        return text.str.pad(width, fillchar="0"), form
    text = cells.where(matches(cells, shape))
    if form == ISO or "%z" in form:
        text, form = _with_offsets(text), re.sub(" ?(GMT|UTC)?%z", "%z", form)
    form = re.sub(r"(?<=%b)\.| (?=%p)", "", form).replace(",%f", ".%f")
    for sign, old, new in (
        ("%d", ORDINAL, r"\1"),
        ("%b", rf"({ENGLISH_MONTH})[a-z]*\.?", r"\1"),
        ("%a", f"^{WEEKDAY}", r"\1"),
        ("%p", r"(\d)\pZ?([ap])\.?m\b\.?", r"\1\2m"),
        ("%M:%S", r"(^|[^-+:\d])(\d\d?:\d\d)($|[^:\d])", r"\1\2:00\3"),
        (":%S.%f", r"(:\d\d:\d\d)($|[^.,\d])", r"\1.0\2"),
        (f"%f|{ISO}", r"(:\d\d)[.,](\d{1,6})\d*", r"\1.\2"),
    ):
        text = _replaced(text, old, new) if re.search(sign, form) else text
    if clock := re.search(r"(T|,? at |,? )%[HI]:%M(:%S|\.%f|%p)*$", form):
        midnight = datetime(2000, 1, 1).strftime(clock[0])
        text = text.where(matches(text, ".*:.*"), text + midnight)
    return (text + "-1", form + "-%u") if form.endswith("%V") else (text, form)


def _with_offsets(text: pd.Series) -> pd.Series:
    """Z, GMT-8 and +10:00 as +0000, -0800 and +1000."""
    if not matches(text, r"(?i).*:\d\d.*[-+zct].*").any():
        return text
    time = r"(:\d\d(?:[.,]\d+)?(?:\pZ?[ap]\.?m\.?)?)"
    for old, new in (
        (r" ?(?:gmt|utc)?([-+])(\d)\b", r"\1\20\3"),
        (r" ?(?:gmt|utc)?([-+]\d\d):?(\d\d)?(?: \(.*\)| [a-z]{3,4}$)?", r"\1\2\3"),
        (r"([-+]\d\d)\b", r"\1\200"),
        (r" ?(?:z|utc|gmt)\b", r"\1+0000"),
    ):
        text = _replaced(text, time + old, new)
    return text


def _replaced(text: pd.Series, old: str, new: str) -> pd.Series:
    replaced = pc.replace_substring_regex(pa.array(text), f"(?i){old}", new)
    return pd.Series(pd.array(replaced, dtype=TEXT), text.index)
