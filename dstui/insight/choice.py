"""The one model to name, and a figure for it that allows for its having been chosen. Ours."""

from collections.abc import Sequence

import numpy as np

from dstui.arrays import Floats, Integers
from dstui.insight.standing import Standing
from dstui.learners.pools import LearnerSpec
from dstui.selection.history import History

_SIMPLEST_FIRST = (
    *("gini_tree", "entropy_tree", "rule_list", "logistic", "lda", "naive_bayes"),
    *("spline_logistic", "oblique_tree", "class_mixture", "hybrid_tree", "knn", "vdm_neighbours"),
    *("boosting", "random_forest", "extra_trees", "kernel_ridge", "svm", "neural_network"),
)
_TIE_POINTS = 0.01
_TIE_BRIER = 1.03
_DRAWS, _FEWEST_DRAWS, _DRAWN_ROWS = 200, 8, 1_000_000


def effort_of(names: Sequence[str], specs: Sequence[LearnerSpec], baseline: str | None) -> Integers:
    """How much each model takes to run and explain. The one that is in use takes none."""
    kinds = {spec.name: spec.kind for spec in specs if spec.kind in _SIMPLEST_FIRST}
    effort = {name: _SIMPLEST_FIRST.index(kind) for name, kind in kinds.items()} | {baseline: -1}
    return np.array([effort.get(name, len(_SIMPLEST_FIRST)) for name in names])


def simplest_of_the_best(history: History, overall: Standing, effort: Integers) -> int:
    """A model ties with the leader if it is close, not clearly worse, and its chances as good."""
    leader = int(history.weighted_accuracy.argmax())
    lead = overall.lead_of(leader)
    close = np.flatnonzero((lead.mean <= _TIE_POINTS) & ~lead.is_above_zero())
    if not len(simpler := close[effort[close] < effort[leader]]):
        return leader
    most = _TIE_BRIER * _brier(history, leader)
    tied = [leader, *(j for j in simpler.tolist() if effort[j] < 0 or _brier(history, j) <= most)]
    return min(tied, key=lambda j: (effort[j], lead.mean[j]))


def accuracy_of_choosing(overall: Standing, chosen: int) -> float:
    """The best of many models is partly the luckiest, so its own figure is too high.

    The choice is made again on rows drawn with replacement, and scored on those left out, as in
    the bootstrap correction of Tsamardinos, Greasidou and Borboudakis (2018).
    """
    evidence, right, leader = overall.evidence, overall.right, int(overall.accuracy.argmax())
    units = np.arange(len(right)) if evidence.groups is None else evidence.groups
    distinct, unit_of_row = np.unique(units, return_inverse=True)
    rng, n = np.random.default_rng(0), len(distinct)
    shortfall = weight = 0.0
    for _ in range(int(np.clip(_DRAWN_ROWS // len(right), _FEWEST_DRAWS, _DRAWS))):
        drawn = np.bincount(rng.integers(n, size=n), minlength=n)[unit_of_row]
        scores = (evidence.weights * drawn).astype(right.dtype) @ right
        winners, left_out = np.isclose(scores, scores.max()), evidence.weights * (drawn == 0)
        shortfall += left_out @ (right[:, leader] - right[:, winners].mean(axis=1))
        weight += left_out.sum()
    corrected = overall.accuracy[leader] - max(0.0, shortfall / (weight or 1))
    return float(min(corrected, overall.accuracy[chosen]))


def _brier(history: History, model: int) -> float:
    chances: Floats = history.probabilities[:, :, model]
    of_truth = chances[:, np.arange(len(history.y)), history.y]
    return float(((chances**2).sum(axis=-1) - 2 * of_truth + 1).mean())
