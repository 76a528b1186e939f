"""What the user has chosen and built so far. The steps share it."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

from dstui.errors import DstuiError, listed
from dstui.learners.pools import POOLS
from dstui.plan import Plan
from dstui.reports.command_line import command_line
from dstui.tables.settings import ReadSettings

if TYPE_CHECKING:
    from dstui.pbe.knowledge import Knowledge
    from dstui.pbe.ranker import Ranker
    from dstui.pbe.results import Ranking
    from dstui.reports.findings import Finding
    from dstui.reports.sheet import Sheet
    from dstui.runs.dataset import Dataset
    from dstui.runs.run import Run
    from dstui.tables.grid import Grid
    from dstui.tables.table import Table


@dataclass(eq=False)
class Loaded:
    """A table as far as it could be read. With a `problem`, there may still be a grid to show."""

    settings: ReadSettings
    grid: Grid | None = None
    table: Table | None = None
    problem: str | None = None
    sheet: Sheet | None = None
    datasets: dict[str | None, Dataset] = field(default_factory=dict)


@dataclass(eq=False)
class Results:
    """A run with what it came from. From a knowledge file alone there is a ranking but no run."""

    ranking: Ranking
    ranker: Ranker
    knowledge: Knowledge | None
    run: Run | None = None
    source: Loaded | None = None
    findings: list[Finding] = field(default_factory=list)
    saved_as: str | None = None
    unsaved: bool = False

    def take(self, ranking: Ranking, knowledge: Knowledge | None) -> None:
        """A newer ranking of the same table."""
        from dstui.reports.findings import columns_finding  # loaded along with the ranking

        self.ranking, self.knowledge = ranking, knowledge
        if self.run:
            self.run.ranking, self.run.knowledge = ranking, knowledge
        self.findings = [
            columns_finding(ranking) if finding.evidence == "subsets" else finding
            for finding in self.findings
        ]


@dataclass(eq=False)
class Session:
    plan: Plan
    view: str
    loaded: Loaded | None = None
    knowledge: Knowledge | None = None
    results: Results | None = None
    untrusted: frozenset[str] = frozenset()

    @property
    def run(self) -> Run | None:
        return self.results.run if self.results else None

    @property
    def finished_run(self) -> Run | None:
        return self.run if self.run and self.run.models else None

    @property
    def on_another_table(self) -> bool:
        return bool(self.run and self.run.plan.reading.source != self.plan.reading.source)

    @property
    def stale(self) -> bool:
        """Whether the table, the learners or the settings have changed since the build."""
        if not (self.results and self.run):
            return False
        built, now = self.run.plan, self.plan
        return self.results.source is not self.loaded or (
            (built.learners, built.build) != (now.learners, now.build)
        )

    @property
    def warnings(self) -> list[str]:
        if self.run and not self.stale:
            return self.run.warnings
        if self.results and not self.run:
            return list(self.results.ranking.warnings)
        return self.loaded.table.warnings if self.loaded and self.loaded.table else []

    def change(self, **changes: Any) -> None:
        self.plan = replace(self.plan, **changes)

    def change_build(self, **changes: Any) -> None:
        self.change(build=replace(self.plan.build, **changes))

    def forget_table(self) -> None:
        """Drop the choices that name the columns of one table."""
        self.change_build(group=None, subset=None)
        rank = replace(self.plan.rank, require=(), forbid=(), evaluate=(), costs={}, budget=None)
        self.change(rank=rank, knowledge=None, costs=None)
        self.knowledge = None
        if any(spec.columns for spec in self.plan.learners):
            self.change(pool="default", learners=POOLS["default"].learners)

    def return_to_table(self, results: Results) -> None:
        """Take up again the table, the learners and the settings that these results came from."""
        assert results.run is not None
        self.plan = replace(results.run.plan, rank=results.ranking.settings)
        self.loaded, self.knowledge = results.source, results.knowledge

    def command_lines(self) -> list[str]:
        """The commands that repeat what is on screen."""
        results, plan = self.results, self.plan
        if results and results.run is None:
            stated = Plan(
                ReadSettings(""), rank=results.ranking.settings, knowledge=results.saved_as
            )
            return [command_line(stated, "rank")]
        if results and results.run:
            plan = replace(results.run.plan, rank=results.ranking.settings)
        return [command_line(plan, name) for name in ("build", "rank")]

    def check_trust(self, plan: Plan) -> None:
        """A class that only a saved run names must not be imported by building it again."""
        if named := sorted({spec.kind for spec in plan.learners} & self.untrusted):
            raise DstuiError(
                f"The saved run names {listed(named)}, and fitting that runs its code. "
                "If you trust the file, start dstui with --trust; else choose another pool."
            )
