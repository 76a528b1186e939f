import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from scipy import sparse
from sklearn.naive_bayes import GaussianNB

from dstui import DstuiError, DynamicSelectionClassifier

Y = np.arange(40) % 2
X = np.random.default_rng(0).normal(size=(40, 3)) + np.outer(Y, [4, 0, -4])


def fitted(X, y=Y):
    return DynamicSelectionClassifier([("nb", GaussianNB())], n_repeats=1, random_state=0).fit(X, y)


@pytest.mark.parametrize("names", [[7, 8, 9], [("a", 1), ("a", 2), ("b", 1)], ["a", 1, ("b", 2)]])
def test_columns_go_by_name_whatever_the_names_are(names):
    frame = pd.DataFrame(X, columns=pd.Index(names))
    model = fitted(frame)
    assert model.predict(frame.iloc[:, ::-1]).tolist() == Y.tolist()
    with pytest.raises(DstuiError, match="lack 1 column"):
        model.predict(frame.iloc[:, :2])


@pytest.mark.parametrize("labels", [[3, 5], [False, True]])
def test_labels_of_dtype_object(labels):
    y = pd.Series([labels[i] for i in Y], dtype=object)
    assert fitted(X, y).predict(X).tolist() == y.tolist()


def test_sparse_matrices():
    assert fitted(sparse.csr_matrix(X)).predict(sparse.coo_array(X)).tolist() == Y.tolist()


def test_unseen_values_are_warned_of_and_known_ones_stay_as_they_are():
    frame = pd.DataFrame({"x": X[:, 0], "mark": np.array(["?", " a"])[Y]})
    model = fitted(frame)
    assert model.predict(frame).tolist() == Y.tolist()
    with pytest.warns(UserWarning, match="'mark' has values that the model has not seen.*'b'"):
        model.predict(frame.assign(mark="b"))


@pytest.mark.parametrize("other", [pa.table, lambda frame: frame.to_dict("records")])
def test_other_frames_are_read_as_pandas_is(other):
    days = pd.date_range("2024-01-01", periods=40)
    frame = pd.DataFrame({"schema": X[:, 0], "day": days, "tree": np.array(["oak", None])[Y]})
    model, expected = fitted(other(frame), pa.array(Y)), fitted(frame).predict_proba(frame)
    assert list(model.feature_names_in_) == list(frame)
    shuffled = other(frame.iloc[:, ::-1].assign(extra=1))
    np.testing.assert_array_equal(model.predict_proba(shuffled), expected)
