"""Fitting one learner, and asking the fitted model."""

from copy import copy
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.special import softmax
from sklearn.base import clone
from sklearn.dummy import DummyClassifier
from sklearn.frozen import FrozenEstimator
from sklearn.pipeline import Pipeline

from dstui.arrays import Floats, Integers
from dstui.errors import DstuiError
from dstui.learners.catalogue import CATALOGUE
from dstui.learners.learner import Learner
from dstui.learners.prepare import Inputs, Preparation
from dstui.tables.schema import Schema

# These answer the class that they find likeliest, as ours do, so one call gives both.
_ANSWER_BY_PROBABILITY = {
    entry.path.rpartition(".")[2] for entry in CATALOGUE.values() if "sklearn" in entry.path
} - {"SVC"}
_ROUNDING = 1e-6


@dataclass(frozen=True, eq=False)
class Model:
    """A fitted estimator. It knows the class at `positions[i]` as `targets[i]`."""

    estimator: Any
    view: str
    columns: tuple[int, ...]
    targets: NDArray[Any]
    positions: Integers

    @cached_property
    def plain(self) -> "Model":
        """The same, in dstui's own form if it has one."""
        from dstui.learners.plain_forms import plain_form  # a run of imported models needs none

        return replace(self, estimator=plain_form(self.estimator)) if self.view != "raw" else self

    def values_read(self, preparation: Preparation, schema: Schema) -> set[tuple[int, int]]:
        """The nominal values that it tells apart, each by its column and its place there."""
        columns, fitted = self.columns or range(len(schema.names)), self.plain.estimator
        wide = preparation.widened(self.columns, len(schema.names))
        if trees := getattr(fitted, "trees_", None):
            whole = [wide[i] for i, _ in fitted.shares_]
            found = {(int(wide[i]), value) for i, value in trees.values}
        elif self.view not in ("coded", "raw"):
            whole, found = [], preparation.indicated(wide)
        else:
            whole, found = list(columns), set()
        sizes = {i: len(schema.categories[i] or ()) for i in whole if i < len(schema.names)}
        return found | {(int(i), value) for i, size in sizes.items() for value in range(size)}

    def ask(self, inputs: Inputs, n_classes: int) -> tuple[Integers, Floats]:
        """Each row's answer, and its probabilities: rows × classes."""
        X = self._columns_of(inputs)
        scores = self._scores(X)
        probabilities = np.zeros((len(X), n_classes), dtype=np.float32)
        if scores is None:
            answers = self._positions_of(self.estimator.predict(X))
            probabilities[np.arange(len(X)), answers] = 1
            return answers, probabilities
        known = self._positions_of(getattr(self.estimator, "classes_", self.targets))
        probabilities[:, known] = _checked(scores, (len(X), len(known)))
        if _answers_its_likeliest(self._final_step):
            return known[scores.argmax(axis=1)], probabilities
        return self._positions_of(self.estimator.predict(X)), probabilities

    def leaves(self, inputs: Inputs, answers: Integers) -> Integers:
        """The leaf or rule that answered each row. Other models have only their answers."""
        final = self._final_step
        if not hasattr(final, "apply") or hasattr(final, "estimators_"):
            return answers
        X = self._columns_of(inputs)
        if final is not self.estimator and len(self.estimator) > 1:
            X = self.estimator[:-1].transform(X)
        leaves = np.asarray(final.apply(X))
        return leaves if leaves.ndim == 1 else answers

    @property
    def _final_step(self) -> Any:
        return self.estimator[-1] if isinstance(self.estimator, Pipeline) else self.estimator

    def _columns_of(self, inputs: Inputs) -> Any:
        X = inputs.form(self.view, self.columns)
        if isinstance(self.estimator, FrozenEstimator) and isinstance(X, pd.DataFrame):
            # It may have been fitted on some of the table's columns, in its own order.
            return X[list(getattr(self.estimator, "feature_names_in_", X.columns))]
        return X

    def _scores(self, X: Any) -> Floats | None:
        if hasattr(self.estimator, "predict_proba"):
            return np.asarray(self.estimator.predict_proba(X))
        if not hasattr(self.estimator, "decision_function"):
            return None
        margins = np.asarray(self.estimator.decision_function(X))
        return softmax(np.c_[-margins, margins] if margins.ndim == 1 else margins, axis=1)

    def _positions_of(self, targets: Any) -> Integers:
        if np.array_equal(targets, self.targets):
            return self.positions
        found = pd.Index(self.targets).get_indexer(np.ravel(targets))
        if (found < 0).any():  # a model fitted elsewhere may know as 1 what a file spells "1"
            found = pd.Index(map(str, self.targets)).get_indexer(list(map(str, np.ravel(targets))))
        if (found < 0).any():
            raise ValueError(
                f"it answered '{np.ravel(targets)[found.argmin()]}', which is no class"
            )
        return self.positions[found]


def fit_model(
    learner: Learner,
    inputs: Inputs,
    y: Integers,
    classes: NDArray[Any],
    columns: tuple[int, ...],
    seed: int,
) -> Model:
    if learner.spec.max_rows and len(y) > learner.spec.max_rows:
        kept = _sample(y, learner.spec.max_rows, seed)
        inputs, y = inputs.rows(kept), y[kept]  # so that only these are prepared
    X = inputs.form(learner.view, columns)
    present, numbered = np.unique(y, return_inverse=True)
    if len(present) == 1 and not isinstance(learner.estimator, FrozenEstimator):
        # A tiny table can leave a fold with one class, which many learners refuse.
        constant = DummyClassifier().fit(np.zeros((len(y), 1)), numbered)
        return Model(constant, "coded", columns, np.arange(1), present)
    estimator = _seeded_copy(learner, seed)
    if learner.view == "coded":
        estimator.nominal = tuple(np.flatnonzero(inputs.nominal(columns)).tolist())
    if learner.spec.entry:
        _fit_to_few_rows(estimator, numbered)
    if learner.takes_labels:
        estimator.fit(X, classes[y])
        return Model(estimator, learner.view, columns, classes, np.arange(len(classes)))
    estimator.fit(X, numbered)
    return Model(estimator, learner.view, columns, np.arange(len(present)), present)


def _answers_its_likeliest(estimator: Any) -> bool:
    kind = type(estimator)
    is_ours = kind.__module__.startswith("dstui.")
    return (
        is_ours
        or kind.__name__ in _ANSWER_BY_PROBABILITY
        or getattr(estimator, "break_ties", False)
    )


def _checked(scores: Floats, shape: tuple[int, int]) -> Floats:
    if scores.shape != shape:
        raise DstuiError(
            f"its probabilities have the shape {scores.shape}, not {shape}: one for each row and "
            "class"
        )
    if scores.dtype.kind not in "fiub" or np.isnan(scores).any():
        raise DstuiError("its probabilities are not all numbers")
    for extreme in (scores.min(initial=0), scores.max(initial=0)):
        if not -_ROUNDING <= extreme <= 1 + _ROUNDING:
            raise DstuiError(f"it gave a probability of {extreme:.3g}, which is outside 0 to 1")
    if not scores.any(axis=1).all():
        raise DstuiError("its probabilities for a row are all 0")
    return scores.clip(0, 1)


def _seeded_copy(learner: Learner, seed: int) -> Any:
    """An unfitted copy, with a seed wherever the user left none."""
    if learner.spec.entry:  # cloning would take as long as fitting a small tree
        estimator = copy(learner.estimator)
        if hasattr(estimator, "random_state"):
            estimator.random_state = seed
        return estimator
    estimator = clone(learner.estimator, safe=False)
    for name, value in getattr(estimator, "get_params", dict)().items():
        if name.rpartition("__")[2] == "random_state" and value is None:
            estimator.set_params(**{name: seed})
    return estimator


def _fit_to_few_rows(estimator: Any, y: Integers) -> None:
    """Keep a small fold or a rare class from failing a catalogue learner."""
    if getattr(estimator, "n_neighbors", 0) > len(y):
        estimator.set_params(n_neighbors=len(y))
    # scikit-learn's booster cannot set aside a row of a class that has only one.
    if getattr(estimator, "early_stopping", False) == "auto" and np.bincount(y).min() < 2:
        estimator.set_params(early_stopping=False)


def _sample(y: Integers, size: int, seed: int) -> Integers:
    """Random rows, among them one of every class."""
    order = np.random.default_rng(seed).permutation(len(y))
    firsts = np.unique(y[order], return_index=True)[1]
    chosen = np.concatenate([order[firsts], np.delete(order, firsts)])
    return np.sort(chosen[: max(size, len(firsts))])
