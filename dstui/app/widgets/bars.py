"""The line above the panes, and the note and the line below them."""

from rich.text import Text
from textual.events import Click

from dstui.app.keys import STEPS
from dstui.app.messages import Go, send
from dstui.app.widgets.pane import Lines
from dstui.app.widgets.styles import literal

Hint = tuple[str, str]


class StepBar(Lines):
    """The six steps, then a status."""

    def __init__(self) -> None:
        super().__init__()
        self._names, self._at, self._statuses = list(STEPS), 0, [""]
        self._ends: list[int] = []

    def show(self, names: list[str], at: int, statuses: list[str]) -> None:
        """The first status that fits is shown."""
        self._names, self._at, self._statuses = names, at, statuses
        self.redraw()

    def lay_out(self, width: int, height: int) -> list[Text]:
        line, self._ends = Text(), []
        for number, step in enumerate(self._names, 1):
            if number == self._at + 1:
                line.append(
                    f"[{number} {step.title()}]", f"bold reverse {self.look.colour('accent')}"
                )
            else:
                line.append(f" {number} {step.title()} " if width >= 80 else f" {number} ")
            self._ends.append(line.cell_len)
        room = width - line.cell_len - 1
        texts = [literal(status) for status in self._statuses]
        status = next((text for text in texts if text.cell_len <= room), texts[-1])
        status.truncate(max(0, room), overflow="ellipsis")
        return [line + " " * max(1, room - status.cell_len) + status]

    def on_click(self, event: Click) -> None:
        for step, end in zip(STEPS, self._ends, strict=False):
            if event.x < end:
                send(self, Go(step))
                break


class KeyBar(Lines):
    """The keys that matter in the focused pane, as many as fit. The last two always do."""

    def __init__(self) -> None:
        super().__init__()
        self._hints: list[Hint] = []

    def show(self, hints: list[Hint]) -> None:
        self._hints = hints
        self.redraw()

    def lay_out(self, width: int, height: int) -> list[Text]:
        style = f"bold {self.look.colour('accent')}"
        texts = [Text.assemble((key, style), f" {hint}") for key, hint in self._hints]
        while len(texts) > 2 and sum(text.cell_len + 2 for text in texts) > width + 1:
            del texts[-3]
        return [Text(" ") + Text("  ").join(texts)]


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
