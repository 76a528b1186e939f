"""Rows of one group are one piece of evidence."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from dstui import DynamicSelectionClassifier
from dstui.evidence import Evidence
from dstui.runs.subset_effect import SubsetEffect
from dstui.selection.history import History
from dstui.stakes import Stakes


def patients(seed, count=30, rows=30, signal=0.0):
    """Each patient has a place and a label; the label follows the place only with `signal`."""
    rng = np.random.default_rng(seed)
    groups, labels = np.repeat(np.arange(count), rows), rng.integers(2, size=count)
    places = rng.normal(size=(count, 5)) + signal * labels[:, None]
    return places[groups] + rng.normal(0, 0.2, (len(groups), 5)), labels[groups], groups


def fitted(seed, **options):
    X, y, groups = patients(seed, **options)
    return DynamicSelectionClassifier("quick", n_repeats=2, random_state=seed).fit(X, y, groups)


def test_grouped_noise_shows_no_skill():
    new, truth, _ = patients(999, count=400, rows=1)
    lows, gaps = [], []
    for seed in range(12):
        model = fitted(seed)
        regions = model._pool.insight.regions("held-out")
        lows += regions.interval[0][regions.sizes >= 30].tolist()
        explained = model.explain(new)
        gaps.append(explained["confidence"].mean() - (explained["prediction"] == truth).mean())
    assert len(lows) > 50
    assert np.mean(np.array(lows) > 0.5) <= 0.05
    assert abs(np.mean(gaps)) < 0.03


def test_real_skill_among_few_groups_is_still_believed():
    new, truth, _ = patients(999, count=400, rows=1, signal=1.5)
    explained = fitted(0, rows=10, signal=1.5).explain(new)
    accuracy = (explained["prediction"] == truth).mean()
    assert accuracy > 0.85
    assert explained["confidence"].mean() == pytest.approx(accuracy, abs=0.1)


@given(st.lists(st.booleans(), min_size=3, max_size=30), st.integers(2, 9))
def test_copying_each_row_within_its_group_adds_no_evidence(right, copies):
    values, groups = np.array(right, dtype=float), np.repeat(np.arange(len(right)), copies)
    alone, copied = Evidence(np.ones(len(right))), Evidence(np.ones(len(groups)), groups)
    (mean, low, high), (plain, least, most) = copied.share(values[groups]), alone.share(values)
    assert mean == pytest.approx(plain)
    assert low - 1e-9 <= least <= most <= high + 1e-9
    assert copied.estimate(values[groups]).interval() == pytest.approx(
        alone.estimate(values).interval()
    )


def test_a_subsets_effect_counts_groups():
    groups = np.repeat(np.arange(10), 50)

    def history(right_groups):
        answers = (groups >= right_groups).astype(int).reshape(1, -1, 1)
        return History(
            ("a",), 0 * groups, answers, np.eye(2)[answers], stakes=Stakes(groups=groups)
        )

    low, high = SubsetEffect.of(["x"], history(7), history(5)).interval
    assert low < -0.2 < 0 < high


def test_the_estimator_keeps_copies_of_a_row_on_one_side_of_a_fold():
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(150, 4)), rng.integers(2, size=150)
    model = DynamicSelectionClassifier("quick", n_repeats=1, random_state=0)
    model.fit(np.tile(X, (4, 1)), np.tile(y, 4))
    assert model.performance_.shape == (600, 4)
    assert model.performance_[:, :2].mean(axis=0).max() < 0.6  # the two that memorise
