"""The figures for a short list of subsets, from rows, from an expert, or from both."""

from collections.abc import Mapping, Sequence

import numpy as np

from dstui.arrays import Floats
from dstui.pbe.cells import MAX_DIMENSION, Columns, Sample
from dstui.pbe.knowledge import Statement
from dstui.pbe.preference import Preference
from dstui.pbe.value import (
    examples_needed,
    expected_accuracy,
    smooth_value,
    step_log_gain,
    uniformity,
)


class StepAppraisal:
    """The paper's method: everything follows from uniformities and numbers of values."""

    def __init__(
        self,
        subsets: Sequence[Columns],
        uniformities: Sequence[float],
        dimensions: Sequence[int],
        classes: int,
        c: float,
    ) -> None:
        self.subsets = list(subsets)
        self.classes = classes
        self.uniformity = np.array(uniformities, dtype=float)
        self.accuracy = expected_accuracy(self.uniformity, classes)
        self.needs = examples_needed([min(d, MAX_DIMENSION) for d in dimensions], c)

    def values(self, when: Preference) -> Floats:
        return self.values_of(self.merits(when))

    def values_of(self, merits: Floats) -> Floats:
        return 1 / self.classes + np.exp(merits)

    def merits(self, when: Preference) -> Floats:
        """In the order of the values, and still apart where those round to chance."""
        return step_log_gain(self.accuracy, self.needs, self.classes, when)

    def best_first(self, when: Preference) -> list[Columns]:
        merits = dict(zip(self.subsets, self.merits(when).tolist(), strict=True))
        return sorted(merits, key=lambda subset: (-round(merits[subset], 12), len(subset), subset))


class SmoothAppraisal(StepAppraisal):
    """Our smooth curve, which needs the cells themselves.

    An expert's view moves the value as far as it moves the expected accuracy, times the share
    of rows that an evenly filled table would have met a cell-mate for.
    """

    def __init__(
        self, sample: Sample, subsets: Sequence[Columns], uniformities: Sequence[float], c: float
    ) -> None:
        super().__init__(
            subsets, uniformities, list(map(sample.dimension, subsets)), sample.classes, c
        )
        self._sample = sample
        self._tally = sample.tally(subsets)
        unaided = expected_accuracy(uniformity(sample, self._tally), sample.classes)
        self._shift = self.accuracy - unaided

    def values_of(self, merits: Floats) -> Floats:
        return merits

    def merits(self, when: Preference) -> Floats:
        examples = when.mean_examples(len(self._sample))
        values, _ = smooth_value(self._sample, self._tally, examples)
        return np.clip(values + self._shift * examples / (examples + self._tally.cells), 0, 1)


def appraise(
    sample: Sample,
    subsets: Sequence[Columns],
    stated: Mapping[Columns, Statement],
    table_rows: int,
    curve: str,
    c: float,
) -> StepAppraisal:
    estimates = uniformity(sample, sample.tally(subsets)).tolist()
    blended = [
        stated[columns].blended(estimate, table_rows) if columns in stated else estimate
        for columns, estimate in zip(subsets, estimates, strict=True)
    ]
    if curve == "smooth":
        return SmoothAppraisal(sample, subsets, blended, c)
    return StepAppraisal(subsets, blended, list(map(sample.dimension, subsets)), sample.classes, c)
