"""A set of rows, listed or drawn among the others, and the models' accuracy over time."""

from collections.abc import Sequence

import numpy as np

from dstui.arrays import Integers, Mask
from dstui.insight.conditions import Where
from dstui.learners.date_parts import date_text
from dstui.reports.explore.sentences import by_cost
from dstui.reports.explore.slices import Slice, moment_text
from dstui.reports.plot import Axis, Plot, Series
from dstui.reports.sheet import Column, Sheet, figure, percent, text
from dstui.runs.run import Run
from dstui.safe_text import spoken
from dstui.tables.coding import Coded

_MOST_POINTS = 2_000
_MOST_SERIES = 4
_DAYS_A_YEAR = 365.2425


def telling_columns(run: Run, rows: Integers, where: Where = ()) -> tuple[int, int]:
    """The two columns that best show these rows: their conditions', then the best subsets'."""
    schema = run.insight.coded.schema
    conditions = where or [trait.condition for trait in run.insight.traits(rows)]
    ranked = [schema.position(name) for s in run.ranking.leaders for name in s.attributes]
    columns = list(
        dict.fromkeys([*(c.facet.column for c in conditions), *ranked, *range(len(schema.names))])
    )
    # A nominal column piles rows on a few spots.
    columns.sort(key=lambda column: schema.categories[column] is not None)
    return columns[0], columns[1 % len(columns)]


def scatter(run: Run, rows: Integers, title: str, across: int, up: int) -> Plot:
    """As in Merz's Figure 1: these rows by their class, the others as dots."""
    table, y, rng = run.insight.coded, run.history.y, np.random.default_rng(0)
    members = np.zeros(len(y), dtype=bool)
    members[rows] = True
    axes, places = [], []
    for column in across, up:
        name, kind = table.schema.names[column], table.schema.kinds[column]
        values, labels = table.values[:, column], table.schema.categories[column] or ()
        axes.append(Axis(f"length of {name}" if kind == "text" else name, names=labels))
        values = 1970 + values / _DAYS_A_YEAR if kind == "date" else values
        places.append(values + (rng.uniform(-0.3, 0.3, len(y)) if labels else 0))
    known = ~np.isnan(places).any(axis=0)

    def dots(name: str, which: Mask, mark: str = "") -> Series:
        kept = rng.permutation(np.flatnonzero(which & known))[:_MOST_POINTS]
        return Series(name, places[0][kept].tolist(), places[1][kept].tolist(), False, mark)

    counts = np.bincount(y[members])
    series = [dots("other rows", ~members, "·")]
    for c in np.argsort(-counts, kind="stable")[: min(5, np.count_nonzero(counts))]:
        name = f"{spoken(run.dataset.labels[c])} ({counts[c]:,} here)"
        series.append(dots(name, members & (y == c)))
    return Plot(title, axes[0], axes[1], series)


def time_plot(run: Run, periods: Sequence[Slice], model: int | None = None) -> Plot:
    """The model to use, this `model`, and the leading ones."""
    times = run.dataset.training.times
    assert times is not None
    starts = [moment_text(run, times[run.history.table_rows[p.rows]].min()) for p in periods]
    ranked = np.argsort(-run.history.weighted_accuracy, kind="stable").tolist()
    best = run.insight.best
    series = []
    for j in list(dict.fromkeys([best, best if model is None else model, *ranked]))[:_MOST_SERIES]:
        name, shares = run.history.names[j], [p.standing.accuracy[j] for p in periods]
        labels = [""] * (len(periods) - 1) + [name]
        if j == best:
            worst = int(np.argmin(shares))
            labels[worst] = f"{name} at its lowest, {percent(shares[worst])}"
        series.append(Series(name, range(len(periods)), shares, labels=labels))
    series.reverse()  # the model to use is drawn on top, and labelled first
    x, y = Axis(str(run.dataset.time), names=starts), Axis(f"right{by_cost(run)}", percent=True)
    return Plot("Accuracy over time, on rows later than those learned from", x, y, series)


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
