"""From uniformity to value: the paper's step curve, and our smooth one."""

import math

import numpy as np
from numpy.typing import ArrayLike

from dstui.arrays import Floats
from dstui.pbe.cells import MAX_DIMENSION, Sample
from dstui.pbe.preference import Preference
from dstui.pbe.tally import Tally

SETTLING = 0.2  # empirical: how fast further cell-mates turn one example's guess into the majority


def uniformity(sample: Sample, tally: Tally) -> Floats:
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


def smooth_value(sample: Sample, tally: Tally, examples: float) -> tuple[Floats, Floats]:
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
    if sample.groups is not None:
        witnesses = np.minimum(mates, tally.cell_mates / sample.rows_per_witness)
    if sample.weights is not None:  # rows of unequal weight settle a vote as fewer equal ones would
        witnesses = witnesses / (sample.shares @ sample.weights)
    with_some = with_many - (with_many - with_one) / (1 + SETTLING * witnesses)
    value = (with_none + mates * with_some) / (1 + mates)
    # Right whenever a cell-mate of the same class has been seen. Splitting only makes those rarer.
    at_best = 1 - (1 - guess) / (1 + seen * (tally.entry_rows - 1))
    ceiling = tally.by_cell(tally.entry_weight * at_best) / tally.cell_weight
    return tally.mean(np.minimum(value, ceiling)), tally.mean(ceiling)
