"""Step 1: choose a table, and see how it was read."""

import os
from dataclasses import replace
from pathlib import Path
from typing import Any

from textual.app import ComposeResult
from textual.containers import Horizontal

from dstui.app.dialogs.files import open_form
from dstui.app.dialogs.form import Field, Form
from dstui.app.keys import Key
from dstui.app.messages import (
    Complain,
    Go,
    Message,
    Moved,
    Open,
    StartTour,
)
from dstui.app.state import loading
from dstui.app.state.jobs import READ, Jobs
from dstui.app.state.session import Loaded, Session
from dstui.app.steps.data.guide import GUIDE
from dstui.app.steps.step import Step
from dstui.app.widgets.table.pane import TablePane
from dstui.errors import counted
from dstui.examples import EXAMPLE_KNOWLEDGE, EXAMPLES, FIRST_EXAMPLE, locate
from dstui.learners.parameters import Parameter
from dstui.names import split_names
from dstui.reports.sheet import Sheet, text
from dstui.settings import RUN_SUFFIX
from dstui.tables.settings import ReadSettings

OPEN, TOUR = "Open a file…", "Take the tour"

_OFFERS = {
    OPEN: "Enter opens a table of your own (CSV, TSV, ARFF, xlsx, Parquet, JSON Lines), a saved "
    "run, or a knowledge file.",
    TOUR: "Enter starts a short tour that teaches both methods on live results. Esc ends it.",
}
_PURPOSE = "Next, find which model to trust for which rows, and which columns to use."
_COLUMN_KEYS = "t makes this column the class, n changes its kind, and Space drops it."


class DataStep(Step):
    guide = GUIDE
    first_pane = "tables"

    def __init__(self, session: Session, jobs: Jobs) -> None:
        super().__init__(session, jobs)
        self._tables, self._columns = TablePane("tables"), TablePane("columns")
        self._sources: list[str] = []
        self._edited: dict[str, ReadSettings] = {}
        self._go_on_when_read = False
        self._followed: str | None = None

    def compose(self) -> ComposeResult:
        yield Horizontal(self._tables, self._columns, classes="panes")
        yield self.note

    @property
    def _source(self) -> str:
        return self._sources[self._tables.row or 0]

    def _offer(self, source: str) -> None:
        """List the sources, with the cursor on this one."""
        files = [
            name for name in [source, *self.session.preferences.recent] if name not in EXAMPLES
        ]
        self._sources = [OPEN, TOUR, *dict.fromkeys(files), *EXAMPLES, EXAMPLE_KNOWLEDGE]
        names = [name if name in _OFFERS else Path(name).name for name in self._sources]
        self._tables.show(Sheet("Tables", len(names), [text("", names)]))
        self._tables.select(self._sources.index(source))

    def _follow_the_plan(self) -> None:
        """Opening a run, or rebuilding one, changes the table from elsewhere."""
        source = self.session.plan.reading.source or FIRST_EXAMPLE
        if source != self._followed and not (self._sources and source == self._source):
            self._offer(source)
        self._followed = source

    def receive(self, message: Message) -> None:
        if isinstance(message, Open):
            self._open(message.reading)
        elif message == Moved(self._tables):
            self._preview()

    def _open(self, settings: ReadSettings) -> None:
        """Read a table afresh: it may have changed on disk."""
        source = settings.source
        source = source if source in EXAMPLES else os.path.abspath(locate(source))
        self._offer(source)
        self._read(replace(settings, source=source))

    def show(self) -> None:
        self._follow_the_plan()
        source, loaded = self._source, self.session.loaded
        if not _is_table(source):
            self._columns.show(Sheet("Columns", 0, []))
            kind = "saved run" if source.lower().endswith(RUN_SUFFIX) else "knowledge file"
            self.note.say(_OFFERS.get(source) or f"Enter opens the {kind} {source}.")
        elif loaded is None:
            self._columns.show(Sheet("Columns", 0, []), empty="Reading…")
            self.note.say(_PURPOSE)
        else:
            group = self.session.plan.build.group
            sheet = loaded.sheet or Sheet("Columns", 0, [])
            self._columns.show(sheet, status=f"grouped by {group}" if group else "")
            self.note.say(*self._words(loaded))

    def hint(self, key: Key) -> str:
        if key.action == "accept" and not _is_table(self._source):
            return "start" if self._source == TOUR else "open"
        return key.hint

    def _preview(self) -> None:
        source = self._source
        if not _is_table(source) or source == self.session.plan.reading.source:
            return
        results = self.session.results
        if results and results.run and source == results.run.plan.reading.source:
            self.jobs.cancel(READ)
            self.session.return_to_table(results)
        else:
            self._read(self._edited.get(source, ReadSettings(source)))

    def action_accept(self) -> None:
        source, loaded = self._source, self.session.loaded
        if source == OPEN:
            self.action_open()
        elif source == TOUR:
            self.action_tour()
        elif not _is_table(source):
            self.send(Open(ReadSettings(source)))
        elif loaded and loaded.problem:
            self.send(Complain(loaded.problem))
        elif loaded or source in EXAMPLES:
            self.send(Go("learners"))
        else:
            self._go_on_when_read = True

    def action_open(self) -> None:
        help = "A table, a saved run (.dstui) or a knowledge file (.toml)."
        self.app.push_screen(
            open_form("Open", help, lambda name: self.send(Open(ReadSettings(name))))
        )

    def action_tour(self) -> None:
        self.send(StartTour())

    def action_target(self) -> None:
        if name := self._column():
            self._edit(name, target=name)

    def action_kind(self) -> None:
        if name := self._column():
            table = self.session.loaded and self.session.loaded.table
            if table and name in table.X and table.X[name].dtype != float:
                self._edit(name, numeric=(name,))
            else:
                self._edit(name, nominal=(name,))

    def action_drop(self) -> None:
        if name := self._column():
            dropped = name in self.session.plan.reading.drop
            self._edit(name, drop=() if dropped else (name,))

    def action_group(self) -> None:
        if name := self._column():
            self.session.change_build(group=None if self.session.plan.build.group == name else name)
            self.changed()

    def action_reading(self) -> None:
        now, answers = self.session.plan.reading, {"auto": "auto", "yes": True, "no": False}
        header = Parameter("auto", "", choices=tuple(answers))

        def accept(values: list[str]) -> None:
            encoding, sheet, has_header = (value.strip() for value in values)
            answer: Any = answers[str(header.checked("Header", has_header))]
            self._open(
                ReadSettings(
                    now.source, header=answer, encoding=encoding or "utf-8-sig", sheet=sheet or None
                )
            )

        typed = next(word for word, value in answers.items() if value == now.header)
        fields = [
            Field("Encoding", now.encoding, "Such as latin-1, cp1252 or utf-16."),
            Field("Sheet", now.sheet or "", "Of a workbook."),
            Field("Header", typed, "Does the first row name the columns? auto, yes or no."),
        ]
        if now.source:
            self.app.push_screen(Form("How to read the file", fields, accept))

    def _words(self, loaded: Loaded) -> list[str]:
        if loaded.table is None:
            keys = "Here, Tab then t chooses the class" if loaded.grid else "Here, o opens another"
            return [f"! {loaded.problem}", f"{keys}, and r sets the encoding, sheet or header."]
        from dstui.reports.table_sheets import table_sentence  # loaded along with the table

        source, warnings = loaded.settings.source, loaded.table.warnings
        about = f"{EXAMPLES[source]}: " if source in EXAMPLES else ""
        return [
            about + table_sentence(loaded.table),
            f"! {counted(len(warnings), 'warning')}: press w to read." if warnings else "",
            _PURPOSE if self.pane is self._tables else _COLUMN_KEYS,
        ]

    def _column(self) -> str | None:
        """The column under the cursor. From the other pane, a column key first moves here."""
        if self.pane is not self._columns:
            self.enter_pane("columns")
        elif self._columns.row is not None:
            return str(self._columns.sheet.columns[0].cell(self._columns.row))
        return None

    def _edit(self, name: str, **changes: Any) -> None:
        """Forget what was said of this column, then say this."""
        loaded, now = self.session.loaded, self.session.plan.reading
        if not (loaded and loaded.grid):
            return
        known = loaded.grid.cells.columns
        for option in "drop", "nominal", "numeric":
            named = split_names(getattr(now, option), known)
            others = tuple(other for other in named if other != name and other in known)
            changes[option] = others + changes.get(option, ())
        if loaded.table and loaded.table.y is not None:
            changes.setdefault("target", str(loaded.table.y.name))
        self._read(replace(now, **changes), loaded, name)

    def _read(self, settings: ReadSettings, before: Loaded | None = None, column: str = "") -> None:
        session = self.session
        if settings.source != session.plan.reading.source:
            session.forget_table()
        self._edited[settings.source], self._go_on_when_read = settings, False
        session.change(reading=settings)

        def done(loaded: Loaded) -> None:
            if before and before.table and loaded.problem:  # keep what worked
                self._edited[settings.source] = before.settings
                session.change(reading=before.settings)
                self.send(Complain(loaded.problem))
                return
            session.loaded = loaded
            if loaded.table and settings.source not in EXAMPLES:
                self.session.preferences.remember(settings.source)
            self.changed()
            names = [
                self._columns.sheet.columns[0].cell(i) for i in range(self._columns.sheet.n_rows)
            ]
            self._columns.select(names.index(column) if column in names else 0)
            if self._go_on_when_read and loaded.table:
                self.send(Go("learners"))

        grid = before.grid if before else None
        self.jobs.start(READ, lambda _: loading.load_table(settings, grid), done)
        if before is None:
            session.loaded = None
        self.changed()


def _is_table(source: str) -> bool:
    return source not in _OFFERS and loading.is_table(source)
