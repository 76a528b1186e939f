"""A table in each form that a learner may take, learned from a fit's training rows alone."""

from collections.abc import Collection, Mapping, Sequence
from copy import copy
from dataclasses import asdict, astuple, dataclass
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


_CELLS_AT_ONCE = 200_000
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
        scales, places, values = self._joined
        sources, end = self.sources(plain=True), self.width - len(self._gappy)
        for start in range(0, len(wide), step := _CELLS_AT_ONCE // max(1, self.width) + 1):
            block, cells = numbers[start : start + step], wide.values[start : start + step]
            block[:, places] = Indicators(values).of(cells[:, sources[places]])
            for at, scale in scales:
                block[:, at] = (scale.plain if plain else scale.standardised)(cells[:, sources[at]])
            if not plain:
                block[:, end:] = np.isnan(cells[:, self._gappy])
        return numbers

    def sources(self, *, plain: bool = False) -> Integers:
        """The wide column that each column of `numbers` comes from."""
        return self._sources[: self.width - plain * len(self._gappy)]

    @property
    def width(self) -> int:
        return len(self._sources)

    def widened(self, columns: Sequence[int], n_columns: int) -> Integers:
        """The wide columns that come from these of the table's, or from all."""
        sources = self.features.sources(n_columns)
        return _made_from(columns, sources) if columns else np.arange(len(sources))

    def indicated(self, wide: Integers) -> set[tuple[int, int]]:
        """The values of these columns that have an indicator."""
        steps = ((int(i), self._steps[i]) for i in wide)
        return {
            (i, int(v)) for i, step in steps if isinstance(step, Indicators) for v in step.values
        }

    def only(self, columns: Collection[int]) -> "Preparation":
        """Without what it learned of the texts in other columns."""
        other = copy(self)
        other.features = self.features.only(columns)
        return other

    @cached_property
    def _sources(self) -> Integers:
        own = np.arange(len(self._steps)).repeat([step.width for step in self._steps])
        return np.array([*own, *self._gappy], dtype=int)

    @cached_property
    def _joined(self) -> tuple[list[tuple[Integers, Scale]], Integers, Floats]:
        """All the steps of a kind as one, with its places in `numbers`."""
        steps: list[Any] = [self._steps[i] for i in self.sources(plain=True)]
        scales = []
        for has_reach in (True, False):
            at = [
                i
                for i, s in enumerate(steps)
                if isinstance(s, Scale) and bool(s.reach) == has_reach
            ]
            if at:
                parts = np.array([astuple(steps[i])[: 3 + has_reach] for i in at]).T
                scales.append((np.array(at), Scale(*parts)))
        values = [value for s in self._steps if isinstance(s, Indicators) for value in s.values]
        return scales, np.flatnonzero([isinstance(s, Indicators) for s in steps]), np.array(values)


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
        return self.wide.schema.nominal[self._widened(columns)]

    def _widened(self, columns: Sequence[int]) -> Integers:
        return self.preparation.widened(columns, self.coded.values.shape[1])


def take(data: Any, positions: Any, axis: int = 0) -> Any:
    """Rows or columns of an array or a DataFrame."""
    if isinstance(data, pd.DataFrame):
        return data.iloc[:, positions] if axis else data.iloc[positions]
    return data[:, positions] if axis else data[positions]


def _made_from(columns: Sequence[int] | Integers, sources: Integers) -> Integers:
    return np.concatenate([np.flatnonzero(sources == i) for i in columns])
