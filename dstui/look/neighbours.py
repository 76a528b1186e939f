"""Whether the nearest row is right as often when rows that are very close are kept apart."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from dstui.arrays import Floats, Integers, Mask
from dstui.evidence import Evidence
from dstui.look.witness import FEWEST_ROWS, LEVEL, positions
from dstui.tables.coding import Coded
from dstui.tables.copies import Repeats
from dstui.tables.give_aways import sample_of

_QUERIES, _MOST_ROWS, _BLOCK_CELLS = 800, 60_000, 4_000_000
_NEIGHBOURS = 30
_CLOSE = 0.2
"""As a share of the distance to the last of the neighbours."""
_FEWEST_OF_CLASS = 30
# What closeness must add to the accuracy, or to the recall of a class.
_ACCURACY, _RECALL = 0.05, 0.15
_CROWDED = 0.5


@dataclass(frozen=True)
class Closeness:
    """`near_copies` flatter the nearest row. A `crowded` class has far more close rows than the
    others, as when rows were made for it. `wrong` is each class's error with them kept apart."""

    near_copies: bool
    crowded: int | None
    wrong: Floats

    @classmethod
    def of(cls, coded: Coded, y: Integers) -> "Closeness":
        """For rows that are all different."""
        n_classes, rows = int(y.max()) + 1, sample_of(len(y), _MOST_ROWS)
        if len(rows) < FEWEST_ROWS:
            return cls(False, None, np.zeros(n_classes))
        y, queries = y[rows], np.arange(min(len(rows), _QUERIES))
        nearest, close = _neighbours(positions(coded.rows(rows)), queries)
        truth, sizes = y[queries], np.bincount(y[queries], minlength=n_classes)
        apart = y[nearest[queries, close.sum(axis=1).clip(max=_NEIGHBOURS - 1)]] == truth
        gains = (y[nearest[:, 0]] == truth) - apart.astype(float)
        wrong, gained = (
            np.bincount(truth, own, n_classes) / sizes.clip(1) for own in (~apart, gains)
        )
        large = sizes >= _FEWEST_OF_CLASS
        flatters = gains.mean() >= _ACCURACY or (gained[large] >= _RECALL).any()
        is_clear = Evidence(np.ones(len(gains))).estimate(gains).is_above_zero(LEVEL / 10)
        # Rows with gaps have fewer ways to differ, and SMOTE makes none.
        is_whole = ~np.isnan(coded.values[rows[queries]]).any(axis=1)
        wholes, closes = (
            np.bincount(truth, is_whole & own, n_classes) for own in (True, close[:, 0])
        )
        crowding = np.where(wholes >= _FEWEST_OF_CLASS, closes / wholes.clip(1), np.nan)
        is_crowded = (
            np.isfinite(crowding).any() and np.nanmax(crowding) - np.nanmin(crowding) >= _CROWDED
        )
        crowded = int(np.nanargmax(crowding)) if is_crowded else None
        return cls(bool(flatters and is_clear), crowded, wrong)

    def flattered_by(self, repeats: Repeats) -> bool:
        """A row whose copy was learned from is always right, however hard it is."""
        y, has_twin = repeats.y, np.bincount(repeats.of_row)[repeats.of_row] > 1
        gains = has_twin * self.wrong[y]
        by_class = np.bincount(y, gains) / np.bincount(y).clip(_FEWEST_OF_CLASS)
        return bool(gains.mean() >= _ACCURACY / 2 or by_class.max() >= _RECALL / 2)


def clumps(coded: Coded, y: Integers, repeats: Repeats) -> Integers:
    """A number that a row shares with its copies, and with the close rows of its class."""
    from scipy.sparse.csgraph import connected_components  # slow to import

    firsts = repeats.firsts
    nearest, close = _neighbours(positions(coded.rows(firsts)), np.arange(len(firsts)))
    rows, places = np.nonzero(close & (y[firsts][nearest] == y[firsts, None]))
    links = sparse.coo_array(
        (np.ones(len(rows)), (rows, nearest[rows, places])), (len(firsts),) * 2
    )
    return np.asarray(connected_components(links, directed=False)[1][repeats.of_row])


def _neighbours(points: Floats, queries: Integers) -> tuple[Integers, Mask]:
    """Queries × neighbours: the nearest other rows in order, and which of them are close."""
    squares, found = (points**2).sum(axis=1), []
    for block in np.array_split(queries, len(queries) * len(points) // _BLOCK_CELLS + 1):
        distances = squares - 2 * points[block] @ points.T
        distances[np.arange(len(block)), block] = np.inf
        found.append(np.argpartition(distances, _NEIGHBOURS, axis=1)[:, :_NEIGHBOURS])
    nearest = np.vstack(found)
    exact = np.column_stack([((points[queries] - points[i]) ** 2).sum(axis=1) for i in nearest.T])
    order = np.argsort(exact, axis=1, kind="stable")
    nearest, exact = (np.take_along_axis(own, order, axis=1) for own in (nearest, exact))
    return nearest, exact < _CLOSE**2 * exact[:, -1:]
