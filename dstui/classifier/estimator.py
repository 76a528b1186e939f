"""Dynamic selection as a scikit-learn classifier."""

import os
import warnings
from collections.abc import Iterable
from contextlib import closing
from dataclasses import replace
from typing import Any, Self, cast

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_consistent_length, check_is_fitted

from dstui.arguments import one_of
from dstui.arrays import Floats, Integers
from dstui.classifier.pool import FittedPool
from dstui.decide.decider import Decider
from dstui.decide.policy import Answers, Poll
from dstui.errors import DstuiError, listed
from dstui.folds import number_groups
from dstui.insight import records
from dstui.insight.insight import Insight
from dstui.insight.local_accuracy import effort_of
from dstui.learners.learner import Learner, pool_members
from dstui.learners.pools import for_text
from dstui.miss_costs import MissCosts, class_costs
from dstui.predictor.fetching import Fetch, Fetcher
from dstui.predictor.predictor import Predictor
from dstui.progress import on_standard_error
from dstui.selection.build.building import BuildContext, build_history
from dstui.selection.build.training import Training
from dstui.selection.patterns import named
from dstui.settings import ROUTE, RULES, VIEWS, BuildSettings, seed_from
from dstui.tables.coding import Coded, code
from dstui.tables.copies import copy_groups
from dstui.tables.frames import as_frame
from dstui.tables.inputs import checked_frame, checked_labels, few_rows, one_row_frame
from dstui.words import unstyled
from dstui.workers.choice import start_workers

_EXPLAINED = "prediction", "confidence", "support", "models", "match"


class DynamicSelectionClassifier(ClassifierMixin, BaseEstimator):
    """Relies on each model where it has been right (Merz, Dynamic Learning Bias Selection).

    Parameters
    ----------
    learners : str, Path or list of (str, estimator), default="default"
        A pool's name, a pool file, or named estimators. A bare estimator gets imputed, scaled
        and encoded columns; a Pipeline or a FrozenEstimator gets the raw ones.
    rule : {"dw", "ds", "sam", "cvm"}, default="dw"
        DS, SAM and CVM are the paper's. DW is our version of the weighting that it proposes.
        Once fitted, a model's name selects that model alone, and "route" a run's route.
    regions : {"patterns", "leaves", "auto"}, default="patterns"
        How DS matches a row with the history.
    n_folds : int, default=3
        The parts that the rows are dealt into, each held out in turn.
    n_repeats : int or "auto", default="auto"
        How often each row is held out. "auto" follows the pool and the table's size.
    sam_member : bool, default=False
        Whether the majority vote joins the pool as one more model.
    miss_costs : dict, "balanced" or None, default=None
        What getting a row of each class wrong costs; a class that is left out costs 1. `predict`
        is then the class of least expected cost, and DW's probabilities do not change.
    n_jobs : int or None, default=None
        Worker processes; None or 1 fits in this process. It never changes the numbers.
    random_state : int, RandomState or None, default=None
        Seeds the folds, and every learner that has no seed of its own.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The labels, sorted.
    learner_names_ : list of str
        The models, in order. A learner that failed is left out, with a warning.
    n_repeats_ : int
        How often each row was held out.
    responses_ : ndarray of shape (n_rows, n_models)
        The paper's matrix R: each fitted model's label for each training row.
    performance_ : ndarray of shape (n_rows, n_models)
        The paper's matrix P: in how many repeats each model got each held-out row right.

    Examples
    --------
    >>> from dstui import DynamicSelectionClassifier, read_table
    >>> table = read_table("penguins")
    >>> model = DynamicSelectionClassifier("quick", random_state=0).fit(table.X, table.y)
    >>> model.predict(table.X.head(2)).tolist()
    ['Adelie', 'Adelie']
    >>> list(model.explain(table.X))[:5]
    ['prediction', 'confidence', 'support', 'models', 'match']
    """

    _moved: Predictor | None = None  # a run's own, with the thresholds that its user has set

    def __init__(
        self,
        learners: Any = "default",
        *,
        rule: str = "dw",
        regions: str = "patterns",
        n_folds: int = 3,
        n_repeats: int | str = "auto",
        sam_member: bool = False,
        miss_costs: MissCosts = None,
        n_jobs: int | None = None,
        random_state: Any = None,
    ) -> None:
        self.learners = learners
        self.rule = rule
        self.regions = regions
        self.n_folds = n_folds
        self.n_repeats = n_repeats
        self.sam_member = sam_member
        self.miss_costs = miss_costs
        self.n_jobs = n_jobs
        self.random_state = random_state

    def fit(self, X: Any, y: Any, groups: Any = None) -> Self:
        """Build the history, and fit every learner on all rows.

        Parameters
        ----------
        X : DataFrame or array-like of shape (n_rows, n_columns)
            Numbers and text, with gaps or without.
        y : array-like of shape (n_rows,)
            The class labels.
        groups : array-like of shape (n_rows,), optional
            Rows with the same value are held out together, and count as one. By default, so are
            copies of a row.

        Returns
        -------
        self
        """
        frame = checked_frame(self, X, reset=True)
        classes, positions = checked_labels(frame, y)
        if groups is not None:
            check_consistent_length(frame, groups)
            groups = number_groups(pd.Series(np.ravel(groups)))
        coded = code(frame)
        groups = copy_groups(coded, positions) if groups is None else groups
        training = Training(coded, positions, classes, groups, _raw(X, frame))
        costs = class_costs(self.miss_costs, classes.tolist(), positions)
        members, pool_repeats = pool_members(self.learners)
        if taken := dict(self._pairs()).keys() & super().get_params(deep=False).keys():
            raise DstuiError(f"A learner is named {listed(taken)}, like a parameter. Rename it.")
        settings = self._settings(pool_repeats)
        if isinstance(self.learners, str | os.PathLike):
            members = for_text(cast(Any, members), *coded.schema.texts_and_others(), embed=False)
        learners = [Learner.made(member, len(frame)) for member in members]
        with closing(start_workers(None if self.n_jobs == 1 else self.n_jobs)) as workers:
            built = build_history(training, learners, settings, BuildContext(workers))
        for note in built.details + built.warnings:
            warnings.warn(unstyled(note), stacklevel=2)
        decider = Decider.of(built.history, self.regions).under(costs)
        decider.policy(self.rule)  # learned now, so that the first prediction is not slow
        effort = effort_of(built.history.names, [kept.spec for kept in built.learners])
        insight = Insight(training, decider, settings.seed, effort)
        self._fitted: FittedPool | Predictor = FittedPool(insight, built.preparation, built.models)
        self._fitted_on_raw = True
        return self

    @property
    def classes_(self) -> NDArray[Any]:
        fitted = self._fitted
        return np.asarray(
            (fitted if isinstance(fitted, Predictor) else self._insight.training).classes
        )

    @property
    def learner_names_(self) -> list[str]:
        fitted = self._fitted
        return list((fitted if isinstance(fitted, Predictor) else self._insight.history).names)

    @property
    def n_repeats_(self) -> int:
        return self._pool.decider.history.n_repeats

    @property
    def responses_(self) -> NDArray[Any]:
        responses = self._pool.decider.history.responses
        assert responses is not None
        return np.asarray(named(self.classes_, responses))

    @property
    def performance_(self) -> Integers:
        return self._pool.decider.history.performance.astype(np.int64)

    def predict(self, X: Any) -> NDArray[Any]:
        """The likeliest class of each row or, with `miss_costs`, that of least expected cost.

        Parameters
        ----------
        X : DataFrame or array-like of shape (n_rows, n_columns)
            Named columns are matched by name, here and in the other methods. A dict is one row.

        Returns
        -------
        ndarray of shape (n_rows,)
        """
        classes = self._answer(X, self.rule)[0].classes
        return self.classes_[classes]

    def predict_proba(self, X: Any) -> Floats:
        """The chance of each class, by the rule.

        Returns
        -------
        ndarray of shape (n_rows, n_classes)
        """
        return self._answer(X, self.rule)[0].chances

    def poll(self, X: Any) -> NDArray[Any]:
        """Each model's label for each row, or None where it declined.

        Returns
        -------
        ndarray of shape (n_rows, n_models)
        """
        answers = self._answer(X, "dw")[1].answers
        return np.asarray(named(self.classes_, answers))

    def local_accuracy(self, X: Any) -> Floats:
        """Each model's expected accuracy on each row, weighted by `miss_costs` if there are any.

        Returns
        -------
        ndarray of shape (n_rows, n_models)
        """
        answers = self._answer(X, "dw")[1].answers
        return self._pool.decider.held_out.local_accuracy(answers)

    def predict_by_rule(self, X: Any) -> pd.DataFrame:
        """Every rule's labels, from asking the models once.

        Returns
        -------
        DataFrame
            The columns ``dw``, ``ds``, ``sam`` and ``cvm``.
        """
        poll, labels = self._answer(X, "dw")[1], {}
        for predictor in map(self._predictor, RULES):
            answers = predictor.settled(predictor.policy.decide(poll))
            labels[predictor.rule] = self.classes_[answers.classes]
        return _indexed_like(X, pd.DataFrame(labels))

    def explain(self, X: Any) -> pd.DataFrame:
        """Each row's prediction, with the reasons for it.

        Returns
        -------
        DataFrame
            ``prediction``; ``confidence``, the chance that it is right; ``support``, the training
            rows that got the same answers; the ``models`` that decided; and ``match``, which is
            "nearest" if no training row got those very answers, and else "exact".
        """
        has_history = not isinstance(getattr(self, "_fitted", None), Predictor)
        answers, poll, _ = self._answer(X, self.rule, everyone=has_history)
        if has_history and answers.asked is None:
            answers = self._pool.decider.supported(answers, poll)
        found = records.answer_columns(self.classes_, self.learner_names_, answers)
        return _indexed_like(X, pd.DataFrame(dict.fromkeys(_EXPLAINED) | found))

    def route(self, X: Any, fetch: Fetch | None = None) -> pd.DataFrame:
        """Answer each row from as few priced sources as it needs. For a run that has prices.

        Parameters
        ----------
        X : DataFrame
            A priced column, or a priced model's answer, may be empty or absent.
        fetch : callable, optional
            ``fetch(name, rows)`` is called for just the rows of X that need the source `name`. It
            returns their values in order: one column, or a DataFrame of the source's columns.

        Returns
        -------
        DataFrame
            The ``prediction`` and its ``confidence``, the sources ``asked``, what they cost
            (``spent``), and the ``next`` to get, or None. If a source failed for a row, ``error``
            says why, and the row has gone on to the best of the others. Under a promise,
            ``to_person`` marks the rows to hand over.

        Raises
        ------
        KeyboardInterrupt
            On Ctrl+C while fetching. Its ``rows`` are X with all that was fetched, to go on from.
        """
        has_promise = self._moved and self._moved.promise
        answers = self._answer(X, self.rule if has_promise else ROUTE, fetch)[0]
        if answers.asked is None:  # nothing has a price but, perhaps, the person
            nothing, asked = np.full(len(answers), None), [list[str]() for _ in range(len(answers))]
            spent = np.zeros(len(answers)) if answers.spent is None else answers.spent
            answers = replace(answers, asked=asked, spent=spent, next=nothing, error=nothing)
        found = records.answer_columns(
            self.classes_, (), replace(answers, say=None, support=None, exact=None)
        )
        return _indexed_like(X, pd.DataFrame(found, copy=False))

    def broad_regions(self) -> pd.DataFrame:
        """About a dozen kinds of row, by how the models' answers agree, and how each fares there.

        Returns
        -------
        DataFrame
            A row for each region: its ``description``, its ``rows``, whether it is ``disputed``,
            its ``best`` model, and each model's held-out ``local_accuracy`` with its 95%
            ``intervals``. With `miss_costs`, rows are weighted by their cost.

        Examples
        --------
        >>> from dstui import DynamicSelectionClassifier, read_table
        >>> table = read_table("voting")
        >>> model = DynamicSelectionClassifier("quick", random_state=0).fit(table.X, table.y)
        >>> model.broad_regions()["description"][0]
        'all say democrat'
        """
        return pd.DataFrame(records.broad_records(self._insight), columns=records.BROAD_KEYS)

    def segments(self, where: str | Iterable[str] = ()) -> pd.DataFrame:
        """Conditions on the columns under which the models fare unusually, and your own.

        Parameters
        ----------
        where : str or list of str, optional
            Conditions such as ``"island = Dream and bill_length_mm > 45"``. They come last, with
            the kind "asked". An array's columns are named x0, x1 and so on.

        Returns
        -------
        DataFrame
            A row for each segment: its ``kind`` ("weak", "overconfident", "blind_spot",
            "specialist" or "asked"), the ``model`` that it is about, ``where`` it is, its ``rows``,
            and each model's ``local_accuracy`` with its 95% ``intervals``, on rows that did not
            help to find it. ``expected_accuracy`` is what that model's confidence promised there,
            and ``overconfident`` says if it clearly did worse.

        Examples
        --------
        >>> from dstui import DynamicSelectionClassifier, read_table
        >>> table = read_table("penguins")
        >>> model = DynamicSelectionClassifier("quick", random_state=0).fit(table.X, table.y)
        >>> model.segments("island = dream")[["kind", "where", "rows"]].iloc[-1].tolist()
        ['asked', 'island = Dream', np.int64(124)]
        """
        asked = [where] if isinstance(where, str) else list(where)
        found = records.segment_records(self._insight, map(self._insight.ask, asked))
        return pd.DataFrame(found, columns=records.SEGMENT_KEYS)

    def exact_regions(self, view: str = "held-out") -> pd.DataFrame:
        """The paper's regions: one for each pattern of the models' answers, largest first.

        Parameters
        ----------
        view : {"held-out", "paper"}, default="held-out"
            The paper's figures are optimistic; the held-out view's hold on new rows.

        Returns
        -------
        DataFrame
            Each region's ``pattern`` of labels, its ``rows``, the class to choose (``choice``),
            the ``accuracy`` of that with its 95% ``interval``, and each ``local_accuracy``.
        """
        return pd.DataFrame(records.exact_records(self._insight, one_of("view", view, VIEWS)))

    def locate(self, X: Any) -> pd.DataFrame:
        """Where each row falls.

        Returns
        -------
        DataFrame
            ``broad_region`` is a row number of `broad_regions`, and ``segments`` a list of row
            numbers of `segments`.
        """
        answers = self._insight.described(*self._answer(X, "dw"))
        found = {"broad_region": answers.regions, "segments": answers.segments}
        return _indexed_like(X, pd.DataFrame(found))

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """The parameters. With `deep`, also each named learner's, as ``name__parameter``."""
        params: dict[str, Any] = super().get_params(deep=False)
        for name, estimator in self._pairs() if deep else ():
            params[name] = estimator
            for key, value in getattr(estimator, "get_params", dict)().items():
                params[f"{name}__{key}"] = value
        return params

    def set_params(self, **params: Any) -> Self:
        """Set parameters. A learner's name replaces that learner.

        `rule` and `miss_costs` take effect at once, with nothing fitted again.
        """
        self.learners = params.pop("learners", self.learners)
        if params.keys() & dict(self._pairs()):
            self.learners = [(name, params.pop(name, old)) for name, old in self._pairs()]
        super().set_params(**params)
        if "miss_costs" in params and self.__sklearn_is_fitted__():
            self._fitted = self._pool.under(self.miss_costs)
        return self

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "_fitted")

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = tags.input_tags.sparse = True
        return tags

    def _pairs(self) -> list[tuple[str, Any]]:
        items = self.learners if isinstance(self.learners, list | tuple) else ()
        return [(p[0], p[1]) for p in items if isinstance(p, list | tuple) and len(p) == 2]

    @property
    def _pool(self) -> FittedPool:
        if isinstance(self._fitted, Predictor):
            raise DstuiError("An export only predicts. For this, open the run that it came from.")
        return self._fitted

    @property
    def _insight(self) -> Insight:
        if not self.__sklearn_is_fitted__():
            check_is_fitted(self)
        return self._pool.insight

    def _predictor(self, rule: str) -> Predictor:
        fitted = getattr(self, "_fitted", None) or check_is_fitted(self)
        if isinstance(fitted, Predictor) and fitted.rule == rule:
            return fitted
        predictor, moved = self._pool.predictor(rule), self._moved
        return (
            moved
            if moved and moved.rule == rule and moved.poller is predictor.poller
            else predictor
        )

    def _answer(
        self, X: Any, rule: str, fetch: Fetch | None = None, *, everyone: bool = False
    ) -> tuple[Answers, Poll, Coded]:
        predictor = self._predictor(rule)
        intake, X = predictor.intake, one_row_frame(X) if fetch else X
        few = None if predictor.takes_raw else few_rows(X, intake.priced)
        rows, frame = few and intake.of_plain(few), None
        if not rows or fetch:
            frame = as_frame(one_row_frame(X))
            if not isinstance(frame, pd.DataFrame) and intake.priced:
                frame = checked_frame(self, X, reset=False).set_axis(intake.schema.names, axis=1)
            if intake.priced:
                frame = frame.assign(**{n: np.nan for n in intake.priced if n not in frame})
        if not rows:
            checked = checked_frame(self, frame, reset=False)
            rows = intake.of_frame(checked)
            rows = replace(rows, raw=_raw(frame, checked)) if self._fitted_on_raw else rows
        for note in (*rows.warnings, *predictor.warnings(rows.coded)):
            warnings.warn(unstyled(note), stacklevel=3)
        fetcher = Fetcher(fetch, frame, intake, on_standard_error()) if fetch else None
        return *predictor.answer(rows, fetcher, everyone=everyone), rows.coded

    def _settings(self, pool_repeats: int | None) -> BuildSettings:
        repeats: Any = pool_repeats if self.n_repeats == "auto" else self.n_repeats
        return BuildSettings(
            self.n_folds,
            repeats,
            regions=self.regions,
            rule=self.rule,
            sam_member=self.sam_member,
            seed=seed_from(self.random_state),
        )


def wrapped(
    predictor: Predictor, pool: FittedPool | None = None, **parameters: Any
) -> DynamicSelectionClassifier:
    """A run's classifier or, without a pool, an export's."""
    classifier = DynamicSelectionClassifier(rule=predictor.rule, **parameters)
    names = predictor.intake.schema.names
    classifier.feature_names_in_, classifier.n_features_in_ = np.array(names, object), len(names)
    classifier._fitted, classifier._moved = pool or predictor, predictor
    classifier._fitted_on_raw = False
    return classifier


def _raw(X: Any, frame: pd.DataFrame) -> Any:
    return frame if isinstance(as_frame(X), pd.DataFrame) else frame.to_numpy()


def _indexed_like(X: Any, frame: pd.DataFrame) -> pd.DataFrame:
    return frame.set_axis(X.index) if isinstance(X, pd.DataFrame) else frame
