"""The names and number formats that a comparison's sentences, tables and plots share."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from dstui.compare.results import Comparison, Score
from dstui.reports.sheet import points, points_span, tenths
from dstui.settings import POLICY_NAMES, RULES

_PLAIN = {"dw": "blend", "ds": "best in the region", "sam": "vote", "cvm": "best single model"}


def rule_title(rule: str) -> str:
    """For a table: plain words first, and then the paper's. Any other name stays as it is."""
    return f"{_PLAIN[rule]} ({rule.upper()})" if rule in RULES else rule


def rule_name(rule: str) -> str:
    """For a sentence."""
    return f"the {rule_title(rule)}" if rule in POLICY_NAMES else rule


def short_name(rule: str) -> str:
    return rule.upper() if rule in RULES else rule_name(rule)


@dataclass(frozen=True)
class Method:
    """A rule or a single model. `name` is for sentences, and `title` for tables."""

    name: str
    title: str
    score: Score


def methods_of(comparison: Comparison) -> list[Method]:
    """The rules, then the models from the best down."""
    models, scored = comparison.models, (r for r in POLICY_NAMES if r in comparison.methods)
    rules = [Method(short_name(r), rule_title(r), comparison.methods[r]) for r in scored]
    best = comparison.one_model or comparison.best_model
    ranked = sorted(models, key=lambda name: (name != best, -round(models[name].gain, 12)))
    return rules + [Method(n, f"{n} *" if n == best else n, models[n]) for n in ranked]


class Measure:
    """Formats the measure that counts: accuracy or, with costs, the mean cost of a row."""

    def __init__(self, comparison: Comparison) -> None:
        self.costed = comparison.costs is not None
        # Three digits of the cost of guessing, which no useful model exceeds.
        self._decimals = max(0, 2 - math.floor(math.log10(comparison.guessing_cost or 1)))

    def cost(self, cost: float) -> str:
        return f"{cost:,.{self._decimals}f}"

    def level(self, score: Score) -> str:
        return f"{self.cost(score.cost or 0)} a row" if self.costed else tenths(score.accuracy)

    def gain(self, gain: float) -> str:
        if not self.costed:
            return points(gain)
        return f"{round(gain, self._decimals) + 0.0:+,.{self._decimals}f}"

    def span(self, interval: Sequence[float]) -> str:
        if not self.costed:
            return points_span(interval)
        return f"{self.gain(interval[0])} to {self.gain(interval[1])}"

    def gain_in_words(self, score: Score) -> str:
        gain = self.gain(score.gain)
        amount = f"saves {gain.lstrip('+')} a row" if self.costed else f"{gain} points"
        return f"{amount}, {self.span(score.gain_interval)}"


def thousandths(number: float) -> str:
    return f"{number:.3f}"


def times(ratio: float) -> str:
    return f"{ratio:,.0f}" if ratio >= 100 else f"{ratio:.3g}"
