"""From uniformity to value under a time preference: the paper's step curve, and our smooth one."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from dstui.arrays import Floats
from dstui.pbe.cells import MAX_DIMENSION, BinnedRows, Columns, Tally
from dstui.pbe.knowledge import Statement
from dstui.pbe.settings import RankSettings

SETTLING = 0.2  # empirical: how fast further cell-mates turn one example's guess into the majority


@dataclass(frozen=True)
class Preference:
    """T(t): a spike at `predict_at`, or flat for `horizon` predictions, or else γ^t."""

    gamma: float = 1.0
    horizon: int | None = None
    predict_at: int | None = None

    @classmethod
    def of(cls, settings: RankSettings) -> "Preference":
        return cls(settings.discount, settings.horizon, settings.predict_at)

    def weights(self, rows: int) -> Floats:
        """T(t) after t = 0 … rows − 1 examples, summing to 1. The rows cap the wait."""
        t = np.arange(rows)
        if self.predict_at is not None:
            weights = 1.0 * (t == min(self.predict_at, rows - 1))
        elif self.horizon is not None:
            weights = 1.0 * (t < self.horizon)
        else:
            weights = np.exp(np.maximum(t * math.log(self.gamma), -200))  # denormals are slow
        return weights / weights.sum()

    def mean_examples(self, rows: int) -> float:
        """H, the examples seen before the average prediction that matters."""
        return float(self.weights(rows) @ np.arange(rows))

    def log_share_after(self, needs: Floats) -> Floats:
        """The log of the share of T's integral, from t = 1 on, that lies past `needs`."""
        if self.predict_at is not None:
            return np.where(needs <= self.predict_at, 0.0, -np.inf)
        if self.horizon is not None:
            with np.errstate(divide="ignore"):
                return np.log(np.clip((self.horizon + 1 - needs) / self.horizon, 0, 1))
        return (needs - 1) * math.log(self.gamma)


def uniformity(sample: BinnedRows, tally: Tally) -> Floats:
    """U(O|A), with cells weighted by rows, where Equation 2 weights them by pairs.

    A cell of one row, or of one group, gets U(O), so an ID column tells nothing.
    """
    return tally.mean(
        np.where(tally.cell_mates > 0, tally.cell_uniformity, sample.class_uniformity)
    )


def expected_accuracy(uniformity: ArrayLike, classes: int) -> Floats:
    """Equation 7. An estimate can fall below 1/n, which is taken as chance."""
    radicand = (classes - 1) * (classes * np.asarray(uniformity, dtype=float) - 1)
    return np.minimum((1 + np.sqrt(np.maximum(radicand, 0))) / classes, 1)


def examples_needed(dimension: ArrayLike, c: float) -> Floats:
    """Equation 8, kept finite and at least 1, where Equation 10's integral starts."""
    return np.clip(min(c, MAX_DIMENSION) * np.asarray(dimension, dtype=float), 1, MAX_DIMENSION)


def step_log_gain(accuracy: ArrayLike, needs: Floats, classes: int, when: Preference) -> Floats:
    """The log of the value above chance. It orders subsets whose values round to the same."""
    with np.errstate(divide="ignore"):
        gain = np.log(np.maximum(np.asarray(accuracy, dtype=float) - 1 / classes, 0))
    return when.log_share_after(needs) + gain


def step_value(accuracy: ArrayLike, needs: Floats, classes: int, when: Preference) -> Floats:
    """Equation 13 over the integral of T, so that it reads as an accuracy."""
    return 1 / classes + np.exp(step_log_gain(accuracy, needs, classes, when))


def smooth_value(sample: BinnedRows, tally: Tally, examples: float) -> tuple[Floats, Floats]:
    """Our extension: each subset's value, and a bound on the value of its supersets.

    The learner predicts its cell's majority so far, or else guesses from the class shares.
    `examples` is the time preference's mean, H.
    """
    seen = examples / max(len(sample) - 1, 1)
    odds = (sample.shares / sample.shares.max()) ** math.sqrt(1 + examples / 2)
    guess = (odds / odds.sum())[tally.entry_class]
    mates = seen * tally.cell_mates
    with_none = tally.by_cell(tally.entry_weight * guess) / tally.cell_weight
    with_one, with_many = tally.cell_agreement, tally.cell_majority
    witnesses = mates
    if sample.stakes.groups is not None:
        witnesses = np.minimum(mates, tally.cell_mates / sample.rows_per_witness)
    if sample.weights is not None:  # rows of unequal weight settle a vote as fewer equal ones would
        witnesses = witnesses / (sample.shares @ sample.weights)
    with_some = with_many - (with_many - with_one) / (1 + SETTLING * witnesses)
    value = (with_none + mates * with_some) / (1 + mates)
    # Right whenever a cell-mate of the same class has been seen. Splitting only makes those rarer.
    at_best = 1 - (1 - guess) / (1 + seen * (tally.entry_rows - 1))
    ceiling = tally.by_cell(tally.entry_weight * at_best) / tally.cell_weight
    return tally.mean(np.minimum(value, ceiling)), tally.mean(ceiling)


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
        self,
        sample: BinnedRows,
        subsets: Sequence[Columns],
        uniformities: Sequence[float],
        c: float,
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
    sample: BinnedRows,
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
