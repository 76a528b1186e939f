"""Sentences with parts that stand out. No markup is parsed, so users' text stays literal."""

from collections.abc import Iterable
from typing import Literal

Tone = Literal["plain", "strong", "good", "bad", "faint", "accent"]
Part = tuple[str, Tone]


class Styled(str):
    """A str that knows the tone of its parts. Where nothing is drawn, it is plain text."""

    parts: tuple[Part, ...] = ()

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


def styled(template: str, *values: object) -> Styled:
    """Fill each {} in our own template. Users' text belongs among the values."""
    first, *others = template.split("{}")
    pieces = [first]
    for value, words in zip(values, others, strict=True):
        pieces += [value if isinstance(value, str) else str(value), words]
    return joined(pieces, "")


def strong(text: object) -> Styled:
    return from_parts([(str(text), "strong")])


def good(text: object) -> Styled:
    return from_parts([(str(text), "good")])


def bad(text: object) -> Styled:
    return from_parts([(str(text), "bad")])


def faint(text: object) -> Styled:
    return from_parts([(str(text), "faint")])
