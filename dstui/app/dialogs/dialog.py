"""What all dialogs share, and those of plain text: a notice, and a question."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import ClassVar

from rich.console import RenderableType
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import VerticalScroll
from textual.events import Key
from textual.screen import ModalScreen
from textual.widgets import Static

from dstui.app.widgets.styles import literal, styles_for


class Dialog(ModalScreen[None]):
    """A job may open another dialog over this one at any moment.

    Textual's `dismiss` would then close that other one, and crash when it is called again.
    """

    is_done = False

    def action_close(self) -> None:
        """At once if this dialog is on top, and else when it is again."""
        self.is_done = True
        if self.is_active:
            self.dismiss()

    def on_screen_resume(self) -> None:
        if self.is_done:
            self.action_close()


class Page(VerticalScroll):
    BINDINGS: ClassVar = [
        Binding("j", "scroll_down"),
        Binding("k", "scroll_up"),
        Binding("g", "scroll_home"),
        Binding("G", "scroll_end"),
    ]


class Notice(Dialog):
    BINDINGS: ClassVar = [Binding("escape,enter,q,question_mark,f1", "close")]
    keys = "Esc close"

    def __init__(self, title: str, paragraphs: Iterable[RenderableType]) -> None:
        super().__init__()
        self._title = title
        self.paragraphs = list(paragraphs)

    def compose(self) -> ComposeResult:
        with Page(classes="dialog") as page:
            page.border_title, page.border_subtitle = literal(self._title), literal(self.keys)
            look = styles_for(self.app.theme, ascii=False)
            for paragraph in self.paragraphs:
                shown = look.sentence(paragraph) if isinstance(paragraph, str) else paragraph
                yield Static(shown, classes="paragraph")


class Question(Notice, inherit_bindings=False):
    """Each answer is a key, its words and what it does. Enter is none: haste loses nothing."""

    BINDINGS: ClassVar = [Binding("escape", "close")]

    def __init__(
        self, title: str, question: str, answers: Mapping[str, tuple[str, Callable[[], object]]]
    ) -> None:
        offered = "   ".join(f"{key}  {words}" for key, (words, _) in answers.items())
        super().__init__(title, [question, literal(f"{offered}   Esc  go back", "bold")])
        self.keys, self._answers = "", answers

    def on_key(self, event: Key) -> None:
        if event.key in self._answers and not self.is_done:
            event.stop()
            self.action_close()
            self.app.call_later(self._answers[event.key][1])


class Choice(Question):
    """A question whose first answer, if it is a safe one, Enter gives."""

    def __init__(
        self,
        title: str,
        why: str,
        answers: Sequence[tuple[str, Callable[[], object]]],
        is_safe: bool,
    ) -> None:
        keys = ("Enter", "n") if is_safe else ("n",)
        super().__init__(title, why, dict(zip(keys, answers, strict=False)))
        self._answers = {key.lower(): answer for key, answer in self._answers.items()}
