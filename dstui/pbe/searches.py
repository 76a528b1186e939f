"""The search of all rows, and its repeat on each fold's training rows."""

from dstui.pbe.cells import Columns
from dstui.pbe.scorer import Scorer
from dstui.pbe.search import Search
from dstui.pbe.settings import RankSettings
from dstui.pbe.study import Study
from dstui.progress import Monitor, Progress

REMEMBERED = 60


def report(monitor: Monitor, percent: float, note: str) -> None:
    monitor.report(Progress("Rank subsets", int(percent), 100, note))


def repeats_of(
    search: Search, study: Study, settings: RankSettings, monitor: Monitor
) -> list[Search]:
    """The same search, not yet begun, for each fold."""
    scorers = (Scorer(f.training, settings, search.scorer.c, monitor) for f in study.folds(monitor))
    return [Search(scorer, search.constraints, search.count) for scorer in scorers]


def finish_searches(search: Search, repeats: list[Search], depth: str, monitor: Monitor) -> None:
    """All that follows the beam on all rows."""
    for i, repeat in enumerate(repeats):
        report(monitor, 15 + 5 * i, "beam search")
        repeat.beam()
    if depth != "exact":
        return
    # The repeats go only as deep as enumeration paid on all rows, which saves most of the time.
    from_beam = set(search.leaders())
    search.enumerate(report=lambda share: report(monitor, 30 + 30 * share, "exact search"))
    largest = max((len(s) for s in search.leaders() if s not in from_beam), default=0)
    for i, repeat in enumerate(repeats):
        report(monitor, 60 + 10 * i, "choosing again without the held-out rows")
        repeat.enumerate(largest=largest)


def worth_remembering(search: Search, earlier: list[Columns]) -> list[Columns]:
    """The subsets to value again, in place of a search, when the settings change."""
    new = [*search.leaders(), *search.best_of_each_size(3)]
    return list(dict.fromkeys(new + earlier))[: max(REMEMBERED, len(new))]
