"""Sets of rows × models as a heat map, and one set's models as bars."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from dstui.arrays import Floats, Integers
from dstui.errors import counted
from dstui.insight.segments import Segment
from dstui.reports.explore.sentences import by_cost, nicknames
from dstui.reports.explore.slices import Slice
from dstui.reports.sheet import Column, Sheet, figure, percent, span, tenths, text
from dstui.reports.visual_columns import bars, heat
from dstui.runs.run import Run

_WORST_SHADED = 0.35


def goodness(accuracy: Floats) -> Floats:
    """One scale for every table, so that a colour always means the same."""
    return ((accuracy - _WORST_SHADED) / (1 - _WORST_SHADED)).clip(0, 1)


def heat_map(
    run: Run, slices: Sequence[Slice], title: str, heading: str, *, whole_names: bool = False
) -> Sheet:
    sizes = [run.insight.size_of(s.rows) for s in slices]
    columns = [
        text(heading, [s.name for s in slices], brief=lambda i: slices[i].brief),
        figure("Rows", sizes, brief=lambda i: share(run.history.share_of(slices[i].rows))),
        *model_columns(run, slices, whole_names=whole_names),
    ]
    return Sheet(title, len(slices), columns, wraps=heading, frozen=2)


def model_columns(run: Run, slices: Sequence[Slice], *, whole_names: bool = True) -> list[Column]:
    """A star marks the best of each line, where the models differ."""
    names, overall = run.history.names, _precedence(run)
    shares = np.array([s.standing.shown for s in slices]).reshape(len(slices), len(names))
    starred = np.zeros(shares.shape, dtype=bool)
    for i, one in enumerate(slices):
        starred[i, one.standing.order(overall)[0]] = np.ptp(one.standing.accuracy) > 1e-9
    short = [None] * len(names) if whole_names else nicknames(names)
    return [
        heat(names[j], shares[:, j], goodness(shares[:, j]), starred[:, j], short=short[j])
        for j in _best_first(overall).tolist()
    ]


def segment_list(run: Run, slices: Sequence[Slice], segments: Sequence[Segment]) -> Sheet:
    """Each segment's own model, inside it and outside."""
    inside, outside = (
        np.array([side.accuracy[s.model] if len(side) else np.nan for s, side in pairs])
        for pairs in ([(s, s.here) for s in segments], [(s, s.elsewhere) for s in segments])
    )
    columns = [
        text("Segment", [s.name for s in slices]),
        figure("Rows", [run.history.share_of(s.rows) for s in slices], share),
        heat("Here", inside, goodness(inside), show=percent),
        heat("Elsewhere", outside, goodness(outside), show=percent, short="Else"),
    ]
    return Sheet("Segments", len(slices), columns, wraps="Segment")


def slices_export(run: Run, slices: Sequence[Slice], *, are_regions: bool = False) -> Sheet:
    columns = [
        text("name", [s.name for s in slices]),
        figure("rows", [run.insight.size_of(s.rows) for s in slices]),
    ]
    for j, name in enumerate(run.history.names):
        columns.append(figure(f"{name} accuracy", [s.standing.accuracy[j] for s in slices]))
        ends = [tuple(s.standing.intervals[j]) for s in slices]
        columns.append(figure(f"{name} interval", ends, span))
    if are_regions:
        columns.append(figure("broad_region", range(len(slices))))
    return Sheet("Figures", len(slices), columns)


def standing_sheet(
    run: Run, one: Slice, *, narrow: bool = False, first: int | None = None
) -> Sheet:
    """Each model's accuracy, against its own overall; in a segment, also its paired lead.

    The model to follow, if given, stands `first`.
    """
    standing, overall, best = one.standing, run.history.weighted_accuracy, run.insight.best
    order = standing.order(_precedence(run))
    if first is not None:
        order = np.r_[first, order[order != first]]
    if one.model is not None and one.model != order[0]:  # it stays in view, in the last line
        order = np.r_[order[order != one.model], one.model]
    order = order[~np.isnan(standing.shown[order])]
    shares, ends = standing.accuracy[order], [tuple(pair) for pair in standing.intervals[order]]
    columns = [
        text("Model", [run.history.names[j] for j in order]),
        figure("Right", shares, percent),
        figure("Range", ends, span, optional=1 if one.where else 0),
        bars("", shares, ends, reference=overall[order]),
    ]
    if not narrow:
        columns.append(figure("Overall", overall[order], percent, optional=2))
    if one.where and len(order) > 1:
        gaps = -np.column_stack(standing.lead_of(best).interval()[::-1]).clip(-1, 1)
        paired = [None if j == best else tuple(gaps[j]) for j in order]
        title = f"Lead over {run.history.names[best]}"
        columns.append(figure(title, paired, _points, short="Lead"))
    rows = counted(len(standing), "row")
    which = f"{rows} that did not help to find it" if one.was_found else f"these {rows}"
    return Sheet(f"On {which}{by_cost(run)}", len(order), columns)


def models_sheet(run: Run) -> Sheet:
    overall, history, order = run.insight.overall, run.history, _best_first(_precedence(run))
    shares: list[Any] = [overall.accuracy[j] if history.judged[j] else None for j in order]
    ends: list[Any] = [tuple(overall.intervals[j]) if history.judged[j] else None for j in order]
    scale = float(np.floor(overall.intervals.min() * 10) / 10), 1.0
    columns = [
        text("Model", [history.names[j] for j in order]),
        figure("Right", shares, tenths),
        figure("Range", ends, span),
        bars("", shares, ends, scale=scale),
    ]
    if history.asked is not None:
        columns.insert(1, figure("Asked", history.asked_shares[order], share))
    rows = "all held-out rows" if run.insight.claimed.any() else "the kinds of row that have labels"
    return Sheet(f"Models, on {rows}{by_cost(run)}", len(order), columns)


def contributions_sheet(run: Run) -> Sheet:
    sheet, order = models_sheet(run), _best_first(_precedence(run))
    added: list[Column] = [
        figure("Weight", run.decider.mean_weights[order], tenths),
        figure("Alone", run.history.alone_right[order]),
    ]
    return Sheet(f"What each model adds{by_cost(run)}", sheet.n_rows, [*sheet.columns, *added])


def _precedence(run: Run) -> Floats:
    """The one model to use leads, and the others follow by accuracy on all rows."""
    accuracy = run.history.weighted_accuracy * run.history.eligible
    return np.asarray(accuracy + (np.arange(len(accuracy)) == run.insight.best))


def _best_first(overall: Floats) -> Integers:
    return np.argsort(-overall.round(9), kind="stable")


def share(of_rows: float) -> str:
    return "<1%" if of_rows < 0.005 else f"{of_rows:.0%}"


def _points(interval: Sequence[float]) -> str:
    low, high = (f"{points:+d}" if points else "0" for points in (round(e * 100) for e in interval))
    return low if low == high else f"{low} to {high}"
