"""What each column usually holds, and the changes in new rows that no model need be asked about."""

from collections.abc import Collection
from functools import cached_property

import numpy as np

from dstui.arrays import Floats
from dstui.stored import stored
from dstui.tables.coding import Coded
from dstui.tables.wording import quoted
from dstui.words import tagged

_SAMPLE_ROWS = 20_000
# Fewer rows are all empty, or all large, by chance.
_ENOUGH_ROWS = 5
_ENOUGH_KNOWN = 20
_DOUBT = 1e-4
_NEARLY_ALL = 0.9
_OTHER_UNIT = 9.0
_TAIL = 0.05


@stored
class ColumnRange:
    """`sizes` has the low end, the median, the high end and the largest of the nonzero values."""

    gap_share: float
    sizes: tuple[float, ...] | None

    @classmethod
    def of(cls, values: Floats, *, numeric: bool) -> "ColumnRange":
        gap_share = (np.isnan(values).sum() + 1) / (len(values) + 2)
        if not numeric or len(sizes := _sizes(values)) < _ENOUGH_KNOWN:
            return cls(gap_share, None)
        marks = np.quantile(sizes, [_TAIL, 0.5, 1 - _TAIL, 1])
        return cls(gap_share, tuple(float(f"{mark:.2g}") for mark in marks))  # no row's own value

    def emptied(self, values: Floats) -> str | None:
        gaps, rows = int(np.isnan(values).sum()), len(values)
        if gaps < max(_ENOUGH_ROWS, _NEARLY_ALL * rows) or self.gap_share > 2 / 3:
            return None
        if self.gap_share**gaps > _DOUBT:
            return None
        return "is empty" if gaps == rows else f"is empty in {gaps:,} of {rows:,} rows"

    def rescaled(self, values: Floats) -> str | None:
        if self.sizes is None or not len(sizes := _sizes(values)):
            return None
        low, median, high, largest = self.sizes
        now = float(np.quantile(sizes, 0.5))  # np.median adds two values, which may overflow
        if len(sizes) < _ENOUGH_ROWS:
            changed = sizes.min() > _OTHER_UNIT * largest
        else:
            beyond = sizes > high if now > median else sizes < low
            changed = max(now / median, median / now) > _OTHER_UNIT and beyond.mean() > 0.7
        if not changed:
            return None
        factor = min(max(now / median, median / now), 1e308)
        round_factor = 10.0 ** round(np.log10(factor))  # units mostly differ by a power of ten
        factor = round_factor if 2 / 3 < factor / round_factor < 3 / 2 else float(f"{factor:.1g}")
        times = f"{factor:,.0f}" if factor < 1e12 else f"{factor:.0e}"
        return (
            f"is about {times} times {'larger' if now > median else 'smaller'} than before "
            f"(typically {number(now)}, and it was {number(median)})"
        )


@stored
class TrainingRanges:
    """Made once from the rows that the models learned from. Asking it is cheap."""

    names: tuple[str, ...]
    columns: tuple[ColumnRange, ...]

    @classmethod
    def of(cls, known: Coded) -> "TrainingRanges":
        pairs = zip(_sample(known).T, known.schema.kinds, strict=True)
        columns = (ColumnRange.of(values, numeric=kind == "numeric") for values, kind in pairs)
        return cls(known.schema.names, tuple(columns))

    def changes(self, new: Coded, may_be_empty: Collection[str] = ()) -> dict[str, str]:
        """For each column that went empty or changed its unit, what it is now."""
        if len(new) < _ENOUGH_ROWS and not (np.abs(new.values) > self._far).any():
            return {}
        found = {
            name: (name not in may_be_empty and old.emptied(values)) or old.rescaled(values)
            for name, old, values in zip(self.names, self.columns, _sample(new).T, strict=True)
        }
        return {name: change for name, change in found.items() if change}

    def warnings(self, new: Coded, may_be_empty: Collection[str] = ()) -> list[str]:
        return [
            tagged(
                f"Column {quoted(name)} {change}, so the answers and their confidence may be far "
                "off. Check its cells and its unit; dstui check tells whether it matters.",
                column=name,
            )
            for name, change in self.changes(new, may_be_empty).items()
        ]

    @cached_property
    def _far(self) -> Floats:
        return np.array([_OTHER_UNIT * c.sizes[-1] if c.sizes else np.inf for c in self.columns])


def number(value: float) -> str:
    return f"{value:,.0f}" if 100 <= abs(value) < 1e15 else f"{value:.3g}"


def _sample(rows: Coded) -> Floats:
    return rows.values[:: len(rows) // _SAMPLE_ROWS + 1]


def _sizes(values: Floats) -> Floats:
    """Zero is zero in any unit."""
    sizes = np.abs(values)
    return sizes[sizes > 0]
