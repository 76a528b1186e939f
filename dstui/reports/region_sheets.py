"""Tables about a run's regions, models and rows."""

from collections import Counter
from string import ascii_letters, ascii_uppercase

import numpy as np

from dstui.arrays import Integers, Mask
from dstui.reports.sheet import Column, Sheet, figure, percent, span, tenths, text
from dstui.runs.run import Run
from dstui.selection.intervals import wilson
from dstui.selection.regions import FEW_ROWS, Regions

_MOST_CELLS = 25
_BAR = 20


def class_letters(labels: list[str]) -> list[str]:
    """A short code for each class. Labels of one character are their own."""
    if all(len(label) == 1 and "!" <= label <= "~" and label not in ".*" for label in labels):
        return labels
    if len(labels) <= len(ascii_letters):
        return list(ascii_letters.swapcase()[: len(labels)])
    return [a + b for a in ascii_uppercase for b in ascii_uppercase][: len(labels)]


def legend(run: Run, first: Integers | tuple[()] = ()) -> list[str]:
    """What each letter stands for, these classes first."""
    labels = run.dataset.labels
    letters = class_letters(labels)
    order = dict.fromkeys([*first, *range(len(labels))])
    return [f"{letters[c]} {labels[c]}" for c in order if letters[c] != labels[c]]


def regions_sheet(run: Run, regions: Regions) -> Sheet:
    labels = run.dataset.labels
    letters = class_letters(labels)
    low, high = regions.interval

    def counts(i: int) -> str:
        commonest = Counter(regions.patterns[i].tolist()).most_common(5)
        return " ".join(f"{letters[c]}:{n}" for c, n in commonest)

    def pattern(i: int) -> str:
        answers, most = regions.patterns[i].tolist(), regions.majority[i]
        if len(answers) > _MOST_CELLS or len(letters[0]) > 1:
            return counts(i)
        return f"{letters[most]} " + "".join("·" if c == most else letters[c] for c in answers)

    def starred(names: list[str], i: int) -> str:
        return names[regions.choice[i]] + (" *" if names is labels else "*") * int(
            regions.overruled[i]
        )

    def rising(values: np.ndarray) -> Integers:
        return np.argsort(values, kind="stable")

    numbers = np.arange(len(regions))
    columns = [
        figure("#", numbers + 1, order=numbers),
        Column("Pattern", pattern, order=rising(regions.dissent), unclipped=counts),
        figure(
            "Rows",
            regions.sizes,
            lambda n: f"{n:,}{'?' if n < FEW_ROWS else ' '}",
            order=rising(regions.sizes),
        ),
        Column(
            "Best" if regions.view == "held-out" else "DS",
            lambda i: starred(labels, i),
            brief=lambda i: starred(letters, i),
            order=rising(regions.choice),
        ),
        figure("Right", regions.accuracy, percent, order=rising(regions.accuracy)),
        Column("Range", lambda i: (low[i], high[i]), span, True, optional=1, order=rising(low)),
    ]
    caution = ": optimistic" * (regions.view == "paper")
    return Sheet(f"Regions, {regions.view} view{caution}", len(regions), columns)


def matching_regions(run: Run, regions: Regions, wanted: str) -> Mask:
    """The regions that are "disputed" or "overruled", or have a class by its name or its letter."""
    kinds = {"disputed": regions.dissent > 0, "overruled": regions.overruled}
    labels = run.dataset.labels
    first, _, rest = wanted.partition(" ")
    if first.casefold() in kinds and wanted not in labels:
        return kinds[first.casefold()] & (matching_regions(run, regions, rest) if rest else True)
    for names in labels, class_letters(labels):
        if wanted in names:
            return np.asarray(regions.choice == names.index(wanted))
    return np.array([wanted.casefold() in label.casefold() for label in labels])[regions.choice]


def regions_export(run: Run, regions: Regions) -> Sheet:
    """Every model's answer and local accuracy in full, with labels in place of letters."""
    labels, (low, high) = run.dataset.training.classes, regions.interval
    columns = [
        figure("region", range(1, len(regions) + 1)),
        figure("rows", regions.sizes),
        Column("majority", lambda i: labels[regions.majority[i]]),
        Column("choice", lambda i: labels[regions.choice[i]]),
        figure("accuracy", regions.accuracy),
        Column("interval", lambda i: (low[i], high[i]), span),
    ]
    for j, name in enumerate(run.history.names):
        columns.append(text(f"{name} says", labels[regions.patterns[:, j]]))
        columns.append(figure(f"{name} local accuracy", regions.local_accuracy[:, j]))
    return Sheet("Regions", len(regions), columns)


def local_models_sheet(run: Run, regions: Regions, region: int) -> Sheet:
    order, labels = regions.models_by_trust(region), run.dataset.labels
    letters, says = class_letters(labels), regions.patterns[region, order]
    low, high = (end[order] for end in regions.model_intervals(region))
    here = regions.local_accuracy[region, order]
    columns = [
        text("", ["+" if chosen else "" for chosen in regions.chosen[region, order]]),
        figure("#", order + 1),
        text("Model", [run.history.names[j] for j in order]),
        text("Says", [labels[c] for c in says], brief=lambda i: letters[says[i]]),
        figure("Here", here, percent),
        figure("Range", list(zip(low, high, strict=True)), span, optional=1),
        Column("0%" + "100%".rjust(_BAR - 2), lambda i: _bar(low[i], here[i], high[i]), optional=2),
        figure("Overall", run.history.accuracy[order], percent),
    ]
    return Sheet(f"Models in region {region + 1}", len(order), columns)


def models_sheet(run: Run) -> Sheet:
    history = run.history
    low, high = wilson(history.weighted_accuracy, history.evidence.units)
    columns = [
        figure("#", range(1, len(history.names) + 1)),
        text("Model", history.names),
        figure("Held-out accuracy", history.weighted_accuracy, tenths),
        figure("Range", list(zip(low, high, strict=True)), span),
    ]
    return Sheet("Models, in the order of a pattern's cells", len(history.names), columns)


def contributions_sheet(run: Run) -> Sheet:
    sheet = models_sheet(run)
    added = [
        figure("Weight", run.rules.mean_weights, tenths),
        figure("Alone", run.history.alone_right),
    ]
    return Sheet("What each model adds", sheet.n_rows, [*sheet.columns, *added])


def rows_sheet(run: Run, rows: Integers, title: str) -> Sheet:
    """Training rows, with their class, what the models said when held out, and their cells."""
    dataset, history = run.dataset, run.history
    table, labels = run.insight.coded, dataset.training.classes
    right = history.performance[rows].mean(axis=1) / history.n_repeats
    columns = [
        figure("Line", dataset.lines[history.table_rows[rows]], str),
        text(dataset.target, labels[history.y[rows]]),
        text("Vote", labels[history.votes[0, rows]]),
        figure("Right", right, percent),
    ]
    for j, (name, values) in enumerate(
        zip(table.schema.names, table.schema.categories, strict=True)
    ):
        columns.append(_input_column(name, table.values[:, j], values, rows))
    return Sheet(title, len(rows), columns)


def _input_column(
    name: str, cells: np.ndarray, values: tuple[str, ...] | None, rows: Integers
) -> Column:
    def cell(i: int) -> float | str | None:
        number = float(cells[rows[i]])
        return None if np.isnan(number) else values[int(number)] if values else number

    return Column(name, cell, str if values else "{:.10g}".format, right=not values)


def _bar(low: float, share: float, high: float) -> str:
    first, middle, last = (round(at * (_BAR - 1)) for at in (low, share, high))
    return "".join("o" if i == middle else "─" if first <= i <= last else "·" for i in range(_BAR))
