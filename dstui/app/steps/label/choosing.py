"""Choosing a class at the keyboard: by one key among a few, or by name among many."""

from collections.abc import Sequence
from dataclasses import dataclass, field

_DIGITS = "123456789"


@dataclass
class Chooser:
    """`typed` is None while single keys give the labels."""

    classes: Sequence[str] = field(default_factory=list)
    typed: str | None = None

    @property
    def is_typing(self) -> bool:
        return self.typed is not None or not self._own_keys

    @property
    def _own_keys(self) -> dict[str, str]:
        """Classes that are digits are their own keys, or 1 might stand for 0."""
        if all(len(label) == 1 and label.isdecimal() for label in self.classes):
            return {label: label for label in self.classes}
        is_few = len(self.classes) <= len(_DIGITS)
        return dict(zip(_DIGITS, self.classes, strict=False)) if is_few else {}

    @property
    def matches(self) -> list[str]:
        """The classes that hold every word typed, with the closest first."""
        words = (typed := (self.typed or "").strip().casefold()).split()
        found = [own for own in self.classes if all(word in own.casefold() for word in words)]
        return sorted(
            found, key=lambda own: (own.casefold() != typed, not own.casefold().startswith(typed))
        )

    @property
    def keys(self) -> dict[str, str]:
        """While typing, the numbers pick among the matches, unless names have numbers in them."""
        if not self.is_typing:
            return self._own_keys
        has_digits = any(letter.isdecimal() for own in self.matches for letter in own)
        return (
            {} if has_digits or not self.typed else dict(zip(_DIGITS, self.matches, strict=False))
        )

    @property
    def entered(self) -> str:
        """What Enter gives: the first match, or else a new class."""
        return next(iter(self.matches), (self.typed or "").strip())
