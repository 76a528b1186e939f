"""Step 1: choose a table, and see how it was read."""

import os
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

from textual.app import ComposeResult
from textual.containers import Horizontal

from dstui.app.dialogs.dialog import Choice
from dstui.app.dialogs.files import open_form
from dstui.app.dialogs.form import settings_form
from dstui.app.keys import Key
from dstui.app.messages import (
    Complain,
    Go,
    Label,
    Message,
    Moved,
    Open,
    Replan,
    StartTour,
)
from dstui.app.state.jobs import READ, Jobs
from dstui.app.state.loaded import Loaded, is_table
from dstui.app.state.session import Session
from dstui.app.steps.data.edits import (
    Use,
    answers_form,
    edited,
    price_form,
    priced_name,
    with_answers_file,
    with_next_copies,
)
from dstui.app.steps.data.guide import GUIDE, READING
from dstui.app.steps.data.reader import Read, Reader
from dstui.app.steps.step import Step
from dstui.app.widgets.table.pane import TablePane
from dstui.errors import DstuiError, counted
from dstui.examples import EXAMPLE_KNOWLEDGE, EXAMPLES, FIRST_EXAMPLE, UNLABELLED_EXAMPLE, locate
from dstui.plan import Plan
from dstui.reports.sheet import Sheet, text
from dstui.settings import RUN_SUFFIX
from dstui.tables.settings import ReadSettings
from dstui.words import styled

OPEN, TOUR = "Open a file…", "Take the tour"

_OFFERS = {
    OPEN: "Enter opens a table of your own (CSV, TSV, ARFF, xlsx, Parquet, JSON Lines), a saved "
    "run, or a knowledge file.",
    TOUR: "Enter starts a short tour that teaches both methods on live results. Esc ends it.",
}
_PURPOSE = "Next, find which model to trust for which rows, and which columns to use."
_OWN_MODELS = "Enter goes on. f adds a file of a model's answers. L labels a table that has none."
_TO_LABEL = (
    "It has few labels or none. Enter asks you for some, and only for those that settle your "
    "question. If the labels are in another column, Tab then t chooses it; 2 goes on without."
)
_NO_COLUMNS = Sheet("Columns", 0, [])
# The footer offers these keys only on a column that calls for that use.
_RARER_USES = {
    "use('answers')": "answers",
    "use('time')": "time",
    "use('date')": "time",
    "use('text')": "text",
}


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
        self._shown: tuple[Loaded, object] | None = None
        self._reader = Reader(session, jobs, self.send)

    def compose(self) -> ComposeResult:
        yield Horizontal(self._tables, self._columns, classes="panes")
        yield self.note

    @property
    def _source(self) -> str:
        return self._sources[self._tables.row or 0]

    @property
    def _column(self) -> str | None:
        row = self._columns.row
        return None if row is None else str(self._columns.sheet.columns[0].cell(row))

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
            self._open(message.reading, keep_choices=message.keep_choices)
        elif isinstance(message, Replan):
            self._reader.replan(message.plan)
        elif message == Moved(self._tables):
            self._preview()
        elif isinstance(message, Read) and (loaded := self.session.loaded):
            self._edited[loaded.plan.reading.source] = loaded.asked.reading
            goes_on, self._go_on_when_read = self._go_on_when_read, False
            if goes_on and (loaded.table or loaded.lacks_labels) and self.display:
                self._go_on(loaded)

    def _go_on(self, loaded: Loaded) -> None:
        if loaded.lacks_labels or not (question := loaded.question):
            self.send(Label() if loaded.lacks_labels else Go("learners"))
            return

        def answer(given: Callable[[Plan], Plan]) -> None:
            self._go_on_when_read = True
            self._reader.retype(given(loaded.unsettled(self.session.plan)), loaded)

        answers = [(each.words, partial(answer, each.given)) for each in question.answers]
        self.app.push_screen(Choice(question.title, question.why, answers, question.is_safe))

    def _open(self, settings: ReadSettings, *, keep_choices: bool = False) -> None:
        source = settings.source
        source = source if source in EXAMPLES else os.path.abspath(locate(source))
        self._offer(source)
        self._go_on_when_read = False
        self._reader.read(replace(settings, source=source), keep_choices=keep_choices)

    def show(self) -> None:
        self._follow_the_plan()
        source, loaded = self._source, self.session.loaded
        if loaded and _is_table(source):
            self._show_table(loaded)
            return
        self._shown = None
        if _is_table(source):
            self._columns.show(_NO_COLUMNS, empty="Reading…")
            self.note.say(_PURPOSE)
        else:
            self._columns.show(_NO_COLUMNS)
            kind = "saved run" if source.lower().endswith(RUN_SUFFIX) else "knowledge file"
            self.note.say(_OFFERS.get(source) or f"Enter opens the {kind} {source}.")

    def panes_in_view(self, offered: list[str]) -> list[str]:
        """On a small screen the list of tables gives way while the user is among the columns."""
        return ["columns"] if self.pane_id == "columns" and not self.roomy else offered

    def hint(self, key: Key) -> str:
        if key.action == "accept" and not _is_table(self._source):
            return "start" if self._source == TOUR else "open"
        use = _suggested(self.session.loaded).get(self._column or "")
        if key.action in _RARER_USES:
            return key.hint if _RARER_USES[key.action] == use else ""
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
            self._go_on_when_read = False
            self._reader.read(self._edited.get(source, ReadSettings(source)))

    def action_accept(self) -> None:
        source, loaded = self._source, self.session.loaded
        if source == OPEN:
            self.action_open()
        elif source == TOUR:
            self.action_tour()
        elif not _is_table(source):
            self.send(Open(ReadSettings(source)))
        elif loaded and loaded.problem and not loaded.lacks_labels:
            self.send(Complain(loaded.problem))
        elif loaded and READ not in self.jobs.running:
            self._go_on(loaded)
        elif source in EXAMPLES and source != UNLABELLED_EXAMPLE:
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

    def action_use(self, use: Use) -> None:
        """From the other pane, a column key first moves here, to a column that calls for it."""
        loaded, column = self.session.loaded, self._column
        if not (loaded and loaded.grid and column and _is_table(self._source)):
            return
        if self._columns.is_current:
            self._reader.retype(edited(self.session.plan, loaded, column, use), loaded)
            return
        wanted = "time" if use == "date" else use
        self._select(
            next((name for name, its in _suggested(loaded).items() if its == wanted), column)
        )
        self.enter_pane("columns")

    def action_copies(self) -> None:
        if (loaded := self.session.loaded) and loaded.table and _is_table(self._source):
            self._reader.retype(with_next_copies(self.session.plan, loaded), loaded)

    def action_answers_file(self) -> None:
        loaded = self.session.loaded
        if not (loaded and loaded.table and loaded.grid and _is_table(self._source)):
            return
        from dstui.app.steps.data.words import likely_id  # loaded along with the table

        def add(path: str, id: str) -> None:
            self._reader.retype(with_answers_file(self.session.plan, loaded, path, id), loaded)

        self.app.push_screen(answers_form(list(loaded.grid.cells), likely_id(loaded), add))

    def action_price(self) -> None:
        loaded, column = self.session.loaded, self._column
        if not (loaded and loaded.table and column and _is_table(self._source)):
            return
        if not self._columns.is_current:
            self.enter_pane("columns")
            return
        if (name := priced_name(loaded, column)) is None:
            raise DstuiError(f"{column} is no input. Only inputs and models have prices.")

        def take(priced: Plan) -> None:
            self.session.change(rank=priced.rank, costs=priced.costs)
            self.changed()

        others = (priced_name(loaded, own) for own in loaded.table.cells)
        names = list(dict.fromkeys(filter(None, others)))
        self.app.push_screen(price_form(self.session.plan, name, names, take))

    def action_reading(self) -> None:
        plan, loaded = self.session.plan, self.session.loaded
        if plan.reading.source:
            title, plan = "How to read the file", loaded.unsettled(plan) if loaded else plan
            self.app.push_screen(
                settings_form(title, READING, plan, (), lambda new: self._open(new.reading))
            )

    def _show_table(self, loaded: Loaded) -> None:
        from dstui.app.steps.data import words  # loaded along with the table

        plan, column = self.session.plan, self._column
        if self._shown != (loaded, plan.rank.costs):
            same_file = self._shown and self._shown[0].plan.reading.source == plan.reading.source
            self._shown = loaded, plan.rank.costs
            self._columns.show(
                words.columns_sheet(loaded, plan.rank.costs) if loaded.sheet else _NO_COLUMNS
            )
            self._select(column if same_file else None)
        if loaded.lacks_labels:
            about = EXAMPLES.get(source := plan.reading.source, Path(source).name)
            self.note.say(
                f"{about}: {counted(len(loaded.grid.cells) if loaded.grid else 0, 'row')}.",
                _TO_LABEL,
            )
            return
        if loaded.table is None:
            keys = "Here, Tab then t chooses the class" if loaded.grid else "Here, o opens another"
            self.note.say(
                styled("! {}", loaded.problem), f"{keys}, and r says how to read the file."
            )
            return
        said = words.table_words(loaded, plan)
        if self._columns.is_current:
            self.note.say(said[0], words.column_words(loaded, self._column), *said[1:][-1:])
        else:
            purpose = _PURPOSE if plan.reading.source in EXAMPLES else _OWN_MODELS
            self.note.say(
                *said,
                purpose
                if len(said) < 3 or (len(said) < 4 and plan.build.predictions) or self.roomy
                else "",
            )

    def _select(self, column: str | None) -> None:
        sheet = self._columns.sheet
        rows = (row for row in range(sheet.n_rows) if sheet.columns[0].cell(row) == column)
        self._columns.select(next(rows, 0))


def _suggested(loaded: Loaded | None) -> dict[str, str]:
    if loaded is None:
        return {}
    from dstui.app.steps.data.words import suggested  # loaded along with the table

    return suggested(loaded)


def _is_table(source: str) -> bool:
    return source not in _OFFERS and is_table(source)
