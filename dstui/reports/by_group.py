"""How the models serve each value of a column, as a table and in words."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from dstui.insight.by_group import FEW_UNITS, GroupFigures, RatesWithIntervals, figures_on
from dstui.insight.segments import Segment
from dstui.reports.sheet import Column, Sheet, figure, percent, points, points_span, span, text
from dstui.runs.run import Run
from dstui.safe_text import spoken
from dstui.stakes import Stakes
from dstui.words import bad, strong, styled

_SMALL = "?"


def class_of_interest(run: Run) -> int:
    """The dearest to miss, and else the rarest."""
    history = run.history
    counts = np.bincount(history.y, minlength=history.n_classes)
    costs = Stakes(history.stakes.costs).weights(np.arange(history.n_classes))
    return int(np.lexsort((-np.arange(len(counts)), counts, -costs, counts == 0))[0])


def group_sheet(run: Run, column: str, model: int | None = None) -> Sheet:
    """For this model, or the one to use."""
    model = run.insight.best if model is None else model
    groups = run.figures_by(column)
    names = [f"{group.value} {_SMALL}" if group.is_small else group.value for group in groups]
    columns = [text(column, names), figure("Rows", [group.rows for group in groups])]
    wanted = class_of_interest(run)
    shares = [group.class_shares[wanted] for group in groups]
    columns.append(figure(f"Are {run.dataset.labels[wanted]}", shares, percent, short="Rate"))
    columns += _measures(run, groups, [model] * len(groups))
    return Sheet(f"{run.history.names[model]} by {column}", len(groups), columns, frozen=1)


def asked_sheet(run: Run, segment: Segment) -> Sheet:
    """Every model's measures on the rows of a condition."""
    group = figures_on(run.history, "", segment.rows, run.insight.baseline)
    order = np.argsort(-group.accuracy.values, kind="stable").tolist()
    columns = [text("Model", [run.history.names[j] for j in order])]
    columns += _measures(run, [group] * len(order), order)
    return Sheet(f"Where {run.insight.text_of(segment)}", len(order), columns, frozen=1)


def group_key(run: Run) -> str:
    label = spoken(run.dataset.labels[class_of_interest(run)])
    return (
        f"Caught is the share of {label} that is found (recall). Precise is the share of those "
        "answers that is right, and Alarms the share of the other rows that gets one. "
        f"{_SMALL} marks fewer than {FEW_UNITS} rows."
    )


def group_sentence(run: Run, column: str, model: int | None = None) -> str:
    """The widest gap in catching the class, which accuracy hides."""
    model, wanted = run.insight.best if model is None else model, class_of_interest(run)
    groups = [g for g in run.figures_by(column) if not g.is_small and g.class_shares[wanted]]
    if len(groups) < 2:
        return f"Too few values of {column} have enough rows to compare."
    groups.sort(key=lambda group: group.recall.values[model, wanted])
    low, high = groups[0], groups[-1]
    is_clear = low.recall.intervals[model, wanted, 1] < high.recall.intervals[model, wanted, 0]
    return styled(
        "{} catches {} of {} where {} is {}, and {} where it is {}{}. It is right on {} and {}.",
        run.history.names[model],
        (bad if is_clear else strong)(percent(low.recall.values[model, wanted])),
        spoken(run.dataset.labels[wanted]),
        column,
        low.value,
        strong(percent(high.recall.values[model, wanted])),
        high.value,
        "" if is_clear else ", which could be chance",
        *(percent(group.accuracy.values[model]) for group in (low, high)),
    )


def _measures(run: Run, groups: Sequence[GroupFigures], models: Sequence[int]) -> list[Column]:
    """A line for each group, of its model."""
    wanted, lines, columns = class_of_interest(run), list(zip(groups, models, strict=True)), []
    titles = {
        "accuracy": "Right",
        "recall": "Caught",
        "precision": "Precise",
        "false_alarms": "Alarms",
    }
    for name, title in titles.items():
        values: list[Any] = []
        spans: list[Any] = []
        for group, j in lines:
            shares: RatesWithIntervals = getattr(group, name)
            at = j if name == "accuracy" else (j, wanted)
            known = not np.isnan(shares.values[at])
            values.append(float(shares.values[at]) if known else None)
            spans.append(tuple(shares.intervals[at]) if known else None)
        optional = 1 if name in ("accuracy", "recall") else 2
        columns += [
            figure(title, values, percent),
            figure(f"{title} range", spans, span, optional=optional, short="Range"),
        ]
    if (baseline := run.insight.baseline) is not None and set(models) != {baseline}:
        gains = [None if g.difference is None else g.difference[j] for g, j in lines]
        ends = [
            None if g.difference_intervals is None else tuple(g.difference_intervals[j])
            for g, j in lines
        ]
        # With a model in use, the gain is what is asked about, so the rest gives way first.
        columns[1:] = [replace(own, optional=min(2, own.optional + 1)) for own in columns[1:]]
        columns.append(
            figure(f"Gain on {run.history.names[baseline]}", gains, points, short="Gain")
        )
        columns.append(figure("Gain range", ends, points_span, short="Range"))
    return columns
