"""A ranking as `dstui rank` prints it, for people and as JSON."""

from collections.abc import Iterator
from dataclasses import asdict

from dstui.pbe.results import Ranking, Subset
from dstui.reports import subsets
from dstui.reports.html import Block
from dstui.reports.sheet import Document
from dstui.reports.subsets import REFERENCES, advice

_SUBSET_KEYS = (
    *("attributes", "value", "uniformity", "expected_accuracy", "replay", "replay_interval"),
    *("needs", "cost", "relevant", "role"),
)
_SUBSET_KEY = (
    "Value is accuracy while learning, with early examples counting most, and Learned is the "
    "accuracy that the uniformity implies in the end. Both come from the rows that chose the "
    "subset, so they flatter; Replay is Value on held-out rows. All are for a simple learner that "
    "remembers each combination of values: with plenty of rows, a forest may do best on all."
)
_STATED_KEY = (
    "Value is accuracy while learning, by the step curve. Learned is the accuracy that the stated "
    "uniformity implies, after the examples under Needs."
)


def ranking_page(ranking: Ranking, *, plots: bool) -> Iterator[Block]:
    yield subsets.subsets_sheet(ranking, ranking.subsets)
    yield _STATED_KEY if ranking.subsets[0].replay is None else _SUBSET_KEY
    yield subsets.advice(ranking)
    if ranking.value_curves and not ranking.no_gain:
        if plots:
            yield subsets.value_plot(ranking.value_curves)
        yield subsets.crossover_sentence(ranking.crossovers)


def ranking_document(ranking: Ranking) -> Document:
    settings = ranking.settings

    def permitted(subset: Subset) -> bool:
        """A program takes the first subset, so a reference must not break the user's limits."""
        affordable = settings.budget is None or (subset.cost or 0) <= settings.budget
        complete = bool(subset.attributes) or not settings.require
        return subset.role not in REFERENCES or (affordable and complete)

    return {
        "exact": ranking.exact,
        "exact_up_to": ranking.exact_up_to,
        "subsets": [
            {key: getattr(subset, key) for key in _SUBSET_KEYS}
            for subset in filter(permitted, ranking.subsets)
        ],
        "verdict": advice(ranking),
        "no_gain": ranking.no_gain,
        "too_close": ranking.too_close,
        "crossovers": [asdict(crossover) for crossover in ranking.crossovers],
        "c": ranking.c,
    }
