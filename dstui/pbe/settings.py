"""What the user asks of a ranking. Light to import: the command line reads its defaults."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass, field, fields, replace
from typing import Any

from dstui.arguments import amount, is_number, whole_number
from dstui.declaring import COLUMNS, Notation, Setting, choice, declared, number
from dstui.errors import DstuiError, unknown
from dstui.names import split_names
from dstui.prices import checked_prices

CURVES = ("smooth", "step")
GAMMA_WITHOUT_ROWS = 0.99
EXPECTED_EXAMPLES = Setting.of(
    "examples",
    None,
    "ranking",
    number(),
    "the discount for about N examples (default: the table's rows)",
    one_of="time preference",
)
"""Another way to give `gamma`."""
_SUBSETS = Notation(
    "COLUMNS",
    lambda words, columns: tuple(split_names([own], columns) for own in words),
    lambda subsets: [",".join(own) for own in subsets],
    repeats=True,
)


def _when(help: str) -> Any:
    return declared(None, "ranking", number(), help, one_of="time preference")


@dataclass(frozen=True)
class RankSettings:
    """The time preference is `predict_at` or `horizon` if one is given, and else `gamma`.

    A `gamma` of None is for as many examples as the table has rows: see `for_rows`.
    `c` is Equation 8's constant: a number, "auto" to fit it, or None for the knowledge file's,
    else 1. `evaluate` holds subsets of the user's own, valued whatever the search finds.
    `costs` is as in a costs file, bundles included.
    """

    gamma: float | None = _when("the discount on each later example (0.99: 100 examples)")
    horizon: int | None = _when("the first N examples count alike")
    predict_at: int | None = _when("one prediction, after N examples")
    curve: str = declared("smooth", "ranking", choice(*CURVES), "of learning; step is the paper's")
    c: float | str | None = declared(
        None, "ranking", number(words={"auto": "auto"}), "examples for each cell, or auto"
    )
    top: int = declared(10, "ranking", number(), "how many subsets to list (10)")
    require: tuple[str, ...] = declared((), "ranking", COLUMNS, "every subset has these")
    forbid: tuple[str, ...] = declared((), "ranking", COLUMNS, "no subset has these")
    evaluate: tuple[tuple[str, ...], ...] = declared(
        (), "ranking", _SUBSETS, "also value this subset of your own"
    )
    costs: Mapping[str, Any] = field(default_factory=dict)
    budget: float | None = declared(None, "ranking", number(), "the most that a subset may cost")
    seed: int = 0

    def __post_init__(self) -> None:
        if self.gamma is not None and not (is_number(self.gamma) and 0 < self.gamma <= 1):
            raise DstuiError(
                f"gamma is {self.gamma!r}. Give a number above 0 and at most 1, such as 0.99."
            )
        if self.horizon is not None and self.predict_at is not None:
            raise DstuiError("horizon and predict_at are two time preferences. Give only one.")
        if self.curve not in CURVES:
            raise unknown("learning curve", self.curve, CURVES)
        # Plain Python values, so that equal settings compare, print and save alike.
        plain = {
            "gamma": None if self.gamma is None else float(self.gamma),
            "horizon": None if self.horizon is None else whole_number("horizon", self.horizon, 1),
            "predict_at": (
                None if self.predict_at is None else whole_number("predict_at", self.predict_at, 1)
            ),
            "c": _constant(self.c),
            "top": whole_number("top", self.top, 1),
            "require": _names("require", self.require),
            "forbid": _names("forbid", self.forbid),
            "evaluate": tuple(_names("evaluate", own) for own in _items("evaluate", self.evaluate)),
            "costs": checked_prices(self.costs),
            "budget": None if self.budget is None else amount("budget", self.budget),
            "seed": whole_number("seed", self.seed, 0, math.inf),
        }
        for name, value in plain.items():
            object.__setattr__(self, name, value)
        if both := sorted(set(self.require) & set(self.forbid)):
            raise DstuiError(f"'{both[0]}' is both required and forbidden. Choose one of the two.")
        if self.budget is not None and not self.costs:
            raise DstuiError("There is a budget, but no column has a cost. Give the costs too.")

    def __hash__(self) -> int:
        others = (getattr(self, item.name) for item in fields(self) if item.name != "costs")
        return hash((*others, repr(self.costs)))

    @property
    def discount(self) -> float:
        return GAMMA_WITHOUT_ROWS if self.gamma is None else self.gamma

    @property
    def examples(self) -> float:
        """About how many examples the user will see."""
        return self.predict_at or self.horizon or examples_for(self.discount)

    def for_rows(self, rows: int | None) -> "RankSettings":
        """With a `gamma`, which a ranking's settings always have."""
        if self.gamma is not None:
            return self
        return replace(self, gamma=gamma_for(max(rows, 2)) if rows else GAMMA_WITHOUT_ROWS)

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_dict(cls, saved: Mapping[str, Any]) -> "RankSettings":
        return cls(**{item.name: saved[item.name] for item in fields(cls) if item.name in saved})


def gamma_for(examples: float) -> float:
    """The discount of someone who expects about this many examples."""
    if not (is_number(examples) and examples > 1):
        raise DstuiError(f"The number of examples is {examples!r}. Give a number above 1.")
    return 1 - 1 / float(examples)


def examples_for(gamma: float) -> float:
    """The inverse of `gamma_for`; infinite at γ = 1."""
    return math.inf if gamma >= 1 else 1 / (1 - gamma)


def _constant(c: Any) -> float | str | None:
    if c is None or c == "auto":
        return c
    if not (is_number(c) and c > 0):
        raise DstuiError(f"c is {c!r}. Give a number above 0, or 'auto'.")
    return float(c)


def _items(what: str, given: Any) -> list[Any]:
    if not isinstance(given, Iterable | None):
        raise DstuiError(f"{what} is {given!r}. Give a list of column names.")
    return [] if given is None else [given] if isinstance(given, str) else list(given)


def _names(what: str, given: Any) -> tuple[str, ...]:
    return tuple(dict.fromkeys(str(name) for name in _items(what, given)))
