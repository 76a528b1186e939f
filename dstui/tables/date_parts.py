"""A date as days since 1970, and its calendar parts."""

import numpy as np
import pandas as pd

from dstui.arrays import Floats

_MONTHS = "January February March April May June July August September October November December"
_WEEKDAYS = "Monday Tuesday Wednesday Thursday Friday Saturday Sunday"
PART_LABELS = {
    "month": dict(enumerate(_MONTHS.split(), 1)),
    "weekday": dict(enumerate(_WEEKDAYS.split())),
}
_MILLISECONDS_A_DAY = 86_400_000


def calendar_parts(days: Floats) -> dict[str, Floats]:
    """Year, month (1 to 12), day (1 to 31), weekday (0 is Monday) and hour; NaN for a gap."""
    dates = to_dates(days).dt
    parts = {"year": dates.year, "month": dates.month, "day": dates.day}
    parts |= {"weekday": dates.day_of_week, "hour": dates.hour}
    return {name: part.to_numpy(dtype=float) for name, part in parts.items()}


def to_days(dates: pd.Series) -> Floats:
    """A date with a time zone counts in UTC."""
    moments = pd.to_datetime(dates, utc=True).dt.tz_localize(None).to_numpy("datetime64[ms]")
    return (moments - np.datetime64(0, "ms")) / np.timedelta64(_MILLISECONDS_A_DAY, "ms")


def to_dates(days: Floats) -> pd.Series:
    return pd.Series(np.round(days * _MILLISECONDS_A_DAY).astype("datetime64[ms]"))


def date_text(days: float) -> str:
    """As in 2024-01-31, with the time of day if it has one."""
    return str(to_dates(np.array([days]))[0].floor("s")).removesuffix(" 00:00:00")
