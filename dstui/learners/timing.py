"""How often a build holds rows out, and a rough guess at how long it will take."""

from collections.abc import Iterable

from dstui.learners.catalogue import MEDIUM_TABLE_ROWS
from dstui.learners.pools import LearnerSpec
from dstui.settings import STEPS_A_FOLD, BuildSettings

HISTORY_ROWS = 100_000
"""Enough for a history. A table of several times as many holds out only about these, once."""
_UNKNOWN_COST = (0.1, 0.1, 0.01)
_TYPICAL_COLUMNS = 20
_MOST_TREES_A_ROUND = 20  # with more classes, boosting takes fewer rounds


def repeats_for(n_rows: int, n_classes: int) -> int:
    """Repeats steady a small table's history. A larger one gains more from fuller learners.

    Beyond ten classes, a fit's time and a history's size grow with the classes as with the rows.
    """
    size = n_rows * max(1, n_classes / 10)
    if size <= MEDIUM_TABLE_ROWS:
        return 3
    return 2 if n_rows <= MEDIUM_TABLE_ROWS and size <= 10_000 else 1


def has_rows_to_spare(n_rows: int, settings: BuildSettings) -> bool:
    """Folds or repeats that the user asked for are always made."""
    as_default = settings.repeats is None and settings.folds == BuildSettings.folds
    return as_default and n_rows >= settings.folds * HISTORY_ROWS


def steps_a_fold(n_rows: int, settings: BuildSettings) -> int:
    """Through time."""
    return 1 if has_rows_to_spare(n_rows, settings) else STEPS_A_FOLD


def estimated_seconds(
    learners: Iterable[LearnerSpec],
    *,
    rows: int,
    columns: int,
    classes: int,
    folds: int,
    repeats: int,
    jobs: int,
) -> float:
    width, seconds = max(0.3, columns / _TYPICAL_COLUMNS), 0.0
    for spec in (learner.sized(rows) for learner in learners):
        start, fitting, answering = spec.entry.cost if spec.entry else _UNKNOWN_COST
        fits = repeats * folds + 1
        held_out = rows if folds > 1 else min(rows, HISTORY_ROWS)
        fitted = min(spec.max_rows or rows, rows - held_out / folds)
        cost = fits * (start + fitting * width * fitted / 1000)
        cost += (repeats + 1) * answering * held_out / 1000 * min(1, fitted / (spec.max_rows or 1))
        # Boosting grows a tree for each class, and an axis-parallel tree searches no slopes.
        if spec.kind == "boosting" and classes > 2:
            cost *= min(classes, _MOST_TREES_A_ROUND)
        seconds += cost * (0.05 if spec.params.get("oblique") is False else 1)
    return seconds / jobs
