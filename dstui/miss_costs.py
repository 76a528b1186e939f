"""What getting each class wrong costs. Light to import: the flags and the app's form need it."""

from __future__ import annotations

import math
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Literal

from dstui.arguments import is_number
from dstui.errors import DstuiError, SettingError, listed
from dstui.names import find_name
from dstui.words import flag

if TYPE_CHECKING:
    from dstui.arrays import Floats, Integers

BALANCED: Literal["balanced"] = "balanced"
MissCosts = Mapping[Any, Any] | Literal["balanced"] | None

_LOPSIDED = 0.8
_WIDEST_RATIO = 1e9


def is_lopsided(class_sizes: Collection[int]) -> bool:
    """Whether always answering the commonest class would look good."""
    return bool(class_sizes) and max(class_sizes) >= _LOPSIDED * sum(class_sizes)


def typed_costs(words: Iterable[str]) -> MissCosts:
    """From LABEL=N words, or "balanced". Faults wait for `class_costs`, which knows the classes."""
    given = [word.strip() for word in words]
    if {word.lower() for word in given} == {BALANCED}:
        return BALANCED
    costs: dict[str, Any] = {}
    for word in given:
        label, sign, cost = word.rpartition("=")
        label, cost = (label.strip(), cost.strip()) if sign else (word, "")
        if label in costs:
            raise SettingError("{--miss-cost} names '{}' twice. Give each class one cost.", label)
        try:
            costs[label] = float(cost)
        except ValueError:
            costs[label] = cost
    return costs or None


def written_costs(miss_costs: MissCosts) -> list[str]:
    """The words that `typed_costs` reads."""
    if not isinstance(miss_costs, Mapping):
        return [BALANCED]
    return [f"{label}={cost}".removesuffix(".0") for label, cost in miss_costs.items()]


def class_costs(miss_costs: MissCosts, labels: Sequence[Any], y: Integers) -> Floats | None:
    """Each class's cost, in the order of `labels`. None means that every mistake costs 1."""
    import numpy as np

    if miss_costs is None:
        return None
    names = [str(label) for label in labels]
    classes = "The classes are " + listed((f"'{name}'" for name in names), 30)
    if isinstance(miss_costs, str) and miss_costs.lower() == BALANCED:
        counts = np.bincount(y, minlength=len(names)).clip(1)
        costs = counts.max() / counts
    elif isinstance(miss_costs, Mapping):
        costs = np.ones(len(names))
        for label, cost in miss_costs.items():
            costs[_position(label, labels, names, classes)] = _checked(label, cost, classes)
    else:
        raise DstuiError(
            f"miss_costs cannot be {miss_costs!r}. Give {{label: cost}} or 'balanced'. {classes}."
        )
    if costs.max() > _WIDEST_RATIO * costs.min():
        raise DstuiError(
            f"One mistake costs over {_WIDEST_RATIO:,.0f} times another. Give closer costs. "
            f"{classes}."
        )
    return None if (costs == 1).all() else costs


def _position(label: Any, labels: Sequence[Any], names: list[str], classes: str) -> int:
    if str(label) not in names and label in list(labels):  # 1 for 1.0, or for True
        return list(labels).index(label)
    if (name := find_name(str(label), names)) is None:
        raise SettingError(
            "There is a cost for '{}', which is no class. {}. Give a cost such as {}=10, or only "
            "{--miss-cost balanced}.",
            label,
            classes,
            flag("miss-cost", names[-1]),
        )
    return names.index(name)


def _checked(label: Any, cost: Any, classes: str) -> float:
    if is_number(cost) and 0 < cost < math.inf:
        return float(cost)
    given = "is not given" if isinstance(cost, str) and not cost else f"cannot be {cost!r}"
    raise DstuiError(
        f"The cost of missing '{label}' {given}. Give a number above 0, as in {label}=10. "
        f"{classes}."
    )
