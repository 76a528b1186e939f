"""Which columns might mend a model's errors. Cheap guesses, so that few need a real trial."""

import numpy as np

from dstui.arrays import Floats, Integers
from dstui.pbe.cells import Columns
from dstui.pbe.measure.model import RealModel

BINS = 8
PRIOR_ROWS = 5.0
LEAST_NEW_SHARE = 0.01  # of a column's spread, so that a near copy of those chosen gains nothing


class Screen:
    """Each guess is the squared error that a column explains, less what luck would."""

    def __init__(self, model: RealModel, rows: Integers, weights: Floats) -> None:
        self._model, self._weights = model, weights[:, None]
        numbers = model.numbers[rows]
        self._numbers = numbers - numbers.mean(axis=0)
        wide = model.wide.rows(rows)
        cells = list(map(_cells, wide.values.T, wide.schema.nominal))
        sizes = [int(own.max()) + 1 for own in cells]
        self._cells = np.array(cells) + (np.cumsum(sizes) - sizes)[:, None]
        self._cell_source = model.wide_sources.repeat(sizes)

    def gains(self, chosen: Columns, errors: Floats) -> tuple[Floats, Floats]:
        """For each of the table's columns: what a line in it gains, and what steps do."""
        errors = errors * self._weights
        errors = errors - errors.mean(axis=0)
        return self._by_line(chosen, errors), self._by_steps(errors)

    def _by_line(self, chosen: Columns, errors: Floats) -> Floats:
        sources, numbers = self._model.sources, self._numbers
        basis = np.linalg.qr(numbers[:, np.isin(sources, chosen)])[0]
        new = numbers - basis @ (basis.T @ numbers)
        spread = (new**2).sum(axis=0) + LEAST_NEW_SHARE * (numbers**2).sum(axis=0) + 1
        explained = ((new.T @ errors) ** 2).sum(axis=1) - (new**2).T @ (errors**2).sum(axis=1)
        return self._model.by_column(sources, explained / spread)

    def _by_steps(self, errors: Floats) -> Floats:
        cells, copies = self._cells.ravel(), len(self._cells)
        sums = sum(np.bincount(cells, np.tile(of_class, copies)) ** 2 for of_class in errors.T)
        luck = np.bincount(cells, np.tile((errors**2).sum(axis=1), copies))
        explained = (sums - luck) / (np.bincount(cells) + PRIOR_ROWS)
        return self._model.by_column(self._cell_source, explained)


def _cells(column: Floats, nominal: bool) -> Integers:
    gaps = np.isnan(column)
    if nominal or gaps.all():
        return np.where(gaps, 0, column + 2).astype(np.intp)
    known = np.sort(column[~gaps])
    cuts = known[np.arange(1, BINS) * len(known) // BINS]
    return np.where(gaps, 0, 1 + np.searchsorted(cuts, column))
