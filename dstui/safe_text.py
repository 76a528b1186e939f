"""Keeping users' text as text, in terminals and spreadsheets."""

import os
import re
import sys
from typing import TextIO

_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_NUMBER = re.compile(r"[+-]?(\d+[.,]?\d*|[.,]\d+)([eE][+-]?\d+)?%?")
_WORDS = {
    "≤": "<=",
    "≥": ">=",
    "≠": "!=",
    "γ": "gamma",
    "…": "...",
    "±": "+/-",
    "→": "->",
    "←": "<-",
}
_GLYPHS = {
    "-": "─━–—−▂▃▔╌╴╶╸╺",
    "_": "▁",
    "=": "═▄▅",
    "|": "║│┃▏▎▍▕▐",
    "o": "●○",
    "*": "◆",
    "+": "┌┐└┘├┤┬┴┼╔╗╚╝╭╮╰╯┏┓┗┛",
    "#": "■□█▉▊▋▌▇▆▀",
    ".": "·•…░" + "".join(map(chr, range(0x2801, 0x2900))),
    "x": "×",
    "^": "▲↑",
    "v": "▼↓",
    ">": "→›❯",
    "<": "←",
    "g": "γ",
}
ASCII_GLYPHS = {ord(glyph): plain for plain, glyphs in _GLYPHS.items() for glyph in glyphs}
"""One character for one, so that what has been laid out stays in place."""


def needs_ascii(stream: TextIO | None) -> bool:
    """Whether the stream or the locale rules out other characters."""
    if "utf" not in (getattr(stream, "encoding", None) or "utf-8").lower():
        return True
    # Under the C locale Python turns to UTF-8 by itself, and may overwrite LC_CTYPE to say so.
    turned = sys.flags.utf8_mode and os.environ.get("PYTHONUTF8") != "1"
    named = [os.environ.get(name) for name in ("LC_ALL", "LC_CTYPE", "LANG")]
    return bool(turned) and ("C" in named or "POSIX" in named)


def printable(text: object) -> str:
    """One line that cannot steer a terminal."""
    return _CONTROLS.sub(lambda found: " " if found[0] in "\t\n\r" else "\ufffd", str(text))


def spoken(label: str) -> str:
    """A label inside a sentence. Quotes keep a sign or a number from blending in."""
    return label if label.replace(" ", "").isalpha() else f"'{label}'"


def ascii_words(text: str) -> str:
    """Spell out the signs that no single ASCII character can stand for."""
    return text.translate(str.maketrans(_WORDS))


def spreadsheet_text(text: str) -> str:
    """A leading quote keeps a spreadsheet from running text as a formula."""
    bare = text.strip()
    is_formula = len(bare) > 1 and bare[0] in "=+-@" and not _NUMBER.fullmatch(bare)
    return "'" + text if is_formula else text
