"""Whom to follow on each set of rows, as a list that can be read at a glance."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from dstui.errors import listed
from dstui.insight.local_accuracy import LocalAccuracy
from dstui.reports.explore import heat_maps, sentences
from dstui.reports.explore.slices import Slice
from dstui.reports.sheet import Column, Sheet, figure, percent, text
from dstui.reports.visual_columns import bars, heat, numbered
from dstui.runs.run import Run
from dstui.words import faint, good, joined, styled

_MANY_MODELS = 6
_NEARLY_ALWAYS = 0.9


def followed(run: Run, standing: LocalAccuracy, comparisons: int = 1) -> int:
    """The one model to use, unless another clearly beats it on these rows."""
    choice = sentences.clear_choice(run, standing, comparisons)
    return choice[0] if choice else run.insight.best


def region_lines(run: Run) -> list[tuple[int, ...]]:
    """The regions of each line. Those in which the better models agree share one."""
    regions, history = run.insight.broad.regions, run.history
    answers = history.answers[0][:, run.insight.shippable]
    agree = answers == history.answers[0][:, [run.insight.best]]
    shared = tuple(
        number
        for number, region in enumerate(regions)
        if region.disputed
        and agree[region.rows].mean(axis=0).min() >= _NEARLY_ALWAYS
        and followed(run, region.standing) == run.insight.best
    )
    if len(history.names) < _MANY_MODELS or len(shared) < 2:
        return [(number,) for number in range(len(regions))]
    lines = [shared, *((number,) for number in range(len(regions)) if number not in shared)]
    return sorted(
        lines, key=lambda ns: (regions[ns[0]].disputed, -sum(len(regions[n].rows) for n in ns))
    )


def line_slice(run: Run, regions: Sequence[Slice], numbers: tuple[int, ...]) -> Slice:
    if len(numbers) == 1:
        one = regions[numbers[0]]
        brief = one.brief.replace("a class other than", "not").replace("most say", "mostly")
        return replace(one, brief=brief)
    parts = [regions[number] for number in numbers]
    rows = np.concatenate([part.rows for part in parts])
    right = np.concatenate([part.standing.right for part in parts])
    standing = LocalAccuracy(
        right, run.history.evidence.rows(rows), row_worth=parts[0].standing.row_worth
    )
    lead = styled(
        "In regions {} the better models nearly always agree, and",
        listed(map(str, numbers), len(numbers)),
    )
    best = run.insight.best
    figure = styled(
        "{} is right {} of the time{}.",
        run.history.names[best],
        good(percent(standing.accuracy[best])),
        sentences.by_cost(run),
    )
    name = "weak models dissent"
    return Slice(name, name, rows, standing, joined([lead, figure]))


def follow_sheet(
    run: Run,
    slices: Sequence[Slice],
    title: str,
    numbers: Sequence[tuple[int, ...]] = (),
    *,
    spare: int = 0,
) -> Sheet:
    """Regions, with their `numbers`, or periods. `spare` is the width left for a picture."""
    heading, names = "When" if numbers else "Period", run.history.names
    comparisons = 1 if numbers else len(slices)
    models = [followed(run, one.standing, comparisons) for one in slices]
    pairs = list(zip(slices, models, strict=True))
    shares = np.array([one.standing.accuracy[j] for one, j in pairs])
    columns = [
        text(heading, [one.brief if numbers else one.name for one in slices]),
        figure("Rows", [run.history.share_of(one.rows) for one in slices], heat_maps.share),
        heat("Right", shares, heat_maps.goodness(shares), show=percent),
    ]
    if numbers:
        first = [own[0] if len(own) == 1 else None for own in numbers]
        columns.insert(0, numbered(first))
    if len(names) > 1:
        columns.append(text("Follow", [_whom(run, *pair) for pair in pairs]))
    picture: Sequence[Column] = []
    if len(names) > 1 and sum(len(name) + 2 for name in names) <= spare:
        picture = heat_maps.model_columns(run, slices)
    elif spare:
        picture = [bars("", shares, [tuple(one.standing.intervals[j]) for one, j in pairs])]
    return Sheet(title, len(slices), [*columns, *picture], wraps=heading)


def _whom(run: Run, one: Slice, model: int) -> str:
    standing, name = one.standing, run.history.names[model]
    if not np.ptp(standing.right, axis=1).any():
        return faint("any")
    if model != run.insight.best:
        return good(name)
    is_toss_up = standing.intervals[model, 0] <= 0.5 and not sentences.clear_choice(run, standing)
    return faint("unclear") if is_toss_up else name
