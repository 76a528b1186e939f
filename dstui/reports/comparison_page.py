"""A comparison as `dstui compare` prints it, for people and as JSON."""

from collections.abc import Iterator

from dstui.compare.results import Comparison
from dstui.errors import counted
from dstui.reports.comparison import sentences, sheets
from dstui.reports.comparison.sentences import Method, short_name, verdict
from dstui.reports.html import Block
from dstui.reports.sheet import Document

_KEYS = (
    *("methods", "best_model", "cvm_model", "rule", "quick", "confusion", "referrals", "curve"),
    *("sizes", "by_size", "cost_by_size"),
)


def comparison_page(comparison: Comparison, labels: list[str], *, plots: bool) -> Iterator[Block]:
    yield sheets.methods_sheet(comparison)
    yield f"{sentences.measure_sentence(comparison, labels)} {_how(comparison)}"
    yield verdict(comparison, labels)
    method = Method(short_name(comparison.rule), "", comparison.own_score)
    if method.score.recall:
        yield sheets.measures_sheet(comparison)
        yield from (sheets.by_class_sheet(comparison, labels, k) for k in ("recall", "precision"))
    yield sheets.confusion_sheet(comparison, labels)
    if comparison.curve:
        if plots:
            yield sheets.catch_plot(comparison, labels)
        yield " ".join(sentences.threshold_sentences(comparison, labels))
    if method.score.calibration:
        if plots:
            yield sheets.calibration_plot(comparison, method, labels)
        yield sentences.calibration_sentence(comparison, method, labels)
    if plots:
        yield sheets.referral_plot(comparison)
    four_fifths = comparison.referral_keeping(0.8)
    yield sentences.referral_sentence(comparison, four_fifths)
    if plots and comparison.sizes:
        yield sheets.size_plot(comparison)


def comparison_document(comparison: Comparison, labels: list[str]) -> Document:
    found = comparison.to_dict()
    return {
        "verdict": verdict(comparison, labels),
        "advised": comparison.advised,
        "measure": comparison.measure,
        "classes": labels,
        "positive": None if comparison.positive is None else labels[comparison.positive],
        "models": [{"name": name, **score} for name, score in found["models"].items()],
        **{key: found[key] for key in _KEYS},
    }


def _how(comparison: Comparison) -> str:
    splits = f"the same {counted(comparison.n_splits, 'held-out split')}"
    if comparison.quick:
        splits += " of one history"
    return f"All are scored on {splits}. Gains are over CVM, and * marks the one model to use."
