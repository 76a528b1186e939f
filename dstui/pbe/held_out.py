"""Figures from held-out rows: of columns that all rows chose, and with a group counting once."""

import math
from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from dstui.arrays import Floats, Integers
from dstui.evidence import Estimate, Evidence
from dstui.pbe.cells import Columns
from dstui.pbe.study import Fold, Study


def ratio_of(amounts: Floats, weights: Floats, units: Integers, other_error: float = 0) -> Estimate:
    """Σ amounts / Σ weights over the rows, whose groups are `units`. It is linearised, as usual."""
    scale = max(float(weights.mean()), 1e-12)
    mean, is_grouped = float(amounts.mean()) / scale, np.bincount(units).max() > 1
    evidence = Evidence(np.ones(len(units)), units if is_grouped else None)
    spread = evidence.estimate((amounts - mean * weights) / scale)
    return Estimate(mean, math.hypot(spread.error, other_error), spread.units)


def luck_weights(
    study: Study, folds: Sequence[Fold], choices: Sequence[Columns]
) -> list[dict[Columns, float]]:
    """For each fold, how to weigh the scores of the folds' `choices` to get their luck. Ours.

    A set that all rows chose is flattered by its own score. The folds' choices show by how much:
    each does better on the folds that helped to choose it than on its own. Every choice is added
    as much as it is taken away, so how good the choices are does not matter.
    """
    # In time, only the earlier fold of each pair helps to choose the other's set.
    scale = 1 if study.rows.stakes.times is None else 2
    mean_rows, weighings = np.mean([len(fold.held_out) for fold in folds]), []
    for fold, own in zip(folds, choices, strict=True):
        step = float(scale * mean_rows / len(fold.held_out) / max(len(folds) - 1, 1))
        weights = defaultdict(float, {own: 0.0})
        for other in choices:
            if other != own:
                weights[other] += step
                weights[own] -= step
        weighings.append(dict(weights))
    return weighings
