"""Forests of scikit-learn's trees, grown without its overhead and kept as a few flat arrays."""

from collections.abc import Iterable
from typing import Any, Self

import numpy as np
from sklearn import config_context
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from dstui.arrays import Floats, Integers
from dstui.learners.numeric_classifier import NumericClassifier, seeded_generator

_WALKS = 40_000  # rows × trees at a time, which stay in the processor's cache
_STEPS_BETWEEN_CHECKS = 4
_MOST_INDICATORS = 10


class RandomForest(NumericClassifier):
    """Breiman's random forest: the mean of trees grown on resampled rows.

    The trees' nodes lie end to end, from `roots_`. A row goes on to the next node if its value in
    `columns_` is at most `thresholds_`, and else `jumps_` nodes ahead. A leaf jumps by 0. The
    nodes' class shares are a sparse matrix, with `share_counts_` entries for each.

    Parameters
    ----------
    n_estimators : the trees.
    max_depth : the most questions from root to leaf, or None.
    min_samples_leaf : the fewest rows in a leaf.
    max_features : the columns tried at a node: "sqrt", or a share of them.
    random_state : a seed, a RandomState or None.
    """

    _splitter = "best"

    def __init__(
        self,
        *,
        n_estimators: int = 100,
        max_depth: int | None = None,
        min_samples_leaf: int = 1,
        max_features: str | float = "sqrt",
        random_state: int | np.random.RandomState | None = None,
    ):
        self.n_estimators = n_estimators
        self.max_depth = max_depth
        self.min_samples_leaf = min_samples_leaf
        self.max_features = max_features
        self.random_state = random_state

    def fit(self, X: Any, y: Any) -> Self:
        X, labels = self._checked_training_rows(X, y, dtype=np.float32, order="F")
        generator = seeded_generator(self.random_state)
        kind, targets = _tree_and_targets(labels, len(self.classes_))
        grower = kind(
            splitter=self._splitter,
            max_features=self.max_features,
            max_depth=self.max_depth,
            min_samples_leaf=self.min_samples_leaf,
            random_state=np.random.RandomState(generator.integers(2**32)),
        )

        def grown(i: int) -> Any:
            with config_context(skip_parameter_validation=i > 0, assume_finite=True):
                grower.fit(X, targets, self._row_weights(len(X), generator), check_input=False)
            return grower.tree_

        return self.of_trees(map(grown, range(self.n_estimators)), len(self.classes_))

    def of_trees(self, grown: Iterable[Any], n_classes: int) -> Self:
        trees = [_flattened(tree, n_classes) for tree in grown]
        self.roots_ = np.cumsum([0] + [len(tree[0]) for tree in trees[:-1]])
        columns, self.thresholds_, jumps, counts, classes, self.shares_ = (
            np.concatenate(part) for part in zip(*trees, strict=True)
        )
        self.columns_, self.jumps_, self.share_counts_, self.share_classes_ = (
            part.astype(np.min_scalar_type(part.max()))
            for part in (columns, jumps, counts, classes)
        )
        self._starts = self.share_counts_.cumsum(dtype=np.int64) - self.share_counts_
        return self

    def __getstate__(self) -> dict[str, Any]:
        return {name: part for name, part in super().__getstate__().items() if name != "_starts"}

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__(state)
        if (counts := state.get("share_counts_")) is not None:
            self._starts = counts.cumsum(dtype=np.int64) - counts

    def predict_proba(self, X: Any) -> Floats:
        X = self._checked_rows(X, dtype=np.float32, order="C")
        totals, n_trees = np.empty((len(X), len(self.classes_))), len(self.roots_)
        step = max(1, _WALKS // n_trees)
        for start in range(0, len(X), step):
            block = totals[start : start + step]
            leaves = self._leaves(X[start : start + step]).ravel()
            counts = self.share_counts_.take(leaves).astype(np.intp)
            ends = counts.cumsum()
            entries = (self._starts.take(leaves) + counts - ends).repeat(counts) + np.arange(
                ends[-1]
            )
            rows = np.arange(0, block.size, block.shape[1]).repeat(n_trees).repeat(counts)
            cells = rows + self.share_classes_.take(entries)
            block[:] = np.bincount(cells, self.shares_.take(entries), block.size).reshape(
                block.shape
            )
        return totals / totals.sum(axis=1, keepdims=True)

    def _row_weights(self, n_rows: int, generator: np.random.Generator) -> Floats | None:
        return np.bincount(generator.integers(n_rows, size=n_rows), minlength=n_rows).astype(float)

    def _leaves(self, X: Floats) -> Integers:
        """Rows × trees. All walks take a step at once, and those that have ended are dropped."""
        leaves = np.repeat(self.roots_, len(X))
        offsets = np.tile(np.arange(len(X)) * X.shape[1], len(self.roots_))
        walking, nodes, cells = np.arange(len(leaves)), leaves.copy(), X.ravel()
        while len(nodes):
            for _ in range(_STEPS_BETWEEN_CHECKS):
                values = cells.take(offsets + self.columns_.take(nodes))
                onward = values <= self.thresholds_.take(nodes)
                nodes += self.jumps_.take(nodes) * ~onward + onward
            leaves[walking] = nodes
            unfinished = np.flatnonzero(self.jumps_.take(nodes) > 0)
            walking, nodes, offsets = walking[unfinished], nodes[unfinished], offsets[unfinished]
        return leaves.reshape(len(self.roots_), len(X)).T


class ExtraTrees(RandomForest):
    """Extremely randomised trees (Geurts and others): all rows for each, and cuts at random."""

    _splitter = "random"

    def _row_weights(self, n_rows: int, generator: np.random.Generator) -> None:
        return None


def _tree_and_targets(labels: Integers, n_classes: int) -> tuple[Any, Any]:
    """The squared error of class indicators is the Gini impurity.

    A regression tree on them spends a third of the time on checks, and is quicker if they are few.
    """
    if n_classes > _MOST_INDICATORS:
        return DecisionTreeClassifier, labels
    indicators = np.eye(n_classes)[labels]
    return DecisionTreeRegressor, indicators[:, 1:].copy() if n_classes == 2 else indicators


def _flattened(tree: Any, n_classes: int) -> tuple[Any, ...]:
    """scikit-learn numbers nodes depth first, so a left child always follows its parent."""
    is_leaf = tree.children_right < 0
    shares = tree.value.reshape(len(is_leaf), -1)
    if shares.shape[1] < n_classes:
        shares = np.hstack([1 - shares, shares])
    nodes, classes = ((shares > 0) & is_leaf[:, None]).nonzero()
    thresholds = tree.threshold.astype(np.float32)
    # Rounding up could put a row on the other side. Nothing is at most NaN, so a leaf holds on.
    thresholds = np.where(
        thresholds > tree.threshold, np.nextafter(thresholds, -np.inf), thresholds
    )
    thresholds[is_leaf] = np.nan
    return (
        np.maximum(tree.feature, 0),
        thresholds,
        np.maximum(tree.children_right - np.arange(len(is_leaf)), 0),
        np.bincount(nodes, minlength=len(is_leaf)),
        classes,
        shares[nodes, classes].astype(np.float32),
    )
