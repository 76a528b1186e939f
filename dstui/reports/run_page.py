"""A run as `dstui build` and `dstui report` show it, for people and as JSON."""

from collections.abc import Iterator
from dataclasses import asdict, replace

from dstui.errors import counted
from dstui.insight.local_accuracy import LocalAccuracy
from dstui.insight.records import (
    broad_records,
    challenge_record,
    exact_records,
    group_record,
    segment_records,
)
from dstui.reports import by_group, route_page, shipping, why
from dstui.reports.cards import Finding, cards_sheet
from dstui.reports.comparison_page import comparison_page
from dstui.reports.explore import heat_maps, patterns, slices
from dstui.reports.explore.sentences import by_cost
from dstui.reports.findings import findings
from dstui.reports.html import Block
from dstui.reports.plot import Plot
from dstui.reports.promise import promise_document
from dstui.reports.ranking_page import ranking_page
from dstui.reports.route_page import routing_of
from dstui.reports.sheet import Document, Sheet, text
from dstui.runs.run import Run
from dstui.selection.measures import Measures, model_measures

_LARGEST_PATTERNS, _LEADING_MODELS = 20, 8
_THE_REST = (
    "For which model to trust in each region, save the run with -o and use dstui report. For the "
    "columns to drop, use dstui rank --measure."
)
_REGION_KEY = (
    "Each row of the table falls in one region, by how the models' answers agree. A cell is the "
    "percent of a region's rows that a model got right while they were held out; * marks the best."
)
_SEGMENT_KEY = "Each was found on some rows and confirmed on others, which give its figures."
_PATTERN_KEY = (
    "A pattern is one exact set of answers. * marks an answer that overrules the vote, and ? a "
    "pattern with too few rows to tell."
)
_PAPER_CAUTION = (
    "In the paper's view, patterns come from models that have seen the rows, and the best model is "
    "picked on the rows that score it: its accuracy is optimistic."
)


def about(run: Run) -> str:
    """What was built, and how the rows were held out."""
    history, dataset = run.history, run.dataset
    others = f" with a label, {n:,} without," if (n := dataset.training.unlabelled) else ""
    built = (
        f"{dataset.name}: {counted(len(dataset.lines), 'row')}{others} and "
        f"{counted(len(history.names), 'model')}, to predict '{dataset.target}'."
    )
    return f"{built} {how_held_out(run)}"


def how_held_out(run: Run) -> str:
    if not (run.models and run.models.specs):
        return "The models' answers came with the table, and count as held out."
    return run.dataset.held_out or "Every figure is from rows that were held out."


def leading_picture(run: Run) -> Sheet | Plot:
    """The evidence for the first findings."""
    if routing := routing_of(run):
        return route_page.frontier_plot(routing)
    if run.challenges:
        return shipping.challenges_sheet(run)
    return why.why_sheet(run) if why.drivers_of(run) else heat_maps.models_sheet(run)


def evidence(run: Run) -> Iterator[Block]:
    """What follows the leading picture: the models, and what the user asked for."""
    if routing := routing_of(run):
        yield from route_page.route_page(routing)
    elif run.challenges or why.drivers_of(run):
        yield shipping.KEY if run.challenges else why.KEY
        if not run.challenges or len(run.history.names) > 2:
            yield heat_maps.models_sheet(run)
    for column in run.by:
        for model in dict.fromkeys([run.insight.best, run.insight.baseline]):
            if model is not None:
                yield by_group.group_sheet(run, column, model)
        yield f"{by_group.group_sentence(run, column)} {by_group.group_key(run)}"
    for asked, one in zip(
        run.asked_segments, slices.segment_slices(run, run.asked_segments), strict=False
    ):
        yield from (by_group.asked_sheet(run, asked), one.sentence)


def regions_page(run: Run, said: list[Finding]) -> Iterator[Block]:
    """Where the models differ. It is about models that have every source, so a route has none."""
    if routing_of(run):
        return
    on_cards, shippable = [finding.text for finding in said], run.insight.shippable
    pairs = zip(run.insight.segments, slices.segment_slices(run), strict=True)
    found = [one.sentence for s, one in pairs if s.kind != "blind_spot" or shippable[s.model]]
    if found := [sentence for sentence in found if sentence not in on_cards]:
        yield from (Sheet("Segments", len(found), [text(" ", found)], wraps=" "), _SEGMENT_KEY)
    right = f"percent right{by_cost(run)}"
    maps = {
        "When": ("Broad regions", slices.region_slices(run)),
        "Period": ("Over time", slices.period_slices(run)),
    }
    for heading, (title, lines) in maps.items():
        if lines:
            sheet = heat_maps.heat_map(run, lines, f"{title}: {right}", heading)
            yield replace(sheet, columns=sheet.columns[: 2 + _LEADING_MODELS])
            yield from [_REGION_KEY] * (heading == "When")


def patterns_page(run: Run, view: str) -> Iterator[Block]:
    sheet = patterns.patterns_sheet(run, run.regions(view))
    if sheet.n_rows > _LARGEST_PATTERNS:
        title = f"{sheet.title} (the {_LARGEST_PATTERNS} largest of {sheet.n_rows:,})"
        sheet = replace(sheet, title=title, n_rows=_LARGEST_PATTERNS)
    yield sheet
    yield _PATTERN_KEY
    if view == "paper":
        yield _PAPER_CAUTION


def run_page(run: Run, view: str, *, whole: bool) -> Iterator[Block]:
    """For a terminal: the findings and their evidence and, if `whole`, regions and subsets."""
    said = findings(run)
    cards = cards_sheet([finding for finding in said if finding.card != "Why"])
    yield from (about(run), cards, leading_picture(run), *evidence(run))
    if view == "paper":
        yield from patterns_page(run, view)
    if routing_of(run):
        return
    if not whole:
        yield _THE_REST
        return
    yield from regions_page(run, said)
    if run.ranking.subsets and not run.challenges:
        yield from ranking_page(run.ranking, plots=False)
    if run.comparison and not run.comparison.quick:
        yield from comparison_page(run.comparison, run.dataset.labels, plots=False)


def run_document(run: Run, view: str) -> Document:
    history, claimed = run.history, run.insight.claimed
    accuracy, interval = run.insight.headline if claimed[run.insight.best] else (None, None)
    return {
        "rows": len(run.dataset.lines),
        "unlabelled_rows": run.dataset.training.unlabelled,
        "scored_rows": len(history.y),
        "classes": run.dataset.labels,
        "view": view,
        "measure": "accuracy" if not history.stakes.has_costs else "cost-weighted accuracy",
        "headline": {
            "model": history.names[run.insight.best],
            "accuracy": accuracy,
            "interval": interval,
        },
        "answers_by": run.rule,
        "promise": run.promise and promise_document(run.promise, run.dataset.labels),
        "advised": run.advised,
        "held_out": how_held_out(run),
        "findings": [str(finding.text) for finding in findings(run)],
        "why": why.why_document(run),
        "models": [_model_entry(run, j, own) for j, own in enumerate(model_measures(history))],
        "broad_regions": broad_records(run.insight),
        "segments": segment_records(run.insight, run.asked_segments),
        "regions": exact_records(run.insight, view),
        "baseline": None if run.insight.baseline is None else shipping.baseline_name(run),
        "against_baseline": [challenge_record(run.insight, one) for one in run.challenges],
        "by": [
            {"column": column, "value": figures.value, **group_record(figures)}
            for column in run.by
            for figures in run.figures_by(column)
        ],
        **route_page.route_document(run),
        "subset_effect": run.subset_effect and asdict(run.subset_effect),
    }


def _model_entry(run: Run, j: int, measures: Measures) -> Document:
    plain = LocalAccuracy.of(run.history.under(None))
    figures = asdict(measures) | {"interval": plain.intervals[j].tolist()}
    known = figures if run.insight.claimed[j] else dict.fromkeys(figures)
    return {"name": run.history.names[j], "asked": float(run.history.asked_shares[j]), **known}
