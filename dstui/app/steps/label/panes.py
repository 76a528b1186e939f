"""The row that is to be labelled, and how the question stands."""

from collections.abc import Mapping

from rich.text import Text

from dstui.app.steps.label.choosing import Chooser
from dstui.app.widgets.pane import Pane
from dstui.app.widgets.styles import literal
from dstui.errors import counted

_PROSE = 36
"""A cell of more characters gets lines of its own."""
_LONGEST_NAME, _LINES_OF_CLASSES = 16, 3


class RowPane(Pane):
    def __init__(self, id: str) -> None:
        super().__init__(id)
        self._cells: Mapping[str, str] = {}
        self._title, self._instead, self._chooser, self._top = "", "", Chooser(), 0

    def show(self, title: str, cells: Mapping[str, str], chooser: Chooser, instead: str) -> None:
        """Without `cells`, it says something `instead`."""
        self._top *= title == self._title
        self._title, self._cells, self._chooser, self._instead = title, cells, chooser, instead
        self.redraw()

    def scroll_by(self, lines: int) -> None:
        self._top = max(0, self._top + lines)
        self.redraw()

    def lay_out(self, width: int, height: int) -> list[Text]:
        if not self._cells:
            self.caption(self._title)
            said = self.look.sentence(self._instead).wrap(self.app.console, width - 2)
            return [Text(" ") + line for line in said]
        row, classes = self._row(width - 2), self._choices(width - 2)
        room = max(1, height - len(classes) - 1)
        self._top = min(self._top, max(0, len(row) - room))
        below = len(row) - room - self._top
        self.caption(self._title, f"Down for {counted(below, 'more line')}" if below > 0 else "")
        shown = row[self._top :][:room]
        return [
            Text(" ") + line for line in [*shown, *[Text()] * (room + 1 - len(shown)), *classes]
        ]

    def _row(self, width: int) -> list[Text]:
        """Each short cell keeps its place from one row to the next."""
        faint, lines, short = self.look.colour("faint"), list[Text](), list[Text]()
        long = {name: cell for name, cell in self._cells.items() if len(cell) > _PROSE}
        for name, cell in long.items():
            lines += [literal(name, faint)] * (len(long) > 1)
            for paragraph in filter(str.strip, cell.splitlines()):
                lines += literal(paragraph).wrap(self.app.console, width)
            lines.append(Text())
        names = [name for name in self._cells if name not in long]
        room = min(_LONGEST_NAME, max(map(len, names), default=0))
        for name in names:
            short.append(
                Text.assemble(literal(name.ljust(room), faint), " ", literal(self._cells[name]))
            )
        return lines + _flowed(short, width, width // max(1, width // _PROSE))

    def _choices(self, width: int) -> list[Text]:
        chooser, accent = self._chooser, f"bold {self.look.colour('accent')}"
        keys = {label: f"{key} " for key, label in chooser.keys.items()}
        offered = [Text.assemble((keys.get(c, ""), accent), literal(c)) for c in chooser.matches]
        lines = _flowed(offered, width, 1)
        if not chooser.is_typing:
            return lines
        hint = f"Enter gives {chooser.entered}" + " as a new class" * (not offered)
        if not chooser.typed:
            hint = f"type to find one of {len(offered)}" if offered else "type the first one"
        entry = Text.assemble(("Class ", accent), literal(chooser.typed or ""), (" ", "reverse"))
        lines += [Text()] * _LINES_OF_CLASSES
        return [entry + literal(f"  {hint}", "dim"), *lines[:_LINES_OF_CLASSES]]


def _flowed(items: list[Text], width: int, step: int) -> list[Text]:
    """Side by side, each starting at a multiple of `step`."""
    lines: list[Text] = []
    for item in items:
        start = -(-(lines[-1].cell_len + 3) // step) * step if lines else width
        if start + item.cell_len > width:
            lines.append(item)
        else:
            lines[-1] = lines[-1] + " " * (start - lines[-1].cell_len) + item
    return lines


class VerdictPane(Pane):
    def __init__(self, id: str) -> None:
        super().__init__(id)
        self._said: list[str] = []

    def show(self, question: str, lines: list[str]) -> None:
        self._said, self.styles.height = lines, max(3, len(lines)) + 2
        self.caption(question)
        self.redraw()

    def lay_out(self, width: int, height: int) -> list[Text]:
        return [Text(" ") + self.look.text(line) for line in self._said]
