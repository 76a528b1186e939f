"""Probabilistic bias evaluation as a scikit-learn feature selector."""

import warnings
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from numbers import Integral
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator
from sklearn.feature_selection import SelectorMixin
from sklearn.utils import Tags, check_random_state
from sklearn.utils.validation import check_is_fitted

from dstui.arrays import Floats, Mask
from dstui.errors import DstuiError
from dstui.folds import number_groups
from dstui.miss_costs import MissCosts, class_costs
from dstui.pbe.knowledge import read_knowledge
from dstui.pbe.ranker import Ranker
from dstui.pbe.results import subset_name
from dstui.pbe.settings import RankSettings
from dstui.prices import read_prices
from dstui.stakes import Stakes
from dstui.tables.coding import code
from dstui.tables.copies import copy_groups
from dstui.tables.frames import as_frame
from dstui.tables.inputs import checked_frame, checked_labels


class BiasSelector(SelectorMixin, BaseEstimator):
    """Keeps the columns that are worth learning from, given how many examples there will be.

    Parameters
    ----------
    gamma : float, optional
        The discount on later predictions. 1 / (1 - gamma) is about the number of examples, so
        0.99 means 100. By default there are as many examples as X has rows.
    curve : {"smooth", "step"}, default="smooth"
        The learning curve: ours, or desJardins' Equation 9.
    c : float, "auto" or None, default=None
        Examples needed for each combination of values (Equation 8). "auto" fits it, and None takes
        the knowledge file's, or else 1. It changes only the step curve's values.
    top : int, default=10
        How many subsets to list.
    horizon : int, optional
        In place of gamma: the first so many predictions count alike.
    predict_at : int, optional
        In place of gamma: one prediction, after so many examples.
    require : sequence of str, default=()
        Columns in every subset. An array's columns are named x0, x1 and so on.
    forbid : sequence of str, default=()
        Columns in no subset.
    evaluate : sequence of sequences of str, default=()
        Subsets of your own, listed in `subsets_` whatever their place.
    costs : mapping, str or Path, optional
        Each column's cost, or a TOML file of them. Columns that come together are paid for once:
        ``{"blood test": {"columns": ["chol", "fbs"], "cost": 10}}``.
    budget : float, optional
        The most that a subset may cost.
    knowledge : str or Path, optional
        A TOML file of uniformities, blended with the table's.
    measure : bool, default=False
        If true, keep the smallest or cheapest set with which a real model is not clearly worse on
        held-out rows. Use this before a real model. If false, keep the subset that a simple
        learner, which remembers each combination of values, learns fastest.
    miss_costs : mapping or "balanced", optional
        What getting a row of each class wrong costs. Any other class costs 1.
    random_state : int, RandomState or None, default=None
        Seeds the folds, and the sample of a large table.

    Attributes
    ----------
    support_ : ndarray of bool
        Which columns are kept.
    subsets_ : DataFrame
        The ranked subsets, with no columns and all columns for reference, best first.
    by_size_ : DataFrame
        With `measure`: the best set of each size, with its `skill` and `interval`.
    ranking_ : Ranking
        The whole result, with the verdicts, crossovers and warnings.
    n_features_in_ : int
        The number of columns seen in `fit`.
    feature_names_in_ : ndarray of str
        Their names, if X had any.

    Examples
    --------
    >>> from dstui import BiasSelector, read_table
    >>> votes = read_table("voting")
    >>> BiasSelector(random_state=0).fit(votes.X, votes.y).get_feature_names_out().tolist()
    ['physician_fee_freeze']
    """

    def __init__(
        self,
        *,
        gamma: float | None = None,
        curve: str = "smooth",
        c: float | str | None = None,
        top: int = 10,
        horizon: int | None = None,
        predict_at: int | None = None,
        require: Sequence[str] = (),
        forbid: Sequence[str] = (),
        evaluate: Sequence[Sequence[str]] = (),
        costs: Mapping[str, Any] | str | Path | None = None,
        budget: float | None = None,
        knowledge: str | Path | None = None,
        measure: bool = False,
        miss_costs: MissCosts = None,
        random_state: int | np.random.RandomState | None = None,
    ) -> None:
        self.gamma = gamma
        self.curve = curve
        self.c = c
        self.top = top
        self.horizon = horizon
        self.predict_at = predict_at
        self.require = require
        self.forbid = forbid
        self.evaluate = evaluate
        self.costs = costs
        self.budget = budget
        self.knowledge = knowledge
        self.measure = measure
        self.miss_costs = miss_costs
        self.random_state = random_state

    def fit(self, X: Any, y: Any, groups: Any = None, times: Any = None) -> Self:
        """Rank the subsets, and choose one.

        Parameters
        ----------
        X : DataFrame or array of shape (rows, columns)
            Numbers, categories and gaps, as they are.
        y : array of shape (rows,)
            Each row's class.
        groups : array of shape (rows,), optional
            Rows with the same label are held out together, and count as one in every test.
            Without groups or times, so are the copies of a row.
        times : array of shape (rows,), optional
            Numbers or dates. Whatever is held out then follows what is learned from.

        Returns
        -------
        self : BiasSelector
        """
        settings = self._settings()
        frame = checked_frame(self, X, reset=True)
        labels, positions = checked_labels(frame, y)
        table = code(frame)
        units = None if groups is None else number_groups(pd.Series(np.ravel(groups)))
        if groups is None and times is None:
            units = copy_groups(table, positions)
        ranker = Ranker(
            table,
            positions,
            knowledge=None if self.knowledge is None else read_knowledge(self.knowledge),
            stakes=Stakes(
                class_costs(self.miss_costs, labels.tolist(), positions),
                units,
                None if times is None else _moments(times),
            ),
        )
        self.ranking_ = ranker.rank(settings)
        if self.measure:
            self.ranking_ = ranker.measure(self.ranking_)
        self.subsets_ = pd.DataFrame([asdict(subset) for subset in self.ranking_.subsets])
        if measured := self.ranking_.measured:
            self.by_size_ = pd.DataFrame([asdict(chosen) for chosen in measured.by_size])
            best = measured.advised.attributes or measured.by_size[0].attributes
            in_vain = not measured.has_skill
        else:
            best, in_vain = self.ranking_.pick.attributes, not self.ranking_.subsets[0].attributes
        self.support_ = np.array([name in best for name in table.schema.names])
        if in_vain and not settings.require:
            warnings.warn(
                "No subset is worth more than no columns. "
                f"Selecting the best that has a column: {subset_name(best)}.",
                stacklevel=2,
            )
        return self

    def transform(self, X: Any) -> Any:
        """Keep the selected columns.

        Parameters
        ----------
        X : DataFrame or array of shape (rows, columns)
            The columns seen in `fit`.

        Returns
        -------
        DataFrame or array of shape (rows, selected columns)
            A DataFrame stays one, so that its columns keep their types.
        """
        check_is_fitted(self)
        frame = checked_frame(self, X, reset=False)
        selected = frame.iloc[:, self.support_]
        if isinstance(as_frame(X), pd.DataFrame):
            return selected
        return X[:, self.support_] if isinstance(X, np.ndarray) else selected.to_numpy(copy=True)

    def _get_support_mask(self) -> Mask:
        check_is_fitted(self)
        return self.support_

    def _settings(self) -> RankSettings:
        options = self.get_params()
        del options["knowledge"], options["measure"], options["miss_costs"]
        seed = options.pop("random_state")
        if not isinstance(seed, Integral):
            seed = check_random_state(seed).randint(2**31 - 1)
        if isinstance(self.costs, str | Path):
            options["costs"] = read_prices(self.costs)
        return RankSettings(**options, seed=seed)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        tags.input_tags.allow_nan = tags.input_tags.string = tags.input_tags.sparse = True
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags


def _moments(times: Any) -> Floats:
    moments = code(pd.DataFrame({"times": np.ravel(times)}).infer_objects())
    if moments.schema.kinds[0] not in ("numeric", "date") or np.isnan(moments.values).any():
        raise DstuiError("times has text or gaps. Give a number or a datetime for each row.")
    return moments.values[:, 0]
