"""The few things to act on: what to use, what to watch and what to drop."""

from collections.abc import Iterable, Iterator
from itertools import chain, islice

import numpy as np

from dstui.errors import counted
from dstui.insight.conditions import rows_where
from dstui.insight.inquiry import LEAST_UNITS, can_search
from dstui.insight.segments import Segment, mostly_in
from dstui.pbe.results import subset_name
from dstui.reports import shipping
from dstui.reports.cards import Finding
from dstui.reports.explore import sentences
from dstui.reports.explore.sentences import RareClass
from dstui.reports.measured import measured_drop
from dstui.reports.promise import promise_sentence
from dstui.reports.route_page import route_findings, routing_of
from dstui.reports.sheet import points, points_span, tenths
from dstui.reports.use import use
from dstui.reports.why import gain_finding, why_finding
from dstui.runs.run import Run
from dstui.runs.subset_effect import SubsetEffect
from dstui.words import bad, joined, strong, styled

_MOST_TO_WATCH = 2
_DEPENDABLE = 0.9


def findings(run: Run) -> list[Finding]:
    promised = (
        [Finding("Promise", promise_sentence(run, run.promise), "referral")] if run.promise else []
    )
    return promised + _of_the_answers(run)


def _of_the_answers(run: Run) -> list[Finding]:
    """What to watch is in order of how far it should change what is done."""
    gaps = [Finding("Watch", gap, "models") for gap in run.dataset.training.gaps[:_MOST_TO_WATCH]]
    if routing := routing_of(run):
        first, *others = route_findings(run, routing)
        return [first, *gaps, *others]
    first_cares = [*gaps, *_rare_class(run)][:_MOST_TO_WATCH]
    to_watch = chain(
        (Finding("Watch", words, "ship") for words in shipping.harm_sentences(run)),
        _segment(run, "specialist"),
        too_sure := list(_overconfident(run)),
        _region(run),
        [] if too_sure else _segment(run, "weak"),
        _segment(run, "blind_spot"),
        _suspect_rows(run),
    )
    watched = islice(_without_repeats(run, to_watch), _MOST_TO_WATCH - len(first_cares))
    return [use(run), *first_cares, *why_finding(run), *gain_finding(run), *watched, *_drop(run)]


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
    if not can_search(history.evidence):
        units = "rows" if history.stakes.groups is None else "groups"
        return f"Finding segments on the columns takes at least {LEAST_UNITS} {units}."
    if len(history.names) == 1 or any(s.kind == "specialist" for s in run.insight.segments):
        return ""
    return f"No segment was found in which another model beats {best}."


def _rare_class(run: Run) -> Iterator[Finding]:
    if rare := RareClass.overlooked(run):
        best, total = run.insight.best, len(rare.among())
        words = styled(
            "{} are rare, so accuracy misleads: {} catches {}. To catch more, use "
            "{--miss-cost balanced}.",
            strong("R" + rare.rows[1:]),
            run.history.names[best],
            bad(f"{rare.caught()[best] * total:,.0f} of these {total:,} rows"),
        )
        yield Finding("Watch", words, "regions")


def _segment(run: Run, kind: str) -> Iterator[Finding]:
    """The first of its kind that is about a model which someone might use."""
    rare, insight = RareClass.overlooked(run), run.insight
    for number, segment in enumerate(insight.segments):
        if segment.kind != kind or _is_overconfident(run, segment):
            continue
        pair = (segment.model, insight.best)[:: 1 if kind == "specialist" else -1]
        is_lost = rare and kind != "weak" and rare.is_lost(segment.rows, *pair)
        if insight.shippable[pair[1]] and not (is_lost or _is_harm(run, segment)):
            yield Finding("Watch", sentences.segment_sentence(run, segment), "segments", number)
            return


def _overconfident(run: Run) -> Iterator[Finding]:
    found = (
        pair
        for pair in enumerate(run.insight.segments)
        if _is_overconfident(run, pair[1]) and not _is_harm(run, pair[1])
    )
    for number, segment in islice(found, 1):
        yield Finding("Watch", sentences.segment_sentence(run, segment), "segments", number)


def _without_repeats(run: Run, found: Iterable[Finding]) -> Iterator[Finding]:
    """A segment needs no card if most of its rows are in one that has a card for that model."""
    shown: list[Segment] = []
    for finding in found:
        if finding.evidence == "segments":
            own = run.insight.segments[finding.number]
            if any(s.model == own.model and mostly_in(own.rows, s.rows) for s in shown):
                continue
            shown.append(own)
        yield finding


def _is_harm(run: Run, segment: Segment) -> bool:
    """Whether its rows have a finding already."""
    harmed = (rows_where(harm.where, run.insight.coded) for _, harm in shipping.harms(run))
    return any(rows[segment.rows].mean() > 0.5 for rows in harmed)


def _is_overconfident(run: Run, segment: Segment) -> bool:
    about_best = segment.kind in ("weak", "overconfident")
    return about_best and run.insight.expectation_of(segment.model).is_broken(segment.claim.inside)


def _region(run: Run) -> Iterator[Finding]:
    """The largest disputed region in which another model clearly beats the one to use."""
    insight, rare = run.insight, RareClass.overlooked(run)
    disputed = [number for number, r in enumerate(insight.broad.regions) if r.disputed]
    for number in disputed:
        region = insight.broad[number]
        pair = sentences.clear_choice(run, region.standing, len(disputed))
        if pair and pair[1] == insight.best and not (rare and rare.is_lost(region.rows, *pair)):
            rows = counted(insight.size_of(region.rows), "row")
            where = f"On the {rows} where {insight.region_names[number]},"
            said = sentences.advice(run, region.rows, region.standing, len(disputed))
            yield Finding("Watch", joined([where, said]), "regions", number)
            return


def _suspect_rows(run: Run) -> Iterator[Finding]:
    """A miss hints at a wrong label only in a class that the models nearly always get right."""
    history = run.history
    caught = np.bincount(history.y, run.insight.overall.right[:, run.insight.best])
    dependable = caught >= _DEPENDABLE * np.bincount(history.y)
    if len(history.names) < 3 or history.stakes.has_costs or RareClass.overlooked(run):
        return
    if dependable.all() and (wrong := len(history.always_wrong)):
        words = f"Every model gets {counted(wrong, 'row')} wrong. Their labels are worth a check."
        yield Finding("Watch", words, "wrong rows")


def _drop(run: Run) -> Iterator[Finding]:
    """Columns can be dropped only from models that are fitted here."""
    if run.subset_effect:
        yield Finding("Drop", effect_sentence(run.subset_effect), "subsets")
    elif run.models and run.models.specs and run.ranking.measured:
        yield Finding("Drop", measured_drop(run.ranking.measured), "subsets")
