"""The X and y that scikit-learn users pass to dstui's estimators."""

from collections.abc import Iterable
from itertools import islice
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from pandas.api.types import infer_dtype, is_list_like
from scipy.sparse import issparse
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_consistent_length, column_or_1d, validate_data

from dstui.arrays import Integers
from dstui.errors import DstuiError, counted, listed
from dstui.limits import MAX_CLASSES
from dstui.tables.frames import as_frame
from dstui.tables.grid import check_size

_FEW_ROWS = 32
NOT_TEXT = {"integer", "boolean", "floating", "mixed-integer-float"}


def checked_frame(estimator: Any, X: Any, *, reset: bool) -> pd.DataFrame:
    """X as a DataFrame. After `fit`, named columns are matched by name and extra ones ignored."""
    X = as_frame(X)
    if reset:
        estimator._column_labels = list(X.columns) if isinstance(X, pd.DataFrame) else []
    if issparse(X):
        check_size("The sparse X, once it is dense,", *X.shape)
        X = X.toarray()
    if not isinstance(X, pd.DataFrame):
        if isinstance(X, list) and np.asarray(X).dtype.kind == "U":
            X = np.array(X, dtype=object)  # NumPy would turn the numbers into text too
        if isinstance(X, list | tuple | pd.Series | np.ndarray) and _are_texts(X):
            raise DstuiError(
                "X is a list of texts. Give a DataFrame, as in pd.DataFrame({'text': X}). Begin "
                "each Pipeline with ColumnTransformer([('words', TfidfVectorizer(), 'text')])."
            )
        array = validate_data(estimator, X, reset=reset, dtype=None, ensure_all_finite=False)
        return pd.DataFrame(array, columns=[f"x{i}" for i in range(array.shape[1])])
    if X.columns.has_duplicates:
        repeated = listed(X.columns[X.columns.duplicated()].unique())
        raise DstuiError(f"More than one column is named {repeated}. Rename them apart.")
    X = X if reset else _as_in_fit(estimator, X)
    if 0 in X.shape:
        raise DstuiError(f"X has the shape {X.shape}. Give at least one row and one column.")
    # scikit-learn takes names only if all are strings, and refuses a mixture.
    named = all(isinstance(label, str) for label in X.columns)
    checked = X if named else X.set_axis(range(X.shape[1]), axis=1)
    validate_data(estimator, checked, reset=reset, skip_check_array=True)
    return X


def _as_in_fit(estimator: Any, X: pd.DataFrame) -> pd.DataFrame:
    """The columns that `fit` saw. Numbers and tuples are names too, if X has any of them."""
    names = getattr(estimator, "feature_names_in_", None)
    labels = list(getattr(estimator, "_column_labels", ()) if names is None else names)
    places = {label: i for i, label in enumerate(X.columns)}
    if names is None and not any(label in places for label in labels):
        return X
    if missing := [label for label in labels if label not in places]:
        raise DstuiError(
            f"The rows lack {counted(len(missing), 'column')} seen in fit: {listed(missing)}. "
            "Add them; their cells may be empty."
        )
    return X.iloc[:, [places[label] for label in labels]]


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
    if labels.dtype == object and infer_dtype(labels) in NOT_TEXT:
        labels = np.array(labels.tolist())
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


def _are_texts(X: Any) -> bool:
    return getattr(X, "ndim", 1) == 1 and {type(cell) for cell in islice(X, 10)} == {str}


def one_row_frame(X: Any) -> Any:
    """A dict of single values is one row."""
    return pd.DataFrame([X]) if _is_one_row(X) else X


def few_rows(X: Any, optional: Iterable[str]) -> list[dict[Any, Any]] | None:
    """Each row by name, if X has names and so few rows that pandas would be most of the work."""
    if _is_one_row(X):
        return [dict.fromkeys(optional) | X]
    if not (isinstance(X, pd.DataFrame) and 0 < len(X) <= _FEW_ROWS and X.columns.is_unique):
        return None
    names, absent = X.columns.tolist(), dict.fromkeys(optional)
    return [absent | dict(zip(names, row, strict=True)) for row in X.to_numpy(object).tolist()]


def _is_one_row(X: Any) -> bool:
    return isinstance(X, dict) and not issparse(X) and not any(map(is_list_like, X.values()))
