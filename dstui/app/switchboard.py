"""The app without its keys: how it starts and ends, and where each message goes."""

import asyncio
import signal
import sys
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import ClassVar

from textual.app import App
from textual.events import Event
from textual.events import Key as KeyPress
from textual.filter import LineFilter, NoColor
from textual.screen import Screen

from dstui.app import messages
from dstui.app.dialogs.dialog import Choice, Notice, Question
from dstui.app.dialogs.files import write_form
from dstui.app.dialogs.form import Form, settings_form
from dstui.app.dialogs.palette import Palette
from dstui.app.keys import STEPS
from dstui.app.main_screen import MainScreen
from dstui.app.options import Launch
from dstui.app.setting_words import in_keys, setting_of
from dstui.app.state.jobs import READ, READER, Job, Jobs
from dstui.app.state.loaded import is_table
from dstui.app.state.preferences import THEMES, Preferences
from dstui.app.state.runs import Runs
from dstui.app.state.session import Session
from dstui.app.steps.step import Step
from dstui.app.widgets.styles import OWN_THEMES, AsciiLook
from dstui.examples import EXAMPLES, FIRST_EXAMPLE
from dstui.plan import Plan
from dstui.safe_text import needs_ascii, printable
from dstui.tables.settings import ReadSettings
from dstui.words import flags_in
from dstui.workers.choice import job_count

_HERE = Path(__file__).parent
_REDRAW_SECONDS = 0.4
_OPENING_SECONDS = 2
_NO_COLOUR, _ASCII = NoColor(), AsciiLook()
_START_WORKERS, _WARM_UP = Job("start workers", needs=READER), Job("warm up")
_LOAD_STEPS = Job("load the steps", status="working")


class Switchboard(App[None], inherit_bindings=False):
    CSS_PATH: ClassVar = [_HERE / "style.tcss", *sorted(_HERE.glob("steps/*/*.tcss"))]
    TITLE = "dstui"
    ALLOW_SELECT = False
    ENABLE_COMMAND_PALETTE = False

    def __init__(self, options: Launch) -> None:
        super().__init__()
        self.animation_level = "none"
        self.crash: Exception | None = None
        self._showing = self._has_started = False
        self._enters_ahead = 0
        for theme in OWN_THEMES.values():
            self.register_theme(theme)
        self.session = Session(options.plan, options.view, Preferences.load(), options.trust)
        self.jobs = Jobs(
            self.call_later, self._job_ended, job_count(options.jobs), options.scheduler
        )
        self.runs = Runs(self.session, self.jobs, self.receive)
        self.main = MainScreen(self.session, self.jobs)
        if options.ascii or self.session.preferences.ascii or needs_ascii(sys.__stdout__):
            self.add_class("ascii", update=False)

    @property
    def step(self) -> Step:
        return self.main.step

    def get_default_screen(self) -> Screen[None]:
        return self.main

    def get_line_filters(self) -> Sequence[LineFilter]:
        # Textual's own answer to NO_COLOR is greys, which can come out black on black.
        colours = [_NO_COLOUR] if self.no_color else super().get_line_filters()
        return [*colours, _ASCII] if self.has_class("ascii") else colours

    def on_mount(self) -> None:
        self._wear_theme()
        with suppress(NotImplementedError, RuntimeError):  # so that the terminal is restored
            asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, self.exit)
        self._show()
        self.set_interval(_REDRAW_SECONDS, lambda: self._show() if self.jobs.running else None)
        self.call_after_refresh(self._start)

    def _start(self) -> None:
        """After the first paint: read the table, and warm up while the user is choosing."""
        if self._has_started:
            return
        self._has_started = True
        plan = self.session.plan
        source = plan.reading.source or plan.knowledge
        if source and not is_table(source):
            self.receive(messages.Open(ReadSettings(FIRST_EXAMPLE)))
            self.runs.files.open(source, plan.rank)
        else:
            reading = replace(plan.reading, source=source or FIRST_EXAMPLE)
            self.receive(messages.Open(reading, keep_choices=True))

        def import_engine(_: object) -> None:
            self.jobs.start(_WARM_UP, lambda _: None, lambda _: self._later(messages.Changed()))

        self.jobs.start(_START_WORKERS, lambda _: self.jobs.workers(), import_engine)

    def _handle_exception(self, error: Exception) -> None:
        self.crash = self.crash or error
        super()._handle_exception(error)

    def _fatal_error(self) -> None:
        """Textual would print a traceback with the user's rows in it. The launcher logs one."""
        self.panic()

    def on_unmount(self) -> None:
        self.jobs.close()

    def on_resize(self) -> None:
        self.call_after_refresh(self._show)

    async def on_event(self, event: Event) -> None:
        """Text that is typed ahead waits for the field that the key before it has opened."""
        if isinstance(event, KeyPress) and not event.is_forwarded:
            if event.key == "ctrl+j":  # what a terminal makes of an Enter from before the start
                event = KeyPress("enter", "\r")
            self._start()
            if self._waits_for_the_table(event.key):
                return
            if self.screen is self.main and self.step.takes(event):
                return
            deadline = time.monotonic() + _OPENING_SECONDS
            while self._field_is_opening() and time.monotonic() < deadline:
                await asyncio.sleep(0.005)
        await super().on_event(event)

    def _waits_for_the_table(self, key: str) -> bool:
        """An Enter is kept until a file is read, since what it does depends on what is found."""
        is_reading = READ in self.jobs.running and self.session.plan.reading.source not in EXAMPLES
        waits = is_reading and self.session.step == "data" and self.screen is self.main
        self._enters_ahead = self._enters_ahead + 1 if waits and key == "enter" else 0
        return bool(self._enters_ahead)

    def _field_is_opening(self) -> bool:
        return any(isinstance(s, Form | Palette) and not s.focused for s in self.screen_stack[-1:])

    def receive(self, message: messages.Message) -> None:
        match message:
            case messages.Changed():
                self._show()
            case messages.Tell(text):
                self.clear_notifications()
                self.notify(printable(in_keys(text)), markup=False)
            case messages.Complain():
                self._complain(message)
            case messages.Label() if not self.main.has_all_steps:
                self.jobs.start(_LOAD_STEPS, lambda _: None, lambda _: self._later(message))
            case messages.Ask(title, question, answers):
                self.push_screen(Question(title, question, answers))
            case messages.Go():
                self._go(message)
            case messages.EnterPane(pane_id):
                self.step.enter_pane(pane_id)
            case messages.OpenOver(step, dialog):
                if step == self.step.guide.name and self.screen is self.main:
                    self.push_screen(dialog)
            case messages.Work(job, work, done):
                self.jobs.start(job, work, done)
            case messages.Write():
                self.push_screen(write_form(message, self.jobs, self.receive, self.session.sources))
            case _ if not self.runs.serve(message):
                for part in [part for step in self.main.steps.values() for part in step.all_parts]:
                    part.receive(message)
                self._show()

    def _show(self) -> None:
        if self.is_running and not self._showing:  # a step may move a cursor as it shows
            self._showing = True
            try:
                self.main.show()
            finally:
                self._showing = False

    def _job_ended(self, failure: str | None) -> None:
        self.receive(messages.Complain(failure) if failure else messages.Changed())
        if READ not in self.jobs.running:
            for _ in range(self._enters_ahead if self.session.loaded and not failure else 0):
                self.simulate_key("enter")
            self._enters_ahead = 0

    def _complain(self, complaint: messages.Complain) -> None:
        self._show()
        title, text = "That did not work", complaint.text
        if names := list(dict.fromkeys(s.name for s in map(setting_of, flags_in(text)) if s)):
            plan = complaint.plan or self.session.plan
            answer = partial(self._ask_settings, names, text, plan, complaint.retry)
            self.push_screen(Choice(title, text, [("set that now", answer)], is_safe=True))
        else:
            self.push_screen(Notice(title, [text]))

    def _ask_settings(
        self, names: list[str], why: str, plan: Plan, then: Callable[[Plan], object] | None
    ) -> None:
        def replan(changed: Plan) -> None:
            self.receive(messages.Replan(changed))
            if self.session.step not in STEPS[:2]:
                self.receive(messages.Build())

        loaded = self.session.loaded
        columns = list(loaded.grid.cells.columns) if loaded and loaded.grid else []
        plan = loaded.unsettled(plan) if loaded else plan
        self.push_screen(settings_form("Settings", names, plan, columns, then or replan, why))

    def _go(self, wanted: messages.Go) -> None:
        self.session.step, self.main.zoomed = wanted.step, False
        if self.session.results and not self.main.has_all_steps:  # sooner than the warm-up
            self._later(wanted)
            return
        self._show()
        if wanted.then and self.step.guide.step == wanted.step:
            self.receive(wanted.then)

    def _later(self, then: messages.Message) -> None:
        """Once all the steps are there."""

        async def catch_up() -> None:
            await self.main.mount_other_steps()
            self.receive(then)

        self.call_later(catch_up)

    def _wear_theme(self) -> None:
        wanted = THEMES[self.session.preferences.theme]
        self.theme = wanted if wanted in self.available_themes else THEMES["dark"]
