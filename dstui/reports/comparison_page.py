"""A comparison as `dstui compare` prints it, for people and as JSON."""

from collections.abc import Iterator
from dataclasses import asdict

from dstui.compare.results import Comparison
from dstui.reports import verdict
from dstui.reports.html import Block
from dstui.reports.sheet import Document


def comparison_page(comparison: Comparison, labels: list[str], *, plots: bool) -> Iterator[Block]:
    yield verdict.methods_sheet(comparison)
    yield verdict.verdict(comparison)
    yield verdict.confusion_sheet(comparison, labels)
    if plots:
        yield verdict.referral_plot(comparison)
    four_fifths = min(comparison.referrals, key=lambda referral: abs(referral.kept - 0.8))
    yield verdict.referral_sentence(comparison, four_fifths)
    if plots and comparison.sizes:
        yield verdict.size_plot(comparison)


def comparison_document(comparison: Comparison, labels: list[str]) -> Document:
    found = asdict(comparison)
    keys = ("methods", "best_model", "rule", "confusion", "referrals", "sizes", "by_size")
    return {
        "verdict": verdict.verdict(comparison),
        "classes": labels,
        **{key: found[key] for key in keys},
    }
