"""What Predict asks the user."""

from collections.abc import Callable
from functools import partial

import numpy as np

from dstui.app.dialogs.form import Field, Form, typed_number
from dstui.app.steps.predict.work import Wanted
from dstui.errors import DstuiError, listed, unknown
from dstui.learners.date_parts import date_text
from dstui.names import find_name
from dstui.runs.calls import named_class
from dstui.runs.run import Run
from dstui.selection.build.training import Training
from dstui.selection.imported import read_imported
from dstui.settings import RULES
from dstui.tables.new_rows import typed_row
from dstui.tables.table import Table

_MOST_TYPED_COLUMNS = 100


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
        rows = typed_number("The capacity", values[0])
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


def row_form(training: Training, typed: dict[str, str], take: Callable[[Table], object]) -> Form:
    """`typed` remembers the cells from one row to the next."""
    schema = training.new_rows_schema
    if len(schema.names) > _MOST_TYPED_COLUMNS:
        raise DstuiError(f"{len(schema.names):,} columns are too many to type. Open a file.")

    def accept(values: list[str]) -> Callable[[], object]:
        typed.update(zip(schema.names, values, strict=True))
        row = typed_row({name: typed[name] for name in schema.names}, schema)
        read_imported(training.imported, row.X, training.labels, row.lines)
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
        choices = tuple(training.labels) if model.gives_labels else ()
        what = f"answer: {listed(choices, 10)}" if choices else "probability, from 0 to 1"
        helps += [(f"Your model's {what}.", choices)] * len(model.columns)
    return helps
