from itertools import combinations

import numpy as np
import pytest

from dstui.pbe import search as search_module
from dstui.pbe.cells import BinnedRows
from dstui.pbe.constraints import Constraints
from dstui.pbe.ranker import Ranker
from dstui.pbe.search import MARGIN, Level, SubsetSearch
from dstui.pbe.settings import RankSettings
from dstui.pbe.valuer import Valuer
from dstui.progress import Monitor
from tests.pbe import slow

COSTS = {f"x{i}": i + 1 for i in range(4)}
VARIANTS = [
    {"gamma": 0.9},
    {"gamma": 0.99, "top": 3},
    {"gamma": 0.999},
    {"gamma": 1, "top": 1},
    {"horizon": 80},
    {"predict_at": 40},
    {"require": ["x1"], "forbid": ["x2"]},
    {"costs": COSTS, "budget": 4},
]


def random_search(seed, settings):
    random = np.random.default_rng(seed)
    rows, columns = random.integers(30, 300), 4 + seed % 7
    values = random.integers(random.integers(2, 5, size=columns), size=(rows, columns))
    values[:, -1] = values[:, 0] * (seed % 2)  # a copy, or a constant
    classes = 2 + seed % 2
    # From a plain sum, which a beam can climb, to one that wraps round like parity.
    total = values @ random.random(columns) ** 2 + random.normal(size=rows) * 0.2
    y = np.digitize(total, np.quantile(total, np.linspace(0, 1, classes + 1 + seed % 5)[1:-1]))
    y %= classes
    valuer = Valuer(BinnedRows(values.T, y, classes), settings, 0.5, Monitor())
    constraints = Constraints([f"x{i}" for i in range(columns)], settings)
    return SubsetSearch(valuer, constraints, settings.top)


def brute_force(search):
    columns = range(len(search.constraints.names))
    subsets = [s for size in range(len(columns) + 1) for s in combinations(columns, size)]
    subsets = list(filter(search.constraints.allows, subsets))
    value = {
        s: score.value for s, score in zip(subsets, search.valuer.scores(subsets), strict=True)
    }

    def listed(s):
        parts = (part for size in range(len(s)) for part in combinations(s, size))
        return s and all(value[s] >= value[part] + MARGIN for part in parts if part in value)

    return sorted(filter(listed, subsets), key=lambda s: (-value[s], len(s), s)), value


@pytest.mark.parametrize("curve", ["smooth", "step"])
@pytest.mark.parametrize("seed", range(56))
def test_search_matches_brute_force(curve, seed, monkeypatch):
    if seed % 3 == 0:  # as on a long table, where the beam checks only part of the passengers
        monkeypatch.setattr(search_module, "PASSENGER_WORK", 2_000)
    search = random_search(seed, RankSettings(curve=curve, **VARIANTS[seed % len(VARIANTS)]))
    search.beam()
    search.enumerate()
    expected, value = brute_force(search)
    singles = [s for s in value if len(s) == 1]
    assert search.exact
    if expected:
        assert search.leaders() == expected[: search.count]
    else:
        assert [value[s] for s in search.leaders()] == [max(value[s] for s in singles)]


@pytest.mark.parametrize("curve", ["smooth", "step"])
def test_no_superset_passes_the_bound(curve):
    search = random_search(3, RankSettings(curve=curve))
    subsets = list(brute_force(search)[1])
    scores = dict(zip(subsets, search.valuer.scores(subsets), strict=True))
    for small, large in combinations(subsets, 2):
        assert not set(small) < set(large) or scores[large].value <= scores[small].bound + 1e-11


def test_a_search_cut_short_says_how_far_it_is_exact():
    search = random_search(20, RankSettings(gamma=0.999))
    search.enumerate(work=60 * search.valuer.work_each)
    assert (search.exact, search.exact_up_to) == (False, 2)
    small = [s for s in brute_force(search)[0] if len(s) <= 2]
    assert len(small) > 3
    assert search.leaders() == small[:10]


@pytest.mark.parametrize("nominal", [True, False])
def test_monk_1_is_found(nominal):
    values, y = slow.monk()
    ranking = Ranker(slow.coded(values, nominal=nominal), y).rank(RankSettings())
    assert ranking.subsets[0].attributes == ("x0", "x1", "x4")
    assert ranking.exact


def test_parity_among_25_columns_is_found_and_holds_on_held_out_rows():
    random = np.random.default_rng(0)
    values = random.integers(2, size=(1500, 25))
    y = (values[:, [3, 11, 20]].sum(axis=1) + (random.random(1500) < 0.05)) % 2
    ranking = Ranker(slow.coded(values), y).rank(RankSettings())
    best = ranking.subsets[0]
    assert best.attributes == ("x3", "x11", "x20")
    assert best.replay > 0.85
    assert best.chosen_again == 1
    assert not ranking.no_gain
    assert ranking.exact_up_to >= 3


def test_a_level_joins_into_the_subsets_whose_parents_are_all_alive():
    random, level = np.random.default_rng(0), Level.of_singles(range(1, 11))
    for size in range(2, 8):
        alive = level[random.random(len(level)) < 0.9]
        known, level = alive.subsets(), alive.joined(10_000)
        every = combinations(range(11), size)
        assert level.subsets() == [s for s in every if {*combinations(s, size - 1)} <= {*known}]
        for subset, parents in zip(level.subsets(), level.parents, strict=True):
            assert [known[i] for i in parents] == [*combinations(subset, size - 1)][::-1]
    assert Level.of_singles(range(10)).joined(44) is None
