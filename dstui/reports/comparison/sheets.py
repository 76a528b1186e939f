"""A comparison as tables and plots."""

from collections.abc import Callable, Sequence
from string import ascii_letters, ascii_uppercase
from typing import Any

from dstui.compare.results import Band, Comparison, Cut, Referral, Score
from dstui.reports.comparison.sentences import Measure, Method, methods_of, short_name, thousandths
from dstui.reports.plot import Axis, Plot, Series
from dstui.reports.sheet import Column, Sheet, figure, percent, tenths, text
from dstui.reports.visual_columns import bars
from dstui.safe_text import spoken
from dstui.settings import RULES


def class_letters(labels: list[str]) -> list[str]:
    """A short code for each class. Labels of one character are their own."""
    if all(len(label) == 1 and "!" <= label <= "~" and label not in ".*" for label in labels):
        return labels
    if len(labels) <= len(ascii_letters):
        return list(ascii_letters.swapcase()[: len(labels)])
    return [a + b for a in ascii_uppercase for b in ascii_uppercase][: len(labels)]


HINDSIGHT = "* the one model to use"


def heading(comparison: Comparison) -> str:
    kind = "Quick" if comparison.quick else "Thorough"
    return f"{kind} comparison by {comparison.measure}"


def methods_sheet(comparison: Comparison) -> Sheet:
    """The measure that counts and the gain over CVM, then others as far as there is room."""
    methods, measure = methods_of(comparison), Measure(comparison)
    baseline = RULES.index("cvm")
    gains = [None if i == baseline else m.score.gain for i, m in enumerate(methods)]
    spans = [None if i == baseline else m.score.gain_interval for i, m in enumerate(methods)]
    reach = max(abs(end) for m in methods[: len(RULES) + 1] for end in m.score.gain_interval)
    first, *others = _measure_columns(comparison, methods)
    columns = [
        _names(methods),
        first,
        figure("Saves" if measure.costed else "Gain", gains, measure.gain),
        figure("95% interval", spans, measure.span),
        *others,
    ]
    if reach:
        scale = -2 * reach, 2 * reach
        options: dict[str, Any] = {"reference": 0.0, "show": measure.gain, "optional": 2}
        columns.insert(4, bars("over one model", gains, spans, scale=scale, **options))
    return Sheet(heading(comparison), len(methods), columns, frozen=1)


def measures_sheet(comparison: Comparison) -> Sheet:
    methods = methods_of(comparison)
    columns = [_names(methods), *_measure_columns(comparison, methods, optional=False)]
    return Sheet("All measures", len(methods), columns, frozen=1)


def by_class_sheet(comparison: Comparison, labels: list[str], kind: str) -> Sheet:
    """Every method's "recall" or "precision", with a column for each class."""
    methods = methods_of(comparison)
    by_class = zip(*(getattr(method.score, kind) for method in methods), strict=True)
    columns = [
        figure(label, shares, percent) for label, shares in zip(labels, by_class, strict=True)
    ]
    title = f"{kind.title()} of each class"
    return Sheet(title, len(methods), [_names(methods), *columns], frozen=1)


def classes_sheet(comparison: Comparison, labels: list[str], method: Method) -> Sheet:
    columns = [
        text("Class", labels),
        figure("Rows", [sum(counts) for counts in comparison.confusion]),
        figure("Recall", method.score.recall, percent),
        figure("Precision", method.score.precision, percent),
        bars("recall", method.score.recall, optional=1),
    ]
    return Sheet(f"{method.name} on each class", len(labels), columns)


def confusion_sheet(comparison: Comparison, labels: list[str], cut: Cut | None = None) -> Sheet:
    """Classes go by name, or by letter where the names do not fit across."""
    letters = class_letters(labels)
    keyed = [a if a == b else f"{a} {b}" for a, b in zip(letters, labels, strict=True)]
    columns = [text("Really", labels, brief=keyed.__getitem__)]
    for c, said in enumerate(zip(*comparison.confusion_at(cut), strict=True)):
        columns.append(figure(f"said {labels[c]}", said, short=letters[c]))
    return Sheet(f"What {short_name(comparison.rule)} said", len(labels), columns, frozen=1)


def _names(methods: Sequence[Method]) -> Column:
    return text("Method", [method.title for method in methods])


def _measure_columns(
    comparison: Comparison, methods: Sequence[Method], *, optional: bool = True
) -> list[Column]:
    """The measure that counts comes first. Those that are lacking are left out."""
    measure, positive = Measure(comparison), comparison.positive
    # Each has a title, a way to get and to show it, and how readily it gives up its room.
    kinds: list[tuple[str, Callable[[Score], Any], Callable[[Any], str], int]] = [
        ("Accuracy", lambda s: s.accuracy, tenths, 2 if measure.costed else 0),
        ("Balanced", lambda s: s.balanced_accuracy, tenths, 2 if comparison.models else 0),
        ("AUC", lambda s: s.auc, thousandths, 0),
        ("Log loss", lambda s: s.log_loss, thousandths, 1),
    ]
    if measure.costed:
        kinds.insert(0, ("Cost", lambda s: s.cost, measure.cost, 0))
    if positive is not None and optional:
        kinds.insert(1, ("Caught", lambda s: s.recall[positive], percent, 0))
    columns = []
    for title, get, show, readily in kinds:
        values = [get(method.score) for method in methods]
        if any(value is not None for value in values):
            columns.append(figure(title, values, show, optional=readily if optional else 0))
    return columns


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
