"""Sentences that keep their parts as data: what stands out, the settings, and users' cells.

Each front end words a setting its own way. No markup is parsed, so users' text stays literal.
"""

import re
import shlex
from collections.abc import Callable, Iterable
from typing import Literal

Tone = Literal["plain", "strong", "good", "bad", "faint", "accent", "cell"]
Part = tuple[str, Tone]


class Flag(str):
    """A setting, and perhaps a value for it, as the command line has them."""

    name: str
    value: str | None


class Styled(str):
    """A str that knows its parts. Where nothing is drawn, it is plain text.

    A warning may also know the `column` that it is about, and its `topic`.
    """

    parts: tuple[Part, ...] = ()
    column: str | None = None
    topic: str | None = None

    def __str__(self) -> "Styled":
        return self

    def __add__(self, other: str) -> "Styled":
        return joined([self, other], "")

    def __radd__(self, other: str) -> "Styled":
        return joined([other, self], "")


def from_parts(parts: Iterable[Part]) -> Styled:
    kept = tuple(part for part in parts if part[0])
    text = Styled("".join(words for words, _ in kept))
    text.parts = kept
    return text


def parts_of(text: str) -> tuple[Part, ...]:
    return text.parts if isinstance(text, Styled) else ((text, "plain"),)


def joined(texts: Iterable[str], between: str = " ") -> Styled:
    """Like str.join, which would lose the tones."""
    parts: list[Part] = []
    for at, text in enumerate(texts):
        parts += [(between if at else "", "plain"), *parts_of(text)]
    return from_parts(parts)


def styled(template: str, *values: object, **named: object) -> Styled:
    """Fill our own template, whose {--folds} is a setting. Users' text belongs among the values."""
    pieces, others = re.split(r"\{(--[^{}]+|\w*)\}", template), iter(values)
    for i, key in list(enumerate(pieces))[1::2]:
        if key.startswith("--"):
            pieces[i] = flag(*key[2:].split(" ", 1))
        else:
            pieces[i] = str(named[key] if key else next(others))
    return joined(pieces, "")


def flag(name: str, value: object = None) -> Styled:
    """Ready to paste into a shell."""
    words = Flag(f"--{name}" if value is None else f"--{name} {shlex.quote(str(value))}")
    words.name, words.value = name, None if value is None else str(value)
    return from_parts([(words, "plain")])


def tagged(text: str, *, column: str | None = None, topic: str | None = None) -> Styled:
    note = from_parts(parts_of(text))
    note.column, note.topic = column, topic
    return note


def topic_of(text: str) -> str | None:
    return text.topic if isinstance(text, Styled) else None


def column_of(text: str) -> str | None:
    return text.column if isinstance(text, Styled) else None


def flags_in(text: str) -> list[Flag]:
    return [words for words, _ in parts_of(text) if isinstance(words, Flag)]


def reworded(text: str, word: Callable[[str, Tone], str]) -> Styled:
    changed = from_parts((word(words, tone), tone) for words, tone in parts_of(text))
    return tagged(changed, column=column_of(text), topic=topic_of(text))


def strong(text: object) -> Styled:
    return from_parts([(str(text), "strong")])


def good(text: object) -> Styled:
    return from_parts([(str(text), "good")])


def bad(text: object) -> Styled:
    return from_parts([(str(text), "bad")])


def faint(text: object) -> Styled:
    return from_parts([(str(text), "faint")])


def unstyled(text: str) -> str:
    """A true str, for code outside dstui, which may not take a subclass."""
    return str.__str__(text)
