"""The few things to act on: what to use, what to watch and what to drop."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from typing import Literal

import numpy as np

from dstui.decide.route.policy import Routing
from dstui.decide.route.words import summary
from dstui.errors import counted, listed
from dstui.insight.conditions import rows_where
from dstui.insight.inquiry import LEAST_UNITS, can_search
from dstui.insight.segments import Segment, mostly_in
from dstui.pbe.results import subset_name
from dstui.reports import route_page, shipping
from dstui.reports.comparison.wording import Measure, rule_name
from dstui.reports.emphasis import bad, from_parts, joined, parts_of, strong, styled
from dstui.reports.explore import sentences
from dstui.reports.explore.rare_class import RareClass, rows_of_class
from dstui.reports.safe_text import spoken
from dstui.reports.sheet import Sheet, percent, points, points_span, span, tenths, text
from dstui.reports.subsets import what_to_drop
from dstui.runs.run import Run
from dstui.runs.subset_effect import SubsetEffect
from dstui.settings import RULES

Card = Literal["Use", "Watch", "Drop"]
Shown = Literal[
    "regions", "segments", "models", "subsets", "wrong rows", "ship", "compare", "route"
]
_MOST_TO_WATCH = 2
_TELLING_SHARE = 0.05
_DEPENDABLE = 0.9


@dataclass(frozen=True)
class Finding:
    """`evidence` is where to look, and `number` the broad region or the segment there."""

    card: Card
    text: str
    evidence: Shown
    number: int = 0

    @property
    def under_title(self) -> str:
        """The text, without a first word that the card's title has said."""
        (first, tone), *rest = parts_of(self.text)
        return from_parts([(first.removeprefix(f"{self.card} "), tone), *rest])


def findings(run: Run) -> list[Finding]:
    """What to watch is in order of how far it should change what is done."""
    if run.routing:
        return list(_of_route(run, run.routing))
    to_watch = chain(
        _rare_class(run),
        (Finding("Watch", words, "ship") for words in shipping.harm_sentences(run)),
        _segment(run, "specialist"),
        _overconfident(run),
        _region(run),
        _segment(run, "weak"),
        _segment(run, "blind_spot"),
        _suspect_rows(run),
    )
    return [_use(run), *islice(_without_repeats(run, to_watch), _MOST_TO_WATCH), *_drop(run)]


def cards_sheet(found: Sequence[Finding]) -> Sheet:
    columns = [text("", [strong(f.card) for f in found]), text(" ", [f.under_title for f in found])]
    return Sheet("Findings", len(found), columns, wraps=" ")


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


def _of_route(run: Run, routing: Routing) -> Iterator[Finding]:
    """The route answers, so what its models do alone is no finding."""
    routes, route = routing.routes, routing.route
    yield Finding("Use", route_page.decision(routing), "route")
    if not routes.beats_fixed:
        yield Finding("Watch", summary(routes, route)[-1], "route")
    elif hardest := min(
        (s for s in route.steps if s.stopping >= _TELLING_SHARE),
        key=lambda s: s.right or 0,
        default=None,
    ):
        words = "The {} of rows that end with step {} are hard: {} right{}."
        figures = (
            percent(hardest.stopping),
            route.steps.index(hardest) + 1,
            bad(percent(hardest.right or 0)),
        )
        if (hardest.right or 0) < route.accuracy - _TELLING_SHARE:
            yield Finding("Watch", styled(words, *figures, sentences.by_cost(run)), "route")
    if RareClass.overlooked(run):
        words = (
            "One class is rare, so a route can save money by missing it. To catch more, use "
            "--miss-cost balanced."
        )
        yield Finding("Watch", words, "route")
    bought = {i for step in route.steps for i in step.buys}
    if idle := [source.name for i, source in enumerate(routes.sources) if i not in bought]:
        them = "it" if len(idle) == 1 else "them"
        words = f"Drop {listed(idle, 5)}: at this spend no row needs {them}."
        yield Finding("Drop", words, "route")


def _use(run: Run) -> Finding:
    if run.challenges:
        return Finding("Use", shipping.decision(run), "ship")
    if run.advised in RULES:
        return Finding("Use", _combining(run), "compare")
    words = [_one_model(run), _catches(run), _no_rival(run)]
    return Finding("Use", joined(filter(None, words)), "models")


def _combining(run: Run) -> str:
    assert run.comparison is not None
    score, measure = run.comparison.methods[run.advised], Measure(run.comparison)
    return styled(
        "Use {}. {} {}, which clearly beats the best single model, {} ({}).",
        strong(rule_name(run.advised)),
        "Its mistakes cost" if measure.costed else "It is right on",
        strong(measure.level(score)),
        run.history.names[run.insight.best],
        measure.gain_in_words(score),
    )


def _one_model(run: Run) -> str:
    history, best = run.history, run.insight.best
    (accuracy, interval), at_stake = (
        run.insight.headline,
        np.bincount(history.y, history.evidence.weights),
    )
    guess = at_stake.argmax()
    lead = history.evidence.estimate(run.insight.overall.right[:, best] - (history.y == guess))
    is_better = lead.is_above_zero(0.05 / len(history.names))
    return styled(
        "{} is right on {} of new rows ({}{}), {} {} for always answering {}.",
        styled("Use {}. It" if is_better else "The best model, {},", strong(history.names[best])),
        strong(percent(accuracy)),
        span(interval),
        sentences.by_cost(run),
        "against" if is_better else "not clearly above the",
        percent(at_stake[guess] / at_stake.sum()),
        spoken(run.dataset.labels[guess]),
    )


def _catches(run: Run) -> str:
    history, costs = run.history, run.history.stakes.costs
    if costs is None or not (history.y == (dearest := int(costs.argmax()))).any():
        return ""
    flagged = history.answers[:, :, run.insight.best] == dearest
    return styled(
        "It catches {} of the {} by flagging {} of all.",
        strong(percent(flagged[:, history.y == dearest].mean())),
        rows_of_class(run, dearest),
        percent(flagged.mean()),
    )


def _no_rival(run: Run) -> str:
    history = run.history
    if len(history.names) == 1 or not can_search(history.evidence):
        return ""
    is_beaten = any(s.kind == "specialist" for s in run.insight.segments) or any(_region(run))
    if run.comparison is None:
        return "" if is_beaten else "No other model clearly beats it anywhere."
    if is_beaten:
        return "Combining the models gains nothing clear."
    return "No other model clearly beats it anywhere, nor does combining them."


def _rare_class(run: Run) -> Iterator[Finding]:
    if rare := RareClass.overlooked(run):
        best, total = run.insight.best, len(rare.among())
        words = styled(
            "{} are rare, so accuracy misleads: {} catches {}. To catch more, use "
            "--miss-cost balanced.",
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
    return about_best and run.insight.promise_of(segment.model).is_broken(segment.claim.inside)


def _region(run: Run) -> Iterator[Finding]:
    """The largest disputed region in which another model clearly beats the one to use."""
    insight, rare = run.insight, RareClass.overlooked(run)
    disputed = [number for number, r in enumerate(insight.broad.regions) if r.disputed]
    for number in disputed:
        region = insight.broad[number]
        pair = sentences.clear_choice(run, region.standing, len(disputed))
        if pair and pair[1] == insight.best and not (rare and rare.is_lost(region.rows, *pair)):
            where = (
                f"On the {counted(len(region.rows), 'row')} where {insight.region_names[number]},"
            )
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
    elif run.models and run.models.specs and (words := what_to_drop(run.ranking)):
        cure = "" if run.ranking.measured else " To try, use dstui rank --measure."
        yield Finding("Drop", words + cure, "subsets")
