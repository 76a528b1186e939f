"""Which rule to use, in words."""

from dstui.compare.results import Comparison, Score
from dstui.reports.comparison.wording import Measure, rule_name
from dstui.reports.safe_text import spoken
from dstui.reports.sheet import tenths
from dstui.words import strong, styled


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
