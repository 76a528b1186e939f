"""The X and y that scikit-learn users pass to dstui's estimators."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.base import BaseEstimator
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_consistent_length, column_or_1d, validate_data

from dstui.arrays import Integers
from dstui.errors import DstuiError, counted, listed
from dstui.limits import MAX_CLASSES


def checked_frame(estimator: BaseEstimator, X: Any, *, reset: bool) -> pd.DataFrame:
    """X as a DataFrame. After `fit`, named columns are matched by name and extra ones ignored."""
    if not isinstance(X, pd.DataFrame):
        if isinstance(X, list) and np.asarray(X).dtype.kind == "U":
            X = np.array(X, dtype=object)  # NumPy would turn the numbers into text too
        array = validate_data(estimator, X, reset=reset, dtype=None, ensure_all_finite=False)
        return pd.DataFrame(array, columns=[f"x{i}" for i in range(array.shape[1])])
    if X.columns.has_duplicates:
        repeated = listed(X.columns[X.columns.duplicated()].unique())
        raise DstuiError(f"More than one column is named {repeated}. Rename them apart.")
    if not reset and hasattr(estimator, "feature_names_in_"):
        missing = [name for name in estimator.feature_names_in_ if name not in X.columns]
        if missing:
            raise DstuiError(
                f"The rows lack {counted(len(missing), 'column')} seen in fit: {listed(missing)}. "
                "Add them; their cells may be empty."
            )
        X = X[list(estimator.feature_names_in_)]
    if 0 in X.shape:
        raise DstuiError(f"X has the shape {X.shape}. Give at least one row and one column.")
    validate_data(estimator, X, reset=reset, skip_check_array=True)
    return X


def checked_labels(frame: pd.DataFrame, y: Any) -> tuple[NDArray[Any], Integers]:
    """The sorted classes, and each row's position among them."""
    if y is None:
        raise DstuiError("fit requires y to be passed, but the target y is None.")
    if isinstance(y, pd.Series) and not y.hasnans:
        y = np.asarray(y)  # column_or_1d would turn nullable integers into floats
    labels = column_or_1d(y, warn=True)
    check_consistent_length(frame, labels)
    if gaps := int(pd.isna(labels).sum()):
        raise DstuiError(f"y has {counted(gaps, 'missing label')} (NaN). Leave those rows out.")
    try:
        check_classification_targets(labels)
    except (TypeError, ValueError) as error:
        raise DstuiError(f"{error} Give class labels of one type.") from error
    classes, positions = np.unique(labels, return_inverse=True)
    if len(classes) < 2:
        raise DstuiError(f"y has only one class, '{classes[0]}'. Give rows of two classes or more.")
    if len(classes) > MAX_CLASSES:
        raise DstuiError(
            f"y has {len(classes):,} classes, over the limit of {MAX_CLASSES}. Merge the rare ones."
        )
    return classes, positions
