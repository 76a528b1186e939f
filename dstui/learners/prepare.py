"""Imputing, scaling and encoding, learned from a fit's training rows alone."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from dstui.arrays import Floats, Integers
from dstui.tables.coding import Coded

MAX_INDICATORS = 64
"""Only a nominal column's commonest values get an indicator; the rest share all zeros."""

_MAX_INDICATOR_CELLS = 40_000_000
_GAP = -2.0
# Trees compute in float32, which a wild value in a new row would overflow.
_MAX_SCALED = 1e12
_HUGE = 1e140  # its square still fits a float


@dataclass(frozen=True)
class _Numeric:
    median: float
    mean: float
    spread: float
    width = 1

    def apply(self, column: Floats) -> Floats:
        filled = np.where(np.isnan(column), self.median, column.clip(-_HUGE, _HUGE))
        scaled = (filled - self.mean) / self.spread
        return scaled.clip(-_MAX_SCALED, _MAX_SCALED)[:, None]


@dataclass(frozen=True)
class _Nominal:
    values: Floats

    @property
    def width(self) -> int:
        return len(self.values)

    def apply(self, column: Floats) -> Any:
        return np.nan_to_num(column, nan=_GAP)[:, None] == self.values


class Preparation:
    """Medians fill numeric gaps before standardising. A nominal gap is a value of its own."""

    def __init__(self, training: Coded) -> None:
        nominal = training.schema.nominal
        affordable = _MAX_INDICATOR_CELLS // max(1, len(training) * int(nominal.sum()))
        limit = int(np.clip(affordable, 2, MAX_INDICATORS))
        self._steps = [
            _learn_nominal(column, limit) if is_nominal else _learn_numeric(column)
            for column, is_nominal in zip(training.values.T, nominal, strict=True)
        ]

    def to_dict(self) -> dict[str, Any]:
        steps = [
            step.values.tolist() if isinstance(step, _Nominal) else asdict(step)
            for step in self._steps
        ]
        return {"steps": steps}

    @classmethod
    def from_dict(cls, saved: Mapping[str, Any]) -> "Preparation":
        preparation = cls.__new__(cls)
        preparation._steps = [
            _Nominal(np.array(step, dtype=float)) if isinstance(step, list) else _Numeric(**step)
            for step in saved["steps"]
        ]
        return preparation

    @cached_property
    def _edges(self) -> Integers:
        return np.cumsum([0] + [step.width for step in self._steps])

    def apply(self, table: Coded) -> Floats:
        prepared = np.empty((len(table), self._edges[-1]))
        for i, step in enumerate(self._steps):
            prepared[:, self._edges[i] : self._edges[i + 1]] = step.apply(table.values[:, i])
        return prepared

    def outputs_of(self, columns: Sequence[int]) -> Integers:
        return np.concatenate([np.arange(self._edges[i], self._edges[i + 1]) for i in columns])


@dataclass(frozen=True, eq=False)
class Inputs:
    """The same rows in each form that a learner may take. `raw` is what the user passed."""

    coded: Coded
    preparation: Preparation
    raw: Any = None

    @cached_property
    def prepared(self) -> Floats:
        return self.preparation.apply(self.coded)

    def form(self, view: str, columns: Sequence[int]) -> Any:
        """The "prepared", "coded" or "raw" form of some columns, or of all if none is named."""
        if view == "prepared":
            kept = self.preparation.outputs_of(columns) if columns else slice(None)
            return self.prepared[:, kept]
        if view == "coded":
            return self.coded.columns(columns).values if columns else self.coded.values
        return take(self.raw, list(columns), axis=1) if columns else self.raw


def take(data: Any, positions: Any, axis: int = 0) -> Any:
    """Rows or columns of an array or a DataFrame."""
    if isinstance(data, pd.DataFrame):
        return data.iloc[:, positions] if axis else data.iloc[positions]
    return data[:, positions] if axis else data[positions]


def _learn_numeric(column: Floats) -> _Numeric:
    column, gaps = column.clip(-_HUGE, _HUGE), np.isnan(column)
    if gaps.all():
        return _Numeric(0.0, 0.0, np.inf)
    median = float(np.median(column[~gaps]))
    filled = np.where(gaps, median, column)
    # Rounding leaves a constant column a tiny spread, which must not be blown up.
    spread = float(filled.std()) if np.ptp(filled) else 1.0
    return _Numeric(median, float(filled.mean()), spread or 1.0)


def _learn_nominal(column: Floats, limit: int) -> _Nominal:
    values, counts = np.unique(np.nan_to_num(column, nan=_GAP), return_counts=True)
    return _Nominal(np.sort(values[np.argsort(-counts, kind="stable")[:limit]]))
