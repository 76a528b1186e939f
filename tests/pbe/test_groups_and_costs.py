"""A ranking counts groups rather than rows, and weighs mistakes by their costs."""

from itertools import permutations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dstui.pbe.cells import BinnedRows
from dstui.pbe.ranker import Ranker
from dstui.pbe.settings import RankSettings
from dstui.pbe.value import smooth_value, uniformity
from dstui.stakes import Stakes
from tests.pbe import slow


def small_sample(seed, *, grouped, costly):
    random = np.random.default_rng(seed)
    codes, y = random.integers(3, size=(2, 40)), np.arange(40) % 3
    groups = random.integers(12, size=40) if grouped else None
    return BinnedRows(codes, y, 3, Stakes(random.uniform(1, 9, 3) if costly else None, groups))


@pytest.mark.parametrize(("grouped", "costly"), [(True, False), (False, True)])
def test_uniformity_matches_a_count_of_pairs(grouped, costly):
    sample = small_sample(0, grouped=grouped, costly=costly)
    y, weights, expected = sample.y, sample.row_weights, 0
    groups = sample.stakes.groups if grouped else np.arange(40)
    for value in range(3):
        rows = np.flatnonzero(sample.codes[0] == value)
        pairs = [(i, j) for i, j in permutations(rows, 2) if groups[i] != groups[j]]
        agree, pair_weights = zip(
            *((y[i] == y[j], weights[i] * weights[j]) for i, j in pairs), strict=True
        )
        expected += weights[rows].sum() / 40 * np.average(agree, weights=pair_weights)
    assert uniformity(sample, sample.tally([(0,)]))[0] == pytest.approx(expected)


@settings(max_examples=40, derandomize=True, deadline=None)
@given(st.integers(0, 999), st.booleans(), st.booleans(), st.floats(0, 39))
def test_the_bound_holds_for_supersets(seed, grouped, costly, examples):
    sample = small_sample(seed, grouped=grouped, costly=costly)
    values, bounds = smooth_value(sample, sample.tally([(0,), (0, 1)]), examples)
    assert 0 <= values[1] <= bounds[0] + 1e-12 <= 1 + 1e-9


def test_with_groups_and_random_labels_no_subset_looks_good():
    verdicts, above_chance, relevant = [], [], []
    for seed in range(8):
        random = np.random.default_rng(seed)
        groups = np.repeat(np.arange(30), 12)
        values = np.column_stack([np.arange(30), random.integers(3, size=(30, 3))])[groups]
        y = random.permutation(np.arange(30) % 2)[groups]
        ranking = Ranker(slow.coded(values), y, stakes=Stakes(groups=groups)).rank(
            RankSettings(evaluate=["x0"])
        )
        patient = next(s for s in ranking.subsets if s.attributes == ("x0",))
        assert patient.value < 0.51
        assert patient.uniformity < 0.51
        verdicts.append(ranking.no_gain)
        above_chance += [s.replay_interval[0] > 0.5 for s in ranking.subsets]
        relevant += [s.relevant for s in ranking.subsets]
    assert sum(verdicts) >= 7
    assert np.mean(above_chance) <= 0.05
    assert np.mean(relevant) <= 0.02


def test_costs_bring_out_a_column_that_finds_the_rare_class():
    random = np.random.default_rng(0)
    values = random.integers(4, size=(2000, 3))
    y = (random.random(2000) < np.where(values[:, 1] == 0, 0.25, 0.01)).astype(int)
    table, ask = slow.coded(values), RankSettings(gamma=0.999)
    plain = Ranker(table, y).rank(ask)
    assert plain.no_gain
    assert Ranker(table, y, stakes=Stakes(np.ones(2))).rank(ask).subsets == plain.subsets
    costly = Ranker(table, y, stakes=Stakes(np.array([1.0, 10.0]))).rank(ask)
    assert (costly.pick.attributes, costly.no_gain) == (("x1",), False)
    flagging = np.average((values[:, 1] == 0) == y, weights=1 + 9 * y)
    assert costly.pick.replay == pytest.approx(flagging, abs=0.04)
    assert costly.pick.value == pytest.approx(flagging, abs=0.04)
