"""The regions of one view, as arrays that a table of any length can show."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from dstui.arrays import Floats, Integers, Mask
from dstui.evidence import beta, wilson
from dstui.selection.held_out_view import PRIOR_ROWS, ROW_WORTH
from dstui.selection.patterns import Patterns
from dstui.selection.rules import Rules
from dstui.selection.voting import best, majority, vote

FEW_ROWS = 5


@dataclass(frozen=True, eq=False)
class Regions:
    """One entry a region, largest first; they partition the rows, and `of_row` says how.

    `local_accuracy`, `record` and `chosen` are regions × models. `record` is the paper's figure
    on the region's rows, which orders models that tie. `units` is how many independent rows
    the region is worth, and `evidence` the weight in rows behind an accuracy.
    """

    view: str
    of_row: Integers
    patterns: Integers
    sizes: Integers
    units: Floats
    majority: Integers
    choice: Integers
    accuracy: Floats
    evidence: Floats
    local_accuracy: Floats
    record: Floats
    chosen: Mask

    def __len__(self) -> int:
        return len(self.sizes)

    @cached_property
    def dissent(self) -> Integers:
        """How many models differ from the majority."""
        return np.asarray((self.patterns != self.majority[:, None]).sum(axis=1))

    @cached_property
    def overruled(self) -> Mask:
        return np.asarray(self.choice != self.majority)

    @cached_property
    def interval(self) -> tuple[Floats, Floats]:
        return self._interval(self.accuracy, self.evidence)

    def model_intervals(self, region: int) -> tuple[Floats, Floats]:
        return self._interval(self.local_accuracy[region], self.evidence[region])

    def models_by_trust(self, region: int) -> Integers:
        return np.lexsort((-self.record[region], -self.local_accuracy[region]))

    def rows_of(self, region: int) -> Integers:
        return np.flatnonzero(self.of_row == region)

    def _interval(self, share: Floats, evidence: Floats) -> tuple[Floats, Floats]:
        return (wilson if self.view == "paper" else beta)(share, evidence)


def find_regions(rules: Rules, view: str) -> Regions:
    history = rules.history
    if view == "paper":
        answers, leaves = rules.paper.responses, rules.paper.leaves
        located = rules.paper.locate(answers, leaves)
        groups = Patterns(np.c_[answers, np.where(located.by_leaf[:, None], leaves, -1)])
    else:
        answers, groups = history.answers[0], rules.held_out.patterns
    order = np.argsort(-groups.sizes, kind="stable")
    firsts, sizes = groups.firsts[order], groups.sizes[order]
    patterns = answers[firsts]
    units = history.evidence.units_in(groups.of_row, len(groups))[order]
    voters = slice(-1 if history.sam_member else None)
    most = majority(patterns[:, voters], history.totals[voters], history.n_classes)
    if view == "paper":
        evidence: Floats
        local = record = rules.paper.local_accuracy(located)[firsts]
        chosen, evidence = best(located.correct[firsts]), located.support[firsts] * units / sizes
        choice = vote(patterns, chosen, history.totals, history.n_classes).argmax(axis=1)
        accuracy = local.max(axis=1)
    else:
        shares = rules.held_out.stakes(patterns)
        local = np.take_along_axis(shares, patterns, axis=1)
        weights = groups.total(history.evidence.weights)[order]
        record = groups.total(history.credit)[order] / (weights[:, None] * history.n_repeats)
        accuracy, evidence = shares.max(axis=1), (units + PRIOR_ROWS) * ROW_WORTH
        # A dead heat overrules nothing.
        choice = np.where(shares[np.arange(len(most)), most] == accuracy, most, shares.argmax(1))
        chosen = patterns == choice[:, None]
    return Regions(
        view=view,
        of_row=np.argsort(order)[groups.of_row],
        patterns=patterns,
        sizes=sizes,
        units=units,
        majority=most,
        choice=choice,
        accuracy=accuracy,
        evidence=evidence,
        local_accuracy=local,
        record=record,
        chosen=chosen,
    )
