"""A call list: the rows likeliest to be of one class, with reasons and the catches to expect."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy.special import expit, logit

from dstui.arrays import Floats, Integers, Mask
from dstui.errors import unknown
from dstui.names import find_name
from dstui.progress import Monitor
from dstui.runs.listing import Listing
from dstui.runs.reasons import KNOWN_ROWS, Reasons, find_reasons
from dstui.runs.run import Run
from dstui.tables.table import Table

_RARE = 0.2
_Z = 1.96
_FEWEST_WITNESSES, _FEWEST_CHECKED = 10, 50
_LIKELY_SLIP = 0.5  # in log odds


@dataclass(frozen=True, eq=False)
class Calls:
    """`listing` has just the rows to call, in order, out of `n_rows`, and `inputs` their values.

    `rows` are the same as they were read, unless they are the run's own.
    """

    sought: int
    listing: Listing
    rows: Table | None
    inputs: pd.DataFrame
    n_rows: int
    reasons: Reasons
    expected: float
    interval: tuple[int, int]


def classes_by_interest(run: Run) -> list[int]:
    """The dearest to miss first, and else the rarest."""
    training, costs = run.dataset.training, run.history.stakes.costs
    counts = np.bincount(training.y, minlength=len(training.classes))
    return np.lexsort((counts, -(np.ones(len(counts)) if costs is None else costs))).tolist()


def sought_class(run: Run) -> int | None:
    """The class that a user most likely wants the rows ranked by: a costly or a rare one."""
    first, y = classes_by_interest(run)[0], run.dataset.training.y
    rare = run.history.n_classes == 2 and (y == first).mean() <= _RARE
    return first if rare or run.history.stakes.has_costs else None


def named_class(run: Run, label: str) -> int:
    labels = run.dataset.labels
    if (found := find_name(label.strip(), labels)) is None:
        raise unknown("class", label, labels)
    return labels.index(found)


def choose_calls(
    run: Run, listing: Listing, rows: Table | None, sought: int, capacity: int, monitor: Monitor
) -> Calls:
    """`rows` are those of the listing, or None for the run's own. Ties keep the file's order."""
    best = _likeliest(listing.answers.chances[:, sought], capacity, _ids(run, listing.identifiers))
    called = listing.rows(best)
    if rows is None:
        assert called.own_rows is not None
        coded = run.dataset.training.coded.rows(called.own_rows)
    else:
        rows = _taken([rows], best)
        coded = run.predictor(listing.rule).intake.of_table(rows).coded
    chances = called.answers.chances[:, sought].astype(float)
    seen, past = run.past_answers(listing.rule, KNOWN_ROWS)
    worth = run.history.row_worth * len(run.history.y) / len(seen)
    return Calls(
        sought,
        called,
        rows,
        coded.frame() if rows is None else rows.X,
        len(listing),
        find_reasons(run, listing.rule, sought, coded, monitor),
        *catches(chances, past.chances[:, sought], run.history.y[seen] == sought, worth),
    )


def catches(
    chances: Floats, past: Floats, hits: Mask, worth: float
) -> tuple[float, tuple[int, int]]:
    """How many rows with these chances are of the class, with an interval at 95%.

    Chances are least sure at the very top. So they are moved towards what became of the held-out
    rows whose `past` chances were as high, each of which is `worth` so many rows. Wilson's interval
    then allows for the luck of those rows and of these.
    """
    witnesses = int(np.sum(past >= chances.min()))
    checked = _likeliest(past, max(witnesses, _FEWEST_CHECKED))
    promised = past[checked].astype(float)
    information = worth * np.sum(promised * (1 - promised))
    slip = worth * np.sum(hits[checked] - promised) / (information + _LIKELY_SLIP**-2)
    n, chances = len(chances), expit(logit(chances.clip(1e-6, 1 - 1e-6)) + np.clip(slip, -2, 2))
    rate = chances.mean()
    luck = np.mean(chances * (1 - chances)) / (rate * (1 - rate))
    doubt = _Z**2 * luck * (1 / n + 1 / max(witnesses * worth, _FEWEST_WITNESSES))
    centre, reach = rate + doubt / 2, np.sqrt(doubt * rate * (1 - rate) + doubt**2 / 4)
    low, high = (n * (centre + side * reach) / (1 + doubt) for side in (-1, 1))
    return float(n * rate), (max(0, int(np.floor(low))), min(n, int(np.ceil(high))))


class Likeliest:
    """Of rows that come in blocks, it holds on to little more than the `capacity` likeliest."""

    def __init__(self, run: Run, capacity: int) -> None:
        self._run, self._capacity = run, capacity
        self._blocks: list[Table] = []
        self._chances = np.empty(0)

    def add(self, rows: Table, chances: Floats) -> None:
        self._blocks.append(rows)
        self._chances = np.r_[self._chances, chances]
        if len(self._chances) > 2 * self._capacity:
            self.rows()

    def rows(self) -> Table:
        """In the file's order."""
        ids = _ids(self._run, pd.concat([block.cells for block in self._blocks]))
        kept = np.sort(_likeliest(self._chances, self._capacity, ids))
        self._blocks, self._chances = [_taken(self._blocks, kept)], self._chances[kept]
        return self._blocks[0]


def _likeliest(chances: Floats, capacity: int, ids: pd.Series | None = None) -> Integers:
    """Nobody is called twice: of rows with one ID, only the likeliest counts."""
    order = np.argsort(-chances, kind="stable")
    if ids is not None:
        order = order[(~ids.iloc[order].duplicated() | (ids.iloc[order] == "")).to_numpy(bool)]
    return order[:capacity]


def _ids(run: Run, cells: pd.DataFrame) -> pd.Series | None:
    name = run.row_id and find_name(run.row_id, list(cells))
    return cells[name].fillna("").astype(str).str.strip() if name else None


def _taken(blocks: Sequence[Table], which: Integers) -> Table:
    parts = {
        part: pd.concat([getattr(b, part) for b in blocks]).iloc[which].reset_index(drop=True)
        for part in ("X", "cells", "lines")
    }
    return replace(blocks[-1], **parts)
