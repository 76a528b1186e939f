"""A promise in words and as JSON."""

from collections.abc import Sequence

from dstui.decide.promise import Limit, Promise
from dstui.errors import counted, listed
from dstui.reports.route_page import price
from dstui.reports.sheet import Document, percent
from dstui.runs.run import Run
from dstui.safe_text import spoken
from dstui.words import strong, styled


def promise_sentence(run: Run, promise: Promise) -> str:
    limits = listed((limit_words(own, run.dataset.labels) for own in promise.limits), 5)
    person = strong(percent(1 - promise.automated))
    cost = "" if promise.spend is None else f" A row costs {price(promise.spend)}"
    cost += cost and (
        ", with the person." if promise.price is not None else ", and the person's time."
    )
    later = "later rows like the latest" if run.dataset.time else "rows like these"
    return styled(
        "At 95%, {} on {}, if {} go to a person.{} Tested on {} that were kept aside.",
        strong(limits),
        later,
        person,
        cost,
        counted(promise.rows, "row"),
    )


def limit_words(limit: Limit, labels: Sequence[str]) -> str:
    share = f"at most {100 * limit.share:g}%"
    return (
        f"{share} end wrong"
        if limit.among is None
        else f"{share} of {spoken(labels[limit.among])} are missed"
    )


def promise_document(promise: Promise, labels: Sequence[str]) -> Document:
    """With several classes, `errors` and `interval` are of the one nearest its limit."""
    nearest = max(promise.limits, key=lambda own: own.bound / own.share)
    by_class = {labels[own.among]: own.share for own in promise.limits if own.among is not None}
    return {
        "max_errors": by_class or nearest.share,
        "errors": nearest.errors,
        "interval": [0.0, nearest.bound],
        "automated": promise.automated,
        "errors_among_automated": promise.errors_among_automated,
        "spend": promise.spend,
        "rows": promise.rows,
    }
