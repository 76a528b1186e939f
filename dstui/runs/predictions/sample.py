"""A sample of a table's rows, in which any column can be tried as a model's."""

from collections.abc import Iterable, Mapping
from functools import cache

import numpy as np
import pandas as pd

from dstui.arrays import Floats, Integers
from dstui.selection.imported import SLACK_PER_CLASS
from dstui.selection.measures import area_under_roc
from dstui.tables.answers import NO_CLASS, class_named, filled_cells, read_classes, read_shares

_ROWS = 2_000
_SPELLINGS = 200
_FEWEST_ROWS = 3
# Rounding makes ties at the threshold.
_CLEAN_CUT = 0.998
_CLOSE_AGREEMENT = 0.45


class LabelledCells:
    """`y` has positions in the sorted `labels`. What is read of a column is remembered."""

    def __init__(self, cells: pd.DataFrame, truth: pd.Series) -> None:
        self.cells, self.names, self.target = cells, list(cells.columns), str(truth.name)
        self.labels: list[str] = sorted(truth.unique())
        size = min(len(cells), _ROWS)
        self._rows = np.sort(np.random.default_rng(0).choice(len(cells), size, replace=False))
        self.y = pd.Index(self.labels).get_indexer(truth.iloc[self._rows])
        self.values, self.numbers = cache(self._values), cache(self._numbers)
        self.classes = cache(self._classes)
        self.class_named = cache(lambda text: class_named(text, self.labels))

    def is_numbers(self, column: str) -> bool:
        return bool(2 * np.isfinite(self.numbers(column)).sum() > self.values(column).count())

    def is_shares(self, column: str) -> bool:
        numbers = self.numbers(column)
        return self.is_numbers(column) and not ((numbers < -1e-6) | (numbers > 1 + 1e-6)).any()

    def is_classes(self, column: str) -> bool:
        """Whether most of its filled cells are classes, and none is a fraction."""
        values = self.values(column)
        if self.is_numbers(column) and not self.is_labels(column):
            return False
        common = values.value_counts().head(len(self.labels) + _SPELLINGS)
        known = read_classes(common.index.to_series(), self.labels) != NO_CLASS
        return bool(2 * common[known].sum() > values.count())

    def is_labels(self, column: str, *, by_truth: bool = True) -> bool:
        """Labels, perhaps with faults, rather than probabilities. A tree's are mostly 0 and 1."""
        if not self.is_numbers(column):
            return True
        spellings = self.cells[column].drop_duplicates().head(len(self.labels) + _SPELLINGS)
        spellings = filled_cells(spellings, self.labels).dropna()
        others = read_shares(spellings[read_classes(spellings, self.labels, by_truth=by_truth) < 0])
        others = others[np.isfinite(others)]
        if (others % 1).any():
            return False
        if len(self.labels) > 2:
            return len(others) <= 2 * len(self.labels)
        zero_or_one = set(np.nan_to_num(read_shares(spellings))) <= {0, 1}
        return not len(others) or (len(others) <= 2 and not zero_or_one)

    def agrees(self, column: str) -> bool:
        """Whether its classes are the true ones far more often than by chance."""
        answers, y, n = self.classes(column), self.y, len(self.labels)
        counts = [np.bincount(side[side != NO_CLASS], minlength=n) for side in (answers, y)]
        chance = counts[0] @ counts[1] / len(y) ** 2
        return bool((answers == y).mean() - chance > _CLOSE_AGREEMENT * (1 - chance))

    def add_up(self, columns: Iterable[str]) -> bool:
        """Whether they make 1 in nearly every row that has them."""
        shares = np.column_stack([self.numbers(column) for column in columns])
        totals = np.nansum(shares, axis=1)
        close = np.abs(totals[totals != 0] - 1) <= SLACK_PER_CLASS * shares.shape[1]
        return bool(len(close) and close.mean() >= 0.98)

    def lean(self, numbers: Floats, classes: Integers) -> float:
        """For two classes, how often a row of the second has a higher number than one of the
        first. It is a half without enough of each."""
        known = ~np.isnan(numbers) & (classes != NO_CLASS)
        if np.bincount(classes[known], minlength=2).min() < _FEWEST_ROWS:
            return 0.5
        return area_under_roc(classes[known] == 1, numbers[known])

    def class_cut_from(self, column: str, classes: Integers) -> int | None:
        """The class of its high numbers, if two classes are just a threshold on them."""
        if len(self.labels) != 2:
            return None
        lean = self.lean(self.numbers(column), classes)
        return int(lean > 0.5) if max(lean, 1 - lean) >= _CLEAN_CUT else None

    def shares(self, by_class: Mapping[str, int]) -> Floats:
        """Rows × columns. A lone probability gets the other class's beside it."""
        shares = np.column_stack([self.numbers(column) for column in by_class])
        return np.c_[shares, 1 - shares] if len(by_class) == 1 else shares

    def likeliest(self, by_class: Mapping[str, int]) -> Integers:
        shares, classes = np.nan_to_num(self.shares(by_class)), list(by_class.values())
        classes += [1 - classes[0]] if len(by_class) == 1 else []
        return np.where(shares.any(axis=1), np.array(classes)[shares.argmax(axis=1)], NO_CLASS)

    def better_order(self, by_class: Mapping[str, int]) -> dict[str, int] | None:
        """Other classes for these columns, if the rows clearly show them to fit better."""
        n, shares = len(self.labels), np.nan_to_num(self.shares(by_class))
        classes = list(by_class.values())
        classes += [1 - classes[0]] if len(by_class) == 1 else []
        centred = np.c_[shares - shares.mean(axis=0), np.zeros((len(shares), n))]
        own = np.array([classes.index(c) if c in classes else -1 for c in range(n)])
        sums = np.eye(n)[self.y].T @ centred
        if (sums[:, : len(classes)].argmax(axis=1) == own).all():
            return None
        from scipy.optimize import linear_sum_assignment  # slow to import

        best, rows = linear_sum_assignment(sums, maximize=True)[1], np.arange(len(shares))
        gains = centred[rows, best[self.y]] - centred[rows, own[self.y]]
        # The best of many orders gains by luck too, the more so with more classes.
        if gains.sum() <= (2 + n**0.5) * np.sqrt(gains @ gains):
            return None
        found = dict(zip(best.tolist(), range(n), strict=True))
        return {column: found.get(i, NO_CLASS) for i, column in enumerate(by_class)}

    def _values(self, column: str) -> pd.Series:
        return filled_cells(self.cells[column].iloc[self._rows], self.labels)

    def _numbers(self, column: str) -> Floats:
        return read_shares(self.values(column))

    def _classes(self, column: str) -> Integers:
        return read_classes(self.values(column), self.labels)
