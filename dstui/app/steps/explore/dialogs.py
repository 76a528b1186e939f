"""What Explore opens over itself: lists of rows, plots, and the form for a condition."""

from collections.abc import Callable
from functools import partial

from dstui.app.dialogs.form import Field, Form
from dstui.app.dialogs.viewer import ScatterViewer, Viewer
from dstui.app.steps.explore.pages import Line
from dstui.insight.completion import completions
from dstui.insight.segments import Segment
from dstui.reports.explore import heat_maps, plots
from dstui.reports.explore.rows import rows_sheet
from dstui.reports.explore.sentences import typical_sentence
from dstui.runs.run import Run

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
