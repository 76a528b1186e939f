"""From finished searches to a ranking: its lines, their replays and the verdicts."""

import math
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace

from dstui.pbe.cells import Columns
from dstui.pbe.constraints import Constraints
from dstui.pbe.curves import value_curves
from dstui.pbe.knowledge import Statement
from dstui.pbe.replay import Replays
from dstui.pbe.results import Ranking, Subset
from dstui.pbe.search import SubsetSearch
from dstui.pbe.settings import RankSettings
from dstui.pbe.study import Study
from dstui.pbe.value import Preference, StepAppraisal, appraise
from dstui.progress import Monitor

RELEVANCE_TOLERANCE = 1e-9


def listing(
    appraisal: StepAppraisal,
    when: Preference,
    constraints: Constraints,
    *,
    leaders: Collection[Columns],
    roles: dict[Columns, str],
    stated: Collection[Columns],
    class_uniformity: float = math.inf,
) -> dict[Columns, Subset]:
    """The leaders and every subset with a role, best first, still without replays.

    Only stated uniformities can be held against a `class_uniformity`: estimates need a test.
    """
    values = appraisal.values(when)
    positions = {columns: i for i, columns in enumerate(appraisal.subsets)}
    lines = {}
    for columns in appraisal.best_first(when):
        if columns in leaders or columns in roles:
            i = positions[columns]
            lines[columns] = Subset(
                attributes=constraints.attributes(columns),
                value=float(values[i]),
                uniformity=float(appraisal.uniformity[i]),
                expected_accuracy=float(appraisal.accuracy[i]),
                replay=None,
                replay_interval=None,
                needs=float(appraisal.needs[i]),
                cost=constraints.cost(columns),
                relevant=bool(appraisal.uniformity[i] > class_uniformity + RELEVANCE_TOLERANCE),
                role=roles.get(columns, "ranked"),
                leading=columns in leaders,
                stated=columns in stated,
            )
    return lines


@dataclass(frozen=True, eq=False)
class Shortlist:
    """The subsets that a search of all rows found, against those that an expert stated."""

    study: Study
    settings: RankSettings
    search: SubsetSearch
    statements: Mapping[Columns, Statement]
    is_complete: bool = False

    def contenders(self) -> list[Columns]:
        """Best first."""
        stated = [s for s in self.statements if s and self.search.constraints.allows(s)]
        # What a search of more rows passed over can lead here only by luck.
        outweighs = any(self.statements[s].weight > self.study.table_rows for s in stated)
        found = [] if self.is_complete and outweighs else self.search.leaders()
        competing = list(dict.fromkeys([*found, *stated]))
        return self._appraisal(competing).best_first(Preference.of(self.settings))

    def ranking(self) -> Ranking:
        """Without replays, so nothing in it is held out yet."""
        search, contenders = self.search, self.contenders()
        curves, crossovers = value_curves(
            self._appraisal,
            contenders,
            search.best_of_each_size(1),
            search.constraints.attributes,
            len(self.study.sample) if self.settings.curve == "smooth" else None,
        )
        return Ranking(
            subsets=tuple(self._lines(contenders[: self.settings.top]).values()),
            exact=search.exact,
            exact_up_to=search.exact_up_to,
            settings=self.settings,
            c=search.valuer.c,
            no_gain=False,
            too_close=False,
            crossovers=crossovers,
            value_curves=curves,
            warnings=(*search.constraints.warnings(), *self._shortfalls()),
            rows=self.study.table_rows,
            by_miss_costs=self.study.rows.stakes.has_costs,
        )

    def replayed(
        self, ranking: Ranking, repeats: Sequence[SubsetSearch], monitor: Monitor
    ) -> Ranking:
        """`repeats` are the searches without each fold's held-out rows."""
        constraints, contenders = self.search.constraints, self.contenders()
        lines = {constraints.columns(line.attributes): line for line in ranking.subsets}
        named = [
            columns
            for columns, line in lines.items()
            if line.role != "ranked" or line.stated or columns == constraints.required
        ]
        when = Preference.of(self.settings)
        evidence = Replays(self.study, self.search, repeats, named, when, monitor)
        smaller = None if contenders[0] in self.statements else evidence.as_good_as(contenders[0])
        return replace(
            ranking,
            subsets=tuple(evidence.replayed(columns, line) for columns, line in lines.items()),
            no_gain=evidence.no_gain(),
            too_close=len(contenders) > 1 and evidence.too_close(*contenders[:2]),
            smaller=evidence.replayed(smaller, self._lines([smaller])[smaller])
            if smaller
            else None,
        )

    def _appraisal(self, subsets: Sequence[Columns]) -> StepAppraisal:
        study, curve, c = self.study, self.settings.curve, self.search.valuer.c
        return appraise(study.sample, subsets, self.statements, study.table_rows, curve, c)

    def _lines(self, leaders: list[Columns]) -> dict[Columns, Subset]:
        constraints = self.search.constraints
        stated = [s for s in self.statements if constraints.forbidden.isdisjoint(s)]
        unplaced = [] if self.is_complete else [s for s in stated if s not in leaders]
        roles = dict.fromkeys(constraints.own, "own") | {(): "none", constraints.permitted: "all"}
        return listing(
            self._appraisal(list(dict.fromkeys([*leaders, *stated, *roles]))),
            Preference.of(self.settings),
            constraints,
            leaders=leaders,
            roles=dict.fromkeys(unplaced, "own") | roles,
            stated=stated,
        )

    def _shortfalls(self) -> list[str]:
        rows, warnings = len(self.study.sample), []
        if rows < self.study.table_rows:
            warnings.append(
                f"Subsets are searched and valued on a random {rows:,} of the "
                f"{self.study.table_rows:,} rows."
            )
        if self.settings.examples > self.study.table_rows + 0.5:
            capped = "values and replays" if self.settings.curve == "smooth" else "replays"
            warnings.append(
                f"You expect more examples than the {rows:,} rows here, which cap the {capped}. "
                "Larger subsets may do better than they show."
            )
        return warnings
