"""The learners of earlier releases, with which the runs that they saved are fitted again.

A run lists all the parameters that its release had, so no default of today's reaches it.
"""

from collections.abc import Callable
from dataclasses import replace
from pkgutil import resolve_name

from sklearn.frozen import FrozenEstimator

from dstui.learners.boosting import BoostedTrees, with_shares
from dstui.learners.coded_classifier import CodedClassifier
from dstui.learners.learner import Chooser, Learner
from dstui.learners.model import Model
from dstui.learners.pools import LearnerSpec
from dstui.learners.prepare import Inputs, medians_of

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


def mend_model(version: int, model: Model, training: Callable[[], Inputs]) -> Model:
    """Up to format 3, these made anything of a gap in a column that had none."""
    fitted = model.estimator
    is_unfilled = isinstance(fitted, BoostedTrees) and not hasattr(fitted, "medians_")
    if version <= 3 and (is_unfilled or isinstance(fitted, CodedClassifier)):
        X = with_shares(training().form(model.view, model.columns), getattr(fitted, "shares_", ()))
        fitted.medians_ = medians_of(X, fitted.nominal, 1)
    return model
