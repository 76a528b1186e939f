"""A dialog of text fields that stays open until its values are accepted."""

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal, Vertical, VerticalScroll
from textual.screen import ModalScreen
from textual.suggester import SuggestFromList
from textual.widgets import Input, Static

from dstui.app.widgets.literal import literal
from dstui.errors import DstuiError
from dstui.reports.safe_text import printable

_LISTED_PATHS = 24


@dataclass(frozen=True)
class Field:
    """`choices` are suggested while typing. In a `path`, Tab completes."""

    label: str
    value: str = ""
    help: str = ""
    choices: Sequence[str] = ()
    path: bool = False


class Form(ModalScreen[None]):
    """`accept` gets the typed values. Its DstuiError is shown; what it returns runs afterwards."""

    BINDINGS: ClassVar = [
        Binding("escape", "dismiss"),
        Binding("tab", "complete"),
        Binding("down", "app.focus_next"),
        Binding("up", "app.focus_previous"),
    ]

    def __init__(
        self,
        title: str,
        fields: Sequence[Field],
        accept: Callable[[list[str]], Callable[[], object] | None],
    ) -> None:
        super().__init__()
        self._title, self._fields, self._accept = title, fields, accept
        self._inputs = [
            Input(
                printable(field.value),
                compact=True,
                suggester=SuggestFromList(map(printable, field.choices), case_sensitive=False),
            )
            for field in fields
        ]
        self._help = Static(id="help")

    def compose(self) -> ComposeResult:
        width = min(28, max(len(field.label) for field in self._fields) + 2)
        with Vertical(classes="dialog") as box:
            box.border_title = literal(self._title)
            moves = "Up/Down field  " if len(self._fields) > 1 else ""
            completes = "Tab complete  " if any(field.path for field in self._fields) else ""
            box.border_subtitle = literal(f"Enter accept  {moves}{completes}Esc cancel")
            with VerticalScroll(can_focus=False):
                for field, entry in zip(self._fields, self._inputs, strict=True):
                    entry.cursor_blink = False  # an idle app sends nothing
                    label = Static(literal(field.label), classes="label")
                    label.styles.width = width
                    yield Horizontal(label, entry)
            yield self._help

    def on_descendant_focus(self) -> None:
        self._explain()

    def on_input_changed(self) -> None:
        self._explain()

    def on_input_submitted(self) -> None:
        if not self.is_current:
            return
        try:
            afterwards = self._accept([entry.value for entry in self._inputs])
        except DstuiError as error:
            self._help.update(literal(f"! {error}", "bold"))
            return
        self.dismiss()
        if afterwards:
            self.app.call_later(afterwards)

    def action_complete(self) -> None:
        field, entry = self._focused_field()
        matches = _paths_from(entry.value) if field.path else []
        shared = os.path.commonprefix(matches)  # noqa: RUF071 - completion is by character
        if len(shared) > len(entry.value):
            entry.value = shared
            entry.cursor_position = len(shared)
        elif len(self._fields) > 1:
            self.focus_next()

    def _focused_field(self) -> tuple[Field, Input]:
        at = self._inputs.index(self.focused) if isinstance(self.focused, Input) else 0
        return self._fields[at], self._inputs[at]

    def _explain(self) -> None:
        field, entry = self._focused_field()
        text = literal(field.help)
        if field.path and (matches := _paths_from(entry.value)):
            folder = os.path.dirname(entry.value)
            names = [match[len(folder) :].lstrip(os.sep) for match in matches]
            more = ["…"] * (len(names) > _LISTED_PATHS)
            text.append("\n").append(literal("  ".join(names[:_LISTED_PATHS] + more), "dim"))
        self._help.update(text)


def _paths_from(typed: str) -> list[str]:
    folder, start = os.path.split(typed)
    try:
        with os.scandir(os.path.expanduser(folder) or ".") as entries:
            names = [
                entry.name + os.sep * entry.is_dir()
                for entry in entries
                if entry.name.startswith(start) and (start or not entry.name.startswith("."))
            ]
    except (OSError, ValueError):
        return []
    return [os.path.join(folder, name) for name in sorted(names) if name.isprintable()]
