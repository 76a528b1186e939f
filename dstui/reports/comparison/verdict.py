"""Which rule to use, in words."""

from dstui.compare.results import Comparison, Score
from dstui.reports.comparison.wording import Measure
from dstui.reports.emphasis import strong, styled
from dstui.reports.safe_text import spoken
from dstui.reports.sheet import tenths
from dstui.settings import RULES


def verdict(comparison: Comparison, labels: list[str]) -> str:
    if not comparison.beats_guessing:
        return _no_better_than_guessing(comparison, labels)
    leader, measure = comparison.leader, Measure(comparison)
    if leader == "cvm":
        return _one_model_leads(comparison, measure)
    name, gain = strong(leader.upper()), measure.gain_in_words(comparison.methods[leader])
    clear = [rule for rule in RULES if comparison.methods[rule].gain_interval[0] > 0]
    if leader in clear:
        return styled("Use {}: it clearly beats choosing one model ({}).", name, gain)
    if clear:
        words = "Use {}: it is best on average ({}), and combining the models clearly pays."
        return styled(words, name, gain)
    others = styled("{} alone is simpler to run and explain", strong(comparison.cvm_model))
    if leader != "dw" and _has_better_chances(comparison, comparison.methods[leader]):
        others += ", and DW gives better chances"
    words = "No clear gain: {} is best on average ({}), so it is the better bet, while {}."
    return styled(words, name, gain, others)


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
    return f"{found} Yet DW does tell the classes apart (AUC {auc:.2f}). {cure}"


def _one_model_leads(comparison: Comparison, measure: Measure) -> str:
    model, dw = strong(comparison.cvm_model), comparison.methods["dw"]
    gain = measure.gain_in_words(dw)
    if dw.gain_interval[1] < 0:
        return styled("Use {}: choosing one model clearly beats DW ({}).", model, gain)
    buys = "spares you a bet on one model"
    if _has_better_chances(comparison, comparison.models.get(comparison.cvm_model)):
        buys = "gives better chances"
    return styled(
        "No clear gain: one model, mostly {}, is best on average, and simplest. DW may be as good "
        "({}), and {}.",
        model,
        gain,
        buys,
    )


def _has_better_chances(comparison: Comparison, other: Score | None) -> bool:
    """Whether DW's log loss is lower than the other's by a hundredth of it."""
    ours = comparison.methods["dw"].log_loss
    return bool(other and other.log_loss and ours and ours < 0.99 * other.log_loss)
