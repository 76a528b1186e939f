"""The frame around the steps: which one shows, the two bars, and the keys that work anywhere."""

import asyncio
import signal
import sys
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, ClassVar

from textual.app import App, ComposeResult
from textual.containers import Container
from textual.filter import LineFilter, NoColor
from textual.screen import Screen

from dstui.app.dialogs.message import Message, Question
from dstui.app.dialogs.palette import Palette
from dstui.app.footer import hints_for
from dstui.app.help import help_for
from dstui.app.jobs import READER, Jobs
from dstui.app.keys import STEPS, bindings
from dstui.app.launch import Launch
from dstui.app.look import AsciiLook
from dstui.app.preferences import THEMES, Preferences
from dstui.app.runs import Runs
from dstui.app.session import Session
from dstui.app.steps.build import BuildStep
from dstui.app.steps.data import DataStep, is_table
from dstui.app.steps.learners import LearnersStep
from dstui.app.steps.step import Step
from dstui.app.steps.waiting import WaitingStep
from dstui.app.widgets.bars import KeyBar, StepBar
from dstui.app.widgets.pane import Lines
from dstui.app.widgets.table import TablePane
from dstui.examples import FIRST_EXAMPLE
from dstui.reports.command_line import EDITED_POOL
from dstui.reports.safe_text import printable
from dstui.tables.settings import ReadSettings
from dstui.workers.choice import job_count

_REDRAW_SECONDS = 0.4
_NO_COLOUR = NoColor()
_CANCELLABLE = ("compare", "rank", "curves", "predict", "open")


class MainScreen(Screen[None], inherit_bindings=False):
    """Without Textual's own Tab, which would skip the panes that a zoom hides."""

    AUTO_FOCUS = ""


class Shell(App[None], inherit_bindings=False):
    CSS_PATH = "style.tcss"
    TITLE = "dstui"
    BINDINGS: ClassVar = bindings("app")
    ALLOW_SELECT = False
    ENABLE_COMMAND_PALETTE = False

    def __init__(self, options: Launch) -> None:
        self.ascii_look = AsciiLook(enabled=False)
        super().__init__()
        self.animation_level = "none"
        self.options, self.preferences = options, Preferences.load()
        self.session = Session(options.plan, options.view)
        n_jobs = job_count(options.jobs)
        self.jobs = Jobs(self.call_later, self.complain, n_jobs, options.scheduler)
        self.runs = Runs(self)
        self.data = DataStep()
        self.step: Step = self.data
        self.step_name = "data"
        early: list[Step] = [self.data, LearnersStep(), BuildStep(), WaitingStep()]
        self._steps = {step.scope: step for step in early}
        self._step_bar, self._key_bar = StepBar(), KeyBar()
        self._holder = Container(*self._steps.values(), id="steps")
        self._zoomed = False
        can_draw = "utf" in (getattr(sys.__stdout__, "encoding", None) or "utf-8").lower()
        self.ascii_look.enabled = options.ascii or self.preferences.ascii or not can_draw

    def get_default_screen(self) -> Screen[None]:
        return MainScreen()

    def compose(self) -> ComposeResult:
        yield from (self._step_bar, self._holder, self._key_bar)

    def get_line_filters(self) -> Sequence[LineFilter]:
        # Textual's own answer to NO_COLOR is greys, which can come out black on black.
        colours = [_NO_COLOUR] if self.no_color else super().get_line_filters()
        return [*colours, *[self.ascii_look] * self.ascii_look.enabled]

    def on_mount(self) -> None:
        self.theme = THEMES[self.preferences.theme]
        with suppress(NotImplementedError, RuntimeError):  # so that the terminal is restored
            asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, self.exit)
        self.data.offer(FIRST_EXAMPLE)
        self.changed()
        self.set_interval(_REDRAW_SECONDS, lambda: self.changed() if self.jobs.running else None)
        self.call_after_refresh(self._start)

    def _start(self) -> None:
        """After the first paint: read the table, and warm up while the user is choosing."""
        plan = self.session.plan
        source = plan.reading.source or plan.knowledge
        if source and not is_table(source):
            self.data.open(ReadSettings(FIRST_EXAMPLE))
            self.runs.open(source, plan.rank)
        else:
            self.data.open(replace(plan.reading, source=source or FIRST_EXAMPLE))
            self.session.plan = replace(plan, reading=self.session.plan.reading)

        def import_engine(_: object) -> None:
            self.jobs.start("warm up", lambda _: None, lambda _: self.call_later(self._mount_late))

        self.jobs.start("start workers", lambda _: self.jobs.workers(), import_engine, needs=READER)

    def on_unmount(self) -> None:
        self.jobs.close()

    def on_resize(self) -> None:
        self.call_after_refresh(self.changed)

    @property
    def one_pane(self) -> bool:
        return self._zoomed or self.size.width < 80 or self.size.height < 20

    @property
    def roomy(self) -> bool:
        return self.size.width >= 120 and self.size.height >= 36

    def changed(self) -> None:
        """Bring the screen up to date with the session."""
        if not self.data.is_attached or not self.is_running:
            return
        self.step = self._step_to_show()
        for step in self._steps.values():
            step.display = step is self.step
        self._holder.set_class(self.roomy, "roomy")
        self.step.place_panes()
        self.step.show()
        self._step_bar.show(self.step_name, *self._status())
        self._key_bar.show(hints_for(self.step))

    def tell(self, message: str) -> None:
        self.clear_notifications()
        self.notify(printable(message), markup=False)

    def complain(self, message: str) -> None:
        self.changed()
        self.push_screen(Message("That did not work", [message]))

    def open_over(self, step: Step, dialog: Screen[None]) -> None:
        """For a dialog that comes from a job: by then the user may have moved on."""
        if step is self.step and len(self.screen_stack) == 1:
            self.push_screen(dialog)

    async def show_evidence(self, evidence: str, region: int) -> None:
        await self.action_go("explore")
        explore: Any = self.step
        explore.show_evidence(evidence, region)

    async def show_tour(self) -> None:
        from dstui.app.tour import Tour, cards  # loaded along with the run

        await self.action_go("explore")
        results, explore = self.session.results, self._steps["explore"]
        if results and results.run:
            self.jobs.cancel("rank")
            results.unsaved = False  # nobody needs asking about the tour's run
            self.open_over(explore, Tour(explore, cards(results.run, results.ranker.rank)))  # type: ignore[arg-type]

    async def action_go(self, name: str) -> None:
        self.step_name, self._zoomed = name, False
        await self.catch_up()

    async def catch_up(self) -> None:
        """Results may come before the warm-up has mounted the steps that show them."""
        if self.session.results:
            await self._mount_late()
        self.changed()

    async def _mount_late(self) -> None:
        if "explore" not in self._steps:
            from dstui.app.steps.late import LATE_STEPS  # a job has imported it

            late = [make() for make in LATE_STEPS.values()]
            for step in late:
                step.display = False
            await self._holder.mount_all(late)
            self._steps |= {step.scope: step for step in late}

    def action_turn_pane(self, step: int) -> None:
        offered = self.step.pane_ids()
        self.step.enter_pane(offered[(offered.index(self.step.pane_id) + step) % len(offered)])

    async def action_back(self) -> None:
        pane = self.step.pane
        if isinstance(pane, TablePane) and pane.arrangement.filter:
            pane.rearrange(replace(pane.arrangement, filter=""))
        elif self._zoomed:
            self.action_zoom()
        else:
            await self.action_go(STEPS[max(0, STEPS.index(self.step_name) - 1)])

    def action_zoom(self) -> None:
        self._zoomed = not self._zoomed
        self.changed()

    def action_save(self) -> None:
        self.runs.save()

    def action_cancel(self) -> None:
        if any([self.runs.cancel(), *map(self.jobs.cancel, _CANCELLABLE)]):
            self.tell("Cancelled.")
            self.changed()
        else:
            self.tell("Nothing is running. q quits.")

    def action_warnings(self) -> None:
        warnings = [f"! {warning}" for warning in self.session.warnings]
        note = self.step.note
        said = [note.worded(p) for p in note.paragraphs if p not in warnings and "press w" not in p]
        self.push_screen(Message("Warnings and notes", [*(warnings or ["No warnings."]), *said]))

    def action_palette(self) -> None:
        self.push_screen(Palette(self))

    def action_help(self) -> None:
        self.push_screen(help_for(self.step.scope, self.step.pane_id))

    def action_command_line(self) -> None:
        lines = self.session.command_lines()
        self.copy_to_clipboard(printable(lines[0]))
        note = "The first was sent to your terminal's clipboard."
        note += f" Save the pool as {EDITED_POOL} first: f in step 2." * (EDITED_POOL in lines[0])
        self.push_screen(Message("The same from the command line", [*lines, note]))

    def action_next_theme(self) -> None:
        names = list(THEMES)
        self.preferences.theme = names[(names.index(self.preferences.theme) + 1) % len(names)]
        self.preferences.save()
        self.theme = THEMES[self.preferences.theme]
        self.call_after_refresh(self._repaint)

    def action_toggle_ascii(self) -> None:
        self.preferences.ascii = self.ascii_look.enabled = not self.ascii_look.enabled
        self.preferences.save()
        self.refresh_css()
        self._repaint()

    async def action_quit(self) -> None:
        if not isinstance(self.screen, Question):
            self.runs.unless_unsaved("Quit", self.exit)

    def _repaint(self) -> None:
        for widget in self._holder.screen.query(Lines):
            widget.redraw()
            widget.refresh()

    def _step_to_show(self) -> Step:
        name, session = self.step_name, self.session
        ready = name in STEPS[:3] or (
            session.results if name == "explore" else session.finished_run
        )
        return self._steps[name if ready and name in self._steps else "waiting"]

    def _status(self) -> tuple[str, str]:
        session, results = self.session, self.session.results
        name = Path(session.plan.reading.source).stem
        if "build" in self.jobs.running:
            return name, "(building)"
        if "open" in self.jobs.running or any(job.startswith("write") for job in self.jobs.running):
            return name, "(working)"
        if not (results and self.step_name in STEPS[3:]):
            return name, ""
        if results.run is None:
            return Path(results.saved_as or "").name, ""
        return results.run.dataset.name, "(stale)" if session.stale else ""
