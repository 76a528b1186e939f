"""A promise on new rows, with a person as the last source: Learn then Test (Angelopoulos and
others, 2021), on reserved rows. docs/methods/promises.md has the method."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.special import betaincinv

from dstui.arrays import Floats, Integers, Mask
from dstui.decide.policy import Answers
from dstui.errors import DstuiError, SettingError, unknown
from dstui.evidence import Evidence
from dstui.settings import MaxErrors
from dstui.stakes import Stakes
from dstui.stored import stored
from dstui.tables.answers import NO_CLASS, class_named

DELTA = 0.05
"""The chance that a promise is false."""
_ERRORS_WANTED = 60
"""With so many allowed among the reserved rows, about three quarters of them can be used."""
_LEAST_SHARE, _MOST_SHARE = 0.2, 0.7
_FEWEST_TAUGHT = 10


@stored
class Limit:
    """At most this `share` of the rows of class `among`, or of all rows, ends wrong.

    A row whose risk is at the `bar` or over it goes to a person. On the reserved rows that left
    `errors`, and `bound` is their upper confidence bound.
    """

    among: int | None
    share: float
    bar: float = 0.0
    errors: float = 0.0
    bound: float = 0.0

    def risks(self, answers: Answers) -> Floats:
        """The chance that each row would be such an error."""
        if self.among is None:
            return 1 - answers.confidence.astype(float)
        return np.where(answers.classes == self.among, -1.0, answers.chances[:, self.among])

    def counts(self, y: Integers) -> Mask:
        return np.asarray((y == self.among) | (self.among is None))

    def tested(self, answers: Answers, y: Integers, evidence: Evidence, delta: float) -> "Limit":
        """Bars are tested from the safest on, and the first that fails ends the search."""
        rows = np.flatnonzero(self.counts(y) & (evidence.weights > 0))
        risks = self.risks(answers)[rows]
        wrong = (answers.classes != y)[rows]
        evidence = evidence.rows(rows)
        found = None
        for bar in [*np.unique(risks[wrong]).tolist(), 2.0] if len(rows) else []:
            errors = wrong & (risks < bar)
            if (bound := upper_bound(errors, evidence, delta)) > self.share:
                break
            found = replace(self, bar=bar, errors=float(evidence.mean(errors)), bound=bound)
        if found is None:
            raise too_few(
                self.share, delta, evidence.units if len(rows) else 0, len(y) / _MOST_SHARE
            )
        return found


@stored
class Promise:
    """`price` is the person's, if it is known. The figures are from reserved `rows`."""

    limits: tuple[Limit, ...]
    price: float | None = None
    rows: int = 0
    automated: float = 0.0
    errors_among_automated: float | None = None
    spend: float | None = None

    @classmethod
    def tested(
        cls,
        limits: Sequence[Limit],
        price: float | None,
        answers: Answers,
        y: Integers,
        evidence: Evidence,
    ) -> "Promise":
        promise = cls(
            tuple(own.tested(answers, y, evidence, DELTA / len(limits)) for own in limits), price
        )
        marked = promise.applied(replace(answers, next=None))
        assert marked.to_person is not None
        automated = evidence.mean(~marked.to_person)
        wrong = evidence.mean(~marked.to_person & (answers.classes != y))
        spend = None if marked.spent is None else float(evidence.mean(marked.spent))
        among = float(wrong / automated) if automated else None
        return cls(promise.limits, price, len(y), float(automated), among, spend)

    def applied(self, answers: Answers) -> Answers:
        """A row that waits for a source is not handed over yet."""
        to_person = np.any([own.risks(answers) >= own.bar for own in self.limits], axis=0)
        to_person &= True if answers.next is None else pd.isna(answers.next)
        spent = answers.spent
        if self.price is not None:
            spent = (0 if spent is None else spent) + self.price * to_person
        return replace(answers, to_person=to_person, spent=spent)


def limits_of(max_errors: MaxErrors, labels: Sequence[str]) -> list[Limit]:
    if not isinstance(max_errors, Mapping):
        return [] if max_errors is None else [Limit(None, float(max_errors))]
    places = {str(label): class_named(str(label), labels) for label in max_errors}
    if stray := next((label for label, place in places.items() if place == NO_CLASS), None):
        raise unknown("class", stray, labels)
    return [Limit(places[str(label)], float(share)) for label, share in max_errors.items()]


def reserved_rows(limits: Sequence[Limit], y: Integers, stakes: Stakes, seed: int) -> Mask:
    """A random share of the rows or the groups, or the latest of them."""
    wanted = max(_ERRORS_WANTED / own.share / max(1, own.counts(y).sum()) for own in limits)
    units = (
        np.arange(len(y))
        if stakes.groups is None
        else np.unique(stakes.groups, return_inverse=True)[1]
    )
    order = np.random.default_rng([seed, 1]).random(units.max() + 1)
    if stakes.times is not None:
        order = np.bincount(units, stakes.times) / np.bincount(units)
    share = np.clip(wanted, _LEAST_SHARE, _MOST_SHARE)
    reserved = order[units] > np.quantile(order, 1 - share, method="lower")
    for own in limits:
        counted = len(np.unique(units[reserved & own.counts(y)]))
        if (
            counted < rows_needed(own.share, DELTA / len(limits))
            or (~reserved).sum() < _FEWEST_TAUGHT
        ):
            raise too_few(own.share, DELTA / len(limits), counted, len(y))
    return reserved


def upper_bound(errors: Mask, evidence: Evidence, delta: float) -> float:
    """Clopper and Pearson's, at the effective size that weights and groups leave."""
    rows = float(evidence.effective_rows(errors))
    wrong = rows * float(evidence.mean(errors))
    return float(betaincinv(wrong + 1, rows - wrong, 1 - delta)) if wrong < rows else 1.0


def handed_over(limits: Sequence[Limit], answers: Answers, y: Integers, usable: float) -> float:
    """The share that would go to a person, were this part of each limit used up on these rows."""
    referred = np.zeros(len(y), dtype=bool)
    for own in limits:
        risks = np.sort(own.risks(answers)[own.counts(y) & (answers.classes != y)])
        if (allowed := int(usable * own.share * own.counts(y).sum())) < len(risks):
            referred |= own.risks(answers) >= risks[allowed]
    return float(referred.mean())


def rows_needed(share: float, delta: float) -> int:
    return math.ceil(math.log(delta) / math.log1p(-share))


def too_few(share: float, delta: float, counted: float, labels: float) -> DstuiError:
    """`counted` is what the reserved rows of so many `labels` were worth."""
    least = rows_needed(share, delta) * (labels / counted if counted else 1 / _MOST_SHARE)
    least = max(least, labels + 1, _FEWEST_TAUGHT / (1 - _MOST_SHARE))
    return SettingError(
        "Too few labels to promise {}: that takes at least {} like these, and about {} to answer "
        "most rows unaided. Label more, or give a larger {--max-errors}.",
        f"{100 * share:g}%",
        f"{math.ceil(1.05 * least):,}",
        f"{int(float(f'{5 * least:.1g}')):,}",
    )
