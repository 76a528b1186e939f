"""Dynamic selection as a scikit-learn classifier."""

import warnings
from contextlib import closing
from numbers import Integral
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags, check_random_state
from sklearn.utils.validation import check_consistent_length, check_is_fitted

from dstui.arrays import Floats
from dstui.checks import one_of
from dstui.errors import DstuiError, listed
from dstui.folds import number_groups
from dstui.learners.learner import Learner, pool_members
from dstui.learners.model import Model
from dstui.learners.prepare import Inputs, Preparation
from dstui.selection.build.building import BuildContext, build_history
from dstui.selection.build.training import Training
from dstui.selection.polling import deciders, poll_models
from dstui.selection.rules import Poll, Rules
from dstui.settings import MAX_SEED, RULES, BuildSettings
from dstui.tables.coding import code
from dstui.tables.inputs import checked_frame, checked_labels
from dstui.workers.choice import start_workers


class DynamicSelectionClassifier(ClassifierMixin, BaseEstimator):
    """Relies on each model where it has been right (Merz, Dynamic Learning Bias Selection).

    Parameters
    ----------
    learners : a pool's name, a pool file, or a list of (name, estimator)
        A bare estimator gets imputed, scaled, encoded columns; a Pipeline gets the raw ones.
    rule : "dw", "ds", "sam" or "cvm"
        DS, SAM and CVM are the paper's. DW is our version of the weighting that it proposes.
    regions : "patterns", "leaves" or "auto"
        How DS matches a row with the history.
    n_folds, n_repeats : the history's v and k. "auto" follows the pool and the table's size.
    sam_member : whether the majority vote joins the pool as one more model.
    n_jobs : worker processes; None or 1 fits in this process. It never changes the numbers.
    random_state : seeds the folds, and every learner that has no seed of its own.

    Attributes
    ----------
    learner_names_ : the models' order. A learner that failed is left out, with a warning.
    responses_, performance_ : the paper's matrices: labels, and counts out of `n_repeats_`.
    """

    def __init__(
        self,
        learners: Any = "default",
        *,
        rule: str = "dw",
        regions: str = "patterns",
        n_folds: int = 3,
        n_repeats: int | str = "auto",
        sam_member: bool = False,
        n_jobs: int | None = None,
        random_state: Any = None,
    ) -> None:
        self.learners = learners
        self.rule = rule
        self.regions = regions
        self.n_folds = n_folds
        self.n_repeats = n_repeats
        self.sam_member = sam_member
        self.n_jobs = n_jobs
        self.random_state = random_state

    def fit(self, X: Any, y: Any, groups: Any = None) -> Self:
        """Build the history. Rows with the same value in `groups` stay in one fold."""
        frame = checked_frame(self, X, reset=True)
        classes, positions = checked_labels(frame, y)
        if groups is not None:
            check_consistent_length(frame, groups)
            groups = number_groups(pd.Series(np.ravel(groups)))
        training = Training(code(frame), positions, classes, groups, _raw(X, frame))
        members, pool_repeats = pool_members(self.learners)
        if taken := dict(self._pairs()).keys() & super().get_params(deep=False).keys():
            raise DstuiError(f"A learner is named {listed(taken)}, like a parameter. Rename it.")
        settings = self._settings(pool_repeats)
        learners = [Learner.made(member, len(frame)) for member in members]
        with closing(start_workers(None if self.n_jobs == 1 else self.n_jobs)) as workers:
            built = build_history(training, learners, settings, BuildContext(workers))
        for note in built.warnings:
            warnings.warn(note, stacklevel=2)
        return self._adopt(training, Rules(built.history, self.regions), built.models)

    def predict(self, X: Any) -> NDArray[Any]:
        probabilities = self.predict_proba(X)
        return self.classes_[probabilities.argmax(axis=1)]

    def predict_proba(self, X: Any) -> Floats:
        """DW's probabilities, or for the other rules the deciding models' vote shares."""
        poll = self._poll(X)
        return self._rules.decide(poll, self.rule).probabilities

    def poll(self, X: Any) -> NDArray[Any]:
        """Each model's label for each row: rows × models."""
        answers = self._poll(X).answers
        return self.classes_[answers]

    def local_accuracy(self, X: Any) -> Floats:
        """Each model's expected accuracy on each row, in the held-out view: rows × models."""
        answers = self._poll(X).answers
        return self._rules.held_out.local_accuracy(answers)

    def predict_by_rule(self, X: Any) -> pd.DataFrame:
        """A column of labels for each rule, from one poll."""
        poll = self._poll(X)
        labels = {rule: self.classes_[self._rules.decide(poll, rule).classes] for rule in RULES}
        return pd.DataFrame(labels, index=_index(X))

    def explain(self, X: Any) -> pd.DataFrame:
        """Each row's prediction, confidence, support, deciding models, and match.

        `match` is "exact" if the history has the row's pattern, and else "nearest".
        """
        poll = self._poll(X)
        decision = self._rules.decide(poll, self.rule)
        support, exact = self._rules.support(poll, self.rule)
        columns = {
            "prediction": self.classes_[decision.classes],
            "confidence": self._rules.confidence(poll, self.rule, decision),
            "support": support,
            "models": deciders(decision.weights, self.learner_names_),
            "match": np.where(exact, "exact", "nearest"),
        }
        return pd.DataFrame(columns, index=_index(X))

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        params: dict[str, Any] = super().get_params(deep=False)
        for name, estimator in self._pairs() if deep else ():
            params[name] = estimator
            for key, value in getattr(estimator, "get_params", dict)().items():
                params[f"{name}__{key}"] = value
        return params

    def set_params(self, **params: Any) -> Self:
        self.learners = params.pop("learners", self.learners)
        if params.keys() & dict(self._pairs()):
            self.learners = [(name, params.pop(name, old)) for name, old in self._pairs()]
        super().set_params(**params)
        return self

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = True
        return tags

    def _pairs(self) -> list[tuple[str, Any]]:
        items = self.learners if isinstance(self.learners, list | tuple) else ()
        return [(p[0], p[1]) for p in items if isinstance(p, list | tuple) and len(p) == 2]

    def _settings(self, pool_repeats: int | None) -> BuildSettings:
        seed = self.random_state
        if not isinstance(seed, Integral):
            seed = check_random_state(seed).randint(MAX_SEED, dtype=np.int64)
        repeats: Any = pool_repeats if self.n_repeats == "auto" else self.n_repeats
        return BuildSettings(
            self.n_folds,
            repeats,
            regions=self.regions,
            rule=self.rule,
            sam_member=self.sam_member,
            seed=int(seed),
        )

    def _adopt(self, training: Training, rules: Rules, models: list[Model]) -> Self:
        """Become the fitted classifier of a build, whether made here or read from a file."""
        history = rules.history
        self._schema = training.coded.schema
        self._preparation = Preparation(training.coded)
        self._models = models
        self._rules = rules
        if self.rule == "dw":
            rules.weighting  # noqa: B018 - learned now, so that the first prediction is not slow
        self.classes_ = training.classes
        self.learner_names_ = list(history.names)
        self.n_repeats_ = history.n_repeats
        self.responses_ = training.classes[history.responses]
        self.performance_ = history.performance
        return self

    def _poll(self, X: Any) -> Poll:
        check_is_fitted(self, "classes_")
        one_of("rule", self.rule, RULES)
        frame = checked_frame(self, X, reset=False)
        inputs = Inputs(code(frame, self._schema), self._preparation, _raw(X, frame))
        return poll_models(self._models, inputs, self._rules)


def _raw(X: Any, frame: pd.DataFrame) -> Any:
    return frame if isinstance(X, pd.DataFrame) else frame.to_numpy()


def _index(X: Any) -> pd.Index | None:
    return X.index if isinstance(X, pd.DataFrame) else None
