"""How a column, or the models' patterns of answers, differ from the run's beyond chance."""

import re
from collections import Counter
from dataclasses import dataclass
from typing import Any

import numpy as np

from dstui.arrays import Floats, Integers
from dstui.insight.insight import Insight
from dstui.predictor.ranges import number
from dstui.tables.coding import UNSEEN, Coded
from dstui.tables.wording import all_quoted, quoted

DOUBT = 0.01
"""How often each part of a check may take chance for a change."""


@dataclass(frozen=True)
class Sizes:
    """How many independent rows, or groups, the run and the new rows are each worth."""

    old: float
    new: float

    def differ(self, before: Any, now: Any, doubt: float = DOUBT) -> Any:
        """Fisher's exact test of each pair of shares, with `doubt` shared among them."""
        from scipy.stats import hypergeom  # slow to import

        old, new = round(self.old), round(self.new)
        here = np.round(np.asarray(now) * new)
        total = np.round(np.asarray(before) * old) + here
        chances = hypergeom(old + new, total, new)
        return np.minimum(chances.cdf(here), chances.sf(here - 1)) < doubt / 2 / np.size(now)


GAP = -2
_CUTS = np.linspace(0, 1, 21)
_MOST_VALUES = 30
# Beyond this share of rows with what the models never met, their confidence says little.
_FOREIGN = 0.1


@dataclass(frozen=True)
class Shift:
    """`size` is the largest change in a share of the rows. `foreign` is new to the models."""

    reason: str
    size: float
    foreign: bool


@dataclass(frozen=True, eq=False)
class ThenAndNow:
    """A column in the run and now. `states` are GAP, UNSEEN, a category's position, or else 0."""

    name: str
    old_states: Integers
    new_states: Integers
    categories: tuple[str, ...] | None = None
    numbers: tuple[Floats, Floats] | None = None
    new_values: tuple[str, ...] = ()

    @classmethod
    def of(cls, old: Coded, new: Coded, i: int, new_values: tuple[str, ...]) -> "ThenAndNow":
        """Later dates are to be expected, so only a date's gaps count."""
        schema, pair = old.schema, (old.values[:, i], new.values[:, i])
        kind = schema.kinds[i]
        known: Any = pair if kind == "nominal" else (0, 0)
        if kind == "text":
            known = _familiar(old.texts[i], new.texts[i])
        before, now = (
            np.where(np.isnan(values), GAP, states).astype(int)
            for values, states in zip(pair, known, strict=True)
        )
        numbers = pair if kind == "numeric" else None
        return cls(schema.names[i], before, now, schema.categories[i], numbers, new_values)

    def shift(self, sizes: Sizes, doubt: float) -> Shift | None:
        """Of the changes that are beyond chance, the largest; one that is foreign comes first."""
        found = [*self._state_shifts(sizes, doubt / 2), *self._number_shifts(sizes, doubt / 2)]
        return max(found, key=lambda shift: (shift.foreign, shift.size), default=None)

    def _state_shifts(self, sizes: Sizes, doubt: float) -> list[Shift]:
        span = len(self.categories or [0]) - GAP
        counts = np.bincount(self.old_states - GAP, minlength=span)
        if self.categories:  # a new row's value is unseen about as often as an old one is unique
            counts[UNSEEN - GAP] = (counts[-GAP:] == 1).sum()
        before = counts / len(self.old_states)
        now = np.bincount(self.new_states - GAP, minlength=span) / len(self.new_states)
        tested = [0, 1]
        if self.categories:
            tested += (np.argsort(-(before + now)[-GAP:])[:_MOST_VALUES] - GAP).tolist()
        differs = sizes.differ(before[tested], now[tested], doubt)
        return [
            Shift(
                f"{self._state_words(at + GAP)} in {_rows(now[at], before[at])}",
                abs(now[at] - before[at]),
                at + GAP < 0 and now[at] - before[at] > _FOREIGN,
            )
            for at in np.array(tested)[differs]
        ]

    def _state_words(self, state: int) -> str:
        if state == GAP:
            return "is empty"
        if self.categories is None:
            return "has mostly unknown words"
        if state == UNSEEN:
            return (
                f"has new values ({all_quoted(self.new_values)})" if self.new_values else "is new"
            )
        return f"is {quoted(self.categories[state])}"

    def _number_shifts(self, sizes: Sizes, doubt: float) -> list[Shift]:
        if self.numbers is None:
            return []
        old, new = (np.sort(values[~np.isnan(values)]) for values in self.numbers)
        if not (len(old) and len(new)):
            return []
        known = Sizes(
            sizes.old * len(old) / len(self.old_states), sizes.new * len(new) / len(self.new_states)
        )
        cuts = np.unique(np.quantile(old, _CUTS, method="inverted_cdf"))
        before, now = (
            np.r_[len(values) - values.searchsorted(cuts, "right"), values.searchsorted(cuts)]
            / len(values)
            for values in (old, new)
        )
        words = [f"is {side} {number(cut)}" for side in ("over", "under") for cut in cuts]
        outside = {len(cuts) - 1, len(cuts)}
        return [
            Shift(
                f"{words[at]} in {_rows(now[at], before[at])}",
                abs(now[at] - before[at]),
                at in outside and now[at] > _FOREIGN,
            )
            for at in np.flatnonzero(known.differ(before, now, doubt) & (now > before))
        ]


def _rows(now: float, before: float) -> str:
    return f"{now:.0%} of the rows ({before:.0%} before)"


def _familiar(old: np.ndarray, new: np.ndarray) -> tuple[Integers, Integers]:
    """UNSEEN for each text most of whose words are in no other text of the run, and else 0."""
    olds, news = ([set(re.findall(r"\w+", text.lower())) for text in side] for side in (old, new))
    counts = Counter(word for words in olds for word in words)

    def states(texts: list[set[str]], own: int) -> Integers:
        known = np.array([2 * sum(counts[word] > own for word in ws) >= len(ws) for ws in texts])
        return np.where(known, 0, UNSEEN)

    return states(olds, 1), states(news, 0)


# The final models learned from more rows than the history's, and so answer a little differently.
_ROWS_MOVED = 0.25
_MORE_NEW_PATTERNS = 0.15


@dataclass(frozen=True)
class PatternShift:
    """Each broad region's share of the rows, and the share whose exact pattern is new.

    `usual_new` is the share of the history's rows with a pattern that no other row has.
    """

    names: list[str]
    before: Floats
    now: Floats
    new: float
    usual_new: float
    regions_moved: bool
    too_many_new: bool

    @property
    def moved(self) -> float:
        """The share of the rows that would have to change regions to restore the old shares."""
        return float(np.abs(self.now - self.before).sum() / 2)

    @classmethod
    def of(cls, insight: Insight, answers: Integers, sizes: Sizes) -> "PatternShift":
        broad, exact = insight.broad, insight.decider.held_out.patterns
        before = np.array([insight.history.share_of(region.rows) for region in broad.regions])
        now = np.bincount(broad.locate(answers), minlength=len(broad)) / len(answers)
        usual = float((exact.sizes == 1).sum() / exact.sizes.sum())
        new = float((exact.find(answers) < 0).mean())
        moved = np.abs(now - before).sum() / 2 >= _ROWS_MOVED and sizes.differ(before, now).any()
        many = new >= 1.5 * usual + _MORE_NEW_PATTERNS and sizes.differ(usual, new)
        return cls(insight.region_names, before, now, new, usual, bool(moved), bool(many))
