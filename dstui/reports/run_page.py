"""A run as `dstui build` and `dstui report` show it, for people and as JSON."""

from collections.abc import Iterator
from dataclasses import asdict, replace

from dstui.errors import counted
from dstui.insight.records import broad_records, exact_records, segment_records
from dstui.reports.comparison_page import comparison_page
from dstui.reports.emphasis import joined
from dstui.reports.explore import heat_maps, patterns, plots, slices
from dstui.reports.explore.sentences import by_cost, typical_sentence
from dstui.reports.findings import findings, specialist_sentence
from dstui.reports.html import Block
from dstui.reports.ranking_page import ranking_page
from dstui.reports.sheet import Document, Sheet, text
from dstui.runs.run import Run
from dstui.selection.measures import model_measures

_LARGEST_PATTERNS = 20
_REGION_KEY = (
    "Each row of the table falls in one region, by how the models' answers agree. A cell is the "
    "percent of a region's rows that a model got right while they were held out; * marks the best."
)
_SEGMENT_KEY = (
    "Each segment was found on some rows and confirmed on others, which give its figures. Those "
    "that you ask for with --where use all their rows."
)
_PATTERN_KEY = (
    "A pattern is one exact set of answers. * marks an answer that overrules the vote, and ? a "
    "pattern with too few rows to tell."
)
_PAPER_CAUTION = (
    "In the paper's view, patterns come from models that have seen the rows, and the best model is "
    "picked on the rows that score it: its accuracy is optimistic."
)


def run_summary(run: Run) -> tuple[str, list[str]]:
    """What was built, and the findings."""
    history, dataset, build = run.history, run.dataset, run.plan.build
    how = f"{counted(history.n_repeats, 'repeat')} of {build.folds} folds, seed {build.seed}"
    if dataset.time:
        how = f"each scored on later rows than it learned from ({len(history.y):,} in all)"
    if not (run.models and run.models.specs):
        how = "whose answers came with the table"
    grouped = f" Rows of one {dataset.group} count as one." if dataset.group else ""
    built = (
        f"{dataset.name}: {counted(len(dataset.lines), 'row')}, to predict '{dataset.target}'. "
        f"{counted(len(history.names), 'model')}, {how}.{grouped}"
    )
    return built, [finding.text for finding in findings(run)]


def run_page(run: Run, view: str, *, in_full: bool) -> Iterator[Block]:
    """All that follows the summary. Only a page `in_full` has plots and held-out patterns."""
    asked = run.asked_segments
    regions, right = slices.region_slices(run), f"percent right{by_cost(run)}"
    yield heat_maps.heat_map(run, regions, f"Broad regions: {right}", "When")
    yield _REGION_KEY
    if segments := slices.segment_slices(run, asked):
        yield heat_maps.heat_map(run, segments, f"Segments: {right}", "Segment")
        yield _SEGMENT_KEY
    for number, segment in enumerate(segments):
        if number < len(asked):
            sheet = heat_maps.standing_sheet(run, segment)
            yield replace(sheet, title=f"{segment.name}. {sheet.title}")
        if in_full or number < len(asked):
            yield segment.sentence
    if in_full and (none := specialist_sentence(run)):
        yield none
    if in_full:
        said = [joined([s.sentence, typical_sentence(run, s.rows)]) for s in regions]
        yield Sheet("Whom to trust in each region", len(said), [text(" ", said)], wraps=" ")
    if periods := slices.period_slices(run):
        yield heat_maps.heat_map(run, periods, f"Over time: {right}", "Period")
        if in_full:
            yield plots.time_plot(run, periods)
    yield heat_maps.models_sheet(run)
    if in_full or view == "paper":
        yield from _patterns(run, view)
    if run.ranking.subsets:
        yield from ranking_page(run.ranking, plots=in_full)
    if run.comparison:
        yield from comparison_page(run.comparison, run.dataset.labels, plots=in_full)


def run_document(run: Run, view: str) -> Document:
    history = run.history
    return {
        "rows": len(run.dataset.lines),
        "scored_rows": len(history.y),
        "classes": run.dataset.labels,
        "view": view,
        "measure": "accuracy" if history.costs is None else "cost-weighted accuracy",
        "headline": {
            "model": history.names[run.insight.best],
            "accuracy": run.insight.headline[0],
            "interval": run.insight.headline[1],
        },
        "findings": [str(finding.text) for finding in findings(run)],
        "models": [
            {"name": name, **asdict(measures)}
            for name, measures in zip(history.names, model_measures(history), strict=True)
        ],
        "broad_regions": broad_records(run.insight),
        "segments": segment_records(run.insight, run.asked_segments),
        "regions": exact_records(run.insight, view),
        "subset_effect": run.subset_effect and asdict(run.subset_effect),
    }


def _patterns(run: Run, view: str) -> Iterator[Block]:
    sheet = patterns.patterns_sheet(run, run.regions(view))
    if sheet.n_rows > _LARGEST_PATTERNS:
        title = f"{sheet.title} (the {_LARGEST_PATTERNS} largest of {sheet.n_rows:,})"
        sheet = replace(sheet, title=title, n_rows=_LARGEST_PATTERNS)
    yield sheet
    yield _PATTERN_KEY
    if view == "paper":
        yield _PAPER_CAUTION
