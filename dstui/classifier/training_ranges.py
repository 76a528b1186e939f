"""What each column usually holds, and the changes in new rows that no model need be asked about."""

from dataclasses import dataclass

import numpy as np

from dstui.arrays import Floats
from dstui.tables.coding import Coded
from dstui.tables.wording import quoted

_SAMPLE_ROWS = 20_000
# Fewer rows are all empty, or all large, by chance.
_ENOUGH_ROWS = 5
_ENOUGH_KNOWN = 20
_DOUBT = 1e-4
_NEARLY_ALL = 0.9
_OTHER_UNIT = 9.0
_TAIL = 0.05


@dataclass(frozen=True)
class _Column:
    """`sizes` has the low end, the median, the high end and the largest of the nonzero values."""

    gap_share: float
    sizes: tuple[float, ...] | None

    @classmethod
    def of(cls, values: Floats, *, numeric: bool) -> "_Column":
        gap_share = (np.isnan(values).sum() + 1) / (len(values) + 2)
        if not numeric or len(sizes := _sizes(values)) < _ENOUGH_KNOWN:
            return cls(gap_share, None)
        return cls(gap_share, tuple(np.quantile(sizes, [_TAIL, 0.5, 1 - _TAIL, 1]).tolist()))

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


class TrainingRanges:
    """Made once from the rows that the models learned from. Asking it is cheap."""

    def __init__(self, known: Coded) -> None:
        self._names = known.schema.names
        self._columns = [
            _Column.of(values, numeric=kind == "numeric")
            for values, kind in zip(_sample(known).T, known.schema.kinds, strict=True)
        ]

    def changes(self, new: Coded) -> dict[str, str]:
        """For each column that went empty or changed its unit, what it is now."""
        columns = zip(self._names, self._columns, _sample(new).T, strict=False)
        found = {name: old.emptied(values) or old.rescaled(values) for name, old, values in columns}
        return {name: change for name, change in found.items() if change}

    def warnings(self, new: Coded) -> list[str]:
        """`new` starts with the known columns; any further ones are ignored."""
        return [
            f"Column {quoted(name)} {change}, so the answers and their confidence may be far off. "
            f"{'Fill it in' if change.startswith('is empty') else 'Check its unit'}; "
            "dstui check tells whether it matters."
            for name, change in self.changes(new).items()
        ]


def number(value: float) -> str:
    return f"{value:,.0f}" if 100 <= abs(value) < 1e15 else f"{value:.3g}"


def _sample(rows: Coded) -> Floats:
    return rows.values[:: len(rows) // _SAMPLE_ROWS + 1]


def _sizes(values: Floats) -> Floats:
    """Zero is zero in any unit."""
    sizes = np.abs(values)
    return sizes[sizes > 0]
