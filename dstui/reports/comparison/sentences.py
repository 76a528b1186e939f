"""A comparison in words: the names of the methods, which to use, and what the figures show."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from dstui.compare.results import Comparison, Cut, Referral, Score
from dstui.errors import counted, listed
from dstui.reports.sheet import percent, points, points_span, tenths
from dstui.safe_text import spoken
from dstui.settings import POLICY_NAMES, RULES
from dstui.words import strong, styled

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


def verdict(comparison: Comparison, labels: list[str]) -> str:
    if not comparison.beats_guessing:
        return _no_better_than_guessing(comparison, labels)
    measure, model = Measure(comparison), strong(rule_name(comparison.single))
    if rule := comparison.clear_leader:
        gain = measure.gain_in_words(comparison.methods[rule])
        return styled(
            "Use {}: it clearly beats choosing one model ({}).", strong(rule_name(rule)), gain
        )
    blend = comparison.methods["dw"]
    if blend.gain_interval[1] < 0:
        words = "Use {}: choosing one model clearly beats the blend ({})."
        return styled(words, model, measure.gain_in_words(blend))
    better = _has_better_chances(comparison, comparison.models.get(comparison.single))
    return styled(
        "Use {}: combining the models gains nothing clear. The blend may be as good ({}){}.",
        model,
        measure.gain_in_words(blend),
        ", and gives better chances" if better else "",
    )


def _no_better_than_guessing(comparison: Comparison, labels: list[str]) -> str:
    if comparison.costs is None or comparison.guess is None:
        guess = f"the commonest class, which is right {tenths(comparison.guessing)} of the time"
    else:
        cost = Measure(comparison).cost(comparison.guessing_cost or 0)
        guess = f"{spoken(labels[comparison.guess])}, which costs {cost} a row"
    found = f"No clear gain: no rule clearly beats always answering {guess}."
    auc = comparison.methods["dw"].auc
    if not comparison.has_skill or auc is None:
        return found
    cure = "Its chances can still rank the rows."
    if comparison.costs is None:
        cure = "Give the mistakes costs to make use of that."
    return f"{found} Yet the blend does tell the classes apart (AUC {auc:.2f}). {cure}"


def _has_better_chances(comparison: Comparison, other: Score | None) -> bool:
    """Whether DW's log loss is lower than the other's by a hundredth of it."""
    ours = comparison.methods["dw"].log_loss
    return bool(other and other.log_loss and ours and ours < 0.99 * other.log_loss)


def measure_sentence(comparison: Comparison, labels: list[str]) -> str:
    """Short enough for one line, since it stands under the verdict."""
    costs, positive = comparison.costs, comparison.positive
    measure = "Every mistake counts the same."
    if costs is not None:
        pairs = [(label, cost) for label, cost in zip(labels, costs, strict=True) if cost != 1]
        named = listed((f"{spoken(label)} costs {times(cost)}" for label, cost in pairs), 3)
        measure = f"Cost is per row; a missed {named}."
    if positive is None:
        return measure
    return f"{measure} Caught: the share of {spoken(labels[positive])} found."


def method_sentence(comparison: Comparison, method: Method) -> str:
    score = method.score
    figures = [
        f"accuracy {tenths(score.accuracy)}",
        f"balanced accuracy {tenths(score.balanced_accuracy)}",
    ]
    if comparison.costs is not None:
        figures.insert(0, f"cost {Measure(comparison).level(score)}")
    if score.auc is not None:
        figures.append(f"AUC {thousandths(score.auc)}")
    if score.log_loss is not None:
        figures.append(f"log loss {thousandths(score.log_loss)}")
    return styled("{}: {}.", strong(method.name), ", ".join(figures))


def threshold_sentences(
    comparison: Comparison, labels: list[str], cut: Cut | None = None
) -> tuple[str, str]:
    """What the rule catches, and what that costs. A `cut` moves the threshold, and no cost."""
    positive, rule = comparison.positive, short_name(comparison.rule)
    assert positive is not None
    wanted, counts = spoken(labels[positive]), comparison.confusion_at(cut)
    caught, rows = counts[positive][positive], sum(counts[positive])
    flagged, all_rows = caught + counts[1 - positive][positive], sum(map(sum, counts))
    catches = styled(
        "{} flags {} ({}) as {} and catches {} ({}).",
        rule,
        counted(flagged, "row"),
        percent(flagged / all_rows),
        wanted,
        strong(f"{caught:,} of {rows:,}"),
        percent(caught / max(rows, 1)),
    )
    costs = comparison.costs or [1.0, 1.0]
    miss, alarm = costs[positive], costs[1 - positive]
    mean = Measure(comparison).cost(comparison.own_score.cost or 0)
    stakes = f"a miss costs {times(miss)} and a false alarm {times(alarm)}"
    if cut:
        moved = Measure(comparison).cost(
            (miss * (rows - caught) + alarm * (flagged - caught)) / all_rows
        )
        words = "It flags a chance of {} or more. If {}, that costs {} a row; its own choice, {}."
        return catches, styled(words, strong(f"{100 * cut.threshold:.3g}%"), stakes, moved, mean)
    if comparison.rule != "dw":
        return catches, f"Here {stakes}: {mean} a row in all."
    threshold = strong(f"{100 * alarm / (alarm + miss):.3g}%")
    words = "It flags a chance above {}, which is best if {}. That comes to {} a row."
    return catches, styled(words, threshold, stakes, mean)


def calibration_sentence(comparison: Comparison, method: Method, labels: list[str]) -> str:
    bands = method.score.calibration
    stated = sum(band.stated * band.share for band in bands)
    real = sum(band.real * band.share for band in bands)
    if comparison.positive is None:
        claim, band = f"is {tenths(stated)} sure on average, and right on {tenths(real)}", bands[0]
        extreme = f"Where it is least sure, at {percent(band.stated)}, it is right on"
    else:
        wanted, band = spoken(labels[comparison.positive]), bands[-1]
        claim = f"gives {wanted} a mean chance of {tenths(stated)}; the real rate is {tenths(real)}"
        extreme = f"Where it gives most, about {percent(band.stated)}, the real rate is"
    return styled("{} {}. {} {}.", strong(method.name), claim, extreme, percent(band.real))


def referral_sentence(comparison: Comparison, referral: Referral) -> str:
    rule = short_name(comparison.rule)
    everything = comparison.referrals[0]
    measure = Measure(comparison)
    if measure.costed:
        which = f"whose expected cost is over {referral.expected_cost:.3g}"
        result, before = (measure.cost(r.cost or 0) for r in (referral, everything))
        alone = f"{rule}'s mistakes cost {result} a row"
        rest = f"{alone} on the rest, against {before} on all"
    else:
        which = f"with confidence under {tenths(referral.confidence)}"
        alone = f"{rule} is right on {tenths(referral.accuracy)}"
        rest = f"{alone} of the rest, against {tenths(everything.accuracy)} of all"
    if referral.kept == 1:
        return f"If no row goes to a person, {alone}."
    return f"Send rows {which} to a person ({1 - referral.kept:.0%} of rows): {rest}."
