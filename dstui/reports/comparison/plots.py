"""A comparison as plots."""

from dstui.compare.results import Band, Comparison, Cut, Referral
from dstui.reports.comparison.wording import Method, short_name
from dstui.reports.plot import Axis, Plot, Series
from dstui.reports.safe_text import spoken

CHOSEN = "█"


def catch_plot(comparison: Comparison, labels: list[str], cut: Cut | None = None) -> Plot:
    positive, counts, curve = comparison.positive, comparison.confusion_at(cut), comparison.curve
    assert positive is not None
    rule = short_name(comparison.rule)
    flagged = sum(row[positive] for row in counts) / sum(map(sum, counts))
    caught = counts[positive][positive] / max(1, sum(counts[positive]))
    now = f"now: {caught:.0%}"
    series = [
        Series("", [0, 0.6, 1], [0, 0.6, 1], mark="·", labels=["", "at random", ""]),
        Series("", [0, *(cut.flagged for cut in curve)], [0, *(cut.caught for cut in curve)]),
        Series("", [flagged], [caught], joined=False, mark=CHOSEN, labels=[now]),
    ]
    x = Axis("share of all rows flagged", percent=True)
    y = Axis(f"share of {spoken(labels[positive])} that {rule} catches", percent=True)
    return Plot("Caught against flagged", x, y, series)


def calibration_plot(comparison: Comparison, method: Method, labels: list[str]) -> Plot:
    bands, own = method.score.calibration, method.score.own_calibration
    shares = [share for band in bands + own for share in (band.stated, band.real)]
    ends = [min(shares), max(shares)]
    series = [Series("true to life", ends, ends, mark="·")]
    if own:
        series.append(_bands("as the model gives it", own))
    series.append(_bands("once calibrated" if own else method.name, bands))
    if comparison.positive is None:
        x, y = "confidence in the answer", "share that was right"
    else:
        wanted = spoken(labels[comparison.positive])
        x, y = f"chance given to {wanted}", f"share that really was {wanted}"
    title = f"Do {method.name}'s chances come true?"
    return Plot(title, Axis(x, percent=True), Axis(y, percent=True), series)


def referral_plot(comparison: Comparison, chosen: Referral | None = None) -> Plot:
    costed, rule = comparison.costs is not None, short_name(comparison.rule)

    def places(referrals: list[Referral]) -> tuple[list[float], list[float]]:
        heights = [(r.cost or 0) if costed else r.accuracy for r in referrals]
        return [r.kept for r in referrals], heights

    series = [Series("", *places(comparison.referrals))]
    if chosen:
        series.append(Series("", *places([chosen]), joined=False, mark=CHOSEN, labels=["now"]))
    x = Axis("share of rows kept", percent=True)
    y = Axis(f"{rule}'s {comparison.measure} on them", percent=not costed)
    return Plot(f"If the {'riskiest' if costed else 'least sure'} go to a person", x, y, series)


def size_plot(comparison: Comparison) -> Plot:
    costed, measure = comparison.costs is not None, comparison.measure
    by_rule = comparison.cost_by_size if costed else comparison.by_size
    series = [Series(rule.upper(), comparison.sizes, y) for rule, y in by_rule.items()]
    x, y = Axis("training rows"), Axis(f"held-out {measure}", percent=not costed)
    return Plot(f"{measure.title()} against training size", x, y, series)


def _bands(name: str, bands: list[Band]) -> Series:
    return Series(name, [band.stated for band in bands], [band.real for band in bands])
