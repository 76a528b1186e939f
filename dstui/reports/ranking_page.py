"""A ranking as `dstui rank` prints it, for people and as JSON."""

from collections.abc import Iterator
from dataclasses import asdict

from dstui.pbe.results import Measured, MeasuredSet, Ranking, Subset
from dstui.reports import subsets
from dstui.reports.html import Block
from dstui.reports.measured import SKILL_KEY, measured_sheet, skill_plot
from dstui.reports.sheet import Document
from dstui.reports.subsets import REFERENCES, advice

_SUBSET_KEYS = (
    *("attributes", "value", "uniformity", "expected_accuracy", "replay", "replay_interval"),
    *("needs", "cost", "relevant", "role"),
)
_SUBSET_KEY = (
    "These figures are for a simple learner that remembers each combination of values. It cannot "
    "use many columns, so its figure for all of them says nothing about a real model. Value is its "
    "accuracy while learning, with early examples counting most, and Learned is the accuracy that "
    "the uniformity implies in the end. Both come from the rows that chose the subset, so they "
    "flatter. Replay is Value on held-out rows, less the luck of the choice. Relevant says whether "
    "those rows show that the columns tell something about the class."
)
_UNMEASURED = (
    "To see what a real model does with these and other columns, run dstui rank --measure."
)
_SET_KEYS = ("attributes", "skill", "interval", "cost")
_STATED_KEY = (
    "Value is accuracy while learning, by the step curve. Learned is the accuracy that the stated "
    "uniformity implies, after the examples under Needs."
)


def ranking_page(ranking: Ranking, *, plots: bool) -> Iterator[Block]:
    if ranking.measured:
        yield measured_sheet(ranking.measured)
        yield advice(ranking)
        yield SKILL_KEY
        if plots and len(ranking.measured.by_size) > 1:
            yield skill_plot(ranking.measured)
    yield subsets.subsets_sheet(ranking, ranking.subsets)
    if relation := subsets.beside_measured(ranking):
        yield relation
    has_rows = ranking.rows is not None or ranking.is_replayed
    yield _SUBSET_KEY if has_rows else _STATED_KEY
    yield subsets.ranking_verdict(ranking)
    if ranking.value_curves and not ranking.no_gain:
        if plots:
            yield subsets.value_plot(ranking.value_curves)
        yield subsets.crossover_sentence(ranking.crossovers)
    if has_rows and not ranking.measured:
        yield _UNMEASURED


def _measured_document(measured: Measured) -> Document:
    def entry(chosen: MeasuredSet) -> Document:
        return {key: getattr(chosen, key) for key in _SET_KEYS}

    sizes = [len(chosen.attributes) for chosen in measured.by_size]
    unbroken = sum(size == sizes[0] + i for i, size in enumerate(sizes))
    return {
        "by_size": list(map(entry, measured.by_size[:unbroken])),
        "other_sets": list(map(entry, (*measured.by_size[unbroken:], *measured.by_cost))),
        "all_columns": entry(measured.all_columns),
        "advised": measured.advised.attributes,
        "advised_skill": entry(measured.advised) | {"gives_up": measured.advised.gives_up},
        "examples": measured.examples,
    }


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
        "smaller": ranking.smaller and ranking.smaller.attributes,
        **(_measured_document(ranking.measured) if ranking.measured else {}),
    }
