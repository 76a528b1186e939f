"""What Explore opens over itself: rows, plots, figures by group, and the form for a condition."""

from collections.abc import Callable
from functools import partial
from typing import ClassVar

import numpy as np
from textual.app import ComposeResult
from textual.binding import Binding

from dstui.app.dialogs.dialog import Dialog
from dstui.app.dialogs.form import Field, Form
from dstui.app.dialogs.viewer import ScatterViewer, Viewer
from dstui.app.steps.explore.pages import Line
from dstui.app.widgets.bars import KeyBar, Note
from dstui.app.widgets.pane import Stack
from dstui.app.widgets.table.pane import TablePane
from dstui.errors import DstuiError
from dstui.insight.parsing import completions
from dstui.insight.segments import Segment
from dstui.reports import by_group
from dstui.reports.explore import heat_maps, plots
from dstui.reports.explore.plots import rows_sheet
from dstui.reports.explore.sentences import typical_sentence
from dstui.reports.sheet import Sheet, figure, percent, text
from dstui.reports.visual_columns import bars
from dstui.runs.run import Run
from dstui.safe_text import spoken

_ROWS_NOTE = (
    "Line is the row's place in the file. Vote is what most models said while the row was held "
    "out, and Right is the share of the models that got it right."
)
_WRONG_NOTE = (
    "No model got these rows right while they were held out. Their class may be rare or hard to "
    "predict; where it is neither, check the label."
)
_ASK_HELP = "Tab completes. Tests: = != < <= > >= in (a, b), is missing. Join them with and."


def rows_viewer(run: Run, line: Line) -> Viewer:
    return Viewer(rows_sheet(run, line.rows, f"Rows: {line.name}"), _ROWS_NOTE)


def wrong_rows_viewer(run: Run) -> Viewer:
    sheet = rows_sheet(run, run.history.always_wrong, "Rows that every model gets wrong")
    return Viewer(sheet, _WRONG_NOTE)


def models_viewer(run: Run) -> Viewer:
    note = "Weight is a model's mean say in the blend. Alone counts rows that only it got right."
    return Viewer(heat_maps.contributions_sheet(run), note)


def scatter_viewer(run: Run, line: Line) -> Viewer:
    return ScatterViewer(
        partial(plots.scatter, run, line.rows, f"By true class: {line.name}"),
        plots.telling_columns(run, line.rows, line.where),
        len(run.insight.coded.schema.names),
        line.words[0] if line.where else typical_sentence(run, line.rows),
    )


def condition_form(run: Run, start: str, accept: Callable[[Segment], None]) -> Form:
    def complete(typed: str) -> list[str]:
        at, words = completions(typed, run.insight.coded.schema)
        return [typed[:at] + word for word in words]

    def asked(values: list[str]) -> Callable[[], None]:
        return partial(accept, run.ask(values[0]))

    field = Field("Where", start, _ASK_HELP, complete=complete)
    return Form("How do the models fare on these rows?", [field], asked)


_HELP = "Such as sex, age or region. Numbers are cut into ranges. Tab completes."
_OTHER_LINES = 12  # the note, the keys, and both panes' borders and headings


def column_form(run: Run, accept: Callable[[str], None]) -> Form:
    def complete(typed: str) -> list[str]:
        return [name for name in run.by_choices if name.casefold().startswith(typed.casefold())]

    def chosen(values: list[str]) -> Callable[[], None]:
        if not (typed := values[0].strip()):
            raise DstuiError("There is no column yet. Type one, or press Tab to go through them.")
        column = found[0] if len(found := complete(typed)) == 1 else typed
        grouped = run.grouped_by(column)
        return partial(accept, next(c for c in grouped.by if c.casefold() == column.casefold()))

    field = Field("Column", run.by[-1] if run.by else "", _HELP, complete=complete)
    return Form("How do the models serve each group of rows?", [field], chosen)


def asked_viewer(run: Run, segment: Segment) -> Viewer:
    return Viewer(by_group.asked_sheet(run, segment), _key(run))


def _key(run: Run) -> str:
    key = by_group.group_key(run)
    return key if not run.history.stakes.has_costs else f"{key} Costs play no part here."


class GroupsViewer(Dialog):
    """It starts with the one model to use, and steps through the others from best to worst."""

    BINDINGS: ClassVar = [
        Binding("escape,enter,q", "close"),
        Binding("m,tab", "turn(1)"),
        Binding("M,shift+tab", "turn(-1)"),
        Binding("b", "other_column"),
    ]

    def __init__(self, run: Run, column: str, ask_again: Callable[[], None]) -> None:
        super().__init__()
        self._run, self._column, self._ask_again = run, column, ask_again
        ranked = np.argsort(-run.history.weighted_accuracy, kind="stable").tolist()
        self._models, self._at = list(dict.fromkeys([run.insight.best, *ranked])), 0
        self._groups = run.figures_by(column)
        self._table, self._bars = TablePane("groups").add_class("current"), TablePane()
        self._bars.can_focus = False

    def compose(self) -> ComposeResult:
        yield from (Stack(self._table, self._bars, classes="panes"), Note(), KeyBar())

    def on_mount(self) -> None:
        models = [("m", "next model")] if len(self._models) > 1 else []
        others = [("b", "other column"), ("[ ]", "sort"), ("e", "export"), ("Esc", "back")]
        self.query_one(KeyBar).show([*models, *others])
        self.action_turn(0)

    def on_resize(self) -> None:
        self._bars.display = 2 * len(self._groups) + _OTHER_LINES <= self.app.size.height
        self.query_one(Stack).share()

    def action_turn(self, step: int) -> None:
        self._at = (self._at + step) % len(self._models)
        run, column, model = self._run, self._column, self._models[self._at]
        status = f"model {self._at + 1} of {len(self._models)}"
        self._table.show(by_group.group_sheet(run, column, model), status=status)
        self._bars.show(self._caught(model))
        words = by_group.group_sentence(run, column, model), _key(run)
        self.query_one(Note).say(*words)
        self.on_resize()

    def action_other_column(self) -> None:
        self.action_close()
        self._ask_again()

    def _caught(self, model: int) -> Sheet:
        wanted = by_group.class_of_interest(self._run)
        shares = [group.recall.values[model, wanted] for group in self._groups]
        ends = [tuple(group.recall.intervals[model, wanted]) for group in self._groups]
        columns = [
            text(self._column, [group.value for group in self._groups]),
            figure("Caught", [None if np.isnan(share) else share for share in shares], percent),
            bars("", shares, ends),
        ]
        label = spoken(self._run.dataset.labels[wanted])
        return Sheet(f"The share of {label} that it catches, with 95% ranges", len(shares), columns)
