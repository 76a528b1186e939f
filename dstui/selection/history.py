"""The cross-validation history (Merz, Section 4)."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from dstui.arrays import Floats, Integers
from dstui.selection.voting import majority

SAM = "SAM"


@dataclass(frozen=True, eq=False)
class History:
    """What n models said of m rows. Classes are positions in the sorted labels.

    `probabilities` (repeats × m × n × classes) and `answers` (repeats × m × n) were given while
    the row was held out. `responses` is the paper's matrix R, from the models fitted on all rows,
    and `leaves` is the same by leaf; both are None while a build has not got that far.
    """

    names: tuple[str, ...]
    y: Integers
    answers: Integers
    probabilities: Floats
    responses: Integers | None = None
    leaves: Integers | None = None
    sam_member: bool = False

    @property
    def n_repeats(self) -> int:
        return len(self.answers)

    @property
    def n_classes(self) -> int:
        return self.probabilities.shape[-1]

    @cached_property
    def performance(self) -> Integers:
        """The paper's matrix P: the repeats in which each model got each row right."""
        return np.asarray((self.answers == self.y[:, None]).sum(axis=0))

    @cached_property
    def totals(self) -> Integers:
        return self.performance.sum(axis=0)

    @property
    def accuracy(self) -> Floats:
        return self.totals / (len(self.y) * self.n_repeats)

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
        others = self.totals - self.performance
        return np.array([majority(answers, others, self.n_classes) for answers in self.answers])

    def with_sam(self) -> "History":
        """Add the majority vote as one more model (Section 7)."""
        answers, probabilities = _joined(self.answers, self.probabilities, self.votes)
        joined = replace(
            self,
            names=(*self.names, SAM),
            answers=answers,
            probabilities=probabilities,
            sam_member=True,
        )
        if self.responses is None or self.leaves is None:
            return joined
        final = majority(self.responses, self.totals, self.n_classes)
        return replace(
            joined, responses=np.c_[self.responses, final], leaves=np.c_[self.leaves, final]
        )

    def add_sam_to(self, answers: Integers, probabilities: Floats) -> tuple[Integers, Floats]:
        """Complete the fitted models' answers to new rows with SAM's."""
        return _joined(answers, probabilities, majority(answers, self.totals[:-1], self.n_classes))


def _joined(answers: Integers, probabilities: Floats, votes: Integers) -> tuple[Integers, Floats]:
    certain = np.eye(probabilities.shape[-1], dtype=probabilities.dtype)[votes]
    return (
        np.concatenate([answers, votes[..., None].astype(answers.dtype)], axis=-1),
        np.concatenate([probabilities, certain[..., None, :]], axis=-2),
    )
