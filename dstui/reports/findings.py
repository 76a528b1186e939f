"""The few things worth knowing about a run, each with where its evidence is."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

import numpy as np

from dstui.errors import counted
from dstui.insight.segments import LEAST_UNITS, can_search
from dstui.pbe.results import Ranking, subset_name
from dstui.reports.emphasis import bad, joined, strong, styled
from dstui.reports.explore import sentences
from dstui.reports.explore.rare_class import RareClass, rows_of_class
from dstui.reports.safe_text import spoken
from dstui.reports.sheet import percent, points, points_span, span, tenths
from dstui.reports.subsets import advice
from dstui.runs.run import Run
from dstui.runs.subset_effect import SubsetEffect

Evidence = Literal["regions", "segments", "models", "subsets", "wrong rows"]

_MOST_SPECIALISTS = 2
_NEARLY_ALWAYS = 0.97
_DEPENDABLE = 0.9


@dataclass(frozen=True)
class Finding:
    """`number` is the broad region or the segment to look at."""

    text: str
    evidence: Evidence
    number: int = 0


def findings(run: Run) -> list[Finding]:
    """What would mislead if unknown comes first, and then what can be acted on."""
    found = [*_rare_class(run), *_costs(run), *_segments(run), *_region(run), _best_model(run)]
    if run.subset_effect:
        found.insert(0, Finding(effect_sentence(run.subset_effect), "regions"))
    return [*found, *_agreement(run), columns_finding(run.ranking), *_suspect_rows(run)]


def columns_finding(ranking: Ranking) -> Finding:
    return Finding(joined(["Columns.", advice(ranking)]), "subsets")


def effect_sentence(effect: SubsetEffect) -> str:
    low, high = effect.interval
    outcome = "costs accuracy" if high < 0 else "gains accuracy" if low > 0 else "changes little"
    return (
        f"Using only {subset_name(effect.columns)} {outcome}: the held-out vote goes from "
        f"{tenths(effect.before)} to {tenths(effect.after)} "
        f"({points(effect.after - effect.before)} points, {points_span(effect.interval)})."
    )


def specialist_sentence(run: Run) -> str:
    """What to say when there is no specialist; else nothing."""
    history, best = run.history, run.history.names[run.insight.best]
    if not can_search(history):
        units = "rows" if history.groups is None else "groups"
        return f"Finding segments on the columns takes at least {LEAST_UNITS} {units}."
    if len(history.names) == 1 or any(s.kind == "specialist" for s in run.insight.segments):
        return ""
    return f"No segment was found in which another model beats {best}."


def _rare_class(run: Run) -> Iterator[Finding]:
    if rare := RareClass.overlooked(run):
        counts, best = np.bincount(run.history.y), run.insight.best
        total = len(rare.among())
        text = styled(
            "{} are rare, so accuracy misleads: always answering {} is right {} of the time. The "
            "most accurate model, {}, gets {} and catches {}. To catch more, set balanced costs: "
            "B in the app, or --miss-cost balanced.",
            strong("R" + rare.rows[1:]),
            spoken(run.dataset.labels[counts.argmax()]),
            tenths(counts.max() / counts.sum()),
            run.history.names[best],
            tenths(run.history.accuracy[best]),
            bad(f"{rare.caught()[best] * total:,.0f} of these {total:,} rows"),
        )
        yield Finding(text, "regions")


def _segments(run: Run) -> Iterator[Finding]:
    """The specialists, the first weak segment, and a blind spot of the best model that has one."""
    rare, best = RareClass.overlooked(run), run.insight.best
    room = {"specialist": _MOST_SPECIALISTS, "weak": 1, "blind_spot": 1}
    for number, segment in enumerate(run.insight.segments):
        pair = (segment.model, best) if segment.kind == "specialist" else (best, segment.model)
        if room[segment.kind] and not (rare and rare.is_lost(segment.rows, *pair)):
            room[segment.kind] -= 1
            yield Finding(sentences.segment_sentence(run, segment), "segments", number)


def _region(run: Run) -> Iterator[Finding]:
    """The disputed region where it pays most to choose, against the most credible rival."""
    insight, overall, rare = run.insight, run.history.weighted_accuracy, RareClass.overlooked(run)
    disputed = [number for number, r in enumerate(insight.broad.regions) if r.disputed]
    options = []
    for number in disputed:
        region = insight.broad[number]
        pair = sentences.clear_choice(run, region.standing, len(disputed))
        if pair and not (rare and rare.is_lost(region.rows, *pair)):
            options.append((overall[pair[1]], len(region.rows), number))
    if options:
        region, name = insight.broad[number := max(options)[2]], insight.region_names[number]
        where = f"On the {counted(len(region.rows), 'row')} where {name},"
        said = sentences.advice(run, region.rows, region.standing, len(disputed))
        yield Finding(joined([where, said]), "regions", number)


def _best_model(run: Run) -> Finding:
    history, overall, best = run.history, run.insight.overall, run.insight.best
    at_stake = np.bincount(history.y, history.evidence.weights)
    guess = at_stake.argmax()
    lead = history.evidence.estimate(overall.right[:, best] - (history.y == guess))
    words = [
        styled(
            "{} is right {} of the time ({}{}), {} {} for always answering {}.",
            styled("Overall the best model, {},", strong(history.names[best]))
            if len(history.names) > 1
            else strong(history.names[best]),
            strong(percent(run.insight.headline[0])),
            span(run.insight.headline[1]),
            sentences.by_cost(run),
            "against" if lead.is_above_zero(0.05 / len(history.names)) else "not clearly above the",
            percent(at_stake[guess] / at_stake.sum()),
            spoken(run.dataset.labels[guess]),
        ),
        specialist_sentence(run),
    ]
    return Finding(joined(filter(None, words)), "models")


def _agreement(run: Run) -> Iterator[Finding]:
    insight, history = run.insight, run.history
    agreed = ~np.array([r.disputed for r in insight.broad.regions])[insight.broad.of_row]
    if len(history.names) == 1 or not agreed.any() or RareClass.overlooked(run):
        return
    right = history.answers[0, :, insight.best] == history.y
    shares = [
        percent(history.evidence.rows(side).mean(right[side]))
        for side in (agreed, ~agreed)
        if side.any()
    ]
    words = (
        f"The models all agree on {percent(agreed.mean())} of the rows, and are then right "
        f"{shares[0]} of the time{sentences.by_cost(run)}"
    )
    if len(shares) > 1:
        words += f"; on the rest, {history.names[insight.best]} is right {shares[1]}"
    if agreed.mean() > _NEARLY_ALWAYS:
        words += ". A more varied pool may show more"
    yield Finding(words + ".", "regions")


def _costs(run: Run) -> Iterator[Finding]:
    history, best = run.history, run.insight.best
    if history.costs is None:
        return
    dearest = int(history.costs.argmax())
    flagged = history.answers[:, :, best] == dearest
    if (history.y == dearest).any():
        text = styled(
            "Figures are by cost: {} count {} times. On those terms {} catches {} of them, by "
            "flagging {} of all rows.",
            rows_of_class(run, dearest),
            f"{history.costs[dearest] / history.costs.min():,.1f}".removesuffix(".0"),
            history.names[best],
            strong(percent(flagged[:, history.y == dearest].mean())),
            percent(flagged.mean()),
        )
        yield Finding(text, "models")


def _suspect_rows(run: Run) -> Iterator[Finding]:
    """A miss hints at a wrong label only in a class that the models nearly always get right."""
    history = run.history
    caught = np.bincount(history.y, run.insight.overall.right[:, run.insight.best])
    dependable = caught >= _DEPENDABLE * np.bincount(history.y)
    if len(history.names) < 3 or history.costs is not None or RareClass.overlooked(run):
        return
    if dependable.all() and (wrong := len(history.always_wrong)):
        words = f"Every model gets {counted(wrong, 'row')} wrong. Their labels are worth a check."
        yield Finding(words, "wrong rows")
