"""A run as a page for someone who was not there: the decision, its evidence, then the detail."""

from collections.abc import Iterator
from datetime import date
from importlib.metadata import version
from pathlib import Path

from dstui.errors import counted
from dstui.files import made_from
from dstui.reports import run_page
from dstui.reports.comparison_page import comparison_page
from dstui.reports.explore import plots, slices
from dstui.reports.explore.sentences import typical_sentence
from dstui.reports.findings import findings
from dstui.reports.html import Block, Lead, write_html
from dstui.reports.ranking_page import ranking_page
from dstui.reports.sheet import Sheet, text
from dstui.runs.run import Run
from dstui.words import joined

_CAVEAT_WORDS = 45


def write_report(run: Run, path: str | Path, view: str = "held-out") -> None:
    run = run.compared()
    caveats, later = _caveats(run)
    said = findings(run)
    cards = [(finding.card, finding.under_title) for finding in said if finding.card != "Why"]
    made = (
        f"Written on {date.today()} by dstui {version('dstui')}, with seed {run.plan.build.seed}."
    )
    lead = Lead(f"{run_page.about(run)} {made}", cards, run_page.leading_picture(run), caveats)
    folded = {
        "All the warnings": later,
        "Whom to trust in each region": list(_regions(run)),
        "Does combining the models pay?": run.comparison
        and list(comparison_page(run.comparison, run.dataset.labels, plots=True)),
        "Which columns are worth using (desJardins)": run.ranking.subsets
        and not run.challenges
        and list(ranking_page(run.ranking, plots=True)),
        "The exact patterns of answers (Merz)": list(run_page.patterns_page(run, view)),
    }
    shown = {title: blocks for title, blocks in folded.items() if blocks}
    evidence = [*run_page.evidence(run), *run_page.regions_page(run, said)]
    with made_from(*run.sources):
        write_html(f"What to use on {run.dataset.name}", lead, evidence, shown, path)


def _caveats(run: Run) -> tuple[list[str], list[Block]]:
    """Those that fit on the first screen, and all of them if some do not."""
    warnings, room = run.lasting_warnings, _CAVEAT_WORDS
    first = []
    for warning in warnings:
        sentence = warning.partition(". ")[0].removesuffix(".") + "."
        if (room := room - len(sentence.split())) >= 0:
            first.append(sentence)
    if first == warnings:
        return first, []
    if more := len(warnings) - len(first):
        first.append(f"{counted(more, 'more warning')} below.")
    return first, [*warnings]


def _regions(run: Run) -> Iterator[Block]:
    said = [joined([s.sentence, typical_sentence(run, s.rows)]) for s in slices.region_slices(run)]
    yield Sheet("By how the models agree", len(said), [text(" ", said)], wraps=" ")
    if periods := slices.period_slices(run):
        yield plots.time_plot(run, periods)
