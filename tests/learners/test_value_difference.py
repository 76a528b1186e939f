import numpy as np
import pytest
from sklearn.utils.estimator_checks import parametrize_with_checks

from dstui.errors import DstuiError
from dstui.learners import coded_classifier
from dstui.learners.value_difference import PRIOR_VOTES, ValueDifferenceNeighbours


@parametrize_with_checks([ValueDifferenceNeighbours()])
def test_scikit_learn_contract(estimator, check):
    check(estimator)


def slow_proba(X, y, row, k):
    prior = np.bincount(y) / len(y)

    def shares(column, value):
        having = np.isnan(X[:, column]) if np.isnan(value) else X[:, column] == value
        return (np.bincount(y[having], minlength=len(prior)) + prior) / (having.sum() + 1)

    def distance(stored):
        return sum(abs(shares(j, row[j]) - shares(j, stored[j])).sum() ** 2 for j in range(3))

    distances = np.round([distance(stored) for stored in X], 10)
    radius = np.sort(distances)[k - 1]
    votes = (distances < radius).astype(float)
    votes[distances == radius] = (k - votes.sum()) / (distances == radius).sum()
    return (np.bincount(y, votes) + PRIOR_VOTES * prior) / (k + PRIOR_VOTES)


@pytest.mark.parametrize("k", [1, 5])
def test_probabilities_match_the_slow_version(k, monkeypatch):
    monkeypatch.setattr(coded_classifier, "CHUNK_CELLS", 200)
    rng = np.random.default_rng(0)
    X, y = rng.choice([0, 1, 2, np.nan], size=(60, 3)), rng.integers(3, size=60)
    new = np.vstack([X[:8], [[-1, 0, 1], [np.nan, 7, 2]]])
    model = ValueDifferenceNeighbours(n_neighbors=k, nominal=(0, 1)).fit(X, y)
    assert np.allclose(model.predict_proba(new), [slow_proba(X, y, row, k) for row in new])


def test_numeric_columns_are_cut_into_equal_shares_of_rows():
    X = np.exp(np.arange(100.0))[:, None]
    model = ValueDifferenceNeighbours(n_bins=4).fit(X, np.arange(100) % 2)
    assert list(np.bincount(model.cells_[:, 0])) == [25] * 4


def test_a_column_of_identifiers_changes_nothing():
    rng = np.random.default_rng(1)
    X = np.column_stack([rng.normal(size=2000), np.arange(2000)])
    y = X[:, 0] + rng.normal(size=2000) > 0
    with_ids = ValueDifferenceNeighbours(nominal=[1]).fit(X, y).predict_proba(X[:50])
    without = ValueDifferenceNeighbours().fit(X[:, :1], y).predict_proba(X[:50, :1])
    assert np.allclose(with_ids, without)


def test_more_neighbours_than_rows_gives_the_prior():
    model = ValueDifferenceNeighbours(n_neighbors=9).fit([[0], [1], [2], [3]], list("abbb"))
    assert model.predict_proba([[0]])[0] == pytest.approx([0.25, 0.75])


def test_damaged_cells_are_refused():
    model = ValueDifferenceNeighbours().fit(np.eye(2), [0, 1])
    model.cells_[0, 0] = 10**6
    with pytest.raises(ValueError, match=r"indices|index values"):
        model.predict(np.eye(2))


@pytest.mark.parametrize(
    ("name", "value"),
    [("n_neighbors", 0), ("n_bins", 1), ("nominal", [2]), ("nominal", 0), ("nominal", [True])],
)
def test_bad_parameters_are_named(name, value):
    with pytest.raises(DstuiError, match=name):
        ValueDifferenceNeighbours(**{name: value}).fit(np.eye(2), [0, 1])
