"""Sets of rows × models as a heat map, and one set's models as bars."""

from collections.abc import Sequence

import numpy as np

from dstui.arrays import Floats, Integers
from dstui.errors import counted
from dstui.insight.segments import Segment
from dstui.reports.explore.model_names import headings
from dstui.reports.explore.sentences import by_cost
from dstui.reports.explore.slices import Slice
from dstui.reports.sheet import Column, Sheet, figure, percent, span, tenths, text
from dstui.reports.visual_columns import bars, heat
from dstui.runs.run import Run

_WORST_SHADED = 0.35
_SIDE_BY_SIDE = 6


def goodness(accuracy: Floats) -> Floats:
    """One scale for every table, so that a colour always means the same."""
    return ((accuracy - _WORST_SHADED) / (1 - _WORST_SHADED)).clip(0, 1)


def heat_map(
    run: Run, slices: Sequence[Slice], title: str, heading: str, *, narrow: bool = False
) -> Sheet:
    """The best models come first or, where only a few fit, those that differ most from the best."""
    names, overall = run.history.names, run.history.weighted_accuracy
    shares = np.array([s.standing.accuracy for s in slices]).reshape(len(slices), len(names))
    starred = np.zeros(shares.shape, dtype=bool)
    for i, one in enumerate(slices):
        starred[i, one.standing.order(overall)[0]] = np.ptp(shares[i]) > 1e-9
    sizes, short = np.array([len(s.rows) for s in slices]), headings(names, narrow=narrow)
    columns = [
        text(heading, [s.name for s in slices], brief=lambda i: slices[i].brief),
        figure("Rows", sizes, brief=lambda i: _share(sizes[i] / len(run.history.y))),
    ]
    order = _telling_first(shares, sizes, overall) if narrow else _best_first(overall)
    for j in order.tolist():
        cells = shares[:, j]
        columns.append(heat(names[j], cells, goodness(cells), starred[:, j], short=short[j]))
    return Sheet(title, len(slices), columns, wraps=heading, frozen=2)


def segment_list(run: Run, slices: Sequence[Slice], segments: Sequence[Segment]) -> Sheet:
    """For a narrow pane: each segment's own model, inside it and outside."""
    inside, outside = (
        np.array([side.accuracy[s.model] if len(side) else np.nan for s, side in pairs])
        for pairs in ([(s, s.here) for s in segments], [(s, s.elsewhere) for s in segments])
    )
    columns = [
        text("Segment", [s.name for s in slices]),
        figure("Rows", [len(s.rows) / len(run.history.y) for s in slices], _share),
        heat("Here", inside, goodness(inside), show=percent),
        heat("Else", outside, goodness(outside), show=percent),
    ]
    return Sheet("Segments", len(slices), columns, wraps="Segment")


def slices_export(run: Run, slices: Sequence[Slice]) -> Sheet:
    columns = [
        text("name", [s.name for s in slices]),
        figure("rows", [len(s.rows) for s in slices]),
    ]
    for j, name in enumerate(run.history.names):
        columns.append(figure(f"{name} accuracy", [s.standing.accuracy[j] for s in slices]))
        ends = [tuple(s.standing.intervals[j]) for s in slices]
        columns.append(figure(f"{name} interval", ends, span))
    return Sheet("Figures", len(slices), columns)


def standing_sheet(run: Run, one: Slice, *, narrow: bool = False) -> Sheet:
    """Each model's accuracy, against its own overall; in a segment, also its paired lead."""
    standing, overall, best = one.standing, run.history.weighted_accuracy, run.insight.best
    order = standing.order(overall)
    if one.model is not None and one.model != order[0]:  # it stays in view, in the last line
        order = np.r_[order[order != one.model], one.model]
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
    overall = run.insight.overall
    order = _best_first(overall.accuracy)
    shares, ends = overall.accuracy[order], [tuple(pair) for pair in overall.intervals[order]]
    scale = float(np.floor(overall.intervals.min() * 10) / 10), 1.0
    columns = [
        text("Model", [run.history.names[j] for j in order]),
        figure("Right", shares, tenths),
        figure("Range", ends, span),
        bars("", shares, ends, scale=scale),
    ]
    return Sheet(f"Models, on all held-out rows{by_cost(run)}", len(order), columns)


def contributions_sheet(run: Run) -> Sheet:
    sheet, order = models_sheet(run), _best_first(run.insight.overall.accuracy)
    added: list[Column] = [
        figure("Weight", run.decider.mean_weights[order], tenths),
        figure("Alone", run.history.alone_right[order]),
    ]
    return Sheet("What each model adds", sheet.n_rows, [*sheet.columns, *added])


def _best_first(overall: Floats) -> Integers:
    return np.argsort(-overall.round(9), kind="stable")


def _telling_first(shares: Floats, sizes: Integers, overall: Floats) -> Integers:
    """The best model, then those least like the ones before them, then the rest."""
    ranked = _best_first(overall).tolist()
    chosen, weighted = ranked[:1], shares * sizes[:, None] ** 0.25
    while len(chosen) < min(_SIDE_BY_SIDE, len(ranked)):
        apart = np.linalg.norm(weighted[:, :, None] - weighted[:, None, chosen], axis=0).min(axis=1)
        chosen.append(max((j for j in ranked if j not in chosen), key=apart.__getitem__))
    return np.array(chosen + [j for j in ranked if j not in chosen])


def _share(share: float) -> str:
    return "<1%" if share < 0.005 else f"{share:.0%}"


def _points(interval: Sequence[float]) -> str:
    low, high = (f"{points:+d}" if points else "0" for points in (round(e * 100) for e in interval))
    return low if low == high else f"{low} to {high}"
