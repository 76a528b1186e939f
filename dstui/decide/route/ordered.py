"""Tests that were ordered for a reason. That one was done may tell the class, but not of a new row.

So a route learns as if every row had every test. What is lacking is imputed within its class, by
predictive mean matching with a local residual (Morris, White and Royston, 2014).
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from dstui.arrays import Floats, Integers, Mask
from dstui.decide.route.judge import ColumnTerms, RouteInputs
from dstui.decide.sources import Source
from dstui.tables.coding import Coded

_FEWEST_DONORS = 10
_NEARBY = 5
_FEW_VALUES = 10
_BLUR = 0.15


def with_every_test(
    table: Coded, y: Integers, sources: Sequence[Source], seed: int
) -> tuple[Floats, Mask]:
    """The table's values without such gaps, and rows × sources for which of them are real."""
    values, rng = table.values.copy(), np.random.default_rng(seed)
    done = [~np.isnan(values[:, s.columns]).all(axis=1) | (not s.columns) for s in sources]
    for i in np.argsort([-own.sum() for own in done], kind="stable"):
        if done[i].all() or not done[i].any():
            continue
        columns, lacking = list(sources[i].columns), np.flatnonzero(~done[i])
        counts = np.bincount(y[done[i]], minlength=y.max() + 1)
        kinds = np.where(counts[y] >= _FEWEST_DONORS, y, -1)
        expected = _expected(values, table.schema.nominal, columns, done[i], kinds)
        ranks = expected[:, 0].argsort().argsort() / len(y)
        for kind in np.unique(kinds[lacking]):
            # A class that was hardly ever tested borrows from all, so the test says nothing of it.
            pool = np.flatnonzero(done[i] & ((kinds == kind) | (kind < 0)))
            rows = lacking[kinds[lacking] == kind]
            donors = (
                like_rows(ranks, pool, rows, rng, len(pool) // 8)
                if kind >= 0
                else rng.choice(pool, len(rows))
            )
            for place, column in enumerate(columns):
                seen = np.unique(values[done[i] & ~np.isnan(values[:, column]), column])
                values[rows, column] = values[donors, column]
                if not table.schema.nominal[column] and len(seen) > _FEW_VALUES:
                    means = expected[:, place] * (kind >= 0)
                    drawn = means[rows] + _blurred(values[:, column] - means, pool, donors, rng)
                    # Only values that occur, or the class with more gaps would show by its others.
                    nearest = ((seen[1:] + seen[:-1]) / 2).searchsorted(drawn)
                    values[rows, column] = np.where(np.isnan(drawn), np.nan, seen[nearest])
    return values, np.column_stack(done)


def like_rows(
    keys: Floats, pool: Integers, rows: Integers, rng: np.random.Generator, nearby: int = 0
) -> Integers:
    """For each row, one of the few in the pool whose keys are nearest, and less than 1 away."""
    pool = rng.permutation(pool)
    pool = pool[np.argsort(keys[pool], kind="stable")]
    first, last = (np.searchsorted(keys[pool], keys[rows], side) for side in ("left", "right"))
    nearby = max(nearby, _NEARBY)
    places = rng.integers((first - nearby).clip(0), (last + nearby).clip(max=len(pool)))
    around = np.clip([first - 1, first], 0, len(pool) - 1)
    nearest = around[np.abs(keys[pool[around]] - keys[rows]).argmin(axis=0), np.arange(len(rows))]
    return pool[np.where(np.abs(keys[pool[places]] - keys[rows]) < 1, places, nearest)]


def _blurred(
    residuals: Floats, pool: Integers, donors: Integers, rng: np.random.Generator
) -> Floats:
    """Each donor's, or one near it in rank. Trees would learn exact copies by heart."""
    order = np.sort(residuals[pool][~np.isnan(residuals[pool])])
    if not len(order):
        return residuals[donors]
    moved = order.searchsorted(residuals[donors]) + rng.normal(0, len(order) * _BLUR, len(donors))
    folded = len(order) - 1 - np.abs(len(order) - 1 - np.abs(moved))
    drawn = np.interp(folded, np.arange(len(order)), order)
    return np.where(np.isnan(residuals[donors]), np.nan, drawn)


def _expected(values: Floats, nominal: Mask, columns: list[int], done: Mask, y: Integers) -> Floats:
    """These columns by a ridge regression on the class and on the others, for all rows."""
    inputs = RouteInputs(values, np.empty(0, int), np.empty(0))
    others = np.flatnonzero(~np.isin(np.arange(len(nominal)), columns)).tolist()
    terms = (replace(ColumnTerms.of(i, values[:, i], nominal[i]), flags_gaps=False) for i in others)
    X = np.hstack(
        [y[:, None] == np.unique(y), *(own.numbers(inputs) for own in terms)], dtype=float
    )
    targets = values[done][:, columns]
    centred = np.nan_to_num(targets - np.nan_to_num(targets).mean(axis=0))
    known = X[done]
    return X @ np.linalg.solve(known.T @ known + 10 * np.eye(X.shape[1]), known.T @ centred)
