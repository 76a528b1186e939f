"""A comparison of the rules as tables, in words and as plots."""

from dstui.compare.results import Comparison, Referral
from dstui.reports.plot import Axis, Plot, Series
from dstui.reports.region_sheets import class_letters
from dstui.reports.sheet import Sheet, figure, points, points_span, tenths, text
from dstui.settings import RULES

MEANINGS = {
    "dw": "weights by region",
    "ds": "best in the region",
    "sam": "majority vote",
    "cvm": "best overall",
}


def verdict(comparison: Comparison) -> str:
    if not comparison.beats_guessing:
        return (
            "No clear gain: no rule clearly beats always answering the commonest class, which is "
            f"right {tenths(comparison.guessing)} of the time."
        )
    leader = max(RULES, key=lambda rule: comparison.methods[rule].accuracy)
    clear = [rule for rule in RULES if comparison.methods[rule].interval[0] > 0]
    if clear:
        leader = max(clear, key=lambda rule: comparison.methods[rule].accuracy)
    score = comparison.methods[leader]
    gain = f"{points(score.difference)} points, 95% interval {points_span(score.interval)}"
    if clear:
        return f"Use {leader.upper()}: it clearly beats choosing one model ({gain})."
    single = f"No clear gain: use {comparison.cvm_model}, the model that CVM picks most."
    if leader == "cvm" or score.difference < 0.0005:
        return f"{single} No way of combining the models did better."
    return f"{single} {leader.upper()} leads ({gain}), but that could be chance."


def methods_sheet(comparison: Comparison) -> Sheet:
    names, scores = list(comparison.methods), list(comparison.methods.values())
    titles = [
        f"{name.upper():3} {MEANINGS[name]}"
        if name in RULES
        else f"{comparison.best_model} (hindsight)"
        for name in names
    ]
    baseline = names.index("cvm")
    columns = [
        text("Method", titles),
        figure("Accuracy", [score.accuracy for score in scores], tenths),
        figure("Balanced", [score.balanced_accuracy for score in scores], tenths),
        figure(
            "From CVM",
            [None if i == baseline else score.difference for i, score in enumerate(scores)],
            points,
        ),
        figure(
            "95% interval",
            [None if i == baseline else score.interval for i, score in enumerate(scores)],
            points_span,
        ),
    ]
    return Sheet(f"Rules on the same {comparison.n_splits} held-out splits", len(names), columns)


def confusion_sheet(comparison: Comparison, labels: list[str]) -> Sheet:
    letters = class_letters(labels)
    names = [a if a == b else f"{a} {b}" for a, b in zip(letters, labels, strict=True)]
    columns = [text("Is", names, brief=letters.__getitem__)]
    for letter, said in zip(letters, zip(*comparison.confusion, strict=True), strict=True):
        columns.append(figure(letter, said))
    return Sheet(f"What {comparison.rule.upper()} said", len(labels), columns)


def referral_sentence(comparison: Comparison, referral: Referral) -> str:
    rule = comparison.rule.upper()
    if referral.kept == 1:
        return f"If no row goes to a person, {rule} is right on {tenths(referral.accuracy)}."
    return (
        f"Send rows with confidence under {tenths(referral.confidence)} to a person "
        f"({1 - referral.kept:.0%} of rows): {rule} is right on {tenths(referral.accuracy)} of the "
        f"rest, against {tenths(comparison.referrals[0].accuracy)} of all."
    )


def referral_plot(comparison: Comparison, chosen: Referral | None = None) -> Plot:
    referrals = comparison.referrals
    series = [Series("", *_kept_and_right(referrals))]
    if chosen:
        series.append(Series("", *_kept_and_right([chosen]), joined=False, mark="█"))
    x, y = (
        Axis("share of rows kept", percent=True),
        Axis(f"{comparison.rule.upper()}'s accuracy on them", percent=True),
    )
    return Plot("If the least confident go to a person", x, y, series)


def size_plot(comparison: Comparison) -> Plot:
    series = [Series(rule.upper(), comparison.sizes, y) for rule, y in comparison.by_size.items()]
    x, y = Axis("training rows"), Axis("held-out accuracy", percent=True)
    return Plot("Accuracy against training size", x, y, series)


def _kept_and_right(referrals: list[Referral]) -> tuple[list[float], list[float]]:
    return [r.kept for r in referrals], [r.accuracy for r in referrals]
