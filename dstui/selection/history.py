"""The cross-validation history (Merz, Section 4)."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from dstui.arrays import Floats, Integers, Mask
from dstui.evidence import Evidence
from dstui.selection.patterns import best, majority
from dstui.stakes import NEUTRAL, Stakes

SAM = "SAM"
UNKNOWN_SHARE = 0.02
"""Of the rows. Where more are without evidence, no figure is claimed for all of them."""
DECLINED = -1
"""In place of a class: the model gave no answer. It counts as wrong."""


@dataclass(frozen=True, eq=False)
class Given:
    """What models that are not fitted here said: rows × models, and rows × models × classes.

    An answer was given, or it failed and is DECLINED, or the model was not `asked`. In a history,
    one that was not is imputed; it is `known` if the log has evidence for it. `paid` has what each
    answer cost, or NaN.
    """

    answers: Integers
    chances: Floats
    asked: Mask
    known: Mask
    paid: Floats

    @classmethod
    def whole(cls, answers: Integers, chances: Floats) -> "Given":
        asked = np.ones(answers.shape, dtype=bool)
        return cls(answers, chances, asked, asked.copy(), np.full(answers.shape, np.nan))

    @classmethod
    def unasked(cls, *shape: int) -> "Given":
        given = cls.whole(
            np.full(shape[:2], DECLINED, np.int16), np.full(shape, 1 / shape[2], np.float32)
        )
        given.asked[:] = False
        return given

    def rows(self, which: Integers | slice) -> "Given":
        return Given(*(part[which] for part in vars(self).values()))


@dataclass(frozen=True, eq=False)
class History:
    """What n models said of m rows. Classes are positions in the sorted labels.

    `probabilities` (repeats × m × n × classes) and `answers` (repeats × m × n) were given while
    the row was held out. `responses` is the paper's matrix R, from the models fitted on all rows,
    and `leaves` is the same by leaf; both are None while a build has not got that far.

    `rows` says which of the table's rows these are, if some were never held out. `stakes` has
    their groups, and costs if the answers were chosen to keep those low. `folds`
    (repeats × m) has the fold in which each row was held out, where that is known. `asked`
    and `known` (m × n) are as in `Given`, or None if every model answered every row.
    """

    names: tuple[str, ...]
    y: Integers
    answers: Integers
    probabilities: Floats
    responses: Integers | None = None
    leaves: Integers | None = None
    sam_member: bool = False
    stakes: Stakes = NEUTRAL
    rows: Integers | None = None
    folds: Integers | None = None
    asked: Mask | None = None
    known: Mask | None = None

    @property
    def n_repeats(self) -> int:
        return len(self.answers)

    @property
    def n_classes(self) -> int:
        return self.probabilities.shape[-1]

    @property
    def table_rows(self) -> Integers:
        return np.arange(len(self.y)) if self.rows is None else self.rows

    @cached_property
    def evidence(self) -> Evidence:
        return self.stakes.evidence(self.y)

    @cached_property
    def row_worth(self) -> float:
        """What a row counts for against a prior: 1, or less where rows come in groups."""
        return Stakes(groups=self.stakes.groups).counted(len(self.y)).units / len(self.y)

    @cached_property
    def performance(self) -> Integers:
        """The paper's matrix P: the repeats in which each model got each row right."""
        return np.asarray((self.answers == self.y[:, None]).sum(axis=0, dtype=np.int32))

    @property
    def credit(self) -> Any:
        """P, with each row weighted by the cost of getting it wrong."""
        if not self.stakes.has_costs and self.stakes.sizes is None:
            return self.performance
        return self.performance * self.evidence.weights[:, None]

    @cached_property
    def totals(self) -> Any:
        return self.credit.sum(axis=0)

    @property
    def accuracy(self) -> Floats:
        return np.asarray(self._counted.mean(self.performance) / self.n_repeats)

    @property
    def class_shares(self) -> Floats:
        return (
            np.bincount(self.y, self._counted.weights, self.n_classes) / self._counted.weights.sum()
        )

    def share_of(self, rows: Integers) -> float:
        """Of all the table's rows, with a label or without."""
        return float(self._counted.weights[rows].sum() / self._counted.weights.sum())

    @property
    def asked_shares(self) -> Floats:
        return np.ones(len(self.names)) if self.asked is None else self._counted.mean(self.asked)

    @cached_property
    def judged(self) -> Mask:
        """The models whose accuracy on all rows the log can tell."""
        known = np.ones(len(self.names)) if self.known is None else self._counted.mean(self.known)
        return np.asarray(known >= 1 - UNKNOWN_SHARE)

    @property
    def eligible(self) -> Mask:
        """The models that can be chosen: those that are judged, if any is."""
        return self.judged | ~self.judged.any()

    @property
    def leaders(self) -> Mask:
        return best(np.where(self.eligible, self.totals, -1))

    @cached_property
    def _counted(self) -> Evidence:
        return self.stakes.counted(len(self.y))

    @property
    def weighted_accuracy(self) -> Floats:
        """The share of the possible cost that each model avoids. Without costs, its accuracy."""
        return np.asarray(self.totals / (self.evidence.weights.sum() * self.n_repeats))

    @property
    def always_wrong(self) -> Integers:
        """The rows that no model ever got right while they were held out."""
        return np.flatnonzero(~self.performance.any(axis=1))

    @property
    def alone_right(self) -> Integers:
        """For each model, the rows that only it got right in the first repeat."""
        right = self.answers[0] == self.y[:, None]
        return np.asarray(right[right.sum(axis=1) == 1].sum(axis=0))

    @cached_property
    def votes(self) -> Integers:
        """The held-out majority vote on each row: repeats × m."""
        if self.sam_member:
            return self.answers[:, :, -1]
        # A row's own record is left out of the tie-break, so that its vote is truly held out.
        others = self.totals - self.credit
        return np.array([majority(answers, others, self.n_classes) for answers in self.answers])

    def under(self, costs: Floats | None) -> "History":
        return replace(self, stakes=self.stakes.under(costs))

    def part(self, rows: Integers) -> "History":
        """The history of some of these rows."""
        return replace(
            self,
            y=self.y[rows],
            answers=self.answers[:, rows],
            probabilities=self.probabilities[:, rows],
            responses=None if self.responses is None else self.responses[rows],
            leaves=None if self.leaves is None else self.leaves[rows],
            stakes=self.stakes.rows(rows),
            rows=self.table_rows[rows],
            folds=None if self.folds is None else self.folds[:, rows],
            asked=None if self.asked is None else self.asked[rows],
            known=None if self.known is None else self.known[rows],
        )

    def logged(self, given: Given | None) -> "History":
        """With which of the imported models' answers were asked for. `given` is for all rows."""
        if given is None or given.asked.all():
            return self
        after = int(self.sam_member)
        others = [(0, 0), (len(self.names) - given.asked.shape[1] - after, after)]
        masks = (own[self.table_rows] for own in (given.asked, given.known))
        asked, known = (np.pad(own, others, constant_values=True) for own in masks)
        return replace(self, asked=asked, known=known)

    def with_models(self, names: tuple[str, ...], given: Given) -> "History":
        """Add models that gave the same answers in every repeat."""
        answers, probabilities = given.answers.astype(self.answers.dtype), given.chances
        return self._with_columns(
            names,
            np.broadcast_to(answers, (self.n_repeats, *answers.shape)),
            np.broadcast_to(probabilities, (self.n_repeats, *probabilities.shape)),
            answers,
        )

    def with_sam(self) -> "History":
        """Add the majority vote as one more model (Section 7)."""
        votes = self.votes[..., None].astype(self.answers.dtype)
        certain = np.eye(self.n_classes, dtype=self.probabilities.dtype)[votes]
        final = None
        if self.responses is not None:
            final = majority(self.responses, self.totals, self.n_classes)
        return replace(self._with_columns((SAM,), votes, certain, final), sam_member=True)

    def _with_columns(
        self, names: tuple[str, ...], answers: Integers, shares: Floats, final: Integers | None
    ) -> "History":
        joined = replace(
            self,
            names=(*self.names, *names),
            answers=np.concatenate([self.answers, answers], axis=-1),
            probabilities=np.concatenate([self.probabilities, shares], axis=-2),
        )
        if self.responses is None or self.leaves is None or final is None:
            return joined
        return replace(
            joined, responses=np.c_[self.responses, final], leaves=np.c_[self.leaves, final]
        )
