"""Sets of rows on which every model has figures: broad regions, segments and periods of time."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from dstui.arrays import Integers
from dstui.insight.conditions import Where
from dstui.insight.local_accuracy import LocalAccuracy
from dstui.insight.segments import Segment
from dstui.learners.date_parts import date_text
from dstui.reports.explore import sentences
from dstui.runs.run import Run
from dstui.words import bad, good, strong, styled

_MOST_PERIODS = 12
_LEAST_PERIOD_ROWS = 50


@dataclass(frozen=True, eq=False)
class Slice:
    """`rows` are the history's. A segment has a `where`, and a `model` that it is about."""

    name: str
    brief: str
    rows: Integers
    standing: LocalAccuracy
    sentence: str
    model: int | None = None
    where: Where = ()
    was_found: bool = False


def region_slices(run: Run) -> list[Slice]:
    insight = run.insight
    return [
        Slice(
            name,
            name.removeprefix("the vote is "),
            r.rows,
            r.standing,
            sentences.region_sentence(run, r, name),
        )
        for name, r in zip(insight.region_names, insight.broad.regions, strict=True)
    ]


def segment_slices(run: Run, asked: Sequence[Segment] = ()) -> list[Slice]:
    """The user's own come first."""
    return [_segment_slice(run, segment) for segment in (*asked, *run.insight.segments)]


def period_slices(run: Run) -> list[Slice]:
    """Periods of about equal rows, in order. The rows of a moment stay together."""
    training, history = run.dataset.training, run.history
    if training.times is None:
        return []
    times = training.times[history.table_rows]
    count = int(np.clip(len(times) // _LEAST_PERIOD_ROWS, 2, _MOST_PERIODS))
    starts = np.unique(np.quantile(times, np.arange(count) / count, method="lower"))
    period = np.searchsorted(starts, times, side="right") - 1
    slices = []
    for number in range(len(starts)):
        rows = np.flatnonzero(period == number)
        first, last = (moment_text(run, float(end(times[rows]))) for end in (np.min, np.max))
        name = first if first == last else f"{first} to {last}"
        standing = LocalAccuracy.of(history, rows)
        sentence = sentences.period_sentence(run, name, standing, len(starts))
        slices.append(Slice(name, f"from {first}", rows, standing, sentence))
    return slices


def moment_text(run: Run, moment: float) -> str:
    return date_text(moment) if run.dataset.training.times_are_dates else f"{moment:,.10g}"


def _segment_slice(run: Run, segment: Segment) -> Slice:
    where, model = run.insight.text_of(segment), run.history.names[segment.model]
    lead = {
        "specialist": good(f"{model} is best"),
        "weak": bad("Hard rows"),
        "overconfident": bad(f"{model} is too sure"),
        "blind_spot": bad(f"{model} fails"),
        "asked": strong("You asked"),
    }[segment.kind]
    name, sentence = styled("{}: {}", lead, where), sentences.segment_sentence(run, segment)
    about = segment.model, segment.where, segment.kind != "asked"
    return Slice(name, name, segment.rows, segment.here, sentence, *about)
