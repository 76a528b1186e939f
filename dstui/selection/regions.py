"""The regions of one view, as arrays that a table of any length can show."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from dstui.arrays import Floats, Integers, Mask
from dstui.evidence import beta, wilson
from dstui.selection.held_out_view import PRIOR_ROWS, ROW_WORTH, HeldOutView
from dstui.selection.history import History
from dstui.selection.paper_view import PaperView
from dstui.selection.patterns import Patterns, best, majority, of_answers, vote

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


def find_regions(history: History, view: HeldOutView | PaperView) -> Regions:
    if isinstance(view, PaperView):
        answers, leaves = history.responses, history.leaves
        assert answers is not None
        assert leaves is not None
        located = view.locate(answers, leaves)
        groups = Patterns(np.c_[answers, np.where(located.by_leaf[:, None], leaves, -1)])
    else:
        answers, groups = history.answers[0], view.patterns
    order = np.argsort(-groups.sizes, kind="stable")
    firsts, sizes = groups.firsts[order], groups.sizes[order]
    patterns = answers[firsts]
    units = history.evidence.units_in(groups.of_row, len(groups))[order]
    voters = slice(-1 if history.sam_member else None)
    most = majority(patterns[:, voters], history.totals[voters], history.n_classes)
    if isinstance(view, PaperView):
        evidence: Floats
        local = record = view.local_accuracy(located)[firsts]
        chosen, evidence = best(located.correct[firsts]), located.support[firsts] * units / sizes
        choice = vote(patterns, chosen, history.totals, history.n_classes)
        accuracy = local.max(axis=1)
    else:
        shares = view.stakes(patterns)
        local = of_answers(shares, patterns)
        weights = groups.total(history.evidence.weights)[order]
        record = groups.total(history.credit)[order] / (weights[:, None] * history.n_repeats)
        accuracy, evidence = shares.max(axis=1), (units + PRIOR_ROWS) * ROW_WORTH
        # A dead heat overrules nothing.
        choice = np.where(shares[np.arange(len(most)), most] == accuracy, most, shares.argmax(1))
        chosen = patterns == choice[:, None]
    return Regions(
        view="paper" if isinstance(view, PaperView) else "held-out",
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
