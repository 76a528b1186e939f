"""Intervals and tests by simulation: their coverage, their false alarms and their power."""

import numpy as np
import pytest
from scipy.special import expit
from scipy.stats import ttest_1samp

from dstui.evidence import Evidence
from dstui.insight.by_group import figures_on
from dstui.insight.local_accuracy import SHIPPING_LEVEL
from dstui.selection.history import History
from dstui.stakes import Stakes

SEEDS = 600


def grouped(rng, n_groups, uneven):
    sizes = np.ceil(rng.lognormal(3.5, 0.8 * uneven, n_groups)).astype(int)
    groups = np.repeat(np.arange(n_groups), sizes)
    return groups, Evidence(np.ones(len(groups)), groups)


def right_rows(rng, groups, spread, mean=0.0):
    """Each group has an accuracy of its own. With a huge spread, its rows all fare alike."""
    accuracy = expit(rng.normal(mean, spread, groups.max() + 1))
    return 1.0 * (rng.random(len(groups)) < accuracy[groups])


@pytest.mark.parametrize("n_groups", [5, 10, 30])
@pytest.mark.parametrize("spread", [0, 0.5, 1.5, 50])
@pytest.mark.parametrize("uneven", [False, True])
def test_among_few_groups_equals_seldom_win_and_intervals_hold(n_groups, spread, uneven):
    rng = np.random.default_rng(n_groups)
    truth = expit(rng.normal(spread / 2 + 1, spread, 200_000)).mean()
    winners = held = 0
    for _ in range(SEEDS):
        groups, evidence = grouped(rng, n_groups, uneven)
        old, new = (right_rows(rng, groups, spread, spread / 2 + 1) for _ in range(2))
        low, high = evidence.estimate(new - old).interval(SHIPPING_LEVEL)
        winners += not low <= 0 <= high
        _, low, high = evidence.share(new)
        held += low <= truth <= high
    assert winners / SEEDS <= 0.06
    assert held / SEEDS >= 0.92


def test_ten_points_in_each_of_eight_groups_are_found():
    rng, groups = np.random.default_rng(0), np.arange(8).repeat(100)
    evidence, found = Evidence(np.ones(800), groups), 0
    for _ in range(SEEDS):
        change = rng.choice([1.0, -1.0, 0.0], 800, p=[0.15, 0.05, 0.8])
        found += evidence.estimate(change).is_above_zero(SHIPPING_LEVEL)
    assert found / SEEDS >= 0.95


def test_equal_groups_give_the_t_test_of_their_means():
    values, groups = np.random.default_rng(1).normal(size=600), np.arange(6).repeat(100)
    found = Evidence(np.ones(600), groups).estimate(values, pseudo_rows=0).interval()
    usual = ttest_1samp(values.reshape(6, 100).mean(axis=1), 0).confidence_interval()
    assert found == pytest.approx(usual)


def test_recall_counts_the_patients_who_have_the_class():
    """Six of 200 patients are ill and come often. A model finds each on all visits or on none."""
    rng, held = np.random.default_rng(2), 0
    groups = np.arange(200).repeat([40] * 6 + [3] * 194)
    y = (groups < 6).astype(int)
    for _ in range(200):
        answers = (y * (rng.random(200) < 0.6)[groups]).astype(np.int16)[None, :, None]
        history = History(("m",), y, answers, np.eye(2)[answers], stakes=Stakes(groups=groups))
        low, high = figures_on(history, "", np.arange(len(y)), None).recall.intervals[0, 1]
        held += low <= 0.6 <= high
    assert held / 200 >= 0.92
