"""How text reaches the screen: in the styles of a theme, literally, and in ASCII if asked."""

from dataclasses import dataclass
from functools import cache

from rich.segment import Segment
from rich.text import Text
from textual.color import Color
from textual.filter import LineFilter
from textual.theme import Theme

from dstui.app.setting_words import in_keys
from dstui.reports.colours import DARK, LIGHT, Colours
from dstui.safe_text import ASCII_GLYPHS, ascii_words, printable
from dstui.words import from_parts, parts_of

_ANSI_SERIES = ("cyan", "yellow", "green", "magenta", "blue", "red")
_ANSI_TONES = {"good": "green", "bad": "red", "accent": "cyan", "warning": "yellow", "faint": "dim"}


def _theme(name: str, colours: Colours, grounds: tuple[str, str, str], text: str) -> Theme:
    background, panel, cursor = grounds
    return Theme(
        name,
        primary=colours.accent,
        accent=colours.warning,
        foreground=text,
        background=background,
        surface=background,
        panel=panel,
        dark=colours is DARK,
        variables={"block-cursor-background": cursor, "block-cursor-foreground": colours.ink},
    )


OWN_THEMES = {
    DARK: _theme("dstui-dark", DARK, ("#14171c", "#232831", "#24466e"), "#dde2e9"),
    LIGHT: _theme("dstui-light", LIGHT, ("#fbfbfc", "#e4e8ee", "#c4dcf8"), "#22272e"),
}


@dataclass(frozen=True)
class Styles:
    """Without `colours`, the terminal's own sixteen are used, and its ground is left alone."""

    colours: Colours | None
    ascii: bool

    def colour(self, tone: str) -> str:
        if tone in ("plain", "strong", "cell"):
            return ""
        return str(getattr(self.colours, tone)) if self.colours else _ANSI_TONES[tone]

    def shade(self, goodness: float) -> str:
        if self.colours:
            return f"{self.colours.ink} on {self.colours.shade(goodness)}"
        return "red" if goodness < 1 / 3 else "green" if goodness > 2 / 3 else ""

    def series(self, index: int) -> str:
        colours = self.colours.series if self.colours else _ANSI_SERIES
        return colours[index % len(colours)]

    def text(self, text: str) -> Text:
        """Literal, with the tones of a `Styled` text."""
        line = Text()
        for words, tone in parts_of(text):
            weight = "bold " if tone in ("strong", "good", "bad") else ""
            line.append(printable(words), (weight + self.colour(tone)).strip())
        return line

    def sentence(self, text: str) -> Text:
        """Not laid out yet, so its signs can be spelled out. A warning starts with !."""
        text = in_keys(text)
        if self.ascii:
            text = from_parts((ascii_words(words), tone) for words, tone in parts_of(text))
        line = self.text(text)
        if text.startswith("!"):
            line.stylize_before(f"bold {self.colour('warning')}")
        return line


@cache
def styles_for(theme: str, ascii: bool) -> Styles:
    return Styles(next((c for c, own in OWN_THEMES.items() if own.name == theme), None), ascii)


def literal(text: object, style: str = "") -> Text:
    """A plain str would be read as markup, and could carry escape codes."""
    return Text(printable(text), style)


class AsciiLook(LineFilter):
    """Redraws borders and signs. Letters in users' own text are left as they are."""

    def apply(self, segments: list[Segment], background: Color) -> list[Segment]:
        return [Segment(text.translate(ASCII_GLYPHS), style) for text, style, _ in segments]
