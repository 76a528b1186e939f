"""How earlier releases decided. Their runs kept only the history, so it is learned from again."""

import warnings
from dataclasses import replace
from functools import cached_property

import numpy as np
from scipy.special import log_softmax

from dstui.arrays import Floats, Integers
from dstui.decide.calibration import Calibration, Entries, GroupDoubt
from dstui.decide.dw.local_weights import LocalBlend
from dstui.decide.dw.weighting import Correction, Weighting, roots_of
from dstui.decide.lessons import Lessons
from dstui.decide.recipe import Recipe
from dstui.insight.segments import Kind
from dstui.selection.history import History
from dstui.stakes import NEUTRAL
from dstui.workers.threads import one_thread

_FORMAT_2 = Recipe(
    most_entries=30_000,
    most_entry_cells=4_000_000,
    floors=(1e-4, 1e-3),
    calibration_pull=2.0,
    odds_against_skill=40,
    odds_against_uneven_classes=3,
    pool_pull=10.0,
    leader_pull=30.0,
    handicap=5.0,
    rows_per_point=500,
    small_rows=2_500,
    sure_lead=np.inf,
    correction_pull=1.0,
    correction_share=0.5,
    correction_rows=(50, 150),
    bare_label_rows=None,
    least_signal=20.0,
    prior_rows=30,
    ridge=0.04,
    local_pull=60.0,
    most_nearby_cells=250_000,
)
RELEASED_KINDS: tuple[Kind, ...] = "specialist", "weak", "blind_spot"
"""The segments that were searched for."""
_FLOOR = 0.01
_PULL = 2.0
_NEVER = -1e30


def released_lessons(version: int, history: History) -> Lessons:
    if version == 1:  # it counted rows, not groups
        return _FirstLessons(history, _FORMAT_2, doubt=GroupDoubt(), row_worth=1.0)
    return Lessons(history, _FORMAT_2)


class _FirstLessons(Lessons):
    @cached_property
    def weighting(self) -> Weighting:
        """The mean of the local blend and of one logistic regression."""
        history = replace(self.history, stakes=NEUTRAL)
        sample, entries = Entries.sampled(history, self.recipe), Entries.of(history)
        logs = np.log(sample.probabilities.astype(float) + _FLOOR)
        with one_thread():
            fitted = [_scaling(logs[:, j], sample.y, sample.worth) for j in range(logs.shape[1])]
            correction = _regression(sample)
        calibration = Calibration(_FLOOR, *np.hsplit(np.array(fitted, dtype=np.float32), [1]))
        recipe = replace(self.recipe, ridge=0.1, most_nearby_cells=None)
        blend = LocalBlend.learn(entries, calibration.apply(entries.probabilities), recipe)
        return Weighting(calibration, None, blend, correction, 0.0, 0.5)


def _regression(sample: Entries) -> Correction:
    from sklearn.exceptions import ConvergenceWarning  # slow to import
    from sklearn.linear_model import LogisticRegression

    roots, seen = roots_of(sample.probabilities), np.unique(sample.y)
    n_classes = sample.probabilities.shape[-1]
    slopes, offsets = np.zeros((n_classes, roots.shape[1])), np.full(n_classes, _NEVER)
    offsets[seen] = 0
    if len(seen) > 1:
        regression = LogisticRegression(max_iter=300)
        if hasattr(regression, "alpha"):  # which replaces C from scikit-learn 1.10 on
            regression.set_params(alpha=1 / sample.worth)
        else:
            regression.set_params(C=sample.worth)
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            regression.fit(roots, sample.y)
        scored = seen[-len(regression.coef_) :]  # of two classes, only the second has a score
        slopes[scored], offsets[scored] = regression.coef_, regression.intercept_
    return Correction(np.zeros(roots.shape[1]), slopes, offsets)


def _scaling(logs: Floats, y: Integers, weight: float) -> Floats:
    """The power and offsets of greatest likelihood, pulled towards changing nothing."""
    from scipy.optimize import minimize  # slow to import

    truth = np.eye(logs.shape[1])[y]
    unchanged = np.r_[1.0, np.zeros(logs.shape[1])]

    def loss(scaling: Floats) -> tuple[float, Floats]:
        scaled = log_softmax(logs * scaling[0] + scaling[1:], axis=1)
        slopes, change = (np.exp(scaled) - truth) * weight, scaling - unchanged
        gradient = np.r_[(slopes * logs).sum(), slopes.sum(axis=0)] + _PULL * change
        return _PULL / 2 * change @ change - weight * (scaled * truth).sum(), gradient

    return np.asarray(minimize(loss, unchanged, jac=True, method="L-BFGS-B").x)
