"""Cheap models whose held-out skill shows whether a doubt about the rows would move a figure."""

from collections.abc import Iterable
from functools import cached_property

import numpy as np
import pandas as pd
from scipy.special import softmax

from dstui.arrays import Floats, Integers
from dstui.evidence import Evidence
from dstui.folds import Folds
from dstui.learners.lightgbm_trees import Trees
from dstui.tables.coding import Coded

SAMPLE_ROWS = 6_000
FEWEST_ROWS = 100
LEVEL = 0.005
"""The significance level of every test of how the rows were gathered."""
SEVERAL_POINTS = 0.05
"""In the Brier score, which is nearly twice the share of errors."""
_MOST_FEATURES, _LANDMARKS, _MOST_VALUES, _WORD_BUCKETS = 200, 120, 20, 100
_PERIODS = 30

Split = tuple[Integers, Integers]


class Witness:
    """Ridge regression on the columns and on the nearness to some rows, which are in no order.

    Boosted trees are slower to load, and so give only a second opinion.
    """

    def __init__(self, coded: Coded, y: Integers, groups: Integers | None) -> None:
        self.coded, self.y, self.groups = coded, y, groups
        self.truth = np.eye(int(y.max()) + 1, dtype=np.float32)[y]
        self.evidence = Evidence(np.ones(len(y)), groups)

    @cached_property
    def at_random(self) -> list[Split]:
        """With four folds, each learns from about as many rows as a fold in time does."""
        units = np.arange(len(self.y)) if self.groups is None else pd.factorize(self.groups)[0]
        return [s for s in Folds((units % 4)[None], 4).splits() if all(map(len, s))]

    @cached_property
    def usual(self) -> Floats:
        return self.chances(self.at_random)

    @cached_property
    def by_trees(self) -> Floats:
        return self.trees_chances(self.at_random)

    def trees_chances(self, splits: Iterable[Split]) -> Floats:
        values, chances = self.coded.values, np.zeros(self.truth.shape)
        for seen, held in splits:
            n_classes, nominal = len(chances.T), self.coded.schema.nominal
            trees = Trees.small(values[seen], self.y[seen], n_classes, nominal)
            chances[held] = softmax(trees.scores(values[held]), axis=1)[:, :n_classes]
        return chances

    @property
    def guessing(self) -> float:
        """The Brier score of the classes' shares."""
        return float(self.truth.var(axis=0).sum())

    def without(self, column: int) -> "Witness":
        others = [i for i in range(len(self.coded.schema.names)) if i != column]
        return Witness(self.coded.columns(others), self.y, self.groups)

    def errors(self, chances: Floats) -> Floats:
        """Each row's Brier score."""
        return np.asarray(((chances - self.truth) ** 2).sum(axis=1))

    def chances(self, splits: Iterable[Split], times: Floats | None = None) -> Floats:
        """Given the `times`, it also learns what trees would from a column that tells them."""
        features, chances = self._features, np.zeros(self.truth.shape)
        if times is not None and _tell_the_time(self.coded.values[times.argsort(kind="stable")]):
            features = np.column_stack([features, _by_period(features, times)])
        for seen, held in splits:
            known, truth = features[seen], self.truth[seen]
            centre, shares = known.mean(axis=0), truth.mean(axis=0)
            known -= centre
            gram = (known.T @ known).astype(float) + 3 * np.eye(known.shape[1])
            weights = np.linalg.solve(gram, known.T @ (truth - shares))
            chances[held] = ((features[held] - centre) @ weights + shares).clip(0, 1)
        return chances

    @cached_property
    def _features(self) -> Floats:
        plain = positions(self.coded)
        landmarks, squares = plain[:_LANDMARKS], (plain**2).sum(axis=1)
        distances = squares[:, None] + squares[: len(landmarks)] - 2 * plain @ landmarks.T
        return np.column_stack([plain, np.exp(-3 * distances / max(distances.mean(), 1e-9))])


def positions(coded: Coded) -> Floats:
    """The rows as points, in which all columns count about alike."""
    parts = [part for i in range(len(coded.schema.names)) for part in _of(coded, i)]
    plain = np.column_stack([np.zeros(len(coded)), *parts][bool(parts) :]).astype(np.float32)
    plain -= plain.mean(axis=0)
    if plain.shape[1] <= _MOST_FEATURES:
        return plain
    mixing = np.random.default_rng(0).standard_normal((plain.shape[1], _MOST_FEATURES))
    return plain @ (mixing / _MOST_FEATURES**0.5).astype(np.float32)


def _of(coded: Coded, i: int) -> list[Floats]:
    """A column as numbers from 0 to 1."""
    column = pd.Series(coded.values[:, i])
    if i in coded.texts:
        words = pd.Series(coded.texts[i]).str[:300].str.lower().str.split().explode().dropna()
        bag = np.zeros((len(column), _WORD_BUCKETS))
        bag[words.index, pd.util.hash_array(words.to_numpy(object)) % _WORD_BUCKETS] = 0.5
        return [bag]
    if coded.schema.kinds[i] == "nominal":
        common = column.value_counts().index[:_MOST_VALUES].to_numpy()
        return [0.7 * (coded.values[:, [i]] == common)]
    ranks = column.rank(pct=True).fillna(0.5).to_numpy()
    return [2 * ranks, *([column.isna().to_numpy(float)] if column.hasnans else [])]


def _tell_the_time(in_order: Floats) -> bool:
    """Whether some column hardly changes from one row to the next, as a price or a month does."""
    filled = np.nan_to_num(in_order)
    steps = np.abs(np.diff(filled, axis=0)).mean(axis=0)
    at_random = np.abs(filled - np.random.default_rng(0).permutation(filled)).mean(axis=0)
    return bool((steps < at_random / 2).any())


def _by_period(features: Floats, times: Floats) -> Floats:
    """What trees and neighbours learn from such a column, and a regression would not."""
    age = pd.Series(times).rank(pct=True).to_numpy()[:, None]
    periods = np.ceil(age * _PERIODS) == np.arange(1, _PERIODS + 1)
    first = features[:, : min(features.shape[1] - min(len(times), _LANDMARKS), _PERIODS)]
    turning = [first * np.cos(np.pi * k * age) / (2 * k) for k in (1, 2)]
    return np.column_stack([periods, *turning]).astype(np.float32)
