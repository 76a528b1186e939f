"""An oblique decision tree, after OC1 (Murthy, Kasif and Salzberg, 1994)."""

from numbers import Real
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from dstui.arguments import whole_number
from dstui.arrays import Floats, Integers
from dstui.errors import DstuiError, unknown
from dstui.learners.catalogue import CRITERIA
from dstui.learners.numeric_classifier import seeded_generator
from dstui.learners.oblique.nodes import Nodes, class_shares, grow, leaves_of, prune
from dstui.limits import MAX_CLASSES
from dstui.tables.coding import code
from dstui.tables.inputs import checked_frame, checked_labels
from dstui.tables.schema import Schema

MAX_INDICATORS = 32  # for one text column
MAX_MAGNITUDE = 1e100  # larger numbers are clipped, so that no margin overflows


def compile_kernels() -> None:
    """Compile the search, or load it from numba's cache, ahead of the first fit."""
    grow(np.eye(2), np.arange(2), n_classes=2, criterion=0, n_restarts=1, n_jumps=0, seed=0)


class ObliqueTreeClassifier(ClassifierMixin, BaseEstimator):
    """A decision tree whose splits are hyperplanes, found by OC1's randomised hill climbing.

    Murthy, Kasif and Salzberg, "A System for Induction of Oblique Decision Trees", 1994. Text
    columns, smoothed probabilities and scaling the columns at each node are our additions.

    Parameters
    ----------
    criterion : str, default="twoing"
        The impurity that a split lowers: "twoing", "gini", "information_gain", "max_minority",
        "sum_minority" or "variance".
    oblique : bool, default=True
        False allows only splits on one column.
    prune_fraction : float, default=0.0
        The share of rows set aside for cost-complexity pruning, below 1. 0 does not prune.
    n_restarts : int, default=20
        Climbs at each node, the first of them from the best split on one column.
    n_jumps : int, default=5
        Random directions tried at each local minimum.
    random_state : int, RandomState or None, default=None
        A seed gives the same tree in any thread.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The labels, sorted.
    n_features_in_ : int
        The number of columns in `fit`.
    feature_names_in_ : ndarray of shape (n_features_in_,)
        Their names, if X had any.
    n_leaves_ : int
        The number of leaves.
    planes_ : ndarray of shape (n_nodes, n_inputs + 1)
        Each node's weights, then its constant. A row whose sum is positive goes right. The inputs
        are the numeric columns, then the indicators of the text columns.
    right_children_ : ndarray of shape (n_nodes,)
        Each node's right child, or 0 for a leaf. Its left child is the next node.
    class_counts_ : ndarray of shape (n_nodes, n_classes)
        The rows of each class that each node was grown on.

    Examples
    --------
    One slanted split tells whether the first column is the larger:

    >>> from dstui import ObliqueTreeClassifier
    >>> X = [[a, b] for a in range(6) for b in range(6) if a != b]
    >>> y = ["first" if a > b else "second" for a, b in X]
    >>> tree = ObliqueTreeClassifier(random_state=0).fit(X, y)
    >>> tree.n_leaves_
    2
    >>> tree.predict([[4, 1], [1, 4]]).tolist()
    ['first', 'second']
    """

    def __init__(
        self,
        *,
        criterion: str = "twoing",
        oblique: bool = True,
        prune_fraction: float = 0.0,
        n_restarts: int = 20,
        n_jumps: int = 5,
        random_state: int | np.random.RandomState | None = None,
    ) -> None:
        self.criterion = criterion
        self.oblique = oblique
        self.prune_fraction = prune_fraction
        self.n_restarts = n_restarts
        self.n_jumps = n_jumps
        self.random_state = random_state

    def fit(self, X: Any, y: Any) -> Self:
        """Grow the tree, and prune it if asked.

        Parameters
        ----------
        X : array-like or DataFrame of shape (n_rows, n_columns)
            Numbers or text, with gaps allowed.
        y : array-like of shape (n_rows,)
            The class of each row.

        Returns
        -------
        ObliqueTreeClassifier
            This tree, fitted.
        """
        search = self._checked_search()
        generator = seeded_generator(self.random_state)
        matrix = self._learn_columns(X)
        self.classes_, labels = _labels(matrix, y)
        settings = (len(self.classes_), *search, int(generator.integers(2**63)))
        if n_aside := min(round(float(self.prune_fraction) * len(labels)), len(labels) - 1):
            order = generator.permutation(len(labels))
            aside, kept = order[:n_aside], order[n_aside:]
            nodes = prune(grow(matrix[kept], labels[kept], *settings), matrix[aside], labels[aside])
        else:
            nodes = grow(matrix, labels, *settings)
        self.planes_, self.right_children_, self.class_counts_ = nodes
        self.class_shares_ = class_shares(nodes)
        self.n_leaves_ = (len(nodes.right) + 1) // 2
        return self

    def apply(self, X: Any) -> Integers:
        """Find the leaf that each row reaches.

        Parameters
        ----------
        X : array-like or DataFrame of shape (n_rows, n_columns)
            Rows with the columns that `fit` saw.

        Returns
        -------
        ndarray of shape (n_rows,)
            Node numbers.
        """
        if not hasattr(self, "planes_"):
            check_is_fitted(self, "planes_")
        nodes = Nodes(self.planes_, self.right_children_, self.class_counts_)
        return leaves_of(nodes, self._matrix(X))

    def predict_proba(self, X: Any) -> Floats:
        """Give the smoothed class shares of each row's leaf.

        Parameters
        ----------
        X : array-like or DataFrame of shape (n_rows, n_columns)
            Rows with the columns that `fit` saw.

        Returns
        -------
        ndarray of shape (n_rows, n_classes)
            Probabilities, in the order of `classes_`.
        """
        leaves = self.apply(X)
        return self.class_shares_[leaves]

    def predict(self, X: Any) -> NDArray[Any]:
        """Give the likeliest class of each row.

        Parameters
        ----------
        X : array-like or DataFrame of shape (n_rows, n_columns)
            Rows with the columns that `fit` saw.

        Returns
        -------
        ndarray of shape (n_rows,)
            Labels from `classes_`.
        """
        best = self.predict_proba(X).argmax(axis=1)
        return self.classes_[best]

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = tags.input_tags.sparse = True
        return tags

    def _checked_search(self) -> tuple[int, int, int]:
        if not isinstance(self.criterion, str) or self.criterion not in CRITERIA:
            raise unknown("criterion", self.criterion, CRITERIA)
        if not isinstance(self.oblique, bool | np.bool_):
            raise DstuiError(f"oblique is {self.oblique!r}. Give true or false.")
        if not isinstance(self.prune_fraction, Real) or not 0 <= float(self.prune_fraction) < 1:
            raise DstuiError(
                f"prune_fraction is {self.prune_fraction!r}. Give a share from 0 to below 1."
            )
        n_restarts = whole_number("n_restarts", self.n_restarts, 1)
        n_jumps = whole_number("n_jumps", self.n_jumps, 0)
        return CRITERIA.index(self.criterion), n_restarts if self.oblique else 0, n_jumps

    def _learn_columns(self, X: Any) -> Floats:
        """Note each numeric column's mean and each text column's commonest values; code X."""
        if _is_plain(X):
            self.__dict__.pop("feature_names_in_", None)
            self.n_features_in_ = X.shape[1]
            self.nominal_, self.means_ = np.zeros(X.shape[1], bool), X.mean(axis=0, dtype=float)
            self.indicator_columns_, self.indicator_values_ = np.empty(0, int), np.empty(0, object)
            return X
        frame = checked_frame(self, X, reset=True)
        coded = code(frame)
        self.nominal_ = coded.schema.nominal
        numbers = coded.values[:, ~self.nominal_].clip(-MAX_MAGNITUDE, MAX_MAGNITUDE)
        self.means_ = np.nansum(numbers, axis=0) / np.maximum(np.isfinite(numbers).sum(axis=0), 1)
        columns, values = [], []
        for position, categories in enumerate(coded.schema.categories):
            if categories:
                codes = coded.values[:, position]
                counts = np.bincount(codes[codes >= 0].astype(int))
                for common in np.argsort(-counts, kind="stable")[:MAX_INDICATORS]:
                    columns.append(position)
                    values.append(categories[common])
        self.indicator_columns_ = np.array(columns, int)
        self.indicator_values_ = np.array(values, object)
        return self._coded(frame)

    def _matrix(self, X: Any) -> Floats:
        if (
            _is_plain(X)
            and X.shape[1] == self.n_features_in_ == len(self.means_)
            and not hasattr(self, "feature_names_in_")
        ):
            return X
        return self._coded(checked_frame(self, X, reset=False))

    def _coded(self, frame: pd.DataFrame) -> Floats:
        """The numeric columns with gaps filled, then the indicators of the text columns."""
        categories = tuple(
            tuple(self.indicator_values_[self.indicator_columns_ == position]) if nominal else None
            for position, nominal in enumerate(self.nominal_)
        )
        values = code(frame, Schema(tuple(map(str, frame.columns)), categories)).values
        numbers = values[:, ~self.nominal_].clip(-MAX_MAGNITUDE, MAX_MAGNITUDE)
        indicators = [
            values[:, [position]] == np.arange(len(kept))
            for position, kept in enumerate(categories)
            if kept
        ]
        return np.hstack([np.where(np.isnan(numbers), self.means_, numbers), *indicators])


def _is_plain(X: Any) -> bool:
    """Whether X needs no coding. On small tables the general checks would outlast the fit."""
    return (
        type(X) is np.ndarray
        and X.dtype in (np.float64, np.float32)
        and X.ndim == 2
        and X.size > 0
        and float(np.abs(X).max()) <= MAX_MAGNITUDE
    )


def _labels(matrix: Floats, y: Any) -> tuple[NDArray[Any], Integers]:
    if type(y) is np.ndarray and y.dtype.kind in "biuU" and y.shape == (len(matrix),):
        classes, positions = np.unique(y, return_inverse=True)
        if 2 <= len(classes) <= MAX_CLASSES:
            return classes, positions
    return checked_labels(pd.DataFrame(matrix, copy=False), y)
