"""Labelling every row, with a bound on the errors.

A judge learns by uncertainty sampling, and is then frozen. One random sample of the other rows
says, by the hypergeometric law, how far from the safest on its answers may stand. The rest are
asked about.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import NamedTuple, cast

import numpy as np
import pandas as pd
from scipy.special import betaincinv, gammaincinv

from dstui.arrays import Floats, Integers
from dstui.decide.policy import Answers
from dstui.decide.promise import DELTA, Limit, limits_of
from dstui.labelling.judge import Members, blended
from dstui.labelling.rows import Rows, Standing
from dstui.progress import Monitor
from dstui.runs.labels_file import Known
from dstui.tables.answers import NO_CLASS, class_named
from dstui.workers.threads import one_thread

FIRST_ROWS = 30
CHANCE = 0.3
"""How much luck is mixed into the choice of rows, so that the judge meets more than one kind."""
_ROUNDS = 40
_SPARE = 200


class _Lacking(Exception):
    def __init__(self, rows: list[int]) -> None:
        self.rows = rows


@dataclass(frozen=True, eq=False)
class _Round:
    """What a judge asks about next, with its members' `scores` there. A frozen one asks nothing."""

    chosen: Integers
    scores: Floats
    more: int


class _Judged(NamedTuple):
    """What the judge of the round with this `key` answers for all rows."""

    key: int
    classes: list[str]
    answers: Answers


class Finishing:
    """Each step depends only on the labels of the steps before it, so it can be replayed."""

    def __init__(self, rows: Rows, monitor: Monitor) -> None:
        self._rows, self._members = rows, Members(rows, monitor)
        self._rounds: dict[int, _Round] = {}
        self._latest: _Judged | None = None
        self._check_order = rows.order(2)

    def standing(self, known: Known, most: int, monitor: Monitor) -> Standing:
        self._more: int | None = None
        spare = [
            row for row in self._check_order[: _SPARE + len(known)].tolist() if row not in known
        ]
        try:
            with one_thread():
                settled, wanted = self._checked(known, self._learned(known, monitor)), []
        except _Lacking as lacking:
            settled, wanted = False, lacking.rows
        answers = (
            None
            if self._latest is None
            else np.array(self._latest.classes, object)[self._latest.answers.classes]
        )
        more = self._more + len(wanted) if wanted and self._more is not None else None
        return Standing(wanted[:most], settled, more, answers=answers, spare=spare)

    def _learned(self, known: Known, monitor: Monitor) -> Integers:
        """The rows that the frozen judge learned from."""
        rows, tried, after = self._rows, list[Floats](), list[int]()
        first = rows.order(1)[: max(0, FIRST_ROWS - len(rows.own))].tolist()
        asked = dict.fromkeys([*rows.own, *_labelled(first, known)])
        passed = list(first)
        while not asked:  # every one was passed over
            passed += (first := rows.order(1)[len(passed) :][:FIRST_ROWS].tolist())
            asked = dict.fromkeys(_labelled(first, known))
            if not first:
                raise _Lacking([])
        while True:
            monitor.check()
            labels = [cast(str, known[row]) for row in asked]
            key, taught = hash((*asked, *labels, len(passed))), np.array(list(asked))
            step = self._rounds.get(key)
            if step is None or not (len(step.chosen) or (self._latest and self._latest.key == key)):
                classes = list(dict.fromkeys([*rows.classes, *labels]))
                classes += [""] * (len(classes) == 1)
                y = pd.Index(classes).get_indexer(labels)
                scores = self._members.scores(taught, y, len(classes))
                chances = blended(scores, tried, y[len(y) - len(after) :])
                chances[:, -1] *= classes[-1] != ""
                self._latest = _Judged(key, classes, Answers(chances.argmax(axis=1), chances))
                step = self._rounds[key] = self._next_round(scores, taught, passed)
            self._more = step.more
            if not len(step.chosen):
                return taught
            new = _labelled(step.chosen.tolist(), known)
            tried.append(step.scores[:, np.isin(step.chosen, new)])
            asked = asked | dict.fromkeys(new)
            after = after + new
            passed = passed + step.chosen.tolist()

    def _next_round(self, scores: Floats, taught: Integers, passed: list[int]) -> _Round:
        rest, risks, allowed = self._risks(taught)
        is_open = ~np.isin(rest, passed)
        size = int(np.clip(len(taught) // 2, 10, max(10, len(self._rows) // _ROUNDS)))
        size = min(size, max(10, len(rest) - int(risks.cumsum().searchsorted(allowed))))
        luck = np.random.default_rng([self._rows.plan.build.seed, len(passed)]).gumbel(
            size=len(rest)
        )
        order = np.argsort(-np.log(risks + 1e-9) - CHANCE * luck)
        chosen = rest[order[is_open[order]][:size]]
        # A judge is believed only once it has been tried on rows that it chose.
        is_good_enough = risks.sum() <= allowed and len(passed) >= 2 * FIRST_ROWS
        if is_good_enough or len(rest) <= allowed:
            chosen = chosen[:0]
        return _Round(
            chosen, scores[:, chosen], max(0, sample_size(risks, allowed, DELTA)[1] - len(chosen))
        )

    def _limits(self) -> list[Limit]:
        assert self._latest is not None
        stated, classes = self._rows.plan.build.max_errors, self._latest.classes
        unmet = (
            [str(c) for c in stated if class_named(str(c), classes) == NO_CLASS]
            if isinstance(stated, Mapping)
            else []
        )
        return limits_of(stated, classes + unmet * (len(self._rows.classes) < 2))

    def _risks(self, taught: Integers) -> tuple[Integers, Floats, int]:
        """The other rows from the safest on, with their risks, and the errors that seem allowed."""
        assert self._latest is not None
        answers, limits = self._latest.answers, self._limits()
        answers = replace(
            answers,
            chances=np.pad(answers.chances, [(0, 0), (0, len(limits))], constant_values=0.5),
        )
        sizes = [
            len(answers) if own.among is None else answers.chances[:, own.among].sum()
            for own in limits
        ]
        allowed = [max(own.share * size, 1e-9) for own, size in zip(limits, sizes, strict=True)]
        risks = np.max(
            [
                own.risks(answers).clip(0) * min(allowed) / n
                for own, n in zip(limits, allowed, strict=True)
            ],
            axis=0,
        )
        rest = np.delete(np.arange(len(answers)), taught)
        rest = rest[np.argsort(risks[rest], kind="stable")]
        return rest, risks[rest], int(min(allowed) + 1e-9)

    def _checked(self, known: Known, taught: Integers) -> bool:
        """Whether the bound holds. It cannot, if too many rows were passed over."""
        assert self._latest is not None
        (rest, risks, allowed), limits = self._risks(taught), self._limits()
        delta = DELTA if limits[0].among is None else DELTA / 2 / len(limits)
        size, self._more = sample_size(risks, allowed, delta)
        sample = self._check_order[np.isin(self._check_order, rest)][:size].tolist()
        self._more -= size
        _labelled(sample, known)
        self._more, names = 0, [*self._latest.classes, *[""] * len(limits)]
        said = np.array(names, object)[self._latest.answers.classes]
        places = np.empty(len(self._rows), int)
        places[rest], passed, cut = np.arange(len(rest)), 0, len(rest)
        while True:
            for own in limits:
                rows = len(self._rows)
                counted = [
                    row
                    for row in sample
                    if own.among is None or known[row] in (None, names[own.among])
                ]
                if own.among is not None:
                    found = sum(known[row] == names[own.among] for row in sample)
                    rows = sum(known[row] == names[own.among] for row in taught) + fewest_among(
                        found, size, len(rest), delta
                    )
                errors = sorted(places[row] for row in counted if known[row] != said[row])
                if (left := int(own.share * rows + 1e-9) - passed) < 0:
                    _labelled(rest.tolist(), known)
                    return sum(known[row] is None for row in rest) <= own.share * rows
                bearable = int(errors_bearable(np.array([size]), len(rest), left, delta)[0])
                cut = min(
                    cut,
                    left if bearable < 0 else errors[bearable] if bearable < len(errors) else cut,
                )
            beyond = rest[cut:][::-1].tolist()
            if (now := len(beyond) - len(_labelled(beyond, known))) == passed:
                return True
            passed = now


def errors_bearable(sizes: Integers, rows: int, allowed: int, delta: float) -> Integers:
    """For each size of sample, the most errors that it may find, or -1.

    More than `allowed` are left only if, of the first allowed + k + 1 errors, at most k were
    sampled.
    """
    from scipy.stats import hypergeom  # slow to import

    low, high = np.full(len(sizes), -1), sizes + 1
    while (high - low > 1).any():
        k = (low + high) // 2
        errors = allowed + k + 1
        passes = (errors > rows) | (
            hypergeom.cdf(k, rows, np.minimum(errors, rows), sizes) <= delta
        )
        is_open = high - low > 1
        low, high = np.where(is_open & passes, k, low), np.where(is_open & ~passes, k, high)
    return low


def sample_size(risks: Floats, allowed: int, delta: float) -> tuple[int, int]:
    """The size that the judge expects to need the fewest labels in all, and how many those are."""
    if len(risks) <= allowed:
        return 0, 0
    sizes = np.unique(np.geomspace(1, len(risks), 60).round().astype(int))
    bearable = errors_bearable(sizes, len(risks), allowed, delta)
    luck = gammaincinv(bearable.clip(0)[:, None] + 1, np.linspace(0.05, 0.95, 10))
    reached = np.where(
        bearable[:, None] < 0, 0, risks.cumsum().searchsorted(luck * len(risks) / sizes[:, None])
    )
    labels = len(risks) - reached.mean(axis=1) * (1 - sizes / len(risks))
    return int(sizes[labels.argmin()]), round(labels.min())


def fewest_among(found: int, sampled: int, rows: int, delta: float) -> int:
    """A lower confidence bound on how many of the rows are like the `found` of a sample."""
    return max(found, int(rows * betaincinv(found, sampled - found + 1, delta))) if found else 0


def _labelled(rows: list[int], known: Known) -> list[int]:
    """Those that were not passed over, once all have been asked about."""
    if lacking := [row for row in rows if row not in known]:
        raise _Lacking(lacking)
    return [row for row in rows if known[row] is not None]
