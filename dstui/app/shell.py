"""The app itself: it serves the messages, and the keys that work anywhere."""

import asyncio
import signal
import sys
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import ClassVar

from textual.app import App
from textual.filter import LineFilter, NoColor
from textual.screen import Screen

from dstui.app import messages
from dstui.app.cost_words import measure_names
from dstui.app.dialogs.costs import costs_form
from dstui.app.dialogs.files import write_form
from dstui.app.dialogs.notice import Notice, Question
from dstui.app.dialogs.palette import Palette
from dstui.app.help import help_for
from dstui.app.keys import ANY_TABLE, ANYWHERE, STEPS, Guide, Key, bindings
from dstui.app.main_screen import MainScreen
from dstui.app.options import Launch
from dstui.app.state.jobs import READER, Job, Jobs
from dstui.app.state.loaded import is_table
from dstui.app.state.preferences import THEMES, Preferences
from dstui.app.state.runs import Runs
from dstui.app.state.session import Session
from dstui.app.steps.guides import GUIDES
from dstui.app.steps.step import Step
from dstui.app.widgets.literal import AsciiLook
from dstui.app.widgets.pane import Lines
from dstui.app.widgets.styles import OWN_THEMES
from dstui.app.widgets.table.pane import TablePane
from dstui.examples import FIRST_EXAMPLE
from dstui.miss_costs import BALANCED, MissCosts
from dstui.reports.command_line import EDITED_POOL
from dstui.reports.safe_text import needs_ascii, printable
from dstui.tables.settings import ReadSettings
from dstui.workers.choice import job_count

_REDRAW_SECONDS = 0.4
_NO_COLOUR, _ASCII = NoColor(), AsciiLook()
_START_WORKERS, _WARM_UP = Job("start workers", needs=READER), Job("warm up")


class Shell(App[None], inherit_bindings=False):
    CSS_PATH: ClassVar = ["style.tcss", *sorted(Path(__file__).parent.glob("steps/*/*.tcss"))]
    TITLE = "dstui"
    BINDINGS: ClassVar = bindings(ANYWHERE)
    ALLOW_SELECT = False
    ENABLE_COMMAND_PALETTE = False

    def __init__(self, options: Launch) -> None:
        super().__init__()
        self.animation_level = "none"
        self.crash: Exception | None = None
        self._showing = False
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
        plan = self.session.plan
        source = plan.reading.source or plan.knowledge
        if source and not is_table(source):
            self.receive(messages.Open(ReadSettings(FIRST_EXAMPLE)))
            self.runs.files.open(source, plan.rank)
        else:
            reading = replace(plan.reading, source=source or FIRST_EXAMPLE)
            self.receive(messages.Open(reading, keep_choices=True))

        def import_engine(_: object) -> None:
            self.jobs.start(_WARM_UP, lambda _: None, lambda _: self.call_later(self._catch_up))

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

    def receive(self, message: messages.Message) -> None:
        match message:
            case messages.Changed():
                self._show()
            case messages.Tell(text):
                self.clear_notifications()
                self.notify(printable(text), markup=False)
            case messages.Complain(text):
                self._complain(text)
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
                self.push_screen(write_form(message, self.jobs, self.receive))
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

    def _complain(self, text: str) -> None:
        self._show()
        self.push_screen(Notice("That did not work", [text]))

    def _go(self, wanted: messages.Go) -> None:
        self.session.step, self.main.zoomed = wanted.step, False
        if self.session.results and not self.main.has_all_steps:  # sooner than the warm-up
            self.call_later(self._catch_up, wanted)
            return
        self._show()
        if wanted.then and self.step.guide.name == wanted.step:
            self.receive(wanted.then)

    async def _catch_up(self, then: messages.Message = messages.Changed()) -> None:  # noqa: B008
        await self.main.mount_other_steps()
        self.receive(then)

    def action_go(self, name: str) -> None:
        self._go(messages.Go(name))

    def action_turn_pane(self, step: int) -> None:
        self._show()
        offered = self.step.pane_ids()
        self.step.enter_pane(offered[(offered.index(self.step.pane_id) + step) % len(offered)])

    async def action_back(self) -> None:
        pane = self.step.pane
        if isinstance(pane, TablePane) and pane.arrangement.filter:
            pane.rearrange(replace(pane.arrangement, filter=""))
        elif self.main.zoomed:
            self.action_zoom()
        elif not self.step.back():
            self.action_go(STEPS[max(0, STEPS.index(self.session.step) - 1)])

    def action_zoom(self) -> None:
        self.main.zoomed = not self.main.zoomed
        self._show()

    def action_save(self) -> None:
        self.runs.files.save()

    def action_costs(self) -> None:
        if self._has_classes():
            session = self.session
            self.push_screen(costs_form(session.classes, session.miss_costs, self._set_costs))

    def action_balance(self) -> None:
        if self._has_classes():
            self._set_costs(None if self.session.miss_costs == BALANCED else BALANCED)

    def _has_classes(self) -> bool:
        if not self.session.classes:
            self.receive(messages.Tell("Costs belong to a table's classes. Step 1 opens one."))
        return bool(self.session.classes)

    def _set_costs(self, miss_costs: MissCosts) -> None:
        self.receive(messages.SetCosts(miss_costs))
        words = measure_names(miss_costs, self.session.classes)
        told = f"Answers and figures now go {words[0]}." if words else "Every mistake counts alike."
        self.receive(messages.Tell(f"{told} $ changes that."))

    def action_cancel(self) -> None:
        built = self.runs.builder.cancel()
        stopped = self.jobs.cancel_all(lambda job: job.cancellable) or built
        self.receive(messages.Tell("Cancelled." if stopped else "Nothing is running. q quits."))
        self._show()

    def action_warnings(self) -> None:
        warnings = [f"! {warning}" for warning in self.session.warnings]
        note = self.step.note
        said = [note.worded(p) for p in note.paragraphs if p not in warnings and "press w" not in p]
        self.push_screen(Notice("Warnings and notes", [*(warnings or ["No warnings."]), *said]))

    def action_palette(self) -> None:
        guides = sorted(GUIDES, key=lambda guide: guide.step != self.step.guide.name)
        self.push_screen(Palette(guides, self._run_key))

    async def _run_key(self, guide: Guide, key: Key) -> None:
        if guide is ANYWHERE:
            await self.run_action(key.action)
        elif guide is ANY_TABLE:
            if isinstance(self.step.pane, TablePane):
                await self.step.pane.run_action(key.action)
        else:
            self.action_go(guide.step)
            # A step that is waiting for a run says so, and has no such part.
            for part in [part for part in self.step.all_parts if part.guide is guide]:
                if key.panes and self.step.pane_id not in key.panes:
                    self.step.enter_pane(key.panes[0])
                await part.perform(key)

    def action_help(self) -> None:
        self.push_screen(help_for(self.step))

    def action_command_line(self) -> None:
        lines = self.session.command_lines()
        self.copy_to_clipboard(printable(lines[0]))
        note = "The first was sent to your terminal's clipboard."
        if EDITED_POOL in lines[0]:
            note += f" Save the pool as {EDITED_POOL} first: f in step 2."
        self.push_screen(Notice("The same from the command line", [*lines, note]))

    def action_next_theme(self) -> None:
        names, preferences = list(THEMES), self.session.preferences
        preferences.theme = names[(names.index(preferences.theme) + 1) % len(names)]
        preferences.save()
        self._wear_theme()
        self.call_after_refresh(self._repaint)

    def _wear_theme(self) -> None:
        wanted = THEMES[self.session.preferences.theme]
        self.theme = wanted if wanted in self.available_themes else THEMES["dark"]

    def action_toggle_ascii(self) -> None:
        self.toggle_class("ascii")
        self.session.preferences.ascii = self.has_class("ascii")
        self.session.preferences.save()
        self.refresh_css()
        self._repaint()

    async def action_quit(self) -> None:
        if not isinstance(self.screen, Question):
            self.runs.files.unless_unsaved("Quit", self.exit)

    def _repaint(self) -> None:
        for widget in self.main.query(Lines):
            widget.redraw()
            widget.refresh()
