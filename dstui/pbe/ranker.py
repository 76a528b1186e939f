"""Ranks the attribute subsets of one table, again and again as the settings change."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import combinations
from pathlib import Path

import numpy as np
import tomli_w

from dstui.arguments import one_of
from dstui.arrays import Integers
from dstui.errors import DstuiError
from dstui.files import replacing
from dstui.pbe.cells import BinnedRows, Columns
from dstui.pbe.constraints import Constraints
from dstui.pbe.curves import checkpoints, fitted_constant, measured_curve, smooth_curve, step_curve
from dstui.pbe.from_knowledge import StatedRanker, matched
from dstui.pbe.knowledge import Knowledge, Statement
from dstui.pbe.results import Curve, Ranking
from dstui.pbe.search import (
    EXACT_WORK,
    SubsetSearch,
    finish_searches,
    repeats_of,
    report,
    worth_remembering,
)
from dstui.pbe.settings import RankSettings
from dstui.pbe.study import LabelledRows, Study
from dstui.pbe.value import appraise, uniformity
from dstui.pbe.valuer import Valuer
from dstui.pbe.verdicts import Shortlist
from dstui.progress import Monitor
from dstui.stakes import NEUTRAL, Stakes
from dstui.tables.coding import Coded
from dstui.workers.threads import fitting_alone

MOST_SINGLES = 200
LEAST_GAIN = 0.005  # in uniformity, for each column of a stated subset
MOST_UNIFORM = 0.9999  # rows can never prove a determination
_HEADING = (
    b"# Uniformities that dstui estimated from a table. A weight is the independent rows behind\n"
    b"# one. The same rows chose the subsets of several columns, so theirs are a little high.\n"
)


def learned_knowledge(
    study: Study, constraints: Constraints, found: Sequence[Columns]
) -> Knowledge:
    """Single columns are stated too, since to know that one is useless also helps."""
    binned = study.sample
    sample = BinnedRows(binned.codes, binned.y, binned.classes, binned.stakes.under(None))

    def estimate(columns: Columns) -> float:
        estimated = float(uniformity(sample, sample.tally([columns]))[0])
        return min(max(round(estimated, 4), 1 / sample.classes), MOST_UNIFORM)

    def has_passengers(columns: Columns) -> bool:
        parts = combinations(columns, len(columns) - 1)
        return estimate(columns) < max(map(estimate, parts)) + LEAST_GAIN

    found = [columns for columns in found if not has_passengers(columns)]
    singles = sorted(((i,) for i in constraints.permitted), key=estimate, reverse=True)
    subsets: list[Columns] = list(dict.fromkeys([*found, *singles[:MOST_SINGLES], ()]))
    weight = float(round(len(sample) / sample.rows_per_witness))
    return Knowledge(
        sample.classes,
        {constraints.names[i]: sample.sizes[i] for i in sorted(set().union(*subsets))},
        tuple(Statement(constraints.attributes(s), estimate(s), weight) for s in subsets),
        complete=True,
    )


def write_knowledge(knowledge: Knowledge, path: str | Path) -> None:
    with replacing(path) as file:
        file.write(_HEADING)
        tomli_w.dump(knowledge.to_dict(), file)


DEPTHS = ("first", "known", "beam", "exact")
QUICK_WORK = EXACT_WORK // 15
MOST_NAMED = 20
UNWATCHED = Monitor()
NO_FOLDS = "All rows are of one group or one moment, so none can be held out"


class Ranker:
    """Calls may overlap in threads: what they share is only ever replaced whole.

    `other_names` may have prices without being columns, as models do.
    """

    def __init__(
        self,
        table: Coded | None,
        y: Integers | None,
        *,
        knowledge: Knowledge | None = None,
        stakes: Stakes = NEUTRAL,
        other_names: Sequence[str] = (),
    ) -> None:
        self._knowledge, self._other_names = knowledge, other_names
        self._is_complete = bool(knowledge and knowledge.complete)
        self._rows: LabelledRows | None = None
        self._stated: dict[Columns, Statement] = {}
        self._mismatches: list[str] = []
        self._study: Study | None = None
        self._constants: dict[tuple[object, ...], float] = {}
        # The seed, and the subsets worth revaluing: for all rows, then for each fold.
        self._known: tuple[int, list[list[Columns]]] | None = None
        self._proposals: dict[RankSettings, list[list[Columns]]] = {}
        if table is None:
            if knowledge is None:
                raise DstuiError("There is nothing to rank. Give a table or a knowledge file.")
            return
        self._rows = _checked(LabelledRows(table, np.asarray(y), stakes))
        if knowledge is not None:
            classes = len(np.unique(self._rows.y))
            self._stated, self._mismatches = matched(knowledge, table.schema.names, classes)

    @property
    def knows_subsets(self) -> bool:
        """Whether a ranking of depth "known" can do without a search."""
        return self._known is not None

    def rank(
        self,
        settings: RankSettings,
        *,
        depth: str = "exact",
        monitor: Monitor = UNWATCHED,
        before_replay: Callable[[Ranking], None] | None = None,
    ) -> Ranking:
        """Depth "known" revalues the subsets found so far; "beam" and "exact" search afresh.

        Depth "first" stops at the ranking of all rows, with no replay, in a quarter of the beam's
        time. At the other depths, `before_replay` is shown that ranking on the way.
        """
        one_of("search depth", depth, DEPTHS)
        settings = self._sized(settings)
        if self._rows is None:
            assert self._knowledge is not None
            return StatedRanker(self._knowledge, settings).rank()
        if len(np.unique(self._rows.y)) < 2:
            raise DstuiError(
                "With one class there is nothing to rank. Give rows of two classes or more."
            )
        if not self._rows.table.schema.names:  # only the class, and the answers of some models
            return Ranking((), True, 0, settings, 1.0, False, False, (), (), (), len(self._rows))
        report(monitor, 0, "binning")
        study, constraints, c = self._prepared(settings, monitor)
        search = SubsetSearch(
            Valuer(study.sample, settings, c, monitor), constraints, max(settings.top, 2)
        )
        shortlist = Shortlist(study, settings, search, self._stated, self._is_complete)
        known = self._known
        earlier = known[1] if known and known[0] == settings.seed else []
        revaluing = depth == "known" and bool(earlier)
        if revaluing:
            search.revalue(earlier[0])
        else:
            report(monitor, 10, "beam search")
            search.beam()
        if depth == "first":
            return shortlist.ranking()
        if before_replay:
            before_replay(shortlist.ranking())
        repeats = repeats_of(search, study, settings, monitor)
        searches = [search, *repeats]
        if revaluing:
            for each, subsets in zip(repeats, earlier[1:], strict=True):
                each.revalue(subsets)
        else:
            finish_searches(search, repeats, depth, monitor)
            olds = earlier or [[]] * len(searches)
            self._known = settings.seed, list(map(worth_remembering, searches, olds))
            if depth == "exact":
                self._proposals[settings] = [each.best_of_each_size(1) for each in searches]
        ranking = shortlist.ranking()
        warnings = [*self._mismatches, *ranking.warnings]
        if repeats:
            report(monitor, 90, "replaying")
            ranking = shortlist.replayed(ranking, repeats, monitor)
        else:
            warnings.append(f"{NO_FOLDS} for a replay.")
        report(monitor, 100, "")
        return replace(ranking, warnings=tuple(warnings))

    def measure(self, ranking: Ranking, monitor: Monitor = UNWATCHED) -> Ranking:
        """The ranking, with what a real model does with each number of columns."""
        from dstui.pbe.measure.measuring import Measuring  # loads scikit-learn

        settings = ranking.settings
        study, constraints, _ = self._prepared(settings, monitor)
        if not study.folds(monitor):
            raise DstuiError(f"{NO_FOLDS} to measure on. Give more, or leave out the grouping.")
        named = [*constraints.own, *self._stated]
        proposals = [[*found, *named[:MOST_NAMED]] for found in self._found(settings, monitor)]
        with fitting_alone():  # the fits are so small that more threads only wait for each other
            measured = Measuring(
                study, constraints, proposals, settings.examples, monitor
            ).measured()
        return replace(ranking, measured=measured)

    def learned(self, ranking: Ranking) -> Knowledge:
        """The uniformities of the leaders, the best of each size and each column, from the rows."""
        study, constraints, _ = self._prepared(ranking.settings, UNWATCHED)
        listed = [constraints.columns(subset.attributes) for subset in ranking.leaders]
        best = self._found(ranking.settings, UNWATCHED)[0]
        return learned_knowledge(study, constraints, [*listed, *best])

    def leaders(self, settings: RankSettings) -> list[Columns]:
        """The ranking's leaders alone, by a quicker search."""
        settings = self._sized(settings)
        study, constraints, c = self._prepared(settings, UNWATCHED)
        search = SubsetSearch(
            Valuer(study.sample, settings, c, UNWATCHED), constraints, settings.top
        )
        search.beam()
        search.enumerate(QUICK_WORK)
        return Shortlist(study, settings, search, self._stated, self._is_complete).contenders()[
            : settings.top
        ]

    def learning_curves(
        self, attributes: Sequence[str], settings: RankSettings, monitor: Monitor = UNWATCHED
    ) -> tuple[Curve, ...]:
        """Accuracy against examples seen: "smooth", "step" and "ID* measured"."""
        if self._rows is None:
            assert self._knowledge is not None
            return StatedRanker(self._knowledge, settings).learning_curves(attributes)
        study, constraints, c = self._prepared(settings, monitor)
        columns = constraints.columns(attributes)
        appraisal = appraise(study.sample, [columns], self._stated, study.table_rows, "smooth", c)
        times = checkpoints(study, columns, monitor)
        predicted = smooth_curve(appraisal, times), step_curve(appraisal, times[-1])
        if not study.folds(monitor):
            return predicted
        return *predicted, measured_curve(study, columns, monitor)

    def _sized(self, settings: RankSettings) -> RankSettings:
        return settings.for_rows(None if self._rows is None else len(self._rows))

    def _found(self, settings: RankSettings, monitor: Monitor) -> list[list[Columns]]:
        """The best subset of each size: from all rows, and then from each fold's."""
        if settings not in self._proposals:
            self.rank(settings, monitor=Monitor(stop=monitor.stop))
        return self._proposals[settings]

    def _prepared(
        self, settings: RankSettings, monitor: Monitor
    ) -> tuple[Study, Constraints, float]:
        """The binned rows, the user's limits, and Equation 8's c."""
        if self._rows is None:
            raise DstuiError("This needs rows, and there is only knowledge. Give a table too.")
        constraints = Constraints(self._rows.table.schema.names, settings, self._other_names)
        study = self._study
        if study is None or study.seed != settings.seed:
            study = self._study = Study(self._rows, settings.seed, monitor)
        if settings.c != "auto":
            c = float(settings.c or (self._knowledge and self._knowledge.c) or 1)
            return study, constraints, c
        allowed = settings.require, settings.forbid, settings.budget, repr(settings.costs)
        key = settings.seed, allowed
        if key not in self._constants:
            report(monitor, 5, "fitting c")
            self._constants[key] = fitted_constant(study, constraints, monitor)
        return study, constraints, self._constants[key]


def _checked(rows: LabelledRows) -> LabelledRows:
    by_row = {"class labels": rows.y, "groups": rows.stakes.groups, "times": rows.stakes.times}
    for name, given in by_row.items():
        if given is not None and len(given) != len(rows.table):
            raise DstuiError(
                f"There are {len(rows.table):,} rows, but {len(given):,} {name}. "
                "Give one for each row."
            )
    return rows
