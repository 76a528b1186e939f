"""A table in each form that a learner may take, learned from a fit's training rows alone."""

from collections.abc import Collection, Mapping, Sequence
from copy import copy
from dataclasses import asdict, astuple, dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from dstui.arrays import Floats, Integers, Mask
from dstui.errors import SettingError
from dstui.learners.encoder import Encoder
from dstui.learners.features import Features
from dstui.learners.terms import Worded, term_counts
from dstui.tables.coding import Coded

FENCE = 3.0
"""In reaches from the median. Values beyond it are pulled in."""

MIN_GAPS = 10
"""From fewer gaps in a column, nothing can be learned of what a gap means."""
_MEDIAN_ROWS = 20_000
_GAP = -2.0
# Trees compute in float32, which a wild value in a new row would overflow.
_MAX_SCALED = 1e12
_HUGE = 1e140  # its square still fits a float


@dataclass(frozen=True)
class Scale:
    """Fills gaps with the median, pulls wild values in, and standardises.

    `reach` is the upper quartile of the distinct distances from the median. Taking each distance
    once keeps a code such as 999999 from setting the scale, however many rows have it.
    Without a reach, nothing is pulled in. With arrays as its fields, it scales many columns.
    """

    median: float
    mean: float = 0.0
    spread: float = 1.0
    reach: float | None = None
    width = 1

    @classmethod
    def learned(cls, column: Floats) -> "Scale":
        known = column[~np.isnan(column)].clip(-_HUGE, _HUGE)
        if not len(known):
            return cls(0.0, spread=np.inf)
        median = float(np.median(known))
        distances = np.unique(np.abs(known[known != median] - median))
        reach = np.quantile(distances, 0.75, method="lower") if len(distances) else 1.0
        return cls(median, reach=max(float(reach), 1 / _HUGE)).fitted_to(column)

    def fitted_to(self, column: Floats) -> "Scale":
        tamed = self._tamed(column)
        # Rounding leaves a constant column a tiny spread, which must not be blown up.
        spread = float(tamed.std()) if np.ptp(tamed) else 1.0
        return replace(self, mean=float(tamed.mean()), spread=spread or 1.0)

    def standardised(self, column: Floats) -> Floats:
        scaled = (self._tamed(column) - self.mean) / self.spread
        return scaled.clip(-_MAX_SCALED, _MAX_SCALED)

    def plain(self, column: Floats) -> Floats:
        """Only shifted and rescaled, which changes no tree but keeps float32 from losing digits."""
        return self._in_reaches(column).clip(-_MAX_SCALED, _MAX_SCALED)

    def _filled(self, column: Floats) -> Floats:
        return np.where(np.isnan(column), self.median, column.clip(-_HUGE, _HUGE))

    def _in_reaches(self, column: Floats) -> Floats:
        return (self._filled(column) - self.median) / (
            self.spread if self.reach is None else self.reach
        )

    def _tamed(self, column: Floats) -> Floats:
        if self.reach is None:
            return self._filled(column)
        reaches = self._in_reaches(column)
        within = reaches.clip(-FENCE, FENCE)
        # The order of values is kept, yet a billion reaches become six.
        return within + np.sign(reaches) * np.log1p(np.log1p(np.abs(reaches - within)))


@dataclass(frozen=True)
class Indicators:
    """One for each of the commonest values. A gap is a value of its own."""

    values: Floats

    @classmethod
    def learned(cls, column: Floats, limit: int) -> "Indicators":
        values, counts = np.unique(np.nan_to_num(column, nan=_GAP), return_counts=True)
        return cls(np.sort(values[np.argsort(-counts, kind="stable")[:limit]]))

    @property
    def width(self) -> int:
        return len(self.values)

    def of(self, cells: Floats) -> Any:
        return np.where(np.isnan(cells), _GAP, cells) == self.values


def medians_of(X: Floats, nominal: Sequence[int], fewest_gaps: int) -> Floats:
    """Of the numeric columns with fewer gaps than this, and NaN for the others."""
    gaps, medians = np.isnan(X).sum(axis=0), np.full(X.shape[1], np.nan)
    for i in np.setdiff1d(np.flatnonzero(gaps < min(fewest_gaps, len(X))), nominal):
        known = X[~np.isnan(X[:, i]), i][:: len(X) // _MEDIAN_ROWS + 1]
        medians[i] = np.partition(known, middle := (len(known) - 1) // 2)[middle]
    return medians


def filled(X: Floats, medians: Floats) -> Floats:
    gaps = np.isnan(X)
    return np.where(gaps, medians, X) if gaps.any() else X


MAX_INDICATORS = 64
"""Only a nominal column's commonest values get an indicator; the rest share all zeros."""


_VECTOR_LENGTH, _BESIDE_VECTORS = 5.0, 0.5
_CELLS_AT_ONCE = 200_000
_MAX_INDICATOR_CELLS = 40_000_000


class Preparation:
    """`features` widens a table by its dates and texts. Each wide column then has a step.

    Texts are widened by their `topics` only if some learner takes those. An `encoder` reads them
    too.
    """

    def __init__(
        self, training: Coded, encoder: Encoder | None = None, *, topics: bool = True
    ) -> None:
        self.features, self.encoder = Features.learned(training, topics=topics), encoder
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
        encoder = self.encoder and asdict(self.encoder)
        return {
            "features": self.features.to_dict(),
            "steps": steps,
            "gaps": self._gappy,
            "encoder": encoder,
        }

    @classmethod
    def from_dict(cls, saved: Mapping[str, Any]) -> "Preparation":
        preparation = cls.__new__(cls)
        preparation.features = Features.from_dict(saved["features"])
        preparation._steps = [
            Indicators(np.array(step, dtype=float)) if isinstance(step, list) else Scale(**step)
            for step in saved["steps"]
        ]
        preparation._gappy = saved["gaps"]
        preparation.encoder = Encoder(**saved["encoder"]) if saved.get("encoder") else None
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

    @cached_property
    def _counts(self) -> dict[int, Any]:
        return {i: term_counts(texts.tolist()) for i, texts in self.coded.texts.items()}

    @cached_property
    def _vectors(self) -> Mapping[int, Floats]:
        if (encoder := self.preparation.encoder) is None:
            raise SettingError("It reads texts by an encoder. Add {--embed}.")
        return self.coded.vectors or {i: encoder.encode(own) for i, own in self.coded.texts.items()}

    def rows(self, rows: Integers | slice) -> "Inputs":
        raw = None if self.raw is None else take(self.raw, rows)
        return Inputs(self.coded.rows(rows), self.preparation, raw)

    def form(self, view: str, columns: Sequence[int]) -> Any:
        """The form of some columns, or else of all, that a learner of this `view` takes.

        It is "prepared", "plain", "coded" or "raw"; or texts are read as "words", or "encoded".
        """
        texts = [i for i in self.coded.texts if i in columns or not columns]
        if view == "words":
            return Worded([self._counts[i] for i in texts], self.form("prepared", columns))
        if view == "encoded":
            vectors = (self._vectors[i] * _VECTOR_LENGTH for i in texts)
            return np.hstack([*vectors, self.form("prepared", columns) * _BESIDE_VECTORS])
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
