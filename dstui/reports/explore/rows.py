"""The table's own rows, with what the models said of them."""

import numpy as np

from dstui.arrays import Integers
from dstui.learners.date_parts import date_text
from dstui.reports.sheet import Column, Sheet, figure, percent, text
from dstui.runs.run import Run
from dstui.tables.coding import Coded


def rows_sheet(run: Run, rows: Integers, title: str) -> Sheet:
    """`rows` are the history's. The columns that identify a row come before its inputs."""
    dataset, history = run.dataset, run.history
    in_table, labels = history.table_rows[rows], dataset.training.classes
    own = {*dataset.identifiers, *run.insight.coded.schema.names, dataset.target}

    def apart(title: str) -> str:
        return f"{title} (dstui)" if title in own else title

    columns = [
        figure(apart("Line"), dataset.lines[in_table], str),
        *(text(str(name), cells.array[in_table]) for name, cells in dataset.identifiers.items()),
        text(dataset.target, labels[history.y[rows]]),
        text(apart("Vote"), labels[history.votes[0, rows]]),
        figure(apart("Right"), history.performance[rows].mean(axis=1) / history.n_repeats, percent),
    ]
    table = run.insight.coded
    columns += [_input_column(table, i, rows) for i in range(len(table.schema.names))]
    return Sheet(title, len(rows), columns)


def _input_column(table: Coded, column: int, rows: Integers) -> Column:
    kind, values = table.schema.kinds[column], table.schema.categories[column]

    def cell(i: int) -> float | str | None:
        number = float(table.values[rows[i], column])
        if np.isnan(number):
            return None
        if kind == "text":
            return str(table.texts[column][rows[i]])
        return date_text(number) if kind == "date" else values[int(number)] if values else number

    numeric = kind == "numeric"
    return Column(table.schema.names[column], cell, "{:.10g}".format if numeric else str, numeric)
