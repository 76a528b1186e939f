"""The learners that dstui writes for the default pool, against slow versions and scikit-learn."""

import re

import numpy as np
import pytest
from scipy.special import log_softmax
from sklearn.datasets import make_blobs, make_classification
from sklearn.ensemble import ExtraTreesClassifier, RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss

from dstui.learners import kernel_ridge, lightgbm_trees, network
from dstui.learners.boosting import BoostedTrees
from dstui.learners.forests import ExtraTrees, RandomForest
from dstui.learners.kernel_ridge import KernelRidge
from dstui.learners.logistic import Logistic, SplineLogistic
from dstui.learners.network import Network
from dstui.learners.timing import repeats_for

LEARNERS = [
    lambda: RandomForest(n_estimators=10, random_state=0),
    lambda: ExtraTrees(n_estimators=10, random_state=0),
    lambda: BoostedTrees(max_iter=20, learning_rate=0.2, random_state=0),
    lambda: Network(max_iter=30, random_state=0),
    lambda: Network(max_iter=30, n_layers=2, random_state=0),
    Logistic,
    SplineLogistic,
    KernelRidge,
]


def clouds(n_classes, rows=360):
    return make_blobs(rows, 6, centers=n_classes, center_box=(-4, 4), random_state=0)


@pytest.mark.parametrize("n_classes", [2, 3, 12])
@pytest.mark.parametrize("make", LEARNERS, ids=lambda make: type(make()).__name__)
def test_each_learns_clouds_and_does_so_again_alike(make, n_classes):
    X, y = clouds(n_classes)
    labels = np.array([f"c{label:02}" for label in y])
    first, second = (make().fit(X[:260], labels[:260]) for _ in range(2))
    shares = first.predict_proba(X[260:])
    assert shares.sum(axis=1) == pytest.approx(1, abs=1e-5)
    assert np.array_equal(shares, second.predict_proba(X[260:]))
    assert np.mean(first.predict(X[260:]) == labels[260:]) > 0.8


@pytest.mark.parametrize("n_classes", [2, 3, 12])
def test_a_forest_walks_its_flat_trees_as_a_loop_would(n_classes):
    X, y = clouds(n_classes, rows=120)
    forest = RandomForest(n_estimators=4, min_samples_leaf=3, random_state=0).fit(X, y)
    starts, expected = np.r_[0, forest.share_counts_.cumsum(dtype=int)], np.zeros((120, n_classes))
    for row, total in zip(X.astype(np.float32), expected, strict=True):
        for node in forest.roots_.tolist():
            while jump := int(forest.jumps_[node]):
                node += 1 if row[forest.columns_[node]] <= forest.thresholds_[node] else jump
            own = slice(starts[node], starts[node + 1])
            total[forest.share_classes_[own]] += forest.shares_[own] / 4
    assert forest.predict_proba(X) == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize(
    ("ours", "theirs"), [(RandomForest, RandomForestClassifier), (ExtraTrees, ExtraTreesClassifier)]
)
def test_the_forests_give_about_scikit_learns_probabilities(ours, theirs):
    X, y = make_classification(300, 8, n_informative=4, n_classes=3, random_state=0)
    a, b = (
        kind(n_estimators=60, random_state=0).fit(X[:200], y[:200]).predict_proba(X[200:])
        for kind in (ours, theirs)
    )
    assert np.abs(a - b).mean() < 0.07


@pytest.mark.parametrize("n_classes", [2, 4])
def test_logistic_regression_agrees_with_scikit_learns(n_classes):
    X, y = make_classification(200, 8, n_informative=4, n_classes=n_classes, random_state=0)
    expected = LogisticRegression(tol=1e-8, max_iter=1000).fit(X, y).predict_proba(X)
    assert Logistic().fit(X, y).predict_proba(X) == pytest.approx(expected, abs=5e-3)


def test_splines_follow_a_bend_that_a_straight_line_cannot():
    X = np.random.default_rng(0).normal(size=(800, 2))
    y = np.abs(X[:, 0]) > 0.7
    assert Logistic().fit(X[:400], y[:400]).score(X[400:], y[400:]) < 0.7
    assert SplineLogistic().fit(X[:400], y[:400]).score(X[400:], y[400:]) > 0.9


def test_kernel_ridges_shortcut_gives_the_errors_of_leaving_each_row_out():
    X, y = clouds(3, rows=30)
    kernel = np.exp(-kernel_ridge._distances(X / 5, X / 5))
    targets = np.eye(3, dtype=np.float32)[y]
    weights, errors = kernel_ridge._best_ridge(kernel, targets)
    ridge = np.vdot(targets - kernel @ weights, weights) / np.vdot(weights, weights)
    for i in range(30):
        rest = np.arange(30) != i
        fitted = np.linalg.solve(kernel[rest][:, rest] + ridge * np.eye(29), targets[rest])
        assert errors[i] == pytest.approx(targets[i] - kernel[i, rest] @ fitted, abs=1e-3)


def test_kernel_ridge_stretches_the_columns_that_matter():
    X = np.random.default_rng(0).normal(size=(300, 6))
    stretch = np.linalg.norm(KernelRidge().fit(X, X[:, 0] * X[:, 1] > 0).stretch_, axis=1)
    assert stretch[:2].min() > 1.3 * stretch[2:].max()


@pytest.mark.parametrize("inner", [[], [(5, 4)], [(5, 6), (7, 4)]])
def test_the_networks_gradient_is_the_slope_of_its_log_loss(inner):
    rng = np.random.default_rng(0)
    X, truth = np.c_[rng.normal(size=(9, 2)), np.ones(9)], np.eye(3)[np.arange(9) % 3]
    layers = [rng.normal(size=shape) for shape in [(3, 4), *inner, (5, 3)]]
    slopes = [np.empty(layer.shape) for layer in layers]
    network._backpropagate(X, truth, layers, slopes)

    def loss():
        scores = X @ layers[0]
        for layer in layers[1:]:
            scores = np.maximum(scores, 0) @ layer[:-1] + layer[-1]
        return -(log_softmax(scores, axis=1) * truth).sum() / 9

    for layer, slope in zip(layers, slopes, strict=True):
        for place in np.ndindex(layer.shape):
            before = loss()
            layer[place] += 1e-7
            assert (loss() - before) / 1e-7 == pytest.approx(slope[place], abs=1e-4)


def test_boosting_stops_early_on_noise():
    rng = np.random.default_rng(0)
    noise = rng.normal(size=(500, 4)), rng.integers(2, size=500)
    assert BoostedTrees(random_state=0).fit(*noise).n_iter_ < 60


def test_boosting_takes_category_codes_and_gaps():
    rng = np.random.default_rng(0)
    X = np.c_[rng.integers(6, size=400), np.where(rng.random(400) < 0.3, np.nan, 1)]
    y = (X[:, 0] % 2 == 0) | np.isnan(X[:, 1])
    assert BoostedTrees(max_iter=40, nominal=(0,), random_state=0).fit(X, y).score(X, y) == 1


def towns(n_rows):
    """150 towns, of which the even ones have class 1, and a column of noise."""
    rng = np.random.default_rng(0)
    X = np.c_[rng.integers(150, size=n_rows), rng.normal(size=n_rows)]
    return X, X[:, 0] % 2 == 0, rng


@pytest.mark.parametrize("random_cuts", [False, True])
def test_boosting_reads_a_column_whose_values_have_few_rows_each(random_cuts):
    X, y, _ = towns(1_500)
    model = BoostedTrees(max_iter=60, random_cuts=random_cuts, nominal=(0,), random_state=0)
    assert model.fit(X[:1_000], y[:1_000]).score(X[1_000:], y[1_000:]) > 0.95
    unknown = model.predict_proba([[999, 0], [-1, 0], [np.nan, 0]])
    assert unknown == pytest.approx(unknown[[0, 0, 0]])


def test_boosting_does_not_learn_rare_values_of_noise_by_heart():
    X, _, rng = towns(1_500)
    y = X[:, 1] + rng.normal(size=len(X)) > 0
    blind, reading = (
        BoostedTrees(class_shares=shares, nominal=(0,), random_state=0)
        .fit(X[:700], y[:700])
        .predict_proba(X[700:])
        for shares in (False, True)
    )
    assert log_loss(y[700:], reading) < 1.03 * log_loss(y[700:], blind)


def test_common_values_get_no_class_shares():
    X, y, _ = towns(1_000)
    X[:, 0] %= 10
    assert BoostedTrees(max_iter=2, nominal=(0,)).fit(X, y).shares_ == []


def test_boostings_text_predicts_the_same_without_its_statistics(monkeypatch):
    X, y = clouds(3)
    short = BoostedTrees(max_iter=10, random_state=0).fit(X, y)
    monkeypatch.setattr(lightgbm_trees, "_STATISTICS", re.compile("^$never"))
    whole = BoostedTrees(max_iter=10, random_state=0).fit(X, y)
    assert len(short.model_) < 0.7 * len(whole.model_)
    assert np.array_equal(short.predict_proba(X), whole.predict_proba(X))


def test_many_classes_get_fewer_rounds_and_fewer_repeats():
    assert BoostedTrees(max_trees=60, early_stopping=False).fit(*clouds(12)).n_iter_ == 5
    assert [repeats_for(2_000, classes) for classes in (2, 10, 26, 100)] == [3, 3, 2, 1]
