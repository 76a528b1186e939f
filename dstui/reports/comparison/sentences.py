"""What a comparison's tables and plots show, in words."""

from dstui.compare.results import Comparison, Cut, Referral
from dstui.errors import counted, listed
from dstui.reports.comparison.wording import Measure, Method, short_name, thousandths, times
from dstui.reports.safe_text import spoken
from dstui.reports.sheet import percent, tenths
from dstui.words import strong, styled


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
    rule, everything, measure = (
        short_name(comparison.rule),
        comparison.referrals[0],
        Measure(comparison),
    )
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
