"""The real model's two members, each against a slow and obvious version."""

import numpy as np
import pytest

from dstui.learners.logistic import Logistic
from dstui.pbe.measure import boosting, regression
from dstui.pbe.measure.boosting import Booster
from tests.pbe import slow


def slow_tree(codes, sizes, nominal, errors, curvatures, leaves, least_rows):
    """Every row's steps, and each column's gain. Only the rows that have errors teach."""
    taught = np.arange(len(codes)) < len(errors)

    def totals(rows):
        return errors[rows[taught]].sum(axis=0), curvatures[rows[taught]].sum(axis=0)

    def worth(rows):
        error, curvature = totals(rows)
        return (error**2 / (curvature + boosting.RIDGE)).sum()

    def keys_of(rows, j):
        if not nominal[j]:
            return codes[:, j]
        bins = [rows & (codes[:, j] == b) for b in range(sizes[j])]
        error, curvature = np.array(list(map(totals, bins))).transpose(1, 0, 2)
        means = error / (curvature + boosting.PRIOR_WEIGHT)
        keys = means[:, (means * error).sum(axis=0).argmax()]
        if sizes[j] > boosting.FEW_VALUES + 1:
            keys[[(own & taught).sum() < boosting.RARE_ROWS for own in bins]] = 0
        return keys[codes[:, j]]

    def splits(place, rows):
        for j in range(len(sizes)):
            keys = keys_of(rows, j)
            present = np.unique(keys[rows & taught])
            for cut in (present[1:] + present[:-1]) / 2:
                sides = [rows & (keys <= cut), rows & (keys > cut)]
                if min((side & taught).sum() for side in sides) >= least_rows:
                    yield sum(map(worth, sides)) - worth(rows), place, j, sides

    parts, gains = [np.ones(len(codes), dtype=bool)], np.zeros(len(sizes))
    for _ in range(leaves - 1):
        found = [split for place, rows in enumerate(parts) for split in splits(place, rows)]
        merit, place, j, sides = max(found, key=lambda split: split[0], default=(0, 0, 0, []))
        if merit > 0:
            parts[place : place + 1] = sides
            gains[j] += merit
    steps = np.zeros((len(codes), errors.shape[1]))
    for rows in parts:
        error, curvature = totals(rows)
        steps[rows] = error / (curvature + boosting.RIDGE)
    return steps, gains


@pytest.mark.parametrize("free", [1, 3])
@pytest.mark.parametrize("least_rows", [8, 60, 150])
def test_a_tree_is_the_one_that_trying_every_split_gives(free, least_rows):
    random = np.random.default_rng(least_rows)
    sizes, nominal = np.array([30, 4, 14, 3, 1]), np.array([False, True, True, False, False])
    codes = random.integers(sizes, size=(260, 5))
    errors = random.normal(size=(200, free)) + (codes[:200, [2]] % 3 == 0)
    curvatures = random.random((200, free))
    starts = np.concatenate([[0], sizes.cumsum()]).astype(np.uint32)
    slopes = np.hstack([errors, curvatures, np.ones((200, 1))])
    scores, gains, room = np.ones((260, free)), np.zeros(5), np.empty((7, 52, 2 * free + 1))
    bins = codes.astype(np.uint32) + starts[:-1]
    boosting.grow(bins, starts, nominal, slopes, least_rows, 0.5, room, scores, gains)
    steps, slow_gains = slow_tree(codes, sizes, nominal, errors, curvatures, 7, least_rows)
    assert scores == pytest.approx(1 + steps / 2)
    assert gains == pytest.approx(slow_gains)


def test_boosting_sees_gaps_and_the_rare_values_of_a_column_of_zeros():
    random = np.random.default_rng(0)
    column = np.where(random.random(2000) < 0.9, 0, random.random(2000))
    column[random.random(2000) < 0.05] = np.nan
    y = (np.isnan(column) | (np.abs(column - 0.5) < 0.2)).astype(int)
    seen, asked = np.arange(1500), np.arange(1500, 2000)
    booster = Booster(slow.coded(column[:, None], nominal=False), seen)
    chances, _ = booster.fitted(np.array([0]), seen, y[seen], asked, quick=False)
    assert ((chances[:, 0] > 0.5) == y[asked]).mean() > 0.99


@pytest.mark.parametrize("classes", [2, 4])
@pytest.mark.parametrize("noise", [0, 2])
def test_newtons_method_gives_the_general_solvers_chances(classes, noise, monkeypatch):
    random = np.random.default_rng(0)
    numbers = random.normal(size=(300, 5)) * [1, 1, 3, 0, 1]
    y = (numbers[:, :classes] + noise * random.normal(size=(300, classes))).argmax(axis=1)
    expected = Logistic().fit(numbers, y).predict_proba(numbers)[:, int(classes == 2) :]
    assert np.abs(regression.regressed(numbers, y, numbers) - expected).mean() < 0.002
    monkeypatch.setattr(regression, "SETTLED", 1e-8)
    assert regression.regressed(numbers, y, numbers) == pytest.approx(expected, abs=0.005)
    monkeypatch.setattr(regression, "MOST_WEIGHTS", 0)
    assert regression.regressed(numbers, y, numbers) == pytest.approx(expected)
