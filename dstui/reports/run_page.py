"""A run as `dstui build` and `dstui report` print it, for people and as JSON."""

from collections.abc import Iterator
from dataclasses import asdict, replace

import numpy as np

from dstui.errors import counted
from dstui.reports import region_sheets, region_words
from dstui.reports.comparison_page import comparison_page
from dstui.reports.findings import findings
from dstui.reports.html import Block
from dstui.reports.ranking_page import ranking_page
from dstui.reports.sheet import Document
from dstui.runs.run import Run
from dstui.selection.measures import model_measures

_SPOKEN_REGIONS = 3
_PATTERN_KEY = (
    "A region is the rows that the models answer in the same pattern: their vote, then a cell for "
    "each model, where · agrees. * overrules the vote, and ? marks too few rows to tell."
)
_PAPER_CAUTION = (
    "In the paper view, patterns come from models that have seen the rows, and the best model is "
    "picked on the rows that score it: its accuracy is optimistic."
)


def run_page(run: Run, view: str, most_regions: int, *, plots: bool) -> Iterator[Block]:
    history, regions = run.history, run.regions(view)
    yield (
        f"{run.dataset.name}: {counted(len(history.y), 'row')}, class {run.dataset.target}. "
        f"{counted(len(history.names), 'model')}, {counted(history.n_repeats, 'repeat')} of "
        f"{run.plan.build.folds} folds, seed {run.plan.build.seed}."
    )
    yield from (finding.text for finding in findings(run))
    yield region_sheets.models_sheet(run)
    sheet = region_sheets.regions_sheet(run, regions)
    if sheet.n_rows > most_regions:
        title = f"{sheet.title} (the {most_regions:,} largest of {sheet.n_rows:,})"
        sheet = replace(sheet, title=title, n_rows=most_regions)
    yield sheet
    if legend := region_sheets.legend(run):
        yield "Classes: " + ", ".join(legend) + "."
    yield _PATTERN_KEY
    if view == "paper":
        yield _PAPER_CAUTION
    for region in np.flatnonzero(regions.dissent)[:_SPOKEN_REGIONS].tolist():
        description = run.describe(regions, region)
        rule = region_words.rule_sentence(description, run.dataset.training.coded.schema)
        if plots:
            title = f"Region {region + 1} among the other rows"
            columns = region_words.telling_columns(run, description)
            yield region_words.scatter(run, regions.of_row == region, title, *columns)
        yield f"{region_words.trust_sentence(run, regions, region)} {rule}"
    yield from ranking_page(run.ranking, plots=plots)
    if run.comparison:
        yield from comparison_page(run.comparison, run.dataset.labels, plots=plots)


def run_document(run: Run, view: str) -> Document:
    history, regions, labels = run.history, run.regions(view), run.dataset.training.classes
    columns = {
        "pattern": labels[regions.patterns].tolist(),
        "rows": regions.sizes.tolist(),
        "choice": labels[regions.choice].tolist(),
        "accuracy": regions.accuracy.tolist(),
        "local_accuracy": regions.local_accuracy.tolist(),
        "interval": list(zip(*(end.tolist() for end in regions.interval), strict=True)),
    }
    return {
        "rows": len(run.dataset.lines),
        "scored_rows": len(history.y),
        "classes": run.dataset.labels,
        "view": view,
        "models": [
            {"name": name, **asdict(measures)}
            for name, measures in zip(history.names, model_measures(history), strict=True)
        ],
        "regions": [
            dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)
        ],
        "subset_effect": run.subset_effect and asdict(run.subset_effect),
    }
