"""The app, with the actions of the keys that work in every step."""

from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import ClassVar

from dstui.app import messages
from dstui.app.costs import costs_form, measure_names
from dstui.app.dialogs.dialog import Notice, Question
from dstui.app.dialogs.palette import Palette
from dstui.app.help import help_for
from dstui.app.keys import ANY_TABLE, ANYWHERE, STEPS, UNDER_DIALOGS, Guide, Key, bindings
from dstui.app.state.preferences import THEMES
from dstui.app.steps.guides import GUIDES, OTHER_SETTINGS
from dstui.app.switchboard import Switchboard
from dstui.app.widgets.bars import POINTER
from dstui.app.widgets.pane import Lines
from dstui.app.widgets.styles import literal
from dstui.app.widgets.table.pane import TablePane
from dstui.miss_costs import BALANCED, MissCosts
from dstui.plan import EDITED_POOL
from dstui.safe_text import printable
from dstui.words import topic_of


class Shell(Switchboard):
    BINDINGS: ClassVar = bindings(ANYWHERE, only=UNDER_DIALOGS)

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

    def action_report(self) -> None:
        if not (run := self.session.finished_run):
            self.receive(messages.Tell("There is no finished run to report on. Step 3 builds one."))
            return
        from dstui.reports.report import write_report  # too heavy for the first paint

        name, write = f"{Path(run.dataset.name).name}.html", partial(write_report, run)
        self.receive(messages.Write("Write the report", name, write))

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
        told = f"Now {words[0]}." if words else "Every mistake counts alike."
        self.receive(messages.Tell(f"{told} $ changes that."))

    def action_cancel(self) -> None:
        built = self.runs.builder.cancel()
        stopped = self.jobs.cancel_all(lambda job: job.cancellable) or built
        self.receive(messages.Tell("Cancelled." if stopped else "Nothing is running. q quits."))
        self._show()

    def action_warnings(self) -> None:
        warnings = ["! " + warning for warning in self.session.warnings]
        note = self.step.note
        said = [
            note.worded(p) for p in note.paragraphs if p not in warnings and topic_of(p) != POINTER
        ]
        self.push_screen(Notice("Warnings and notes", [*(warnings or ["No warnings."]), *said]))

    def action_palette(self) -> None:
        guides = sorted(GUIDES, key=lambda guide: guide.step != self.session.step)
        self.push_screen(Palette([*guides, OTHER_SETTINGS], self._run_key))

    def action_set(self, name: str) -> None:
        self._ask_settings([name], "", self.session.plan, None)

    def action_label(self) -> None:
        self.receive(messages.Label())

    async def _run_key(self, guide: Guide, key: Key) -> None:
        if guide in (ANYWHERE, OTHER_SETTINGS):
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
        if self.session.plan.learners and not self.session.plan.pool:
            note += f" Save the pool as {EDITED_POOL} first: f in step 2."
        self.push_screen(Notice("The same from the command line", [*map(literal, lines), note]))

    def action_next_theme(self) -> None:
        names, preferences = list(THEMES), self.session.preferences
        preferences.theme = names[(names.index(preferences.theme) + 1) % len(names)]
        preferences.save()
        self._wear_theme()
        self.call_after_refresh(self._repaint)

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
