"""What a set of rows says about the models. A sentence advises only what the intervals support."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from dstui.arrays import Floats, Integers
from dstui.insight.broad import BroadRegion
from dstui.insight.inquiry import LEAST_POINTS
from dstui.insight.local_accuracy import LocalAccuracy
from dstui.insight.segments import Segment
from dstui.miss_costs import is_lopsided
from dstui.reports.sheet import percent, span
from dstui.runs.run import Run
from dstui.selection.measures import rarer_class
from dstui.words import bad, good, joined, strong, styled

_CATALOGUE = {
    "Gini tree": "tree",
    "naive Bayes": "Bayes",
    "spline logistic": "spline",
    "random forest": "forest",
    "neural network": "network",
    "kernel ridge": "ridge",
}


def nicknames(names: Sequence[str]) -> list[str]:
    short = [_CATALOGUE.get(name, name) for name in names]
    return short if len(set(short)) == len(short) else list(names)


_LEAST_ROWS = 5
_TELLING_GAP = 0.1


def rows_of_class(run: Run, position: int) -> str:
    """A label such as 1 or yes says little without its column."""
    return f"rows with {run.dataset.target} = {run.dataset.labels[position]}"


@dataclass(frozen=True)
class RareClass:
    """The class at `position`, and how a sentence names it."""

    run: Run
    position: int

    @classmethod
    def overlooked(cls, run: Run) -> "RareClass | None":
        """The rarest class, if the table is lopsided and no costs say how much it matters."""
        counts = np.bincount(run.history.y)
        if run.history.stakes.has_costs or not is_lopsided(counts.tolist()):
            return None
        return cls(run, int(np.where(counts > 0, counts, counts.max() + 1).argmin()))

    @property
    def rows(self) -> str:
        return rows_of_class(self.run, self.position)

    def among(self, rows: Integers | None = None) -> Integers:
        y = self.run.history.y
        return (
            np.flatnonzero(y == self.position) if rows is None else rows[y[rows] == self.position]
        )

    def caught(self, rows: Integers | None = None) -> Floats:
        """The share of its rows, among these, that each model gets right."""
        return np.asarray(self.run.insight.overall.right[self.among(rows)].mean(axis=0))

    def is_lost(self, rows: Integers, chosen: int, rival: int) -> bool:
        """Whether the more accurate model here owes that to catching fewer of these rows."""
        if len(self.among(rows)) < _LEAST_ROWS:
            return False
        caught = self.caught(rows)
        return bool(caught[rival] > caught[chosen] + _TELLING_GAP)


FEW_UNITS = 10
_TELLING_SHARE = 0.1


def by_cost(run: Run) -> str:
    """For titles and sentences whose figures weigh each row by the cost of getting it wrong."""
    return "" if not run.history.stakes.has_costs else ", by cost"


def region_sentence(run: Run, region: BroadRegion, name: str) -> str:
    standing = region.standing
    if region.disputed:
        return joined(
            [f"When {name},", advice(run, region.rows, standing), *_doubts(run, standing)]
        )
    alone = len(run.history.names) == 1
    sentence = styled(
        "{}, {} right {} of the time ({}{}).",
        "On these rows" if name == "any answer" else f"When {name}",
        f"{run.history.names[0]} is" if alone else "they are",
        strong(percent(standing.accuracy[0])),
        span(standing.intervals[0]),
        by_cost(run),
    )
    return joined([sentence, *_missed(run, region.rows), *_doubts(run, standing)])


def clear_choice(run: Run, standing: LocalAccuracy, comparisons: int = 1) -> tuple[int, int] | None:
    """A model to rely on, and one that someone might use which it clearly beats here.

    The one to use keeps its place unless it is clearly beaten itself.
    """
    overall, best = run.history.weighted_accuracy, run.insight.best
    leader = int(standing.order(overall)[0])
    if standing.clearly_behind(leader, comparisons)[best]:
        return leader, best
    behind = standing.clearly_behind(best, comparisons) & run.insight.shippable
    return (best, int((behind * (1 + overall)).argmax())) if behind.any() else None


def advice(run: Run, rows: Integers, standing: LocalAccuracy, comparisons: int = 1) -> str:
    """It completes a sentence that says where."""
    if pair := clear_choice(run, standing, comparisons):
        return _preference(run, rows, standing, *pair)
    best, lead = run.insight.best, "no model clearly beats {}, which"
    return styled(
        ("{}" if len(run.history.names) == 1 else lead) + " is right {} of the time ({}{}).",
        run.history.names[best],
        strong(percent(standing.accuracy[best])),
        span(standing.intervals[best]),
        by_cost(run),
    )


def segment_sentence(run: Run, segment: Segment) -> str:
    where = styled("Where {},", strong(run.insight.text_of(segment)))
    here, best, model = segment.here, run.insight.best, segment.model
    if segment.kind == "asked":
        return joined([where, advice(run, segment.rows, here), *_doubts(run, here)])
    if segment.kind in ("weak", "overconfident"):
        share = percent(max(0.01, run.history.share_of(segment.rows)))
        where = styled("Where {} ({} of rows),", strong(run.insight.text_of(segment)), share)
        return joined([where, *_class_rate(run, segment), _weakness(run, segment)])
    better, worse = (model, best) if segment.kind == "specialist" else (best, model)
    elsewhere = (percent(segment.elsewhere.accuracy[j]) for j in (better, worse))
    preference = _preference(run, segment.rows, here, better, worse)
    return joined([where, preference, styled("Elsewhere they get {} and {}.", *elsewhere)])


def period_sentence(run: Run, name: str, standing: LocalAccuracy, n_periods: int) -> str:
    best, names = run.insight.best, run.history.names
    sentence = styled(
        "{}: {} is right {} of the time ({}{}), against {} over all periods.",
        name,
        names[best],
        strong(percent(standing.accuracy[best])),
        span(standing.intervals[best]),
        by_cost(run),
        percent(run.history.weighted_accuracy[best]),
    )
    leader = int(standing.order(run.history.weighted_accuracy)[0])
    if not standing.clearly_behind(leader, n_periods)[best]:
        return sentence
    figure = good(percent(standing.accuracy[leader]))
    return joined([sentence, styled("{} does clearly better then ({}).", names[leader], figure)])


def typical_sentence(run: Run, rows: Integers) -> str:
    schema = run.insight.coded.schema
    traits = [
        f"{trait.condition.text(schema)} ({trait.share:.0%} here, {trait.usual:.0%} overall)"
        for trait in run.insight.traits(rows)
    ]
    return f"Typical: {'; '.join(traits)}." if traits else "No column sets these rows apart."


def _preference(run: Run, rows: Integers, standing: LocalAccuracy, better: int, worse: int) -> str:
    names, shares = run.history.names, standing.accuracy
    pair = good(names[better]), percent(shares[better]), bad(names[worse]), percent(shares[worse])
    rare = RareClass.overlooked(run)
    if rare and rare.is_lost(rows, better, worse):
        caught = rare.caught(rows)
        return styled(
            "{} is right more often ({}) than {} ({}), but catches {} of the {}, against {}.",
            names[better],
            pair[1],
            names[worse],
            pair[3],
            bad(percent(caught[better])),
            rare.rows,
            percent(caught[worse]),
        )
    if standing.intervals[better, 0] <= 1 / run.history.n_classes:
        template = "{} ({} right{}) beats {} ({}), but could be as low as {}."
        low = percent(standing.intervals[better, 0])
        return styled(template, *pair[:2], by_cost(run), *pair[2:], low)
    return styled("trust {} ({} right{}) rather than {} ({}).", *pair[:2], by_cost(run), *pair[2:])


def _class_rate(run: Run, segment: Segment) -> list[str]:
    """Of the class that is most over its share elsewhere, unless they are alike."""
    history, claim = run.history, segment.claim
    here, elsewhere = (
        np.bincount(history.y[side], minlength=history.n_classes) / side.sum()
        for side in (claim.inside, claim.outside)
    )
    c = rarer_class(history.y) if history.n_classes == 2 else int((here - elsewhere).argmax())
    if abs(here[c] - elsewhere[c]) < _TELLING_SHARE * max(here[c], elsewhere[c]):
        return []
    label = f"{run.dataset.target} = {run.dataset.labels[c]}"
    words = "{} have {}, against {} elsewhere."
    return [styled(words, strong(percent(here[c])), label, percent(elsewhere[c]))]


def _weakness(run: Run, segment: Segment) -> str:
    """Rows that are a toss-up for any model, or rows where this one is surer than it should be."""
    expectation, inside = run.insight.expectation_of(segment.model), segment.claim.inside
    name, expected = run.history.names[segment.model], percent(expectation.accuracy(inside))
    right = percent(segment.here.accuracy[segment.model])
    if expectation.is_broken(inside):
        words = "{} is {} there: it expects {} right{}, and gets {}."
        return styled(words, name, bad("too sure"), expected, by_cost(run), bad(right))
    words = "{} finds these rows hard, and knows it: it expects {} right{}, and gets {}."
    if expectation.shortfall(inside).mean >= LEAST_POINTS:
        words = "{} finds these rows hard: it expects {} right{}, and gets {}, perhaps by chance."
    return styled(words, name, expected, by_cost(run), right)


def _missed(run: Run, rows: Integers) -> list[str]:
    """A region where all agree on the common class can still hide much of the rare one."""
    rare = RareClass.overlooked(run)
    if rare is None:
        return []
    inside = rare.among(rows)
    missed = (run.history.answers[0, inside, 0] != rare.position).sum() / len(rare.among())
    if missed < _TELLING_SHARE:
        return []
    return [
        styled("But they miss the {} of all {} that fall here.", bad(percent(missed)), rare.rows)
    ]


def _doubts(run: Run, standing: LocalAccuracy) -> list[str]:
    if standing.evidence.units >= FEW_UNITS:
        return []
    return [f"Too few {'rows' if run.history.stakes.groups is None else 'groups'} to tell much."]
