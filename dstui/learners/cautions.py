"""Warnings about a pool's learners that can be given before any is fitted."""

from collections.abc import Iterable

from sklearn.frozen import FrozenEstimator

from dstui.errors import listed
from dstui.learners.learner import Learner
from dstui.words import styled

# As scikit-learn, LightGBM, XGBoost and CatBoost spell them.
_CLASS_WEIGHTS = {
    "class_weight",
    "class_weights",
    "auto_class_weights",
    "is_unbalance",
    "scale_pos_weight",
}


def learner_warnings(learners: Iterable[Learner]) -> list[str]:
    weighted = [learner.name for learner in learners if _has_class_weights(learner.estimator)]
    if not weighted:
        return []
    return [
        styled(
            "The class weights of {} will be undone, because DW recalibrates each model to the "
            "real class shares. To favour a class, use {--miss-cost LABEL=N} or {--miss-cost "
            "balanced} (miss_costs in Python).",
            listed(weighted),
        )
    ]


def _has_class_weights(estimator: object) -> bool:
    if isinstance(estimator, FrozenEstimator):
        estimator = estimator.estimator
    parameters: dict[str, object] = getattr(estimator, "get_params", dict)()
    return any(
        name.rpartition("__")[2] in _CLASS_WEIGHTS and not _is_even(value)
        for name, value in parameters.items()
    )


def _is_even(weights: object) -> bool:
    if isinstance(weights, bool) or weights is None:
        return not weights
    if isinstance(weights, int | float):
        return weights == 1
    return isinstance(weights, dict) and set(weights.values()) <= {1}
