"""What our learners share: checked input, and answers from probabilities."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from dstui.arguments import whole_number
from dstui.arrays import Floats, Integers

_FEW_ROWS, _LARGEST = 100, 1e30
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
        is_plain = (
            type(X) is np.ndarray and X.dtype == float and not hasattr(self, "feature_names_in_")
        )
        # scikit-learn's checks would take longer than answering a few rows does.
        if (
            is_plain
            and X.shape[1:] == (getattr(self, "n_features_in_", 0),)
            and 0 < len(X) < _FEW_ROWS
        ):
            gaps = np.isnan(X) if "ensure_all_finite" in form else False
            if ((np.abs(X) < _LARGEST) | gaps).all():
                return np.asarray(X, form["dtype"], form.get("order"))
        if not hasattr(self, "classes_"):
            check_is_fitted(self)
        return np.asarray(validate_data(self, X, reset=False, **form))


def seeded_generator(random_state: Any) -> np.random.Generator:
    """A generator of the fit's own, so that fits in other threads cannot disturb it."""
    if isinstance(random_state, np.random.RandomState):
        random_state = random_state.randint(2**31 - 1)
    elif random_state is not None:
        random_state = whole_number("random_state", random_state, 0, 2**64 - 1)
    return np.random.default_rng(random_state)
