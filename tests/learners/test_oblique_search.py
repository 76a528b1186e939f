"""The compiled search against slow, obvious versions."""

import runpy

import numba
import numpy as np
import pytest

from dstui.compiling import kernel
from dstui.learners.oblique import CRITERIA, ObliqueTreeClassifier
from dstui.learners.oblique import impurity as oblique_impurity
from dstui.learners.oblique.impurity import entropy_terms, impurity
from dstui.learners.oblique.search import climb
from dstui.learners.oblique.sweep import new_node, sweep

every_criterion = pytest.mark.parametrize("criterion", CRITERIA)


def textbook(criterion, labels, on_right):
    """The published measure, with twoing, Gini and entropy multiplied by the number of rows."""
    sides = [side for side in (labels[~on_right], labels[on_right]) if len(side)]
    shares = [np.bincount(side, minlength=labels.max() + 1) / len(side) for side in sides]
    minorities = [len(side) - np.bincount(side).max() for side in sides]
    if criterion == "twoing":
        balance = on_right.mean() * (1 - on_right.mean())
        return -len(labels) * balance * np.abs(shares[0] - shares[-1]).sum() ** 2
    if criterion == "gini":
        return sum(len(s) * (1 - (p**2).sum()) for s, p in zip(sides, shares, strict=True))
    if criterion == "information_gain":
        entropies = [-(p[p > 0] * np.log2(p[p > 0])).sum() for p in shares]
        return np.dot([len(side) for side in sides], entropies)
    if criterion == "variance":
        return sum(((side - side.mean()) ** 2).sum() for side in sides)
    return max(minorities) if criterion == "max_minority" else sum(minorities)


def node_of(criterion, labels):
    entropies = entropy_terms(len(labels))
    return new_node(CRITERIA.index(criterion), labels, np.bincount(labels), entropies)


def left_out(criterion, labels):
    """The constant that the kernels drop, found from the node left unsplit."""
    node = node_of(criterion, labels)
    unsplit = impurity(node.criterion, node.totals * 0, node.totals, node.entropies)
    return textbook(criterion, labels, np.ones(len(labels), bool)) - unsplit


def best_on_line(criterion, labels, margins, slopes):
    crossings = np.unique(-margins[slopes != 0] / slopes[slopes != 0])
    edges = np.concatenate([[-1e9], crossings, [1e9]])
    steps = (edges[1:] + edges[:-1]) / 2
    return min(textbook(criterion, labels, margins + step * slopes > 0) for step in steps)


@every_criterion
def test_names_and_kernel_numbers_agree(criterion):
    assert getattr(oblique_impurity, criterion.upper()) == CRITERIA.index(criterion)


@every_criterion
def test_impurity_matches_the_textbook(criterion):
    rng = np.random.default_rng(0)
    for _ in range(60):
        labels = rng.integers(rng.integers(2, 7), size=rng.integers(2, 60))
        on_right = rng.random(len(labels)) < rng.random()
        node = node_of(criterion, labels)
        left = np.bincount(labels[~on_right], minlength=len(node.totals))
        ours = impurity(node.criterion, left, node.totals, node.entropies)
        expected = textbook(criterion, labels, on_right)
        assert ours + left_out(criterion, labels) == pytest.approx(expected, abs=1e-5)


@every_criterion
@pytest.mark.parametrize("kind", ["continuous", "tied", "one bucket", "flat"])
def test_sweep_matches_brute_force(criterion, kind):
    rng = np.random.default_rng(1)
    for size in (2, 3, 7, 20, 45, 120):
        labels = rng.integers(4, size=size)
        margins, slopes = rng.normal(size=(2, size))
        if kind == "tied":
            margins, slopes = rng.integers(-3, 4, size=(2, size)).astype(float)
        elif kind == "one bucket":
            margins, slopes = margins + 1e4, -np.ones(size)
        elif kind == "flat":
            slopes = np.zeros(size)
        lowest, step = sweep(node_of(criterion, labels), margins, slopes, 1e-12)
        expected = pytest.approx(best_on_line(criterion, labels, margins, slopes), abs=1e-5)
        assert lowest + left_out(criterion, labels) == expected
        assert textbook(criterion, labels, margins + step * slopes > 0) == expected


@every_criterion
def test_a_climb_reports_the_impurity_of_the_plane_it_ends_on(criterion):
    rng = np.random.default_rng(2)
    for seed in range(10):
        scaled = np.vstack([rng.normal(size=(3, 50)), np.ones(50)])
        labels, weights = rng.integers(3, size=50), rng.normal(size=4)
        before = textbook(criterion, labels, weights @ scaled > 0)
        value = climb(node_of(criterion, labels), scaled, weights, 5, np.array([seed], np.uint64))
        after = textbook(criterion, labels, weights @ scaled > 0)
        assert value + left_out(criterion, labels) == pytest.approx(after, abs=1e-5)
        assert after <= before


@every_criterion
def test_the_axis_parallel_root_is_the_best_of_all_thresholds(criterion):
    rng = np.random.default_rng(3)
    by_frequency = np.repeat([0, 1, 2], [20, 14, 6])
    X = (rng.normal(size=(40, 3)) + by_frequency[:, None] / 2).round(1)
    y = np.array([1, 0, 2])[by_frequency]
    plane = ObliqueTreeClassifier(criterion=criterion, oblique=False).fit(X, y).planes_[0]
    best = min(best_on_line(criterion, by_frequency, column, -np.ones(40)) for column in X.T)
    assert textbook(criterion, by_frequency, X @ plane[:-1] + plane[-1] > 0) == pytest.approx(best)


def test_restarts_and_jumps_each_find_better_splits():
    def mean_root_impurity(**search):
        values = []
        for seed in range(25):
            rng = np.random.default_rng(seed)
            X, y = rng.normal(size=(60, 4)), rng.integers(2, size=60)
            tree = ObliqueTreeClassifier(criterion="gini", random_state=seed, **search).fit(X, y)
            values.append(textbook("gini", y, X @ tree.planes_[0, :-1] + tree.planes_[0, -1] > 0))
        return np.mean(values)

    assert (
        mean_root_impurity(oblique=False)
        > mean_root_impurity(n_restarts=1, n_jumps=0)
        > mean_root_impurity(n_restarts=1, n_jumps=20)
        > mean_root_impurity(n_restarts=20, n_jumps=20)
    )


def test_kernels_run_where_no_cache_can_be_written(tmp_path, monkeypatch):
    """Files stand where numba would make its folders, since permissions do not stop root."""
    (tmp_path / "__pycache__").touch()
    (tmp_path / "home").touch()
    for name in "HOME", "XDG_CACHE_HOME":
        monkeypatch.setenv(name, str(tmp_path / "home"))
    monkeypatch.setattr("numba.config.CACHE_DIR", "")
    (tmp_path / "doubling.py").write_text("def double(x):\n    return 2 * x\n")
    double = runpy.run_path(str(tmp_path / "doubling.py"))["double"]
    with pytest.raises(RuntimeError, match="cannot cache"):
        numba.njit(double, cache=True)
    assert kernel(double)(21) == 42
