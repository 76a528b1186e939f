"""A table in each form that a learner may take, learned from a fit's training rows alone."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from dstui.arrays import Floats, Integers, Mask
from dstui.learners.column_steps import MIN_GAPS, Indicators, Scale
from dstui.learners.features import Features
from dstui.tables.coding import Coded

MAX_INDICATORS = 64
"""Only a nominal column's commonest values get an indicator; the rest share all zeros."""


_MAX_INDICATOR_CELLS = 40_000_000


class Preparation:
    """`features` widens a table by its dates and texts. Each wide column then has a step."""

    def __init__(self, training: Coded) -> None:
        self.features = Features.learned(training)
        wide = self.features.apply(training)
        nominal = wide.schema.nominal
        affordable = _MAX_INDICATOR_CELLS // max(1, len(wide) * int(nominal.sum()))
        limit = int(np.clip(affordable, 2, MAX_INDICATORS))
        self._steps = [
            Indicators.learned(column, limit) if is_nominal else Scale.learned(column)
            for column, is_nominal in zip(wide.values.T, nominal, strict=True)
        ]
        gappy = ~nominal & (np.isnan(wide.values).sum(axis=0) >= MIN_GAPS)
        self._gappy: list[int] = np.flatnonzero(gappy).tolist()

    def to_dict(self) -> dict[str, Any]:
        steps = [
            step.values.tolist() if isinstance(step, Indicators) else asdict(step)
            for step in self._steps
        ]
        return {"features": self.features.to_dict(), "steps": steps, "gaps": self._gappy}

    @classmethod
    def from_dict(cls, saved: Mapping[str, Any]) -> "Preparation":
        preparation = cls.__new__(cls)
        preparation.features = Features.from_dict(saved["features"])
        preparation._steps = [
            Indicators(np.array(step, dtype=float)) if isinstance(step, list) else Scale(**step)
            for step in saved["steps"]
        ]
        preparation._gappy = saved["gaps"]
        return preparation

    def numbers(self, wide: Coded, *, plain: bool = False) -> Floats:
        """A matrix without gaps: standardised, or `plain` for trees."""
        numbers = np.empty((len(wide), len(self.sources(plain=plain))))
        end = 0
        for step, column in zip(self._steps, wide.values.T, strict=True):
            start, end = end, end + step.width
            numbers[:, start:end] = step.plain(column) if plain else step.standardised(column)
        if not plain:
            numbers[:, end:] = np.isnan(wide.values[:, self._gappy])
        return numbers

    def sources(self, *, plain: bool = False) -> Integers:
        """The wide column that each column of `numbers` comes from."""
        own = np.arange(len(self._steps)).repeat([step.width for step in self._steps])
        return own if plain else np.array([*own, *self._gappy], dtype=int)


@dataclass(frozen=True, eq=False)
class Inputs:
    """The same rows in each form that a learner may take. `raw` is what the user passed."""

    coded: Coded
    preparation: Preparation
    raw: Any = None

    @cached_property
    def wide(self) -> Coded:
        return self.preparation.features.apply(self.coded)

    @cached_property
    def prepared(self) -> Floats:
        return self.preparation.numbers(self.wide)

    @cached_property
    def plain(self) -> Floats:
        return self.preparation.numbers(self.wide, plain=True)

    def rows(self, rows: Integers | slice) -> "Inputs":
        raw = None if self.raw is None else take(self.raw, rows)
        return Inputs(self.coded.rows(rows), self.preparation, raw)

    def form(self, view: str, columns: Sequence[int]) -> Any:
        """The "prepared", "plain", "coded" or "raw" form of some columns, or else of all."""
        if view == "raw":
            return take(self.raw, list(columns), axis=1) if columns else self.raw
        if view == "coded":
            return self.wide.values[:, self._widened(columns)] if columns else self.wide.values
        numbers = self.plain if view == "plain" else self.prepared
        if not columns:
            return numbers
        sources = self.preparation.sources(plain=view == "plain")
        return numbers[:, _made_from(self._widened(columns), sources)]

    def nominal(self, columns: Sequence[int]) -> Mask:
        """Which columns of the "coded" form hold categories."""
        return self.wide.schema.nominal[self._widened(columns) if columns else slice(None)]

    def _widened(self, columns: Sequence[int]) -> Integers:
        return _made_from(columns, self.preparation.features.sources(self.coded.values.shape[1]))


def take(data: Any, positions: Any, axis: int = 0) -> Any:
    """Rows or columns of an array or a DataFrame."""
    if isinstance(data, pd.DataFrame):
        return data.iloc[:, positions] if axis else data.iloc[positions]
    return data[:, positions] if axis else data[positions]


def _made_from(columns: Sequence[int] | Integers, sources: Integers) -> Integers:
    return np.concatenate([np.flatnonzero(sources == i) for i in columns])
