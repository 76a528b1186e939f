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

from dstui.arrays import Mask
from dstui.pbe.knowledge import read_costs, read_knowledge
from dstui.pbe.ranker import Ranker
from dstui.pbe.results import subset_name
from dstui.pbe.settings import RankSettings
from dstui.tables.coding import code
from dstui.tables.inputs import checked_frame, checked_labels


class BiasSelector(SelectorMixin, BaseEstimator):
    """Keeps the columns that are worth learning from, given how many examples there will be.

    Parameters
    ----------
    gamma : the discount on later predictions; 1 / (1 - gamma) is about the number of examples.
    curve : "smooth" (ours) or "step" (desJardins' Equation 9).
    c : examples needed for each combination of values (Equation 8), or "auto" to fit it.
        None takes the knowledge file's. It changes only the step curve's values.
    top : how many subsets to list.
    horizon, predict_at : in place of gamma, the first so many predictions, or one after so many.
    require, forbid : column names. An array's columns are named x0, x1 and so on.
    evaluate : subsets of your own, listed in `subsets_` whatever their place.
    costs, budget : column costs, as a mapping or a TOML file, and the most a subset may cost.
    knowledge : a TOML file of an expert's uniformities, blended with the table's.
    random_state : seeds the replay, and the sample of a large table.

    Attributes
    ----------
    subsets_ : a DataFrame of the ranked subsets and the two references, best first.
    ranking_ : the whole result, with the verdicts, crossovers and warnings.
    """

    def __init__(
        self,
        *,
        gamma: float = 0.99,
        curve: str = "smooth",
        c: float | str | None = 1.0,
        top: int = 10,
        horizon: int | None = None,
        predict_at: int | None = None,
        require: Sequence[str] = (),
        forbid: Sequence[str] = (),
        evaluate: Sequence[Sequence[str]] = (),
        costs: Mapping[str, float] | str | Path | None = None,
        budget: float | None = None,
        knowledge: str | Path | None = None,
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
        self.random_state = random_state

    def fit(self, X: Any, y: Any, groups: Any = None) -> Self:
        """Rank the subsets. Rows with the same `groups` label are held out together."""
        settings = self._settings()
        frame = checked_frame(self, X, reset=True)
        _, positions = checked_labels(frame, y)
        table = code(frame)
        ranker = Ranker(
            table,
            positions,
            knowledge=None if self.knowledge is None else read_knowledge(self.knowledge),
            groups=None if groups is None else pd.factorize(np.ravel(groups))[0],
        )
        self.ranking_ = ranker.rank(settings)
        self.subsets_ = pd.DataFrame([asdict(subset) for subset in self.ranking_.subsets])
        best = self.ranking_.leaders[0].attributes
        self.support_ = np.array([name in best for name in table.schema.names])
        if not self.ranking_.subsets[0].attributes and not settings.require:
            warnings.warn(
                "No subset is worth more than no columns. "
                f"Selecting the best that has a column: {subset_name(best)}.",
                stacklevel=2,
            )
        return self

    def transform(self, X: Any) -> Any:
        """The selected columns. A DataFrame stays one, so that its columns keep their types."""
        check_is_fitted(self)
        frame = checked_frame(self, X, reset=False)
        selected = frame.iloc[:, self.support_]
        if isinstance(X, pd.DataFrame):
            return selected
        return X[:, self.support_] if isinstance(X, np.ndarray) else selected.to_numpy(copy=True)

    def _get_support_mask(self) -> Mask:
        check_is_fitted(self)
        return self.support_

    def _settings(self) -> RankSettings:
        options = self.get_params()
        del options["knowledge"]
        seed = options.pop("random_state")
        if not isinstance(seed, Integral):
            seed = check_random_state(seed).randint(2**31 - 1)
        if isinstance(self.costs, str | Path):
            options["costs"] = read_costs(self.costs)
        return RankSettings(**options, seed=seed)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        tags.input_tags.allow_nan = tags.input_tags.string = tags.input_tags.sparse = True
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags
