"""How every model fares on one set of rows, and the one model to name."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from dstui.arrays import Floats, Integers, Mask
from dstui.evidence import Estimate, Evidence, wilson
from dstui.learners.pools import LearnerSpec
from dstui.selection.history import History

_FEWEST_ASKED = 5


@dataclass(frozen=True, eq=False)
class LocalAccuracy:
    """`right` is rows × models: how often each got each row right while it was held out.

    With a `prior`, accuracies are pulled towards it by `prior_rows` rows, so that the best of many
    models in a thin region is not just the luckiest. `row_worth` is what a row counts for in
    an interval. Where a model was not `asked`, its answer is imputed, and is no evidence.
    """

    right: Floats
    evidence: Evidence
    prior: Floats | None = None
    prior_rows: float = 0.0
    row_worth: float = 1.0
    asked: Mask | None = None

    @classmethod
    def of(cls, history: History, rows: Integers | Mask | slice = slice(None)) -> "LocalAccuracy":
        right = history.performance[rows] / np.float32(history.n_repeats)
        asked = None if history.asked is None else history.asked[rows]
        return cls(right, history.evidence.rows(rows), asked=asked)

    @cached_property
    def heard(self) -> Floats:
        """The share of these rows that each model was asked about."""
        if self.asked is None or not len(self):
            return np.ones(self.right.shape[1])
        return np.asarray(self.asked.mean(axis=0).clip(1e-9))

    @property
    def shown(self) -> Floats:
        """The accuracies, with NaN for a model that was hardly asked here."""
        return np.where(
            self.heard * len(self) < min(_FEWEST_ASKED, len(self) / 2), np.nan, self.accuracy
        )

    def __len__(self) -> int:
        return len(self.right)

    @cached_property
    def accuracy(self) -> Floats:
        seen, units = self.evidence.mean(self.right).clip(0, 1), self.evidence.units
        if self.prior is None:
            return np.asarray(seen)
        return np.asarray((seen * units + self.prior * self.prior_rows) / (units + self.prior_rows))

    @cached_property
    def intervals(self) -> Floats:
        """Models × 2."""
        rows = self.evidence.effective_rows(self.right)
        return np.column_stack(wilson(self.accuracy, rows * self.row_worth * self.heard))

    def order(self, overall: Floats) -> Integers:
        """The models from best to worst here. A tie goes to the better one overall."""
        return np.lexsort((-overall, -np.nan_to_num(self.shown, nan=-1).round(12)))

    def lead_of(self, model: int) -> Estimate:
        """How far it is ahead of each model, paired by row."""
        lead = self.evidence.estimate(self.right[:, [model]] - self.right)
        return replace(lead, error=lead.error / np.sqrt(np.minimum(self.heard, self.heard[model])))

    def lead_over(self, model: int, other: int) -> Estimate:
        lead = self.evidence.estimate(self.right[:, model] - self.right[:, other])
        return replace(lead, error=lead.error / np.sqrt(self.heard[[model, other]].min()))

    def clearly_behind(self, model: int, comparisons: int = 1) -> Mask:
        """The models that it beats here, allowing for luck among all pairs that were compared."""
        n = len({column.tobytes() for column in self.right.T})  # models that always agree are one
        doubt = 0.05 / (comparisons * max(1, n * (n - 1)))
        ahead = self.lead_of(model).is_above_zero(doubt)
        return np.asarray(ahead & (self.accuracy < self.accuracy[model]))


_SIMPLEST_FIRST = (
    *("gini_tree", "entropy_tree", "rule_list", "logistic", "lda", "naive_bayes"),
    *("word_logistic", "word_svm", "word_bayes", "encoder_logistic", "encoder_lda"),
    *("spline_logistic", "oblique_tree", "class_mixture", "hybrid_tree", "knn", "vdm_neighbours"),
    *("boosting", "random_forest", "extra_trees", "kernel_ridge", "svm", "neural_network"),
)
SHIPPING_LEVEL = 0.015
"""The chance of replacing the model in use by one of its equals. Several challengers share it."""
_TIE_POINTS = 0.01
_TIE_BRIER = 1.03
_DRAWS, _FEWEST_DRAWS, _DRAWN_ROWS = 200, 8, 1_000_000


def effort_of(names: Sequence[str], specs: Sequence[LearnerSpec]) -> Integers:
    """How much each model takes to run and explain."""
    kinds = {spec.name: spec.kind for spec in specs if spec.kind in _SIMPLEST_FIRST}
    effort = {name: _SIMPLEST_FIRST.index(kind) for name, kind in kinds.items()}
    return np.array([effort.get(name, len(_SIMPLEST_FIRST)) for name in names])


def model_to_use(
    history: History, overall: LocalAccuracy, effort: Integers, baseline: int | None
) -> int:
    """The one in use, unless others clearly beat it. Of those, the simplest that ties for best.

    A model ties with the leader if it is close, not clearly worse, and its chances are as good.
    """
    eligible = history.eligible
    if baseline is not None and eligible[baseline]:
        lead = overall.lead_of(baseline)
        gains = replace(lead, mean=-lead.mean)
        eligible = eligible & gains.is_above_zero(SHIPPING_LEVEL / max(1, eligible.sum() - 1))
        if not eligible.any():
            return baseline
    leader = int(np.where(eligible, history.weighted_accuracy, -1).argmax())
    lead = overall.lead_of(leader)
    close = eligible & (lead.mean <= _TIE_POINTS) & ~lead.is_above_zero()
    simpler = np.flatnonzero(close & (effort < effort[leader])).tolist()
    tied = [j for j in simpler if _brier(history, j) <= _TIE_BRIER * _brier(history, leader)]
    return min([leader, *tied], key=lambda j: (effort[j], lead.mean[j]))


def accuracy_of_choosing(overall: LocalAccuracy, chosen: int) -> float:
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
