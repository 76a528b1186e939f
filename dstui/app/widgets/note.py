"""A few sentences under the panes."""

from rich.text import Text

from dstui.app.widgets.pane import Lines

POINTER = "pointer"
"""The topic of a paragraph that only says where the warnings are."""
_MORE = "… (w for all)"


class Note(Lines):
    """Its height stays put as the cursor moves. What does not fit is one key away."""

    def __init__(self, id: str | None = None) -> None:
        super().__init__(id)
        self.paragraphs: list[str] = []

    def say(self, *paragraphs: str) -> None:
        self.paragraphs = [paragraph for paragraph in paragraphs if paragraph]
        self.redraw()

    def lay_out(self, width: int, height: int) -> list[Text]:
        texts = [self.look.sentence(paragraph) for paragraph in self.paragraphs]
        lines = [line for text in texts for line in text.wrap(self.app.console, width)]
        if len(lines) > height:
            lines = list(Text(" ").join(texts).wrap(self.app.console, width))
        if len(lines) > height:
            last, more = lines[height - 1], self.worded(_MORE)
            last.truncate(max(0, width - len(more)))
            lines[height - 1 :] = [last + Text(more, self.look.colour("faint"))]
        return lines
