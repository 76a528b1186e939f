"""Step 6: score new rows, and see why each got its answer."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import pandas as pd
from textual.app import ComposeResult

from dstui.app.dialogs.files import open_form
from dstui.app.dialogs.form import Field, Form
from dstui.app.dialogs.viewer import Viewer
from dstui.app.keys import Key
from dstui.app.messages import (
    OpenOver,
    Tell,
)
from dstui.app.state.jobs import Job, Jobs
from dstui.app.state.session import Session
from dstui.app.steps.predict.guide import GUIDE
from dstui.app.steps.step import Step
from dstui.app.widgets.bars import Hint
from dstui.app.widgets.table.pane import TablePane
from dstui.errors import listed
from dstui.progress import Monitor
from dstui.reports import region_sheets
from dstui.reports.predictions import prediction_sentence, predictions_export, predictions_sheet
from dstui.reports.sheet import Sheet
from dstui.runs.run import Run
from dstui.runs.scoring import score, supporting_rows
from dstui.settings import RULES
from dstui.tables.new_rows import read_new_rows, typed_row
from dstui.tables.table import Table

_PREDICT = Job("predict", cancellable=True, of_results=True)
_SUPPORT = Job("support", of_results=True)
_MOST_TYPED_COLUMNS = 100
_PURPOSE = (
    "Score new rows with this run. Each answer has a class, a confidence, the training rows "
    "that support it and the models that decided."
)
_SUPPORT_NOTE = "These training rows got the same pattern of answers, or the nearest one."


@dataclass(frozen=True, eq=False)
class _Scored:
    run: Run
    rows: Table
    rule: str
    answers: pd.DataFrame
    warnings: list[str]


class PredictStep(Step):
    guide = GUIDE
    first_pane = "predictions"

    def __init__(self, session: Session, jobs: Jobs) -> None:
        super().__init__(session, jobs)
        self._table = TablePane("predictions")
        self._latest: _Scored | None = None
        self._shown: tuple[_Scored, float | None] | None = None
        self._typed: dict[str, str] = {}

    def compose(self) -> ComposeResult:
        yield from (self._table, self.note)

    @property
    def _run(self) -> Run:
        assert self.session.run is not None
        return self.session.run

    @property
    def _scored(self) -> _Scored | None:
        return self._latest if self._latest and self._latest.run is self._run else None

    def hint(self, key: Key) -> str:
        if self._scored:
            return key.hint
        return {"accept": "open a file", "open": "", "rule": ""}.get(key.action, key.hint)

    def shared_hints(self) -> list[Hint]:
        return [("e", "export")] if self._scored else []

    def show(self) -> None:
        scored, busy = self._scored, _PREDICT in self.jobs.running
        if scored is None:
            self._shown = None
            self._table.show(Sheet("Predict", 0, []), empty="Scoring…" if busy else _PURPOSE)
            self.note.say("Enter opens a file of rows with the same columns; t lets you type one.")
            return
        sheet, threshold = self._table.sheet, self._run.threshold_for(scored.rule)
        if self._shown != (scored, threshold):
            self._shown = scored, threshold
            parts = scored.rows, scored.answers, threshold
            sheet = predictions_sheet(*parts)
            self._table.exported = partial(predictions_export, *parts)
        self._table.show(sheet, status="scoring…" if busy else f"rule {scored.rule.upper()}")
        row = self._table.row or 0
        sentence = prediction_sentence(scored.answers.iloc[row], scored.rows.lines[row])
        self.note.say(sentence, *(f"! {warning}" for warning in scored.warnings))

    def action_accept(self) -> None:
        scored, row = self._scored, self._table.row
        if scored is None:
            self.action_open()
        elif row is not None:

            def work(_: Monitor) -> Sheet:
                rows = supporting_rows(scored.run, scored.rows, row, scored.rule)
                title = f"Training rows behind line {scored.rows.lines[row]}"
                return region_sheets.rows_sheet(scored.run, rows, title)

            def done(sheet: Sheet) -> None:
                self.send(OpenOver("predict", Viewer(sheet, _SUPPORT_NOTE)))

            self.jobs.start(_SUPPORT, work, done)

    def action_open(self) -> None:
        schema, reading = self._run.dataset.training.new_rows_schema, self._run.plan.reading

        def read(name: str) -> None:
            self._score(lambda: read_new_rows(name, schema, encoding=reading.encoding))

        help = f"Columns are matched by name: {listed(schema.names)}."
        self.app.push_screen(open_form("Score the rows of a file", help, read))

    def action_type_row(self) -> None:
        table = self._run.dataset.training.coded
        schema = table.schema
        if len(schema.names) > _MOST_TYPED_COLUMNS:
            self.send(Tell(f"{len(schema.names):,} columns are too many to type. Open a file."))
            return

        def accept(values: list[str]) -> None:
            self._typed = dict(zip(schema.names, values, strict=True))
            row = typed_row(self._typed, schema)
            self._score(lambda: row)

        fields = []
        for name, values, cells in zip(
            schema.names, schema.categories, table.values.T, strict=True
        ):
            seen = pd.Series(cells)
            help = f"Seen: {listed(values, 10) if values else f'{seen.min():g} to {seen.max():g}'}."
            typed = self._typed.get(name, "")
            fields.append(Field(name, typed, f"{help} Leave it empty if unknown.", values or ()))
        self.app.push_screen(Form("Type a row", fields, accept))

    def action_rule(self) -> None:
        if scored := self._scored:
            self._score(lambda: scored.rows, RULES[(RULES.index(scored.rule) + 1) % len(RULES)])

    def _score(self, read: Callable[[], Table], rule: str | None = None) -> None:
        run = self._run
        chosen = rule or (self._scored.rule if self._scored else run.plan.build.rule)

        def work(_: Monitor) -> _Scored:
            rows = read()
            scored = score(run, rows, chosen)
            return _Scored(run, rows, chosen, scored.answers, scored.warnings)

        def done(scored: _Scored) -> None:
            self._latest = scored
            self.changed()

        self.jobs.start(_PREDICT, work, done)
        self.changed()
