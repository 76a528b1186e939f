"""The rules compared within one history. No model is fitted, so it takes a moment.

The history's rows are dealt into parts. The rules learn from the other parts' held-out answers
and are scored on this one's, so no row scores a rule that learned from it.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from dstui.arrays import Floats, Integers, Mask
from dstui.compare.trials import Trial, Trials
from dstui.errors import DstuiError
from dstui.evidence import Evidence
from dstui.folds import deal_folds
from dstui.progress import Monitor
from dstui.selection.build.training import Training
from dstui.selection.history import History
from dstui.selection.measures import confusion, rarer_class
from dstui.selection.rules import Rules

_PARTS = 5
_WIDENING = 1.5
"""Rows show the luck of the test, and not that of what was learned. Nadeau and Bengio's allowance
for the second, with five parts, is the root of 1 + 5/4."""

_BY_PATTERN = (
    "In the quick comparison DS matches rows by pattern, since the leaves come from models that "
    "saw every row. The thorough comparison uses the leaves."
)


@dataclass(eq=False)
class QuickTrials(Trials):
    """Each row has an entry for each repeat of the history. `groups` is for the table's rows."""

    groups: Integers | None = None
    quick = True

    def mean(self, values: Floats | Mask) -> float:
        return float(np.mean(values))

    def interval(self, differences: Floats) -> list[float]:
        rows, of_entry = self._rows
        by_row = np.bincount(of_entry, differences) / np.bincount(of_entry)
        evidence = Evidence(np.ones(len(rows)), None if self.groups is None else self.groups[rows])
        estimate = evidence.estimate(by_row)
        ends = estimate.mean + _WIDENING * (np.array(estimate.interval()) - estimate.mean)
        return [float(end) for end in ends.clip(-1, 1)]

    def confusion(self, classes: Integers, n_classes: int) -> Integers:
        """The mean over the repeats, rounded so that each class keeps its number of rows."""
        n_repeats = len(classes) // len(self._rows[0])
        running = confusion(self.truth, classes, n_classes).cumsum(axis=1) / n_repeats
        return np.diff(running.round().astype(int), axis=1, prepend=0)

    @cached_property
    def _rows(self) -> tuple[Integers, Integers]:
        return np.unique(np.concatenate([s.rows for s in self.splits]), return_inverse=True)


def quick_trials(rules: Rules, training: Training, seed: int, monitor: Monitor) -> QuickTrials:
    history = rules.own_history
    times = None if training.times is None else training.times[history.table_rows]
    # Another seed than that of the history's own folds.
    folds = deal_folds(
        history.y, _n_parts(history, times), 1, seed + 1, groups=history.groups, times=times
    )
    splits = []
    for seen, unseen in folds.splits():
        monitor.check()
        learned = Rules(history.part(seen), "patterns", rules.edition)
        splits.append(_trial(learned, history.part(unseen)))
    positive = rarer_class(training.y) if history.n_classes == 2 else None
    warnings = [] if rules.granularity == "patterns" else [_BY_PATTERN]
    return QuickTrials(splits, positive, warnings, training.groups)


def _n_parts(history: History, times: Floats | None) -> int:
    units = len(history.y) if history.groups is None else len(np.unique(history.groups))
    most = units if times is None else len(np.unique(times)) - 1
    if most < (2 if times is None else 1):
        what = "moments" if times is not None else "rows" if history.groups is None else "groups"
        raise DstuiError(f"There are too few {what} to hold any out and compare. Add more {what}.")
    return min(_PARTS, most)


def _trial(rules: Rules, unseen: History) -> Trial:
    """Every repeat's held-out answers are put to the rules, as if they came from new rows."""
    n_models = len(unseen.names) - unseen.sam_member
    answers = np.concatenate(unseen.answers[:, :, :n_models])
    probabilities = np.concatenate(unseen.probabilities[:, :, :n_models])
    truth, rows = (np.tile(part, unseen.n_repeats) for part in (unseen.y, unseen.table_rows))
    return Trial(rules, rules.poll(answers, probabilities, answers), truth, rows)
