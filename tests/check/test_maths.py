"""The parts of a check, against slow and obvious versions."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import fisher_exact

from dstui.check.columns import _donors, _systematic
from dstui.check.shifts import Sizes, ThenAndNow
from dstui.tables.coding import code

seeds = st.integers(0, 10**6)


@settings(max_examples=30)
@given(st.integers(0, 60), st.integers(0, 15))
def test_shares_differ_as_fishers_test_says(old, new):
    counts = [[old, 60 - old], [new, 15 - new]]
    least = min(fisher_exact(counts, side).pvalue for side in ("less", "greater"))
    assert Sizes(60, 15).differ(old / 60, new / 15, doubt=0.05) == (least < 0.025)


@given(seeds)
def test_the_systematic_part_is_each_moves_product_with_its_cells_other_moves(seed):
    rng = np.random.default_rng(seed)
    moves, cells = rng.normal(0.3, 1, (20, 3)), rng.integers(6, size=20)
    products = [
        moves[i] @ moves[others].mean(axis=0)
        for i in range(20)
        if len(others := [k for k in range(20) if k != i and cells[k] == cells[i]])
    ]
    assert _systematic(moves, cells) == pytest.approx(np.sqrt(max(sum(products), 0) / 20))


def undone(old, new):
    known = code(pd.DataFrame({"x": old}))
    column = ThenAndNow.of(known, code(pd.DataFrame({"x": new}), known.schema), 0, ())
    donors = _donors(column, np.arange(len(new)), np.random.default_rng(0))
    return pd.Series(np.where(donors < 0, new, old[donors]))


def test_undoing_a_change_of_unit_gives_the_numbers_back():
    old = np.random.default_rng(0).lognormal(size=500)
    assert (undone(old, old[::-1] * 100) == old[::-1]).all()


def test_undoing_changes_only_the_surplus_rows_and_restores_the_shares():
    rng = np.random.default_rng(0)
    old = rng.choice(["a", "b", "c"], 4000, p=[0.5, 0.3, 0.2])
    new = rng.choice(["a", "b", "z"], 4000, p=[0.2, 0.6, 0.2])
    mended = undone(old, new)
    assert (mended[new == "a"] == "a").all()
    shares = mended.value_counts(normalize=True).to_dict()
    assert shares == pytest.approx({"a": 0.5, "b": 0.3, "c": 0.2}, abs=0.03)
