"""Gradient boosting as a learner.

LightGBM never splits on a value with fewer than `cat_smooth` rows in the node, and lowering that
would let it learn a column of noise by heart. So a nominal column of rare values is also read by
the classes that each value went with.
"""

import math
from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from scipy.special import softmax
from sklearn.utils import Tags

from dstui.arrays import Floats, Integers
from dstui.learners.lightgbm_trees import Trees
from dstui.learners.numeric_classifier import WITH_GAPS, NumericClassifier, seeded_generator

RARE_ROWS = 40
"""Twice LightGBM's least count, since below the root a node has only some of a value's rows."""
_LEAST_RARE_SHARE = 0.2
_FEW_VALUES = 8  # fewer are tried one by one, and `cat_smooth` does not apply
_MOST_CLASSES = 10
_PARTS = 5
_PRIOR_ROWS = 2.0


def learn_shares(
    X: Floats, labels: Integers, nominal: Sequence[int], generator: np.random.Generator
) -> tuple[Floats, list[tuple[int, Floats]]]:
    """X with shares added, and each rare column's position and shares, for `with_shares`.

    A row gets the shares among other rows. With its own class in them they would seem too good.
    """
    counts = np.bincount(labels)
    classes = np.argsort(-counts, kind="stable")[: min(len(counts) - 1, _MOST_CLASSES)]
    added, learned = [], []
    for column in nominal:
        slots = _slots(X[:, column])
        sizes = np.bincount(slots)
        rare = sizes[(sizes > 1) & (sizes < RARE_ROWS)].sum() >= _LEAST_RARE_SHARE * len(X)
        if not (rare and np.count_nonzero(sizes) >= _FEW_VALUES and len(classes)):
            continue
        excess = (labels[:, None] == classes) - counts[classes] / len(X)
        parts, held_out = generator.permutation(len(X)) % _PARTS, np.empty(excess.shape)
        for own in parts == np.arange(_PARTS)[:, None]:
            held_out[own] = _means(slots[~own], excess[~own], len(sizes))[slots[own]]
        added.append(held_out)
        learned.append((column, _means(slots, excess, len(sizes) + 1)))
    return np.hstack([X, *added]) if added else X, learned


def with_shares(X: Floats, learned: Sequence[tuple[int, Floats]]) -> Floats:
    """The last slot is empty, and stands for any code above those seen."""
    added = [shares.take(_slots(X[:, column]), axis=0, mode="clip") for column, shares in learned]
    return np.hstack([X, *added]) if added else X


def _slots(codes: Floats) -> Integers:
    """Gaps share slot 0."""
    return np.where(codes >= 0, codes + 1, 0).astype(int)


def _means(slots: Integers, excess: Floats, n_slots: int) -> Floats:
    """How far each slot's class shares are above the whole table's, pulled towards 0."""
    sums = np.column_stack([np.bincount(slots, column, n_slots) for column in excess.T])
    return sums / (np.bincount(slots, minlength=n_slots)[:, None] + _PRIOR_ROWS)


_SET_ASIDE_EVERY = 5
_PLENTY_OF_ROWS = 200_000
_LONGEST_STEP = 0.2
_SETTINGS = {
    "min_data_in_bin": 1,
    "cat_smooth": 20,  # also the fewest rows of a value that is split on: see class_shares.py
    "max_cat_to_onehot": 8,
    "feature_pre_filter": False,
}


class BoostedTrees(NumericClassifier):
    """Small trees, each fitted to the errors of those before. It takes gaps and category codes.

    Parameters
    ----------
    max_iter : the most rounds.
    max_trees : the most trees in all, with three or more classes. A round then grows one for each,
        so many classes get fewer rounds, which take longer steps to make up for it.
    learning_rate : the step taken by each round.
    max_leaf_nodes : the most leaves in a tree.
    early_stopping : whether a fifth of the rows, set aside, chooses the number of rounds.
    max_set_aside : the most rows that are set aside.
    class_shares : whether a nominal column of rare values is joined by their class shares.
    random_cuts : whether each column is tried at one random cut, which suits few rows.
    nominal : the positions of the columns that hold category codes. A negative code is a gap.
    random_state : a seed, a RandomState or None.
    """

    shares_: Sequence[tuple[int, Floats]] = ()

    def __init__(
        self,
        *,
        max_iter: int = 400,
        max_trees: int = 6_000,
        learning_rate: float = 0.06,
        max_leaf_nodes: int = 8,
        early_stopping: bool = True,
        max_set_aside: int = 10_000,
        class_shares: bool = True,
        random_cuts: bool = False,
        nominal: Sequence[int] = (),
        random_state: int | np.random.RandomState | None = None,
    ):
        self.max_iter = max_iter
        self.max_trees = max_trees
        self.learning_rate = learning_rate
        self.max_leaf_nodes = max_leaf_nodes
        self.early_stopping = early_stopping
        self.max_set_aside = max_set_aside
        self.class_shares = class_shares
        self.random_cuts = random_cuts
        self.nominal = nominal
        self.random_state = random_state

    def fit(self, X: Any, y: Any) -> Self:
        X, labels = self._checked_training_rows(X, y, **WITH_GAPS)
        generator = seeded_generator(self.random_state)
        settings = self._settings(*X.shape) | {"seed": int(generator.integers(2**31))}
        if self.class_shares:
            X, self.shares_ = learn_shares(X, labels, self.nominal, generator)
        every = max(_SET_ASIDE_EVERY, math.ceil(len(X) / self.max_set_aside))
        aside = _set_aside(labels, every, generator) if self.early_stopping else None
        trees = Trees.grown(
            X, labels, len(self.classes_), self.nominal, self._most_rounds, aside, **settings
        )
        self.model_, self.medians_, self.n_iter_ = trees.text, trees.medians, trees.rounds
        return self

    def predict_proba(self, X: Any) -> Floats:
        X = with_shares(self._checked_rows(X, **WITH_GAPS), self.shares_)
        scores = self.trees_.scores(X)
        return np.asarray(softmax(scores[:, : len(self.classes_)], axis=1))

    @property
    def trees_(self) -> Trees:
        return Trees(self.model_, self.medians_)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

    @property
    def _most_rounds(self) -> int:
        if len(self.classes_) <= 2:
            return self.max_iter
        return int(np.clip(self.max_trees // len(self.classes_), 1, self.max_iter))

    def _settings(self, n_rows: int, n_columns: int) -> dict[str, Any]:
        longer = min(_LONGEST_STEP, self.learning_rate * (self.max_iter / self._most_rounds))
        return _SETTINGS | {
            "learning_rate": max(self.learning_rate, longer),
            "num_leaves": min(self.max_leaf_nodes, max(2, n_rows)),
            # The late rounds of a long fit have rows with next to no curvature, and overshoot.
            "lambda_l2": max(1.0, n_rows / 50_000),
            "extra_trees": self.random_cuts,
            "min_data_in_leaf": int(np.clip(n_rows // (20 * len(self.classes_)), 3, 20)),
            "max_bin": 255 if n_rows > 2_000 else 63,
            # A tree that lacks a column cannot learn how it acts with the others. That is too
            # dear where there are only three, or where the rows leave no luck to average out.
            "feature_fraction": 1.0 if n_columns <= 3 or n_rows > _PLENTY_OF_ROWS else 0.6,
        }


def _set_aside(labels: Integers, every: int, generator: np.random.Generator) -> Integers:
    """One in `every` of each class's rows, at random, so a tiny class keeps all of its rows."""
    shuffled = generator.permutation(len(labels))
    some = slice(every - 1, None, every)
    return np.sort(np.concatenate([shuffled[labels[shuffled] == c][some] for c in set(labels)]))
