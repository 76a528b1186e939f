"""How a setting is declared. Its flag, its argument in Python, its field in the app and the command
that repeats it all follow from that. Light to import."""

import re
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import MISSING, dataclass, field, fields
from typing import Any, Literal

from dstui.errors import DstuiError, SettingError
from dstui.names import split_names
from dstui.words import flag

Section = Literal["file", "columns", "rows", "models", "ranking"]
"""A command takes the settings of some sections."""


@dataclass(frozen=True)
class Notation:
    """How a kind of value is typed, and written again.

    `read` gets the words of every use of the flag, and the table's columns. `from_python` gets an
    argument. `--no-NAME` gives False if it `can_refuse`, and the flag alone True if it `is_switch`.
    """

    metavar: str | None
    read: Callable[[list[str], Collection[str]], Any] = lambda words, _: words[-1]
    write: Callable[[Any], list[str]] = lambda value: [str(value)]
    from_python: Callable[[Any], Any] = lambda value: value
    repeats: bool = False
    choices: tuple[str, ...] = ()
    is_switch: bool = False
    can_refuse: bool = False


@dataclass(frozen=True, eq=False)
class Setting:
    """`noun` is what the app calls it. Of settings that are `one_of` a kind, one may be given."""

    name: str
    default: Any
    section: Section
    notation: Notation
    help: str
    flag: str
    noun: str
    argument: tuple[str, Any]
    one_of: str | None = None

    @classmethod
    def of(
        cls, name: str, default: Any, section: Section, notation: Notation, help: str, **more: Any
    ) -> "Setting":
        flag = more.pop("flag", name.replace("_", "-"))
        noun = more.pop("noun", flag.replace("-", " "))
        argument = more.pop("argument", (name, default))
        return cls(name, default, section, notation, help, flag, noun, argument, **more)

    def read(self, typed: Sequence[str | bool], columns: Collection[str] = ()) -> Any:
        if not typed or isinstance(typed[-1], bool):
            return typed[-1] if typed else self.default
        try:
            return self.notation.read(list(map(str, typed)), columns)
        except DstuiError:
            raise
        except ValueError as error:
            raise SettingError("{} cannot be '{}'. {}", flag(self.flag), typed[-1], error) from None

    def words(self, value: Any) -> list[str]:
        """Of the command that gives this value."""
        if isinstance(value, bool):
            return [f"--{self.flag}" if value else f"--no-{self.flag}"]
        name, texts = f"--{self.flag}", self.notation.write(value)
        return [w for t in texts for w in ([f"{name}={t}"] if t.startswith("-") else [name, t])]

    def shown(self, value: Any) -> str:
        """As the text of a field. `typed` reads it again."""
        if isinstance(value, bool):
            return "yes" if value else "no"
        return "" if value is None else "; ".join(self.notation.write(value))

    def typed(self, text: str, columns: Collection[str] = ()) -> Any:
        notation, word = self.notation, text.strip().lower()
        if word == "yes" and notation.is_switch:
            return True
        if word == "no" and (notation.is_switch or notation.can_refuse):
            return False
        parts = text.split(";") if notation.repeats else [text]
        return self.read([part.strip() for part in parts if part.strip()], columns)


def declared(default: Any, section: Section, notation: Notation, help: str, **more: Any) -> Any:
    """A field of a dataclass that is also a setting."""
    return field(default=default, metadata={"setting": (section, notation, help, more)})


def settings_of(kind: Any) -> list[Setting]:
    own = (f for f in fields(kind) if "setting" in f.metadata and f.default is not MISSING)
    return [
        Setting.of(f.name, f.default, *f.metadata["setting"][:3], **f.metadata["setting"][3])
        for f in own
    ]


def typed_number(text: str) -> float:
    """5,000 is a count with a separator, and 2% a share. 0,99 is not taken for 99."""
    text = text.strip()
    digits = text if text[:1] == "0" else re.sub(r"(?<=\d)[, ](?=\d{3}\b)", "", text)
    try:
        number = float(digits.removesuffix("%")) / (100 if digits.endswith("%") else 1)
    except ValueError:
        raise ValueError("Give a number, such as 50 or 0.99.") from None
    return int(number) if number.is_integer() else number


def text(metavar: str, **more: Any) -> Notation:
    return Notation(metavar, from_python=lambda v: v if v in (None, False) else str(v), **more)


def number(metavar: str = "N", words: Mapping[str, Any] = {}) -> Notation:
    """`words`, such as auto, may stand in its place."""

    def read(typed: list[str], _: object) -> Any:
        return words[word] if (word := typed[-1].lower()) in words else typed_number(word)

    return Notation(
        metavar, read, from_python=lambda v: words.get(v, v) if isinstance(v, str) else v
    )


def choice(*choices: str) -> Notation:
    def read(typed: list[str], _: object) -> str:
        if typed[-1].lower() not in choices:
            raise ValueError(f"Give one of {', '.join(choices)}.")
        return typed[-1].lower()

    return Notation(None, read, choices=choices)


def several(
    metavar: str, read: Callable[[list[str], Collection[str]], Any] = lambda words, _: tuple(words)
) -> Notation:
    return Notation(metavar, read, list, as_texts, repeats=True)


def as_texts(given: Any) -> tuple[str, ...]:
    is_several = isinstance(given, Iterable) and not isinstance(given, str)
    return tuple(map(str, given if is_several else [] if given is None else [given]))


def _yes_or_no(typed: list[str], _: object) -> str:
    if typed[-1].lower() != "auto":
        raise ValueError("Give yes or no.")
    return "auto"


SWITCH = Notation(None, _yes_or_no, is_switch=True)
COLUMN, COLUMNS = text("COLUMN"), several("COLUMNS", split_names)
