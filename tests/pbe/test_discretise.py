import math

import numpy as np
import pytest

from dstui.pbe.study import cut_points, discretise
from dstui.progress import Monitor
from tests.pbe import slow


def fayyad_irani(pairs, depth):
    places = [i for i in range(1, len(pairs)) if pairs[i][0] > pairs[i - 1][0]]
    if not depth or not places:
        return []
    labels, n = [label for _, label in pairs], len(pairs)

    def remaining(i):
        return (i * slow.entropy(labels[:i]) + (n - i) * slow.entropy(labels[i:])) / n

    def spent(part):
        return len(set(part)) * slow.entropy(part)

    i = min(places, key=remaining)
    delta = math.log2(3 ** len(set(labels)) - 2) - spent(labels)
    delta += spent(labels[:i]) + spent(labels[i:])
    if slow.entropy(labels) - remaining(i) <= (math.log2(n - 1) + delta) / n:
        return []
    cut = (pairs[i - 1][0] + pairs[i][0]) / 2
    return [*fayyad_irani(pairs[:i], depth - 1), cut, *fayyad_irani(pairs[i:], depth - 1)]


@pytest.mark.parametrize("seed", range(8))
def test_cuts_match_a_slow_fayyad_and_irani(seed):
    random = np.random.default_rng(seed)
    y = random.integers(2 + seed % 4, size=150)
    x = (y + random.normal(size=150) * 0.6).round(1)
    expected = fayyad_irani(sorted(zip(x.tolist(), y.tolist(), strict=True)), 2)
    assert expected
    assert cut_points(x, y) == pytest.approx(expected)


def test_an_uninformative_column_is_cut_at_its_median():
    assert cut_points(np.arange(100.0), np.arange(100) % 2) == [49.5]


def test_four_values_are_kept_and_a_gap_is_a_fifth():
    table = slow.coded([[1], [2], [30], [400], [np.nan]] * 4, nominal=False)
    codes = discretise(table, np.arange(20) % 2, np.arange(20), Monitor())
    assert codes[0, :5].tolist() == [1, 2, 3, 4, 0]


def test_only_the_seen_rows_place_the_cuts():
    x = np.arange(200.0)
    y = np.where(x % 2 == 0, x > 40, x > 150).astype(int)
    codes = discretise(slow.coded(x[:, None], nominal=False), y, np.arange(0, 200, 2), Monitor())
    assert codes[0].tolist() == (x > 41).tolist()
