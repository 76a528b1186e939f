"""Held-out answers for any policy. No model is fitted, so it takes a moment.

The history's rows are dealt into parts. A policy learns from the other parts' held-out answers
and answers this one's, so no row gets its answer from a policy that learned from it.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from dstui.arrays import Floats, Integers
from dstui.decide.decider import Decider
from dstui.decide.policy import Answers, Poll
from dstui.errors import DstuiError
from dstui.progress import Monitor
from dstui.selection.history import History
from dstui.stakes import Stakes

_PARTS = 5


class TooFewRows(DstuiError):
    pass


@dataclass(frozen=True, eq=False)
class Trial:
    """One split: a decider, and its poll of other `rows` of the table, of the classes `truth`."""

    decider: Decider
    poll: Poll
    truth: Integers
    rows: Integers

    def under(self, costs: Floats | None, *, cross_fitted: bool = False) -> "Trial":
        """For a trial that has no costs yet."""
        decider = self.decider.under(costs, cross_fitted=cross_fitted)
        return replace(self, decider=decider, poll=decider.poller.costed(self.poll))

    def answers(self, rule: str) -> Answers:
        return self.decider.decide(self.poll, rule)


def held_out_trials(history: History, times: Floats | None, seed: int) -> list[Trial]:
    """`history` has no costs, and `times` are for all the table's rows."""
    stakes = replace(history.stakes, times=None if times is None else times[history.table_rows])
    # Another seed than that of the history's own folds.
    folds = stakes.deal(history.y, _n_parts(len(history.y), stakes), 1, seed + 1)
    return [_trial(Decider.of(history.part(a)), history.part(b)) for a, b in folds.splits()]


def held_out_answers(
    trials: Sequence[Trial], rule: str, costs: Floats | None, monitor: Monitor
) -> tuple[Integers, Answers]:
    """The table's rows that were held out, in order, and the answer that each got first."""
    parts = []
    for trial in trials:
        monitor.check()
        parts.append(trial.under(costs).answers(rule))
    rows, first = np.unique(np.concatenate([trial.rows for trial in trials]), return_index=True)
    return rows, Answers.joined(parts).rows(first)


def _n_parts(n_rows: int, stakes: Stakes) -> int:
    in_time = stakes.times is not None
    most = stakes.n_units(n_rows) if stakes.times is None else len(np.unique(stakes.times)) - 1
    if most < (1 if in_time else 2):
        what = "moments" if in_time else "rows" if stakes.groups is None else "groups"
        raise TooFewRows(f"There are too few {what} to hold any out and compare. Add more {what}.")
    return min(_PARTS, most)


def _trial(decider: Decider, unseen: History) -> Trial:
    """Every repeat's held-out answers are put to the decider, as if they came from new rows."""
    n_models = len(unseen.names) - unseen.sam_member
    answers = np.concatenate(unseen.answers[:, :, :n_models])
    probabilities = np.concatenate(unseen.probabilities[:, :, :n_models])
    truth, rows = (np.tile(part, unseen.n_repeats) for part in (unseen.y, unseen.table_rows))
    return Trial(decider, decider.poller.poll(answers, probabilities, answers), truth, rows)


def history_poll(decider: Decider, rows: Integers) -> Poll:
    """What the models said of these rows of the history while they were held out."""
    history, own = decider.history, decider.own_history
    answers = history.answers[0, rows]
    leaves = answers if history.leaves is None else history.leaves[rows]
    return Poll(answers, own.probabilities[0, rows], leaves, own.answers[0, rows])
