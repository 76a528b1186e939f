import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.integrate import quad

from dstui.pbe.cells import BinnedRows
from dstui.pbe.value import (
    Preference,
    examples_needed,
    expected_accuracy,
    smooth_value,
    step_value,
    uniformity,
)
from tests.pbe import slow

quick = settings(max_examples=30, derandomize=True, deadline=None, database=None)


@quick
@given(n=st.integers(2, 30), edge=st.floats(0.001, 1))
def test_equation_7_inverts_the_uniformity_of_equations_4_and_5(n, edge):
    p = 1 / n + edge * (1 - 1 / n)
    u = sum(share**2 for share in [p] + [(1 - p) / (n - 1)] * (n - 1))
    assert expected_accuracy(u, n) == pytest.approx(p)
    assert expected_accuracy(u, n) == pytest.approx(slow.equation_7(u, n))


def test_a_uniformity_below_chance_is_chance():
    assert expected_accuracy(0.2, 4) == 0.25


@quick
@given(n=st.integers(2, 9), p=st.floats(0.5, 1), d=st.integers(1, 99), gamma=st.floats(0.5, 0.999))
def test_step_value_is_equation_13_and_the_integral_of_equation_10(n, p, d, gamma):
    def area(start, end):
        return quad(lambda t: gamma**t, start, end)[0]

    value = step_value(p, examples_needed(d, 2), n, Preference(gamma)) * area(1, math.inf)
    assert value == pytest.approx(slow.equation_13(p, n, 2 * d, gamma))
    assert value == pytest.approx(area(1, 2 * d) / n + area(2 * d, math.inf) * p)


@pytest.mark.parametrize(
    ("when", "value"),
    [
        (Preference(predict_at=11), 0.5),
        (Preference(predict_at=12), 0.9),
        (Preference(horizon=11), 0.5),
        (Preference(horizon=20), (11 * 0.5 + 9 * 0.9) / 20),
        (Preference(gamma=1), 0.9),
    ],
)
def test_step_value_under_each_time_preference(when, value):
    assert step_value(0.9, examples_needed(4, 3), 2, when) == pytest.approx(value)


def test_the_rows_cap_the_mean_of_a_time_preference():
    assert Preference(predict_at=30).mean_examples(100) == 30
    assert Preference(predict_at=300).mean_examples(100) == 99
    assert Preference(horizon=11).mean_examples(100) == pytest.approx(5)
    assert Preference(0.9).mean_examples(1000) == pytest.approx(9)


@quick
@given(seed=st.integers(0, 999), kinds=st.sampled_from([2, 5, 40]), gamma=st.floats(0.5, 1))
def test_uniformity_and_smooth_value_match_slow_versions(seed, kinds, gamma):
    random = np.random.default_rng(seed)
    values, y = random.integers(kinds, size=(40, 14)), random.integers(3, size=40)
    sample = BinnedRows(values.T, y, 3)
    horizon = Preference(gamma).mean_examples(40)
    # Counted densely, by sorting, in mixed sizes, and past the range of a 64-bit key.
    for subsets in [(0,), (1,)], [(0, 1, 2), (2, 3, 4)], [(), (1, 2)], [tuple(range(14))]:
        tally = sample.tally(subsets)
        assert uniformity(sample, tally) == pytest.approx(
            [slow.uniformity(values, y, s) for s in subsets]
        )
        assert smooth_value(sample, tally, horizon)[0] == pytest.approx(
            [slow.smooth(values, y, s, gamma) for s in subsets]
        )


def test_an_id_column_is_worth_no_more_than_no_columns():
    sample = BinnedRows(np.arange(100)[None], np.arange(100) % 2, 2)
    tally = sample.tally([(), (0,)])
    assert uniformity(sample, tally) == pytest.approx([49 / 99] * 2)
    assert smooth_value(sample, tally, 50)[0] == pytest.approx([0.5, 0.5], abs=0.001)
