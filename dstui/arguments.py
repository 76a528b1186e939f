"""Checks on what users pass as options. Each returns the value as plain Python, or says why not."""

from collections.abc import Collection
from numbers import Integral, Real
from typing import Any

from dstui.errors import DstuiError, unknown

_LARGEST_WHOLE = 10**15


def is_number(value: Any) -> bool:
    """Finite, and not True or False."""
    return isinstance(value, Real) and not isinstance(value, bool) and abs(value) < 1e300  # type: ignore[operator]


def whole_number(what: str, value: Any, least: int, most: float = _LARGEST_WHOLE) -> int:
    is_whole = isinstance(value, Integral) and not isinstance(value, bool)
    if is_whole and least <= int(value) <= most:
        return int(value)
    open_ended = most >= _LARGEST_WHOLE and not (is_whole and int(value) > most)
    allowed = f", {least} or more" if open_ended else f" from {least} to {most:,.0f}"
    raise DstuiError(f"{what} cannot be {_shown(value)}. Give a whole number{allowed}.")


def amount(what: str, value: Any) -> float:
    if not (is_number(value) and value >= 0):
        raise DstuiError(f"{what} cannot be {_shown(value)}. Give a number, 0 or more.")
    return float(value)


def one_of(what: str, value: object, choices: Collection[str]) -> str:
    if not isinstance(value, str) or value not in choices:
        raise unknown(what, value, choices)
    return value


def _shown(value: Any) -> str:
    return repr(value) if isinstance(value, str) else str(value)
