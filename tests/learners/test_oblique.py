import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from sklearn.utils.estimator_checks import parametrize_with_checks

from dstui.errors import DstuiError
from dstui.learners.oblique import CRITERIA, ObliqueTreeClassifier
from dstui.learners.oblique.classifier import MAX_INDICATORS
from dstui.learners.oblique.nodes import class_shares, grow, leaves_of, prune


def noisy(seed, n_rows=120):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(n_rows, 3))
    return X, np.digitize(X[:, 0] + X[:, 1] + rng.normal(size=n_rows), [-0.7, 0.7])


@parametrize_with_checks([ObliqueTreeClassifier(n_restarts=2)])
def test_scikit_learn_contract(estimator, check):
    check(estimator)


@pytest.mark.parametrize("seed", range(20))
def test_a_slanted_boundary_is_learnt(seed):
    rng = np.random.default_rng(seed)
    X = rng.uniform(-1, 1, size=(3600, 5))
    y = X @ rng.normal(size=5) > rng.uniform(-0.3, 0.3)
    X = X * 10.0 ** rng.integers(-3, 4, size=5) + rng.normal(scale=100, size=5)
    tree = ObliqueTreeClassifier(random_state=seed).fit(X[:600], y[:600])
    assert tree.score(X[600:], y[600:]) > 0.97


@pytest.mark.parametrize("criterion", CRITERIA)
@pytest.mark.parametrize("oblique", [True, False])
def test_training_rows_reach_the_leaves_that_counted_them(criterion, oblique, monkeypatch):
    monkeypatch.setattr("dstui.learners.oblique.nodes.CHUNK_CELLS", 100)
    X, y = noisy(0)
    X = X.round(1)
    tree = ObliqueTreeClassifier(criterion=criterion, oblique=oblique, random_state=0).fit(X, y)
    arrivals = np.zeros_like(tree.class_counts_)
    np.add.at(arrivals, (tree.apply(X), y), 1)
    assert np.array_equal(arrivals, tree.class_counts_ * (tree.right_children_ == 0)[:, None])
    assert np.array_equal(tree.predict(X), tree.predict_proba(X).argmax(axis=1))
    assert (np.count_nonzero(tree.planes_[:, :-1], axis=1).max() > 1) == oblique


def test_small_nodes_split_on_one_column():
    tree = ObliqueTreeClassifier(random_state=0).fit(*noisy(1, 300))
    small = (tree.class_counts_.sum(axis=1) <= 2 * 3) & (tree.right_children_ > 0)
    assert set(np.count_nonzero(tree.planes_[small, :-1], axis=1)) == {1}


def slow_prune(nodes, X, y):
    """The leaves of the best subtree, by recursion and exact fractions."""
    answers = class_shares(nodes).argmax(axis=1)
    errors = nodes.counts.sum(axis=1) - nodes.counts.max(axis=1)
    right = nodes.right.copy()

    def below(node):
        return [node, *below(node + 1), *below(right[node])] if right[node] else [node]

    def leaves(node):
        return [other for other in below(node) if not right[other]]

    subtrees = []
    while True:
        wrong = (answers[leaves_of(nodes._replace(right=right), X)] != y).sum()
        subtrees.append((wrong, len(leaves(0)), leaves(0)))
        strengths = {
            node: Fraction(int(errors[node] - errors[leaves(node)].sum()), len(leaves(node)) - 1)
            for node in below(0)
            if right[node]
        }
        if not strengths:
            return min(subtrees)[2]
        right[[node for node in strengths if strengths[node] == min(strengths.values())]] = 0


@pytest.mark.parametrize("seed", range(12))
def test_pruning_matches_the_slow_version(seed):
    X, y = noisy(seed, 160)
    nodes = grow(X[:120], y[:120], 3, seed % 6, n_restarts=seed // 6, n_jumps=1, seed=seed)
    pruned, expected = prune(nodes, X[120:], y[120:]), slow_prune(nodes, X[120:], y[120:])
    assert np.array_equal(pruned.counts[pruned.right == 0], nodes.counts[expected])
    arrivals = np.bincount(leaves_of(pruned, X[:120]))
    assert np.array_equal(arrivals[arrivals > 0], nodes.counts[expected].sum(axis=1))


def test_pruning_sets_rows_aside_and_shrinks_the_tree():
    X, y = noisy(2, 300)
    full = ObliqueTreeClassifier(random_state=0).fit(X, y)
    pruned = ObliqueTreeClassifier(prune_fraction=0.2, random_state=0).fit(X, y)
    assert pruned.class_counts_[0].sum() == 240
    assert pruned.n_leaves_ < full.n_leaves_ / 2


def test_a_seed_gives_one_tree_in_any_thread():
    X, y = noisy(3)

    def planes(seed):
        tree = ObliqueTreeClassifier(prune_fraction=0.1, random_state=seed)
        return tree.fit(X, y).planes_.tobytes()

    with ThreadPoolExecutor(4) as threads:
        together = list(threads.map(planes, [0, 1] * 4))
    assert together == [planes(0), planes(1)] * 4
    assert together[0] != together[1]


def test_arrays_and_frames_give_the_same_tree():
    X, y = noisy(4)
    plain = ObliqueTreeClassifier(random_state=0).fit(X, y)
    framed = ObliqueTreeClassifier(random_state=0).fit(pd.DataFrame(X), pd.Series(y))
    assert np.array_equal(plain.planes_, framed.planes_)
    assert plain.apply([[np.nan, 0, 1]]) == plain.apply(np.array([[X[:, 0].mean(), 0, 1]]))


def test_text_columns_gaps_and_unseen_values():
    X = pd.DataFrame(
        {
            "colour": ["red", "blue", "green", None] * 25,
            "size": [1.0, np.nan, 1.0, 1.0, 1.0] * 20,
            "name": [f"n{i}" for i in range(100)],
            "empty": [None] * 100,
        }
    )
    y = np.where(X["colour"] == "blue", "cold", "warm")
    tree = ObliqueTreeClassifier(random_state=0).fit(X, y)
    assert tree.planes_.shape[1] == 1 + 3 + MAX_INDICATORS + 1
    new = X.head(3).assign(colour=["blue", "mauve", None], name="new").iloc[:, ::-1]
    assert list(tree.predict(new)) == ["cold", "warm", "warm"]
    fitted = [value for name, value in vars(tree).items() if name.endswith("_")]
    assert {type(value) for value in fitted} == {np.ndarray, int}


@pytest.mark.parametrize("scale", [1e-300, 1e-20, 1e20, 1e300])
def test_extreme_numbers(scale):
    X, y = noisy(5)
    X[:, 2] *= scale
    X[0, 0] = 1e15
    assert ObliqueTreeClassifier(random_state=0).fit(X, y).score(X, y) == 1


def test_identical_rows_make_one_leaf():
    tree = ObliqueTreeClassifier().fit(np.ones((9, 2)), [0, 1, 1] * 3)
    assert tree.n_leaves_ == 1
    assert tree.predict_proba(np.zeros((1, 2)))[0] == pytest.approx([1 / 3, 2 / 3])


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("criterion", "entropy"),
        ("oblique", "yes"),
        ("prune_fraction", 1),
        ("prune_fraction", np.nan),
        ("n_restarts", 0),
        ("n_jumps", 1.5),
        ("random_state", -1),
    ],
)
def test_bad_parameters_are_named(name, value):
    with pytest.raises(DstuiError, match=name):
        ObliqueTreeClassifier(**{name: value}).fit(*noisy(0))


@pytest.mark.parametrize("child", [-1, 1, 10_000])
def test_damaged_nodes_are_refused(child):
    X, y = noisy(0)
    tree = ObliqueTreeClassifier(oblique=False).fit(X, y)
    tree.right_children_[1] = child
    with pytest.raises(DstuiError, match="damaged"):
        tree.predict(X)


def test_only_fitting_imports_numba(tmp_path):
    X, y = noisy(0)
    (tmp_path / "tree").write_bytes(pickle.dumps(ObliqueTreeClassifier().fit(X, y)))
    script = (
        "import pickle, sys; pickle.load(open(sys.argv[1], 'rb')).predict([[0, 0, 0]]);"
        "sys.exit('numba' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", script, tmp_path / "tree"]).returncode == 0
