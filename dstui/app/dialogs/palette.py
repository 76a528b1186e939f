"""The command palette: every key's action, by name.

Textual's own blinks and animates, and crashes on PageDown while its list is empty.
"""

from collections.abc import Callable, Sequence
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding
from textual.widgets import Input

from dstui.app.dialogs.dialog import Dialog
from dstui.app.keys import STEPS, Guide, Key
from dstui.app.widgets.bars import KeyBar
from dstui.app.widgets.table.pane import TablePane
from dstui.plan import SETTINGS
from dstui.reports.sheet import Sheet, text


class Palette(Dialog):
    BINDINGS: ClassVar = [
        Binding("escape", "close"),
        Binding("down", "move(1)"),
        Binding("up", "move(-1)"),
        Binding("pagedown", "move(10)"),
        Binding("pageup", "move(-10)"),
    ]

    def __init__(self, guides: Sequence[Guide], run: Callable[[Guide, Key], object]) -> None:
        super().__init__()
        self._guides, self._run = guides, run
        self._list = TablePane().add_class("current")
        self._list.can_focus = False
        self._found: list[tuple[Guide, Key]] = []

    def compose(self) -> ComposeResult:
        entry = Input(placeholder="Type a few words of what you want to do", compact=True)
        entry.cursor_blink = False
        yield from (entry, self._list, KeyBar())

    def on_mount(self) -> None:
        self.query_one(KeyBar).show([("Up/Down", "choose"), ("Enter", "do it"), ("Esc", "back")])
        self._find("")

    def on_input_changed(self, event: Input.Changed) -> None:
        self._find(event.value)

    def on_input_submitted(self) -> None:
        if not self.is_done and self._list.row is not None:
            self.action_close()
            self.app.call_later(self._run, *self._found[self._list.row])

    def action_move(self, step: int) -> None:
        self._list.action_move(step)

    def _find(self, wanted: str) -> None:
        self._found = [
            (guide, key)
            for guide in self._guides
            for key in guide.keys
            if all(word in _searched(guide, key) for word in wanted.casefold().split())
        ]
        self._found.sort(key=lambda own: wanted.casefold() not in _title(*own).casefold())
        columns = [
            text("Key", [key.names[0] for _, key in self._found]),
            text("Action", [_title(*entry) for entry in self._found]),
        ]
        self._list.show(Sheet("Actions", len(self._found), columns, wraps="Action"))
        self._list.select(0)


def _title(guide: Guide, key: Key) -> str:
    return f"{guide.step.title()}: {key.meaning}" if guide.step in STEPS else key.meaning


def _searched(guide: Guide, key: Key) -> str:
    """A setting is also found by its flag."""
    flags = (f"--{SETTINGS[name].flag} {name}" for name in key.settings)
    return " ".join([_title(guide, key), *flags]).casefold()
