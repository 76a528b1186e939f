"""What a ranking says, in plain values. The field names are the keys in saved runs."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, fields
from typing import Any

from dstui.errors import DstuiError, counted
from dstui.pbe.settings import RankSettings


@dataclass(frozen=True)
class Subset:
    """One learning bias.

    `role` is "none" (no columns), "all" (every column not forbidden), "own" (named by the user or
    the knowledge file) or "ranked". A subset is listed once, so one of the first three can also
    hold a top place: `leading` says so. `needs` is Equation 8. `relevant` is Equation 3: with a
    table, it says that held-out rows show it.

    `chosen_again` is the share of the replay's searches, each without some rows, that put this
    very subset in its place. It is None for a subset that no search had to choose.
    """

    attributes: tuple[str, ...]
    value: float
    uniformity: float
    expected_accuracy: float
    replay: float | None
    replay_interval: tuple[float, float] | None
    needs: float
    cost: float | None
    relevant: bool
    role: str
    leading: bool = False
    stated: bool = False
    chosen_again: float | None = None


@dataclass(frozen=True)
class Crossover:
    """`after` overtakes `before` at this discount, which is about `examples` examples."""

    examples: float
    gamma: float
    before: tuple[str, ...]
    after: tuple[str, ...]


@dataclass(frozen=True)
class Curve:
    name: str
    x: tuple[float, ...]
    y: tuple[float, ...]


@dataclass(frozen=True)
class MeasuredSet:
    """A real model's Brier skill with these columns, on held-out rows, and its 95% interval.

    `gives_up` is how far that lies below the skill with all columns, with an interval of its own.
    The model blends trees and a logistic regression, and the last two are the skill of each alone.
    """

    attributes: tuple[str, ...]
    skill: float
    interval: tuple[float, float]
    gives_up: float
    gives_up_interval: tuple[float, float]
    cost: float | None
    trees_skill: float
    linear_skill: float


@dataclass(frozen=True)
class Measured:
    """What a real model does after learning from `examples` rows.

    `by_size` has the best set of each size and, if columns have costs, `by_cost` the sets that
    buy the most skill for the least. `advised` has no attributes if no set clearly has skill.
    """

    examples: int
    by_size: tuple[MeasuredSet, ...]
    by_cost: tuple[MeasuredSet, ...]
    all_columns: MeasuredSet
    advised: MeasuredSet
    has_skill: bool

    @classmethod
    def from_dict(cls, saved: Mapping[str, Any]) -> "Measured":
        sets = {key: _restored(MeasuredSet, saved[key]) for key in ("all_columns", "advised")}
        for key in "by_size", "by_cost":
            sets[key] = [_restored(MeasuredSet, item) for item in saved[key]]
        return _restored(cls, {**saved, **sets})


@dataclass(frozen=True)
class Ranking:
    """Subsets, best first. `c` is the constant as used, and `rows` the table's size, if known.

    `smaller` has fewer columns than the leader, and held-out rows cannot tell the two apart.
    """

    subsets: tuple[Subset, ...]
    exact: bool
    exact_up_to: int
    settings: RankSettings
    c: float
    no_gain: bool
    too_close: bool
    crossovers: tuple[Crossover, ...]
    value_curves: tuple[Curve, ...]
    warnings: tuple[str, ...]
    rows: int | None = None
    by_miss_costs: bool = False
    smaller: Subset | None = None
    measured: Measured | None = None

    @property
    def leaders(self) -> tuple[Subset, ...]:
        """The subsets in the top places, none of them empty."""
        return tuple(
            subset
            for subset in self.subsets
            if subset.attributes and (subset.leading or subset.role == "ranked")
        )

    @property
    def is_replayed(self) -> bool:
        return any(subset.replay is not None for subset in self.subsets)

    @property
    def pick(self) -> Subset:
        """The leader, or a smaller subset that cannot be told from it."""
        return self.smaller or self.leaders[0]

    def to_dict(self) -> dict[str, Any]:
        return _nested(asdict(self), list)

    @classmethod
    def from_dict(cls, saved: Mapping[str, Any]) -> "Ranking":
        parts = {
            "subsets": [_restored(Subset, item) for item in saved["subsets"]],
            "crossovers": [_restored(Crossover, item) for item in saved["crossovers"]],
            "value_curves": [_restored(Curve, item) for item in saved["value_curves"]],
            "settings": RankSettings.from_dict(saved["settings"]),
            "smaller": saved.get("smaller") and _restored(Subset, saved["smaller"]),
            "measured": saved.get("measured") and Measured.from_dict(saved["measured"]),
        }
        return _restored(cls, {**saved, **parts})


def subset_name(attributes: Sequence[str]) -> str:
    return " + ".join(attributes) or "no columns"


def _restored(kind: type, saved: Mapping[str, Any]) -> Any:
    names = [item.name for item in fields(kind) if item.name in saved]
    return kind(**{name: _nested(saved[name], tuple) for name in names})


def _nested(value: Any, sequence: type) -> Any:
    """The value with every list or tuple in it turned into the given kind of sequence."""
    if isinstance(value, dict):
        return {key: _nested(item, sequence) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return sequence(_nested(item, sequence) for item in value)
    return value


def ranked_columns(ranking: Ranking, rank: int) -> tuple[str, ...]:
    if rank > len(ranking.leaders):
        listed = counted(len(ranking.leaders), "subset")
        raise DstuiError(f"There is no subset {rank}: the ranking has {listed}. Give a lower rank.")
    return ranking.leaders[rank - 1].attributes
