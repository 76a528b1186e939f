"""Linear learners that read a text's terms, as sparse TF-IDF, beside the other columns.

A fitted model holds no text, and nothing of a term that only one row has.
"""

from typing import Any, Self

import numpy as np
from scipy import sparse
from scipy.special import softmax
from sklearn.base import BaseEstimator, ClassifierMixin

from dstui.arrays import Floats, Integers
from dstui.learners.logistic_fit import fit_logistic
from dstui.learners.terms import FIRST_RUN, Worded

MAX_TERMS = 60_000
_OTHER_COLUMNS = 0.3
"""What a standardised column counts for beside a text, whose terms have a length of 1."""


class WordClassifier(ClassifierMixin, BaseEstimator):
    """Scores are linear in the terms. `terms_` and `rarities_` have an array for each text."""

    others_weight = _OTHER_COLUMNS

    def fit(self, X: Worded, y: Integers) -> Self:
        self.classes_, labels = np.unique(y, return_inverse=True)
        self.terms_, self.rarities_ = list[Any](), list[Any]()
        for counts in X.counts:
            terms, rows = np.unique(counts.indices, return_counts=True)
            kept = np.sort(np.argsort(-rows, kind="stable")[: min(MAX_TERMS, (rows > 1).sum())])
            self.terms_.append(terms[kept])
            self.rarities_.append(np.float32(1 + np.log((1 + len(y)) / (1 + rows[kept]))))
        numbers = self._numbers(X)
        weights, self.intercept_ = self._solved(numbers, labels)
        self.weights_ = np.ascontiguousarray(weights.T, np.float16)  # which halves a saved run
        return self

    def predict_proba(self, X: Worded) -> Floats:
        numbers = self._numbers(X)
        used, places = (
            np.unique(numbers.indices, return_inverse=True)
            if len(X) < 100
            else (slice(None), numbers.indices)
        )
        weights = self.weights_[used].astype(np.float32)
        numbers = sparse.csr_array((numbers.data, places, numbers.indptr), (len(X), len(weights)))
        return np.asarray(softmax(numbers @ weights + self.intercept_, axis=1))

    def _solved(self, X: Any, labels: Integers) -> tuple[Floats, Floats]:
        """Classes × terms of weights, and the intercepts."""
        raise NotImplementedError

    def _numbers(self, X: Worded) -> Any:
        parts = [_tf_idf(*own) for own in zip(X.counts, self.terms_, self.rarities_, strict=True)]
        # One more column, so that a table of empty texts has some.
        others = np.c_[X.others * self.others_weight, np.zeros(len(X))].astype(np.float32)
        return sparse.hstack([*parts, sparse.csr_array(others)], format="csr")


class WordLogistic(WordClassifier):
    """Logistic regression. A higher `C` fits the rows more closely."""

    def __init__(self, *, C: float = 10.0, max_iter: int = 18):
        self.C = C
        self.max_iter = max_iter

    def _solved(self, X: Any, labels: Integers) -> tuple[Floats, Floats]:
        return fit_logistic(X, labels, len(self.classes_), self.C, self.max_iter)[:2]


class WordSVM(WordClassifier):
    """A linear support vector machine for each class. A higher `C` fits the rows more closely."""

    def __init__(self, *, C: float = 0.3, random_state: int | None = None):
        self.C = C
        self.random_state = random_state

    def _solved(self, X: Any, labels: Integers) -> tuple[Floats, Floats]:
        from sklearn.svm import LinearSVC

        X = sparse.csr_matrix(
            (X.data, X.indices.astype(np.int32), X.indptr.astype(np.int32)), X.shape
        )
        fitted = LinearSVC(C=self.C, dual=True, tol=0.1, random_state=self.random_state).fit(
            X, labels
        )
        unscored = len(self.classes_) - len(fitted.coef_)
        sharpness = 2 + np.log(len(self.classes_))  # margins as rough log odds
        weights = np.pad(fitted.coef_, [(unscored, 0), (0, 0)])
        offsets = np.pad(fitted.intercept_, (unscored, 0))
        return sharpness * weights, sharpness * offsets


class WordBayes(WordClassifier):
    """Multinomial naive Bayes, on the texts alone. `alpha` is added to every count."""

    others_weight = 0.0

    def __init__(self, *, alpha: float = 0.1):
        self.alpha = alpha

    def _solved(self, X: Any, labels: Integers) -> tuple[Floats, Floats]:
        members = sparse.csr_array((np.ones(len(labels)), (labels, np.arange(len(labels)))))
        totals = (members @ X).toarray() + self.alpha
        logs = np.log(totals / totals.sum(axis=1, keepdims=True))
        return logs - logs.mean(axis=0), np.log(np.bincount(labels) / len(labels))


def _tf_idf(counts: Any, terms: Integers, rarities: Floats) -> Any:
    """Rows × terms. A row's words have a length of 1, and so have its runs of characters."""
    n, places = counts.shape[0], np.searchsorted(terms, counts.indices)
    known = np.flatnonzero(np.r_[terms, -1][places] == counts.indices)
    places = places[known].astype(np.int32)
    rows = np.arange(n, dtype=np.int32).repeat(np.diff(counts.indptr))[known]
    values = (1 + np.log(counts.data[known])) * rarities[places]
    halves = 2 * rows + (counts.indices[known] >= FIRST_RUN)
    values /= np.sqrt(np.bincount(halves, values**2), dtype=np.float32)[halves]
    starts = np.r_[0, np.bincount(rows, minlength=n).cumsum()].astype(np.int32)
    return sparse.csr_array((values, places, starts), (n, len(terms)))
