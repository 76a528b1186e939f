"""The errors that dstui raises on purpose."""

from collections.abc import Iterable
from difflib import get_close_matches
from typing import Any

from dstui.words import joined, styled


class DstuiError(ValueError):
    """Bad input. The message names the cause, then the cure."""


class SettingError(DstuiError):
    """Bad input whose message names settings. It is made as `styled` makes a sentence."""

    def __init__(self, template: str, *values: object) -> None:
        super().__init__(styled(template, *values))

    def __reduce__(self) -> tuple[Any, ...]:
        return SettingError, ("{}", self.args[0])


class Cancelled(Exception):
    """The user stopped the work."""


def listed(names: Iterable[object], limit: int = 6) -> str:
    """Join names for a message: "a, b and c", or "a, b and 7 more"."""
    words = [str(name) for name in names]
    if len(words) > limit:
        words = [*words[: limit - 1], f"{len(words) - limit + 1:,} more"]
    return joined(filter(None, [joined(words[:-1], ", "), *words[-1:]]), " and ")


def counted(number: int, noun: str, plural: str = "") -> str:
    """A number with its noun: "1 row", "1,200 rows"."""
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def unknown(what: str, name: object, known: Iterable[str]) -> DstuiError:
    """The error for a name that is not among the known ones, with the likeliest cure."""
    choices = {choice.casefold(): choice for choice in known}
    close = get_close_matches(str(name).casefold(), choices, n=1)
    cure = (
        f"Did you mean '{choices[close[0]]}'?"
        if close
        else f"Choose from {listed(choices.values(), 12)}."
    )
    return DstuiError(f"There is no {what} '{name}'. {cure}")
