"""How text reaches the screen: literally, and in ASCII if the user asks."""

from rich.segment import Segment
from rich.text import Text
from textual.color import Color
from textual.filter import LineFilter

from dstui.reports.safe_text import ASCII_GLYPHS, printable


def literal(text: object, style: str = "") -> Text:
    """A plain str would be read as markup, and could carry escape codes."""
    return Text(printable(text), style)


class AsciiLook(LineFilter):
    """Redraws borders and signs. Letters in users' own text are left as they are."""

    def apply(self, segments: list[Segment], background: Color) -> list[Segment]:
        return [Segment(text.translate(ASCII_GLYPHS), style) for text, style, _ in segments]
