"""The kinds of flag that several groups have."""

from argparse import (
    ArgumentTypeError,
)
from collections.abc import Callable
from typing import Any


def add_columns(parser: Any, flag: str, meaning: str) -> None:
    parser.add_argument(flag, action="append", default=[], metavar="COLUMNS", help=meaning)


def add_choice(parser: Any, flag: str, choices: tuple[str, ...], meaning: str) -> None:
    parser.add_argument(flag, type=str.lower, choices=choices, default=choices[0], help=meaning)


def auto_or(number: Callable[[str], float], auto: str | None) -> Callable[[str], Any]:
    def parsed(word: str) -> Any:
        try:
            return auto if word.lower() == "auto" else number(word)
        except ValueError:
            raise ArgumentTypeError(f"'{word}' is no number; give one, or auto") from None

    return parsed
