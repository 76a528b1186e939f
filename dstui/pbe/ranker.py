"""Ranks the attribute subsets of one table, again and again as the settings change."""

from collections.abc import Sequence

import numpy as np

from dstui.arrays import Floats, Integers
from dstui.errors import DstuiError, unknown
from dstui.pbe.appraisal import StepAppraisal, appraise
from dstui.pbe.cells import Columns
from dstui.pbe.constraints import Constraints
from dstui.pbe.crossovers import value_curves
from dstui.pbe.curves import checkpoints, fitted_constant, measured_curve, smooth_curve, step_curve
from dstui.pbe.evidence import Evidence, add_replays
from dstui.pbe.from_knowledge import StatedRanker, matched
from dstui.pbe.knowledge import Knowledge, Statement
from dstui.pbe.listing import listing
from dstui.pbe.preference import Preference
from dstui.pbe.results import Curve, Ranking
from dstui.pbe.scorer import Scorer
from dstui.pbe.search import EXACT_WORK, Search
from dstui.pbe.settings import RankSettings
from dstui.pbe.study import Study
from dstui.progress import Monitor, Progress
from dstui.tables.coding import Coded

DEPTHS = ("known", "beam", "exact")
REMEMBERED = 60
QUICK_WORK = EXACT_WORK // 15
UNWATCHED = Monitor()


class Ranker:
    """Calls may overlap in threads: what they share is only ever replaced whole."""

    def __init__(
        self,
        table: Coded | None,
        y: Integers | None,
        *,
        knowledge: Knowledge | None = None,
        groups: Integers | None = None,
        times: Floats | None = None,
        class_costs: Floats | None = None,
    ) -> None:
        self._times, self._class_costs = times, class_costs
        self._knowledge = knowledge
        self._table = table
        self._y = np.asarray([] if y is None else y, dtype=np.intp)
        self._groups = None if groups is None else np.asarray(groups)
        self._stated: dict[Columns, Statement] = {}
        self._mismatches: list[str] = []
        self._study: Study | None = None
        self._constants: dict[tuple[object, ...], float] = {}
        # The seed, and the subsets worth revaluing: for all rows, then for each fold.
        self._known: tuple[int, list[list[Columns]]] | None = None
        if table is None:
            if knowledge is None:
                raise DstuiError("There is nothing to rank. Give a table or a knowledge file.")
            return
        self._check(table)
        if knowledge is not None:
            classes = len(np.unique(self._y))
            self._stated, self._mismatches = matched(knowledge, table.schema.names, classes)

    def rank(
        self, settings: RankSettings, *, depth: str = "exact", monitor: Monitor = UNWATCHED
    ) -> Ranking:
        """Depth "known" revalues the subsets found so far; "beam" and "exact" search afresh."""
        if depth not in DEPTHS:
            raise unknown("search depth", depth, DEPTHS)
        if self._table is None:
            assert self._knowledge is not None
            return StatedRanker(self._knowledge, settings).rank()
        if len(np.unique(self._y)) < 2:
            raise DstuiError(
                "With one class there is nothing to rank. Give rows of two classes or more."
            )
        constraints = Constraints(self._table.schema.names, settings)
        _report(monitor, 0, "binning")
        study = self._prepared(settings.seed, monitor)
        c = self._constant(study, constraints, settings, monitor)
        search, *repeats = self._searches(study, constraints, settings, c, depth, monitor)

        def appraisal_of(subsets: Sequence[Columns]) -> StepAppraisal:
            return appraise(
                study.sample, subsets, self._stated, study.table_rows, settings.curve, c
            )

        when, found = Preference.of(settings), search.leaders()
        stated = [s for s in self._stated if constraints.forbidden.isdisjoint(s)]
        roles = dict.fromkeys(constraints.own, "own") | {(): "none", constraints.permitted: "all"}
        appraisal = appraisal_of(list(dict.fromkeys([(), *found, *stated, *roles])))
        competing = {*found, *(s for s in stated if s and constraints.allows(s))}
        contenders = [s for s in appraisal.best_first(when) if s in competing]
        leaders = contenders[: settings.top]
        lines = listing(
            appraisal,
            when,
            constraints,
            leaders=leaders,
            roles={s: "own" for s in stated if s not in leaders} | roles,
            stated=stated,
            class_uniformity=float(appraisal.uniformity[0]),
        )
        _report(monitor, 90, "replaying")
        no_gain = too_close = False
        if repeats:
            evidence = Evidence(study, when, monitor)
            named = [s for s in lines if s in roles or s in stated or s == constraints.required]
            no_gain = add_replays(lines, named, search, repeats, evidence)
            too_close = len(contenders) > 1 and evidence.too_close(*contenders[:2])
        curves, crossovers = value_curves(
            appraisal_of,
            contenders,
            search.best_of_each_size(1),
            constraints.attributes,
            len(study.sample) if settings.curve == "smooth" else None,
        )
        warnings = [*self._mismatches, *constraints.warnings()]
        _report(monitor, 100, "")
        return Ranking(
            subsets=tuple(lines.values()),
            exact=search.exact,
            exact_up_to=search.exact_up_to,
            settings=settings,
            c=c,
            no_gain=no_gain,
            too_close=too_close,
            crossovers=crossovers,
            value_curves=curves,
            warnings=(*warnings, *_shortfalls(study, settings, bool(repeats))),
        )

    def leaders(self, settings: RankSettings) -> list[Columns]:
        """The ranking's leaders alone, by a quicker search."""
        assert self._table is not None
        constraints = Constraints(self._table.schema.names, settings)
        study = self._prepared(settings.seed, UNWATCHED)
        c = 1.0
        if settings.curve == "step":
            c = self._constant(study, constraints, settings, UNWATCHED)
        search = Search(Scorer(study.sample, settings, c, UNWATCHED), constraints, settings.top)
        search.beam()
        search.enumerate(QUICK_WORK)
        stated = [s for s in self._stated if s and constraints.allows(s)]
        competing = list(dict.fromkeys([*search.leaders(), *stated]))
        appraisal = appraise(
            study.sample, competing, self._stated, study.table_rows, settings.curve, c
        )
        return appraisal.best_first(Preference.of(settings))[: settings.top]

    def learning_curves(
        self, attributes: Sequence[str], settings: RankSettings, monitor: Monitor = UNWATCHED
    ) -> tuple[Curve, ...]:
        """Accuracy against examples seen: "smooth", "step" and "ID* measured"."""
        if self._table is None:
            assert self._knowledge is not None
            return StatedRanker(self._knowledge, settings).learning_curves(attributes)
        constraints = Constraints(self._table.schema.names, settings)
        columns = constraints.columns(attributes)
        study = self._prepared(settings.seed, monitor)
        c = self._constant(study, constraints, settings, monitor)
        appraisal = appraise(study.sample, [columns], self._stated, study.table_rows, "smooth", c)
        times = checkpoints(study, columns, monitor)
        predicted = smooth_curve(appraisal, times), step_curve(appraisal, times[-1])
        if not study.folds(monitor):
            return predicted
        return *predicted, measured_curve(study, columns, monitor)

    def _check(self, table: Coded) -> None:
        for name, given in ("class labels", self._y), ("groups", self._groups):
            if given is not None and len(given) != len(table):
                raise DstuiError(
                    f"There are {len(table):,} rows, but {len(given):,} {name}. "
                    "Give one for each row."
                )
        if not table.schema.names:
            raise DstuiError("The table has no column to rank. Keep one besides the class.")

    def _prepared(self, seed: int, monitor: Monitor) -> Study:
        study = self._study
        if study is None or study.seed != seed:
            assert self._table is not None
            study = self._study = Study(self._table, self._y, self._groups, seed, monitor)
        return study

    def _constant(
        self, study: Study, constraints: Constraints, settings: RankSettings, monitor: Monitor
    ) -> float:
        if settings.c != "auto":
            return float(settings.c or (self._knowledge and self._knowledge.c) or 1)
        allowed = settings.require, settings.forbid, settings.budget, *settings.costs.items()
        key = settings.seed, allowed
        if key not in self._constants:
            _report(monitor, 5, "fitting c")
            self._constants[key] = fitted_constant(study, constraints, monitor)
        return self._constants[key]

    def _searches(
        self,
        study: Study,
        constraints: Constraints,
        settings: RankSettings,
        c: float,
        depth: str,
        monitor: Monitor,
    ) -> list[Search]:
        """The search of all rows, then its repeat on each fold's training rows."""
        samples = [study.sample, *(fold.training for fold in study.folds(monitor))]
        count = max(settings.top, 2)  # the runner-up is needed to say "too close"
        searches = [Search(Scorer(s, settings, c, monitor), constraints, count) for s in samples]
        known = self._known
        earlier = known[1] if known and known[0] == settings.seed else []
        if depth == "known" and earlier:
            for search, subsets in zip(searches, earlier, strict=True):
                search.revalue(subsets)
            return searches
        for i, search in enumerate(searches):
            _report(monitor, 10 + 5 * i, "beam search")
            search.beam()
        if depth == "exact":
            _enumerate(searches, monitor)
        kept = []
        for search, old in zip(searches, earlier or [[]] * len(searches), strict=True):
            new = [*search.leaders(), *search.best_of_each_size(3)]
            kept.append(list(dict.fromkeys(new + old))[: max(REMEMBERED, len(new))])
        self._known = settings.seed, kept
        return searches


def _report(monitor: Monitor, percent: float, note: str) -> None:
    monitor.report(Progress("Rank subsets", int(percent), 100, note))


def _enumerate(searches: list[Search], monitor: Monitor) -> None:
    """The repeats go only as deep as enumeration paid on all rows, which saves most of the time."""
    search, *repeats = searches
    from_beam = set(search.leaders())
    search.enumerate(report=lambda share: _report(monitor, 30 + 30 * share, "exact search"))
    largest = max((len(s) for s in search.leaders() if s not in from_beam), default=0)
    for i, repeat in enumerate(repeats):
        _report(monitor, 60 + 10 * i, "choosing again without the held-out rows")
        repeat.enumerate(largest=largest)


def _shortfalls(study: Study, settings: RankSettings, replayed: bool) -> list[str]:
    rows, warnings = len(study.sample), []
    if rows < study.table_rows:
        warnings.append(
            f"Subsets are searched and valued on a random {rows:,} of the "
            f"{study.table_rows:,} rows."
        )
    if round(min(Preference.of(settings).examples, rows + 1)) > rows:
        capped = "values and replays" if settings.curve == "smooth" else "replays"
        warnings.append(
            f"You expect more examples than the {rows:,} rows here, which cap the {capped}. "
            "Larger subsets may do better than they show."
        )
    if not replayed:
        warnings.append("All rows are in one group, so none can be held out for a replay.")
    return warnings
