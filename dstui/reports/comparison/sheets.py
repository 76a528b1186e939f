"""A comparison as tables."""

from collections.abc import Callable, Sequence
from typing import Any

from dstui.compare.results import Comparison, Cut, Score
from dstui.reports.class_letters import class_letters
from dstui.reports.comparison.wording import Measure, Method, methods_of, short_name, thousandths
from dstui.reports.sheet import Column, Sheet, figure, percent, tenths, text
from dstui.reports.visual_columns import bars
from dstui.settings import RULES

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
