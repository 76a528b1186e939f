"""DESlib's KNORA-U and META-DES, for accuracy.py."""

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.utils.validation import validate_data


def deslib_answers(
    fitted: list[BaseEstimator], X: np.ndarray, y: np.ndarray, new: np.ndarray, seed: int
) -> dict[str, np.ndarray]:
    """The pool and the selection set both get all training rows."""
    from deslib.base import BaseDS
    from deslib.des import KNORAU, METADES

    BaseDS._validate_data = validate_data  # DESlib 0.3.7 calls a method that scikit-learn dropped
    methods = {"KNORA-U": KNORAU, "META-DES": METADES}
    return {
        name: method(fitted, random_state=seed).fit(X, y).predict(new)
        for name, method in methods.items()
    }
