"""The learners of earlier releases, with which the runs that they saved are fitted again.

A run lists all the parameters that its release had, so no default of today's reaches it.
"""

from collections.abc import Callable
from dataclasses import replace
from pkgutil import resolve_name

from sklearn.frozen import FrozenEstimator

from dstui.learners.boosting import BoostedTrees
from dstui.learners.class_shares import with_shares
from dstui.learners.learner import Chooser, Learner
from dstui.learners.lightgbm_trees import medians_of
from dstui.learners.model import Model
from dstui.learners.pools import LearnerSpec
from dstui.learners.prepare import Inputs

PATHS = {
    "random_forest": "sklearn.ensemble.RandomForestClassifier",
    "extra_trees": "sklearn.ensemble.ExtraTreesClassifier",
    "boosting": "sklearn.ensemble.HistGradientBoostingClassifier",
    "neural_network": "sklearn.neural_network.MLPClassifier",
}
_FIXED = {"neural_network": {"tol": 0.001}}
_CODED = {"vdm_neighbours", "rule_list", "class_mixture"}
# The parameters that came after release 0.2, with the values that do as it did.
_ADDED_SINCE: dict[str, dict[str, object]] = {
    "boosting": {"max_set_aside": 2**62, "class_shares": False},
    "neural_network": {"n_layers": 1},
}


def released_learner(
    version: int, member: LearnerSpec | Learner, n_rows: int, chooser: Chooser
) -> Learner:
    """The learner as the release that wrote this format `version` made it."""
    if version == 1 and isinstance(member, LearnerSpec) and (entry := member.entry):
        fixed = _FIXED.get(member.kind, {}) if member.kind in PATHS else entry.fixed
        estimator = resolve_name(PATHS.get(member.kind, entry.path))(**fixed, **member.params)
        view = "coded" if member.kind in _CODED else "prepared"
        return Learner(member, estimator, chooser if member.subset else None, view)
    if isinstance(member, LearnerSpec):
        member = replace(member, params={**_ADDED_SINCE.get(member.kind, {}), **member.params})
    learner = Learner.made(member, n_rows, chooser)
    if version == 1 and isinstance(learner.estimator, FrozenEstimator):
        return replace(learner, own_view="prepared")
    return learner


def mend_model(model: Model, training: Callable[[], Inputs]) -> None:
    """Up to release 0.3, boosting read a gap as 0 in a column that had none."""
    boosting = model.estimator
    if isinstance(boosting, BoostedTrees) and not hasattr(boosting, "medians_"):
        X = with_shares(training().form(model.view, model.columns), boosting.shares_)
        boosting.medians_ = medians_of(X, boosting.nominal, 1)
