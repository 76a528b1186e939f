"""A rough guess at how long a build will take, before it starts."""

from collections.abc import Iterable

from dstui.learners.pools import LearnerSpec

_UNKNOWN_COST = (0.1, 0.1, 0.01)
_TYPICAL_COLUMNS = 20
_MOST_TREES_A_ROUND = 20  # with more classes, boosting takes fewer rounds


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
        fitted = min(spec.max_rows or rows, rows * (1 - 1 / folds))
        cost = fits * (start + fitting * width * fitted / 1000)
        cost += (repeats + 1) * answering * rows / 1000 * min(1, fitted / (spec.max_rows or 1))
        # Boosting grows a tree for each class, and an axis-parallel tree searches no slopes.
        if spec.kind == "boosting" and classes > 2:
            cost *= min(classes, _MOST_TREES_A_ROUND)
        seconds += cost * (0.05 if spec.params.get("oblique") is False else 1)
    return seconds / jobs
