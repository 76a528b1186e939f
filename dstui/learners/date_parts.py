"""The parts of a date that models learn from and conditions ask about, and its text."""

import numpy as np

from dstui.arrays import Floats
from dstui.tables.dates import to_dates

_MONTHS = "January February March April May June July August September October November December"
_WEEKDAYS = "Monday Tuesday Wednesday Thursday Friday Saturday Sunday"
PART_LABELS = {
    "month": dict(enumerate(_MONTHS.split(), 1)),
    "weekday": dict(enumerate(_WEEKDAYS.split())),
}


def calendar_parts(days: Floats) -> dict[str, Floats]:
    """Year, month (1 to 12), day (1 to 31), weekday (0 is Monday) and hour; NaN for a gap."""
    dates = to_dates(days).dt
    parts = {"year": dates.year, "month": dates.month, "day": dates.day}
    parts |= {"weekday": dates.day_of_week, "hour": dates.hour}
    return {name: part.to_numpy(dtype=float) for name, part in parts.items()}


def date_text(days: float) -> str:
    """As in 2024-01-31, with the time of day if it has one."""
    return str(to_dates(np.array([days]))[0].floor("s")).removesuffix(" 00:00:00")
