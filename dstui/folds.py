"""Dealing rows into folds. Whatever holds rows out gets its folds here."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from dstui.arrays import Floats, Integers
from dstui.errors import SettingError, counted
from dstui.settings import STEPS_A_FOLD

RECENT_SHARE = 0.4
"""How much of a table with a time is scored. The rest is only learned from."""

NEVER = -1
"""In place of a fold: the earliest rows, which have no past to learn from."""

# Balancing the classes of whole groups costs time for each group, and matters when they are few.
_MAX_BALANCED_GROUPS = 2_000


@dataclass(frozen=True, eq=False)
class Folds:
    """`of_row` is repeats × rows. Folds `in_time` follow one another, and learn from the past."""

    of_row: Integers
    n_folds: int
    in_time: bool = False
    groups: Integers | None = None

    @property
    def n_repeats(self) -> int:
        return len(self.of_row)

    @property
    def held_out_rows(self) -> Integers:
        """The rows that some fold holds out."""
        return np.flatnonzero(self.of_row[0] != NEVER)

    def split(self, repeat: int, fold: int) -> tuple[Integers, Integers]:
        """The rows to learn from, and the rows held out. No group is on both sides."""
        held_out = self.of_row[repeat] == fold
        seen = self.of_row[repeat] < fold if self.in_time else ~held_out
        if self.in_time and self.groups is not None:
            seen &= ~np.isin(self.groups, self.groups[held_out])
        return np.flatnonzero(seen), np.flatnonzero(held_out)

    def splits(self) -> Iterator[tuple[Integers, Integers]]:
        for repeat in range(self.n_repeats):
            yield from (self.split(repeat, fold) for fold in range(self.n_folds))


def number_groups(groups: pd.Series) -> Integers:
    """Each row's group as a number. A row without a group is a group of its own."""
    numbers, known = pd.factorize(groups)
    return np.where(numbers < 0, len(known) + np.arange(len(numbers)), numbers)


def group_numbers(cells: pd.Series) -> Integers:
    """The same for cells as they were typed."""
    names = cells.str.strip().str.casefold()
    return number_groups(names.mask(names.isin(["", "?"])))


def deal_folds(
    y: Integers,
    n_folds: int,
    n_repeats: int,
    seed: int,
    *,
    groups: Integers | None = None,
    times: Floats | None = None,
) -> Folds:
    """Classes are spread evenly, and groups are not. With `times` there is only one repeat."""
    if times is not None:
        return _by_time(times, groups, n_folds)
    n_units = len(y) if groups is None else len(np.unique(groups))
    if n_units < n_folds:
        units = counted(n_units, "row" if groups is None else "group")
        raise SettingError(
            "{} cannot fill {} folds. Use fewer {--folds}, or more rows.", units, n_folds
        )
    # A generator for each repeat, so that adding repeats leaves the earlier ones as they were.
    generators = (np.random.default_rng([seed, repeat]) for repeat in range(n_repeats))
    if groups is None:
        return Folds(np.array([_by_row(y, n_folds, rng) for rng in generators]), n_folds)
    return Folds(np.array([_by_group(y, groups, n_folds, rng) for rng in generators]), n_folds)


def recent_folds(
    times: Floats, groups: Integers | None, n_folds: int, steps_a_fold: int = STEPS_A_FOLD
) -> Folds:
    """The latest rows in several steps for each fold, if there are enough moments for that.

    A model that learns from few rows, or looks far ahead, understates the final one.
    """
    _, moment, sizes = np.unique(times, return_inverse=True, return_counts=True)
    wanted = np.linspace(1 - RECENT_SHARE, 1, steps_a_fold * n_folds, endpoint=False) * len(times)
    rows_before = np.cumsum(sizes) - sizes
    starts = sorted({int(np.abs(rows_before - rows).argmin()) for rows in wanted} - {0})
    if len(starts) < n_folds:
        return _by_time(times, groups, n_folds)
    return _starting_at(starts, moment, groups)


def _by_row(y: Integers, n_folds: int, rng: np.random.Generator) -> Integers:
    """Unlike StratifiedKFold, this takes classes with fewer rows than folds."""
    folds = np.empty(len(y), dtype=np.int32)
    folds[np.lexsort((rng.random(len(y)), y))] = np.arange(len(y)) % n_folds
    return folds


def _by_group(y: Integers, groups: Integers, n_folds: int, rng: np.random.Generator) -> Integers:
    from sklearn.model_selection import StratifiedGroupKFold  # slow, and only groups need it

    _, firsts, of_row = np.unique(groups, return_index=True, return_inverse=True)
    counts = np.bincount(y)
    if len(firsts) <= _MAX_BALANCED_GROUPS and counts[counts > 0].min() >= n_folds:
        folds = np.empty(len(y), dtype=np.int32)
        shuffled = rng.permutation(len(firsts))[of_row]
        for fold, (_, held_out) in enumerate(StratifiedGroupKFold(n_folds).split(y, y, shuffled)):
            folds[held_out] = fold
        if len(np.unique(folds)) == n_folds:
            return folds
    return _by_row(y[firsts], n_folds, rng)[of_row]


def _by_time(times: Floats, groups: Integers | None, n_folds: int) -> Folds:
    """One more period than folds, of about equal rows. The rows of a moment stay together."""
    _, moment, sizes = np.unique(times, return_inverse=True, return_counts=True)
    if len(sizes) <= n_folds:
        raise SettingError(
            "The time column has {}, and {} folds need {}. Use fewer {--folds}, or a finer "
            "{--time}.",
            counted(len(sizes), "different moment"),
            n_folds,
            n_folds + 1,
        )
    rows_before, starts = np.cumsum(sizes) - sizes, [0]
    for fold in range(n_folds):
        nearest = np.abs(rows_before - len(times) * (fold + 1) / (n_folds + 1)).argmin()
        starts.append(int(np.clip(nearest, starts[-1] + 1, len(sizes) - n_folds + fold)))
    return _starting_at(starts[1:], moment, groups)


def _starting_at(starts: list[int], moment: Integers, groups: Integers | None) -> Folds:
    """Each fold starts at one of these moments, which are numbered in order."""
    of_row = np.searchsorted(starts, moment, side="right").astype(np.int32) + NEVER
    folds = Folds(of_row[None], len(starts), in_time=True, groups=groups)
    if not all(len(seen) for seen, _ in folds.splits()):
        raise SettingError(
            "Every group in the earlier rows comes again later, so keeping groups whole leaves "
            "nothing to learn from. Use {--time} or {--group}, not both."
        )
    return folds
