"""What our learners share: checked input, and answers from probabilities."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from dstui.arrays import Floats, Integers

WITH_GAPS = {"dtype": np.float64, "ensure_all_finite": "allow-nan"}


class NumericClassifier(ClassifierMixin, BaseEstimator):
    """A classifier of a matrix of numbers, whose fitted state is plain arrays."""

    def predict_proba(self, X: Any) -> Floats:
        raise NotImplementedError

    def predict(self, X: Any) -> NDArray[Any]:
        best = self.predict_proba(X).argmax(axis=1)
        return self.classes_[best]

    def _checked_training_rows(self, X: Any, y: Any, **form: Any) -> tuple[Floats, Integers]:
        """X in the `form` that `check_array` is told, and y as class positions."""
        X, y = validate_data(self, X, y, **form)
        check_classification_targets(y)
        self.classes_, labels = np.unique(y, return_inverse=True)
        return X, labels

    def _checked_rows(self, X: Any, **form: Any) -> Floats:
        check_is_fitted(self)
        return np.asarray(validate_data(self, X, reset=False, **form))
