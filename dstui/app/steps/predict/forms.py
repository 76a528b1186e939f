"""What Predict asks the user."""

import os
from collections.abc import Callable
from functools import partial

import numpy as np

from dstui.app.dialogs.form import Field, Form, field_number
from dstui.app.steps.predict.work import Wanted
from dstui.errors import DstuiError, listed, unknown
from dstui.examples import EXAMPLES
from dstui.learners.date_parts import date_text
from dstui.names import find_name
from dstui.runs.calls import named_class
from dstui.runs.run import Run
from dstui.selection.build.training import Training
from dstui.selection.imported import CONFIDENCE, LABEL, read_imported
from dstui.settings import RULES
from dstui.tables.new_rows import typed_row
from dstui.tables.settings import ReadSettings
from dstui.tables.table import Table

_MOST_TYPED_COLUMNS, _MOST_FILES = 100, 8


def deciders(run: Run) -> list[str]:
    """The rules, then the models from the best down."""
    order = np.argsort(-run.history.weighted_accuracy, kind="stable")
    n_models = len(order) - run.history.sam_member
    return [*RULES, *(run.history.names[j] for j in order if j < n_models)]


def model_form(run: Run, choose: Callable[[str], object]) -> Form:
    names = deciders(run)

    def accept(values: list[str]) -> Callable[[], object]:
        if (name := find_name(values[0].strip(), names)) is None:
            raise unknown("model or rule", values[0], names)
        return partial(choose, name)

    def complete(typed: str) -> list[str]:
        return [name for name in names if name.casefold().startswith(typed.casefold())]

    help = "A rule, or one model alone. The models are listed from the best down."
    return Form("Who answers", [Field("Name", help=help, complete=complete)], accept)


def calls_form(
    run: Run, sought: int, capacity: int | None, choose: Callable[[Wanted], object]
) -> Form:
    labels = run.dataset.labels

    def accept(values: list[str]) -> Callable[[], object]:
        rows = field_number("The capacity", values[0])
        if rows is not None and not (rows >= 1 and isinstance(rows, int)):
            raise DstuiError("The capacity is a whole number of rows, such as 300.")
        if rows is None and not values[1].strip():
            return partial(choose, Wanted())
        named = named_class(run, values[1]) if values[1].strip() else sought
        return partial(choose, Wanted(named, None if rows is None else int(rows)))

    fields = [
        Field(
            "Capacity",
            str(capacity or ""),
            "How many rows can you follow up? Leave it empty to rank them all, without reasons.",
        ),
        Field(
            "Class",
            labels[sought],
            f"The {run.dataset.target} to look for: {listed(labels, 10)}. Leave both fields empty "
            "for the file's order.",
            labels,
        ),
    ]
    return Form("Call list", fields, accept)


def existing_path(typed: str) -> str:
    name = os.path.expanduser(typed.strip("'\""))
    if not (os.path.isfile(name) or name in EXAMPLES):
        raise DstuiError(
            f"There is no file {name or 'named yet'}. Check the path; Tab completes it."
        )
    return name


def file_form(run: Run, take: Callable[[ReadSettings, list[str]], object]) -> Form:
    """Only the first field needs filling in."""
    training = run.dataset.training
    models = [model.name for model in training.imported if run.plan.build.id][:_MOST_FILES]

    def accept(values: list[str]) -> Callable[[], object]:
        path, *files, dates, mark = map(str.strip, values)
        reading = ReadSettings(
            existing_path(path),
            encoding=run.plan.reading.encoding,
            date_format=dates or None,
            decimal=mark or None,
        )
        pairs = zip(models, files, strict=True)
        return partial(
            take, reading, [f"{name}={existing_path(file)}" for name, file in pairs if file]
        )

    matched = f"Columns are matched by name: {listed(training.new_rows_schema.names)}."
    apart = "A file of this model's answers, if the rows' file does not have them."
    fields = [
        Field("File", help=matched, path=True),
        *(Field(name, help=apart, path=True) for name in models),
        Field("Dates", help="How dates are written, such as %d/%m/%Y. Empty for the run's way."),
        Field("Decimal", help="A point or a comma. Empty for the run's."),
    ]
    return Form("Score the rows of a file", fields, accept)


def row_form(training: Training, typed: dict[str, str], take: Callable[[Table], object]) -> Form:
    """`typed` remembers the cells from one row to the next."""
    schema = training.new_rows_schema
    if len(schema.names) > _MOST_TYPED_COLUMNS:
        raise DstuiError(f"{len(schema.names):,} columns are too many to type. Open a file.")

    def accept(values: list[str]) -> Callable[[], object]:
        typed.update(zip(schema.names, values, strict=True))
        row = typed_row({name: typed[name] for name in schema.names}, schema)
        read_imported(training.imported, row.X.set_axis(row.lines), training.labels)
        return partial(take, row)

    fields = [
        Field(name, typed.get(name, ""), help, choices)
        for name, (help, choices) in zip(schema.names, _helps(training), strict=True)
    ]
    return Form("Type a row", fields, accept)


def _helps(training: Training) -> list[tuple[str, tuple[str, ...]]]:
    table, helps = training.coded, []
    for kind, values, cells in zip(
        table.schema.kinds, table.schema.categories, table.values.T, strict=True
    ):
        known, seen = cells[~np.isnan(cells)], "Any text."
        if values:
            seen = f"Seen: {listed(values, 10)}."
        elif kind != "text" and len(known):
            show: Callable[[float], str] = date_text if kind == "date" else "{:g}".format
            seen = f"Seen: {show(known.min())} to {show(known.max())}."
        helps.append((f"{seen} Leave it empty if unknown.", values or ()))
    for model in training.imported:
        for held in model.holds:
            choices = tuple(training.labels) if held == LABEL else ()
            what = {LABEL: f"answer: {listed(choices, 10)}", CONFIDENCE: "confidence in its answer"}
            helps.append(
                (f"Your model's {what.get(str(held), 'probability, from 0 to 1')}.", choices)
            )
    return helps
