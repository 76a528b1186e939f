"""An ordered list of if-then rules, as in CN2 (Clark and Niblett, 1989)."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any, NamedTuple, Self

import numpy as np

from dstui.arguments import whole_number
from dstui.arrays import Floats, Integers, Mask
from dstui.learners.coded_classifier import CodedClassifier, cell_counts

N_BINS = 16
PRIOR_ROWS = 22  # the m of the m-estimate
DOUBT_PER_CONDITION = 2  # rows


class Rule(NamedTuple):
    quality: float
    conditions: tuple[int, ...]
    rows: Integers


class RuleListClassifier(CodedClassifier):
    """Finds the best rule by beam search, removes the rows it covers, and repeats.

    Rules are ranked by the m-estimate of their accuracy (Džeroski, Cestnik and Petrovski, 1993).
    The list ends with a rule of no conditions, once no other is better than that one.

    Parameters
    ----------
    beam_width : the rules kept at each step of the search.
    max_conditions : the most conditions in a rule.
    min_rows : the fewest rows that a rule with conditions may cover.
    nominal : the positions of the nominal columns.
    """

    def __init__(
        self,
        *,
        beam_width: int = 5,
        max_conditions: int = 5,
        min_rows: int = 3,
        nominal: Sequence[int] = (),
    ):
        self.beam_width = beam_width
        self.max_conditions = max_conditions
        self.min_rows = min_rows
        self.nominal = nominal

    def fit(self, X: Any, y: Any) -> Self:
        for name in ("beam_width", "max_conditions", "min_rows"):
            whole_number(name, getattr(self, name), 1)
        X, labels = self._training_rows(X, y, N_BINS)
        cells, candidates = self._cells(X), self._candidates()
        prior = np.bincount(labels) / len(labels)
        rules: list[Rule] = []
        remaining = np.arange(len(labels))
        while not rules or rules[-1].conditions:
            rules.append(self._best_rule(cells, labels, remaining, candidates, prior))
            remaining = np.setdiff1d(remaining, rules[-1].rows, assume_unique=True)
        self.conditions_ = candidates[[i for rule in rules for i in rule.conditions]]
        self.rule_starts_ = np.cumsum([0, *(len(rule.conditions) for rule in rules)])
        counts = np.array([np.bincount(labels[rule.rows], minlength=len(prior)) for rule in rules])
        # The search picks conditions that flatter a rule, so each adds rows spread evenly.
        doubt = DOUBT_PER_CONDITION * np.diff(self.rule_starts_)[:, None] / len(prior)
        smoothed = counts + prior + doubt
        self.class_shares_ = smoothed / smoothed.sum(axis=1, keepdims=True)
        return self

    def apply(self, X: Any) -> Integers:
        """The position of the first rule that each row satisfies."""
        cells = self._cells(self._new_rows(X))
        fired = np.full(len(cells), len(self.class_shares_) - 1)
        for position, (start, end) in reversed(list(enumerate(pairwise(self.rule_starts_)))):
            rows = np.arange(len(cells))
            for condition in self.conditions_[start:end]:
                rows = rows[_satisfied(condition, cells, rows)]
            fired[rows] = position
        return fired

    def predict_proba(self, X: Any) -> Floats:
        fired = self.apply(X)
        return self.class_shares_[fired]

    def _candidates(self) -> Integers:
        """Every condition, as (column, first cell, cell after the last, whether negated)."""
        conditions = []
        for column, (start, end) in enumerate(pairwise(self.cell_starts_.tolist())):
            gap = end - 1
            if self.nominal_[column]:
                spans = [(cell, cell + 1, no) for cell in range(start, gap - 1) for no in (0, 1)]
            else:
                cuts = range(start + 1, gap)
                spans = [(start, cut, 0) for cut in cuts] + [(cut, gap, 0) for cut in cuts]
            conditions += [(column, *span) for span in [*spans, (gap, end, 0), (gap, end, 1)]]
        return np.array(conditions)

    def _best_rule(
        self, cells: Integers, labels: Integers, rows: Integers, candidates: Integers, prior: Floats
    ) -> Rule:
        def counts_of(rule_rows: Integers) -> Integers:
            return np.bincount(labels[rule_rows], minlength=len(prior))

        best = Rule(float(_quality(counts_of(rows)[:, None], prior)[0]), (), rows)
        beam = [best]
        for _ in range(self.max_conditions):
            # Drop rules that would not win even if they shed every row of the other classes.
            beam = [
                rule
                for rule in beam
                if _quality(np.diag(counts_of(rule.rows)), prior).max() > best.quality
            ]
            if not beam:
                break
            qualities = [
                self._qualities(cells[rule.rows], labels[rule.rows], candidates, prior)
                for rule in beam
            ]
            beam = self._next_beam(beam, np.concatenate(qualities), cells, candidates)
            if beam and beam[0].quality > best.quality:
                best = beam[0]
        return best

    def _qualities(
        self, cells: Integers, labels: Integers, candidates: Integers, prior: Floats
    ) -> Floats:
        """A rule's quality with each condition added; 0 if that leaves all its rows or too few."""
        _, firsts, ends, negated = candidates.T
        before = np.zeros((len(prior), len(self.levels_) + 1))
        before[:, 1:] = cell_counts(cells, labels, len(self.levels_), len(prior)).cumsum(axis=1)
        inside = before.take(ends, axis=1) - before.take(firsts, axis=1)
        counts = np.where(negated, before[:, [self.cell_starts_[1]]] - inside, inside)
        sizes = counts.sum(axis=0)
        return _quality(counts, prior) * ((sizes >= self.min_rows) & (sizes < len(labels)))

    def _next_beam(
        self, beam: list[Rule], qualities: Floats, cells: Integers, candidates: Integers
    ) -> list[Rule]:
        """The best extended rules, counting those that cover the same rows as one."""
        kept: dict[bytes, Rule] = {}
        # Enough to fill the beam unless nearly all are repeats, and far cheaper than a full sort.
        for _ in range(4 * self.beam_width):
            top = int(qualities.argmax())
            if qualities[top] == 0 or len(kept) == self.beam_width:
                break
            parent, condition = beam[top // len(candidates)], top % len(candidates)
            rows = parent.rows[_satisfied(candidates[condition], cells, parent.rows)]
            rule = Rule(qualities[top], (*parent.conditions, condition), rows)
            kept.setdefault(rows.tobytes(), rule)
            qualities[top] = 0
        return list(kept.values())


def _satisfied(condition: Integers, cells: Integers, rows: Integers) -> Mask:
    column, first, end, negated = condition.tolist()
    values = cells[rows, column]
    return ((values >= first) & (values < end)) != bool(negated)


def _quality(counts: Integers | Floats, prior: Floats) -> Floats:
    """For classes × rules, the m-estimate of each rule's accuracy."""
    return (counts + PRIOR_ROWS * prior[:, None]).max(axis=0) / (counts.sum(axis=0) + PRIOR_ROWS)
