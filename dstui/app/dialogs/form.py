"""A dialog of text fields that stays open until its values are accepted."""

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal, Vertical, VerticalScroll
from textual.suggester import SuggestFromList
from textual.widgets import Input, Static

from dstui.app.dialogs.dialog import Dialog
from dstui.app.setting_words import in_keys
from dstui.app.widgets.styles import literal
from dstui.declaring import typed_number
from dstui.errors import DstuiError
from dstui.plan import SETTINGS, Plan
from dstui.safe_text import printable
from dstui.words import flags_in, joined

_LISTED = 24


@dataclass(frozen=True)
class Field:
    """`choices` are suggested while typing. In a `path`, Tab completes.

    `complete` gives the whole texts that what is typed could become. They are listed under the
    field, and Tab takes what they share, and then each in turn.
    """

    label: str
    value: str = ""
    help: str = ""
    choices: Sequence[str] = ()
    path: bool = False
    complete: Callable[[str], Sequence[str]] | None = None

    def candidates(self, typed: str) -> list[str]:
        if self.complete:
            return [printable(candidate) for candidate in self.complete(typed)]
        return _paths_from(typed) if self.path else []


class Form(Dialog):
    """`accept` gets the typed values. Its DstuiError is shown; what it returns runs afterwards."""

    BINDINGS: ClassVar = [
        Binding("escape", "close"),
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
        self._turning: list[str] = []

    def compose(self) -> ComposeResult:
        width = min(28, max(len(field.label) for field in self._fields) + 2)
        with Vertical(classes="dialog") as box:
            box.border_title = literal(self._title)
            moves = "Up/Down field  " if len(self._fields) > 1 else ""
            helped = any(field.path or field.complete for field in self._fields)
            completes = "Tab complete  " if helped else ""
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
        if self.is_done:
            return
        try:
            afterwards = self._accept([entry.value for entry in self._inputs])
        except DstuiError as error:
            self._help.update(literal(in_keys("! " + str(error)), "bold"))
            return
        self.action_close()
        if afterwards:
            self.app.call_later(afterwards)

    def action_complete(self) -> None:
        field, entry = self._focused_field()
        matches = self._matches(field, entry.value)
        shared = os.path.commonprefix(matches)  # noqa: RUF071 - completion is by character
        if matches is self._turning:
            entry.value = matches[(matches.index(entry.value) + 1) % len(matches)]
        elif len(shared) > len(entry.value) or (len(matches) == 1 and shared != entry.value):
            entry.value = shared
        elif field.complete and len(matches) > 1:
            self._turning, entry.value = matches, matches[0]
        elif len(self._fields) > 1:
            self.focus_next()
        entry.cursor_position = len(entry.value)

    def _matches(self, field: Field, typed: str) -> list[str]:
        if typed not in self._turning:
            self._turning = []
        return self._turning or field.candidates(typed)

    def _focused_field(self) -> tuple[Field, Input]:
        at = self._inputs.index(self.focused) if isinstance(self.focused, Input) else 0
        return self._fields[at], self._inputs[at]

    def _explain(self) -> None:
        field, entry = self._focused_field()
        text = literal(in_keys(field.help))
        if matches := self._matches(field, entry.value):
            # Only the part that is being chosen is listed.
            shared = os.path.commonprefix([*matches, entry.value])  # noqa: RUF071
            start = shared.rfind(os.sep if field.path else " ") + 1
            names = [match[start:].strip() for match in matches[:_LISTED]]
            if len(matches) > _LISTED:
                names.append("…")
            text.append("\n").append(literal("  ".join(names), "dim"))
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


def settings_form(
    title: str,
    names: Sequence[str],
    plan: Plan,
    columns: Sequence[str],
    accept: Callable[[Plan], object],
    why: str = "",
) -> Form:
    """A field for each of these settings. `accept` gets the plan with those that were changed."""
    settings = [SETTINGS[name] for name in names]
    now = [setting.shown(plan.value_of(setting.name)) for setting in settings]
    flags = flags_in(why)
    advised = flags[0].value if len(flags) == 1 else None  # among several ways, none is assumed
    fields = [
        Field(
            setting.noun,
            "; ".join(filter(None, [was * setting.notation.repeats, advised])) if advised else was,
            joined(filter(None, [why, f"{setting.help[0].upper()}{setting.help[1:]}."]), "\n"),
            setting.notation.choices or columns,
            path=str(setting.notation.metavar).startswith("FILE"),
        )
        for setting, was in zip(settings, now, strict=True)
    ]

    def typed(texts: list[str]) -> Callable[[], object]:
        edited = zip(settings, now, texts, strict=True)
        changed = {s.name: s.typed(text, columns) for s, was, text in edited if text != was}
        return partial(accept, plan.given(**changed))

    return Form(title, fields, typed)


def field_number(what: str, text: str) -> float | None:
    try:
        return typed_number(text) if text.strip() else None
    except ValueError as error:
        raise DstuiError(f"{what} cannot be '{text}'. {error}") from None
