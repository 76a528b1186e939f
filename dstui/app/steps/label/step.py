"""Step 3 for a table that lacks labels: one row, one key."""

from functools import partial
from pathlib import Path

from textual.app import ComposeResult
from textual.events import Key as KeyPress

from dstui.app.keys import Key
from dstui.app.messages import Build, Complain, Go, Label, Message, Tell, Write
from dstui.app.state.jobs import Job, Jobs
from dstui.app.state.session import Session
from dstui.app.steps.label.choosing import Chooser
from dstui.app.steps.label.guide import GUIDE
from dstui.app.steps.label.panes import RowPane, VerdictPane
from dstui.app.steps.label.work import Desk, question_form
from dstui.app.steps.step import Step
from dstui.app.widgets.bars import Hint
from dstui.errors import DstuiError, listed
from dstui.labelling.rows import Standing
from dstui.plan import Plan
from dstui.reports.labelling import question_of, standing_lines, standing_sentence
from dstui.reports.scored_files import scored_file
from dstui.runs.labels_file import Known
from dstui.words import faint, strong, styled

_OPEN = Job("open the labels", cancellable=True, status="working")
_JUDGE = Job("choose rows")
_SCROLLS = {"down": 1, "up": -1, "pagedown": 8, "pageup": -8}


class LabelStep(Step):
    guide = GUIDE
    first_pane = "row"

    def __init__(self, session: Session, jobs: Jobs) -> None:
        super().__init__(session, jobs)
        self._row, self._verdict = RowPane("row"), VerdictPane("verdict")
        self._desk: Desk | None = None
        self._chooser = Chooser()
        self._is_erasing = self._is_written = False

    def compose(self) -> ComposeResult:
        yield from (self._row, self._verdict, self.note)

    def pane_ids(self) -> list[str]:
        return ["row"]

    def panes_in_view(self, offered: list[str]) -> list[str]:
        return ["row", "verdict"]

    @property
    def _asks(self) -> bool:
        return self._desk is not None and self._desk.row is not None

    @property
    def _has_table_to_write(self) -> bool:
        standing = self._desk.standing if self._desk else None
        return bool(standing and standing.settled and not standing.duel and not self._is_written)

    def receive(self, message: Message) -> None:
        if not isinstance(message, Label):
            return
        loaded, plan = self.session.loaded, self.session.plan
        if not (loaded and loaded.grid):
            self.send(Tell("There is no table to label yet. Step 1 opens one."))
            return
        # Where the class column was only guessed, it may be a model's.
        plan = loaded.unsettled(plan)
        if self._desk and self._desk.loop.rows.plan.reading.source == plan.reading.source:
            plan = plan.given(max_errors=self._desk.loop.rows.plan.build.max_errors)
        self.app.push_screen(question_form(loaded.grid, plan, self._open))

    def _open(self, plan: Plan, classes: list[str]) -> None:
        grid = self.session.loaded.grid if self.session.loaded else None
        assert grid is not None
        self.jobs.cancel(_JUDGE)
        self._desk, self._is_written, self.session.labelling = None, False, True

        def opened(desk: Desk) -> None:
            self._desk = desk

        def failed(problem: str) -> None:
            self.session.labelling = False
            self.send(Go("data"))
            self.send(Complain(problem, plan, lambda mended: self._open(mended, classes)))

        self.jobs.start(_OPEN, partial(Desk, grid, plan, classes), opened, failed)
        self.send(Go("build"))

    def show(self) -> None:
        if (desk := self._desk) is None:
            self._row.show("Label", {}, self._chooser, "Choosing the first rows…")
            self._verdict.show("", [])
            self.note.say()
            return
        rows, standing, self._chooser.classes = desk.loop.rows, desk.standing, desk.loop.classes
        said = standing_sentence(desk.loop, standing)
        if desk.row is None:
            then = "writes the finished table" if self._has_table_to_write else "shows the findings"
            ending = "Choosing the next rows…" if desk.is_behind else said + f" Enter {then}."
            self._row.show("Label", {}, self._chooser, ending)
        else:
            cells = rows.grid.cells.iloc[desk.row][rows.shown].to_dict()
            title = f"Line {rows.grid.cells.index[desk.row]:,}: which {rows.target}?"
            self._row.show(
                title,
                cells or {"": "Only the models' answers are in this table."},
                self._chooser,
                "",
            )
        self._verdict.show(question_of(rows), standing_lines(desk.loop, standing, self.size.width))
        saved = faint(f"Saved in {desk.file.path.name}.")
        self.note.say(_last_label(desk), styled("{} {}", said, saved) if self._asks else saved)

    def hint(self, key: Key) -> str:
        if key.action == "accept":
            return "write" if self._has_table_to_write else "" if self._chooser.typed else key.hint
        is_offered = self._asks and not (key.action == "type_class" and self._chooser.is_typing)
        return key.hint if is_offered or key.action == "undo" else ""

    def first_hints(self) -> list[Hint]:
        keys = "" if self._chooser.is_typing else "".join(sorted(self._chooser.keys))
        return [(f"{keys[0]}-{keys[-1]}", "label")] if keys and self._asks else []

    def takes(self, event: KeyPress) -> bool:
        chooser, typed, letter = self._chooser, self._chooser.typed or "", event.character or ""
        was_erasing, self._is_erasing = self._is_erasing, False
        if not self._asks:
            # A key too many, after the last row, must not lead to another step.
            return letter in chooser.keys and bool(self._desk and self._desk.is_behind)
        if event.key in _SCROLLS:
            self._row.scroll_by(_SCROLLS[event.key])
        elif letter in chooser.keys or (event.key == "enter" and typed.strip()):
            self._give(chooser.keys.get(letter) or chooser.entered)
        elif event.key == "backspace" and (typed or was_erasing):  # a held key undoes no label
            chooser.typed, self._is_erasing = typed[:-1], True
        elif event.key == "escape" and chooser.typed is not None:
            chooser.typed = None
        elif chooser.is_typing and event.is_printable and (typed or letter not in " ?"):
            chooser.typed = typed + letter
        elif not letter.isdecimal():
            return False
        self.changed()
        return True

    def _give(self, label: str | None) -> None:
        if self._desk and self._asks:
            try:
                self._desk.give(label)
            except DstuiError as error:
                self.send(Complain(str(error)))
            self._chooser.typed = None
            self._catch_up()

    def _catch_up(self) -> None:
        """One job at a time, since each builds on the judges that the last one fitted."""
        if (desk := self._desk) and desk.is_behind and _JUDGE not in self.jobs.running:

            def done(judged: tuple[Known, Standing]) -> None:
                desk.take(judged)
                self._catch_up()

            self.jobs.start(_JUDGE, partial(desk.judge, desk.loop.known), done)
        self.changed()

    def action_pass_over(self) -> None:
        self._give(None)

    def action_undo(self) -> None:
        if self._desk and self._desk.loop.given:
            self._desk.undo()
            self._is_written = False
            self._catch_up()

    def action_type_class(self) -> None:
        self._chooser.typed = ""
        self.changed()

    def action_accept(self) -> None:
        if (desk := self._desk) is None:
            return
        rows, session = desk.loop.rows, self.session
        if self._has_table_to_write:
            self._is_written = True
            name = f"{Path(rows.plan.reading.source).stem}.labelled.csv"
            self.send(Write("Write the finished table", name, partial(_write, desk)))
        elif len(set(filter(None, desk.loop.known.values()))) < 2:
            self.send(Tell("Findings need labels of two classes or more. Label a few rows."))
        else:
            plan = desk.loop.plan_to_build().given(labels=str(desk.file.path))
            session.take_columns(plan)
            session.change_build(baseline=plan.build.baseline, max_errors=None)
            if session.loaded:
                session.loaded.is_outdated = True
            self.send(Build())


def _write(desk: Desk, path: Path) -> None:
    with scored_file(str(path)) as write:
        write(desk.loop.finished(desk.standing))


def _last_label(desk: Desk) -> str:
    """Only now are the models' answers shown."""
    rows, (row, label) = desk.loop.rows, next(reversed(desk.loop.given.items()), (0, None))
    if label is None:
        return ""
    said = (
        f"{name} said {rows.classes[own.answers[row]]}"
        for name, own in zip(rows.models, rows.said, strict=True)
        if own.answers[row] >= 0
    )
    others = listed(said, 3)
    return styled("Last: {}{}.", strong(label), others and f"; {others}")
