import numpy as np
import pytest
from scipy.special import softmax
from sklearn.utils.estimator_checks import check_estimator

from dstui.errors import DstuiError
from dstui.learners import hybrid_parts as parts
from dstui.learners.hybrid import PARTS, HybridTreeClassifier
from dstui.store.model_files import dump_state, load_state

CONCEPTS = {
    "column": lambda X: (X[:, 0] > 0.5) | (X[:, 1] < -0.6) & (X[:, 2] > 0),
    "linear": lambda X: X.sum(axis=1) > 0,
    "neighbours": lambda X: np.sin(2.5 * X[:, :2].sum(axis=1)) > 0,
    "two halves": lambda X: np.where(X[:, 0] > 0, X[:, 1:].sum(axis=1) > 0, 2 + (X[:, 1] > 0.3)),
}


def drawn(concept, n_rows, n_columns=6, seed=0):
    X = np.random.default_rng(seed).normal(size=(n_rows, n_columns))
    return X, CONCEPTS[concept](X).astype(int)


@pytest.mark.parametrize(("kind", "n_columns"), [("column", 6), ("linear", 6), ("neighbours", 2)])
def test_the_root_is_of_the_kind_that_made_the_classes(kind, n_columns):
    model = HybridTreeClassifier().fit(*drawn(kind, 400, n_columns))
    assert model.kinds_[0] == kind
    assert model.score(*drawn(kind, 1000, n_columns, seed=1)) > 0.88


def test_it_beats_every_part_where_the_halves_need_different_kinds():
    rows, new = drawn("two halves", 600), drawn("two halves", 2000, seed=1)
    model = HybridTreeClassifier().fit(*rows)
    assert {"column", "linear"} <= set(model.kinds_)
    for kind in PARTS:
        alone = HybridTreeClassifier(tests=kind).fit(*rows)
        assert set(alone.kinds_) == {kind, "leaf"}
        assert model.score(*new) > alone.score(*new)


def test_it_claims_little_on_noise():
    rng = np.random.default_rng(0)
    model = HybridTreeClassifier().fit(rng.normal(size=(400, 6)), rng.integers(2, size=400))
    assert model.predict_proba(rng.normal(size=(500, 6))).max(axis=1).mean() < 0.6


@pytest.mark.parametrize("n_columns", [3, 40])
def test_the_discriminant_is_that_of_refitting_without_each_row(monkeypatch, n_columns):
    monkeypatch.setattr(parts, "RIDGES", (0.1,))
    y = np.arange(25) % 3
    X = np.random.default_rng(0).normal(size=(25, n_columns)) + y[:, None] / 2 + 5

    def slow(kept, row):
        means = np.array([X[kept & (y == c)].mean(axis=0) for c in range(3)])
        residuals = (X - means[y])[kept]
        inverse = np.linalg.inv(residuals.T @ residuals / 25 + 0.1 * np.eye(n_columns))
        return softmax(np.log(np.bincount(y[kept])) - [g @ inverse @ g / 2 for g in row - means])

    fit = parts.fit_linear(X, np.eye(3)[y])
    assert np.allclose(fit.held_out, [slow(np.arange(25) != i, X[i]) for i in range(25)])
    assert np.allclose(parts.ask_linear(X, *fit.model), [slow(y >= 0, row) for row in X])


def test_a_row_is_not_its_own_neighbour_even_among_copies():
    rng = np.random.default_rng(0)
    X, truth = rng.integers(2, size=(120, 1)).astype(float), np.eye(3)[rng.integers(3, size=120)]
    fit = parts.fit_neighbours(X, truth)
    votes = fit.model ** np.arange(parts.N_NEIGHBOURS)
    for i, row in enumerate(X):
        order = [j for j in np.abs(X - row).sum(axis=1).argsort(kind="stable") if j != i]
        assert np.allclose(fit.held_out[i], votes @ truth[order[: len(votes)]] / votes.sum())


@pytest.mark.parametrize("concept", ["neighbours", "two halves"])
def test_it_is_the_same_when_fitted_again_saved_or_asked_row_by_row(concept):
    rows, (new, _) = drawn(concept, 300, 3), drawn(concept, 30, 3, seed=1)
    model, allowed = (
        HybridTreeClassifier().fit(*rows),
        ["dstui.learners.hybrid.HybridTreeClassifier"],
    )
    shares, leaves = model.predict_proba(new), model.apply(new)
    assert np.allclose(shares.sum(axis=1), 1)
    assert shares.min() > 0
    assert set(model.kinds_[leaves]) == {"leaf"}
    assert np.allclose(shares, [model.predict_proba([row])[0] for row in new])
    for same in (
        HybridTreeClassifier().fit(*rows),
        load_state(dump_state(model, allowed), allowed),
    ):
        assert np.array_equal(same.predict_proba(new), shares)
        assert np.array_equal(same.apply(new), leaves)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("tests", ["all", *PARTS])
@pytest.mark.parametrize("y", [[0], [0, 1], [0] * 30, [0] * 29 + [1], [0, 1] * 15 + [2]])
def test_few_rows_rare_classes_and_constant_columns(tests, y):
    for X in (np.ones((len(y), 2)), np.random.default_rng(0).normal(size=(len(y), 50))):
        shares = HybridTreeClassifier(tests=tests).fit(X, y).predict_proba(X)
        assert np.allclose(shares.sum(axis=1), 1)


def test_an_unknown_kind_of_test_is_named():
    with pytest.raises(DstuiError, match="oblique"):
        HybridTreeClassifier(tests="oblique").fit(*drawn("linear", 10))


def test_it_is_a_scikit_learn_classifier():
    results = check_estimator(HybridTreeClassifier(), on_skip=None, on_fail=None)
    assert [r["check_name"] for r in results if r["status"] == "failed"] == []
