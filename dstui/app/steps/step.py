"""What all steps share."""

from collections.abc import Sequence
from typing import ClassVar

from textual.binding import Binding
from textual.containers import Vertical
from textual.events import DescendantFocus
from textual.events import Key as KeyPress

from dstui.app.keys import STEPS, Guide, Key
from dstui.app.messages import Changed, Complain, Message, send
from dstui.app.state.jobs import Jobs
from dstui.app.state.session import Session
from dstui.app.steps.guides import GUIDES
from dstui.app.widgets.bars import Hint, Note
from dstui.app.widgets.pane import Pane
from dstui.errors import DstuiError

_STEP_KEYS = {
    name
    for guide in GUIDES
    if guide.step in STEPS
    for key in guide.keys
    for name in key.keys.split(",")
}


class Part(Vertical, inherit_bindings=False):
    """Panes with keys and help of their own. A step is one, and may hold others."""

    guide: ClassVar[Guide]

    def __init__(self, session: Session, jobs: Jobs, id: str) -> None:
        super().__init__(id=id)
        self.session, self.jobs = session, jobs

    @property
    def roomy(self) -> bool:
        return self.app.size.width >= 120 and self.app.size.height >= 36

    def show(self) -> None:
        """Draw the session as it is now. Cheap when nothing has changed."""
        raise NotImplementedError

    def pane_ids(self) -> list[str]:
        """The panes that have something to show, in Tab order."""
        return [str(pane.id) for pane in self.query(Pane)]

    def hint(self, key: Key) -> str:
        """The footer's word for a key; empty to leave it out."""
        return key.hint

    async def perform(self, key: Key) -> None:
        try:
            await self.run_action(key.action)
        except DstuiError as error:
            self.send(Complain(str(error)))

    def send(self, message: Message) -> None:
        send(self, message)

    def receive(self, message: Message) -> None:
        """Gets every message that the shell does not handle itself."""

    def changed(self) -> None:
        self.send(Changed())


class Step(Part):
    """Panes above a note. One pane is current, and a zoom or a narrow screen shows only that."""

    BINDINGS: ClassVar = [
        Binding(name, f"press('{name}')", show=False, priority=True) for name in _STEP_KEYS
    ]
    first_pane: ClassVar[str]

    def __init__(self, session: Session, jobs: Jobs, parts: Sequence[Part] = ()) -> None:
        super().__init__(session, jobs, f"{self.guide.name}-step")
        self.all_parts = [self, *parts]
        self.pane_id = self.first_pane
        self.note = Note()

    @property
    def pane(self) -> Pane:
        return self.query_one(f"#{self.pane_id}", Pane)

    def owner_of(self, pane_id: str) -> Part:
        return next(part for part in self.all_parts if pane_id in part.guide.help)

    def takes(self, event: KeyPress) -> bool:
        """Whether it has used a key ahead of all bindings, as a text field does."""
        return False

    def first_hints(self) -> list[Hint]:
        """Of the keys that it takes."""
        return []

    def shared_hints(self) -> list[Hint]:
        """Keys of any table, or of the whole app, that deserve the footer here."""
        return []

    def back(self) -> bool:
        """Esc: go up a level inside the step, if there is one, and say whether there was."""
        return False

    def panes_in_view(self, offered: list[str]) -> list[str]:
        """Those that show beside the current one. A step with pages gives only the current page."""
        return offered

    def place_panes(self, *, alone: bool) -> None:
        offered = self.pane_ids()
        if self.pane_id not in offered:
            self.pane_id = offered[0]
        in_view = [self.pane_id] if alone else self.panes_in_view(offered)
        self.set_class(len(in_view) == 1, "zoomed")
        panes = self.query(Pane)
        shown = [p for p in panes if p.id in in_view]
        holders = {holder for pane in shown for holder in pane.ancestors_with_self}
        for widget in self.query("Pane, .panes"):
            widget.display = widget in holders
        for pane in panes:
            if pane.is_current != (pane.id == self.pane_id):
                pane.toggle_class("current").redraw()
        if self.screen.focused is not self.pane:
            self.screen.set_focus(self.pane)

    def enter_pane(self, pane_id: str) -> None:
        self.pane_id = pane_id
        self.changed()

    async def action_press(self, name: str) -> None:
        meanings = [
            (part, key)
            for part in self.all_parts
            for key in part.guide.keys
            if name in key.keys.split(",")
        ]
        owner = self.owner_of(self.pane_id)
        if meanings:
            part, key = max(meanings, key=lambda m: (self.pane_id in m[1].panes, m[0] is owner))
            await part.perform(key)

    def on_descendant_focus(self, event: DescendantFocus) -> None:
        """The mouse can move the focus too."""
        if event.widget is self.screen.focused and event.widget.id != self.pane_id:
            self.enter_pane(str(event.widget.id))
