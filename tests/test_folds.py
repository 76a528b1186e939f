import numpy as np
from hypothesis import assume, given
from hypothesis import strategies as st

from dstui import DstuiError
from dstui.folds import deal_folds, recent_folds

labels = st.lists(st.integers(0, 3), min_size=12, max_size=60).map(np.array)


@given(labels, st.integers(2, 5), st.integers(0, 99))
def test_every_class_is_spread_evenly(y, n_folds, seed):
    for folds in deal_folds(y, n_folds, 2, seed).of_row:
        for rows in (y >= 0, *(y == label for label in set(y))):
            assert np.ptp(np.bincount(folds[rows], minlength=n_folds)) <= 1


@given(labels, st.integers(2, 4), st.integers(0, 99))
def test_groups_stay_whole_and_no_fold_is_empty(y, n_folds, seed):
    groups = np.arange(len(y)) // 3
    for folds in deal_folds(y, n_folds, 2, seed, groups=groups).of_row:
        assert set(folds) == set(range(n_folds))
        assert all(len(set(folds[groups == group])) == 1 for group in groups)


def test_more_repeats_leave_the_first_ones_alone():
    y = np.arange(30) % 2
    two, three = deal_folds(y, 3, 2, 0).of_row, deal_folds(y, 3, 3, 0).of_row
    assert (three[:2] == two).all()
    assert (two[0] != two[1]).any()


@given(st.lists(st.integers(0, 30), min_size=8, max_size=60), st.integers(2, 4), st.booleans())
def test_time_folds_learn_from_the_past_and_keep_moments_whole(moments, n_folds, grouped):
    times = np.array(moments, dtype=float)
    assume(len(set(moments)) > n_folds)
    groups = np.where(np.arange(len(times)) % 3, np.arange(len(times)), 0) if grouped else None
    try:
        folds = deal_folds(np.zeros(len(times), int), n_folds, 3, 0, groups=groups, times=times)
    except DstuiError:
        assume(not grouped)
        raise
    splits = list(folds.splits())
    assert len(splits) == n_folds
    for seen, held_out in splits:
        assert times[seen].max() < times[held_out].min()
        assert groups is None or not set(groups[seen]) & set(groups[held_out])
        assert np.isin(times, times[held_out]).sum() == len(held_out)
    assert sorted(np.concatenate([held_out for _, held_out in splits])) == [*folds.held_out_rows]


@given(st.lists(st.integers(0, 30), min_size=8, max_size=60), st.integers(2, 4))
def test_recent_folds_do_so_too(moments, n_folds):
    times = np.array(moments, dtype=float)
    assume(len(set(moments)) > n_folds)
    splits = list(recent_folds(times, None, n_folds).splits())
    assert n_folds <= len(splits) <= 3 * n_folds
    for seen, held_out in splits:
        assert (seen == np.flatnonzero(times < times[held_out].min())).all()
        assert np.isin(times, times[held_out]).sum() == len(held_out)
    assert times[splits[-1][1]].max() == times.max()


def test_recent_folds_step_through_the_latest_rows_whatever_the_rows_order():
    times = np.random.default_rng(0).permutation(225)
    splits = recent_folds(times, None, 3).splits()
    assert [(len(seen), len(held_out)) for seen, held_out in splits] == [
        (start, 10) for start in range(135, 225, 10)
    ]
