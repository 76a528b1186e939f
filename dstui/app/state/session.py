"""What the user has chosen and built so far. The steps share it."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

from dstui.app.state.loaded import Loaded, with_columns
from dstui.app.state.preferences import Preferences
from dstui.errors import DstuiError, listed
from dstui.learners.pools import POOLS
from dstui.miss_costs import MissCosts
from dstui.plan import Plan

if TYPE_CHECKING:
    from dstui.pbe.results import Ranking
    from dstui.reports.cards import Finding
    from dstui.runs.dataset import Dataset
    from dstui.runs.run import Run

# These steps are about the next build, and the others about the last one.
_CHOOSING = ("data", "learners")
_NEED_NO_BUILD = ("miss_costs", "by", "spend")


@dataclass(eq=False)
class Results:
    """A run with the table that it came from, or the ranking of a knowledge file alone.

    `asked` is the plan of the latest ranking that was asked for, which may not have come yet.
    `saved_stamp` tells whether the file `saved_as` is still the one that was written or read.
    """

    of: Run | Stated
    source: Loaded | None = None
    saved_as: str | None = None
    saved_stamp: object = None
    unsaved: bool = False
    asked: Plan | None = None
    _found: tuple[Run | None, list[Finding]] = field(default_factory=lambda: (None, []))

    @property
    def run(self) -> Run | None:
        return None if isinstance(self.of, Stated) else self.of

    @property
    def dataset(self) -> Dataset | None:
        return self.run.dataset if self.run else None

    @property
    def plan(self) -> Plan:
        return self.of.plan

    @property
    def ranking(self) -> Ranking:
        return self.of.ranking

    def keep(self, run: Run) -> None:
        """The same run with a choice of the user's, which is worth saving."""
        self.of, self.unsaved = run, True

    def take(self, plan: Plan, ranking: Ranking) -> None:
        """A newer ranking of the same table, with the plan that it came from."""
        if isinstance(self.of, Stated):
            self.of = Stated(plan, ranking)
        else:
            self.of = self.of.reranked(plan, ranking)

    @property
    def findings(self) -> list[Finding]:
        from dstui.reports.findings import findings  # loaded along with the run

        if self.run and self.run.models and self._found[0] is not self.run:
            self._found = self.run, findings(self.run)
        return self._found[1]


@dataclass(frozen=True)
class Stated:
    """Subsets ranked from an expert's knowledge, without a table."""

    plan: Plan
    ranking: Ranking


@dataclass(eq=False)
class Session:
    """`plan` is what the next build will do; the results keep the plan that made them.

    `finished` is the results from before the build that is running, to return to if it stops.
    `untrusted` is the learners' classes that only a saved run has named.
    """

    plan: Plan
    view: str
    preferences: Preferences
    trust: bool = False
    step: str = "data"
    labelling: bool = False
    loaded: Loaded | None = None
    results: Results | None = None
    finished: Results | None = None
    build_outcome: str = ""
    untrusted: frozenset[str] = frozenset()

    @property
    def run(self) -> Run | None:
        return self.results.run if self.results else None

    @property
    def finished_run(self) -> Run | None:
        return self.run if self.run and self.run.models else None

    @property
    def growing(self) -> bool:
        """Whether the results are those of a build that has not ended."""
        return bool(self.run and not self.run.models)

    @property
    def unsaved(self) -> Results | None:
        """The finished results that leaving now would lose."""
        results = self.finished if self.growing else self.results
        return results if results and results.run and results.unsaved else None

    @property
    def on_another_table(self) -> bool:
        return bool(self.run and self.run.plan.reading.source != self.plan.reading.source)

    @property
    def stale(self) -> bool:
        """Whether the table, the learners or the settings have changed since the build."""
        if not (self.results and self.run):
            return False
        built, now = self.run.plan, self.plan
        settings = replace(
            now.build, **{name: getattr(built.build, name) for name in _NEED_NO_BUILD}
        )
        return self.results.source is not self.loaded or (
            (built.learners, built.build, built.rank.costs)
            != (now.learners, settings, now.rank.costs)
        )

    @property
    def shows_run(self) -> bool:
        """Whether the step on screen is about the run, or else about the next build's table."""
        return bool(self.run) and self.step not in _CHOOSING

    @property
    def same_classes(self) -> bool:
        """Whether the run and the next build predict the same column of the same table."""
        table = self.loaded.table if self.loaded else None
        if not (self.run and table and table.y is not None) or self.on_another_table:
            return False
        return bool(table.y.name == self.run.dataset.target)

    @property
    def classes(self) -> Mapping[str, int]:
        """The rows of each class, in the table that is on screen."""
        loaded = self.results.source if self.results and self.shows_run else self.loaded
        return loaded.classes if loaded else {}

    @property
    def miss_costs(self) -> MissCosts:
        """Those of the figures on screen."""
        return (self.run.plan if self.run and self.shows_run else self.plan).build.miss_costs

    @property
    def warnings(self) -> list[str]:
        if self.run and not self.stale:
            return self.run.notes
        if self.results and not self.run:
            return list(self.results.ranking.warnings)
        return self.loaded.table.warnings if self.loaded and self.loaded.table else []

    @property
    def sources(self) -> tuple[str | None, ...]:
        """The files that whatever the app writes is made from."""
        plan = self.plan
        built = self.run.sources if self.run else ()
        return *built, plan.reading.source, *plan.build.predictions

    def change(self, **changes: Any) -> None:
        self.plan = replace(self.plan, **changes)

    def change_build(self, **changes: Any) -> None:
        self.change(build=replace(self.plan.build, **changes))

    def forget_table(self) -> None:
        """Drop the choices that name the columns of one table."""
        self.change_build(
            spend=None, baseline=None, by=(), model=None, max_errors=None, embed=False
        )
        self.change_build(
            group=None, subset=None, time=None, predictions=(), positive=None, miss_costs=None
        )
        rank = replace(self.plan.rank, require=(), forbid=(), evaluate=(), costs={}, budget=None)
        self.change(rank=rank, knowledge=None, costs=None, expert=None)
        if any(spec.columns for spec in self.plan.learners) or not self.plan.learners:
            self.change(pool="default", learners=POOLS["default"].learners)

    def take_columns(self, plan: Plan) -> None:
        """Take over how this plan reads the table, and what it says of its columns.

        Beside the user's own answers nothing is fitted, unless they have chosen a pool.
        """
        had, build = self.plan.build.predictions, plan.build
        self.plan = with_columns(self.plan, plan)
        if build.predictions and not had and self.plan.pool == "default":
            self.change(pool="", learners=())
        elif had and not build.predictions and not self.plan.learners:
            self.change(pool="default", learners=POOLS["default"].learners)

    def return_to_table(self, results: Results) -> None:
        """Take up again the table, the learners and the settings that these results came from."""
        self.plan, self.loaded = results.plan, results.source

    def command_lines(self) -> list[str]:
        """The commands that repeat what is on screen."""
        results = None if self.step in _CHOOSING else self.results
        if results is None:
            return [self.plan.command_line(name) for name in ("build", "rank")]
        rank = results.plan.command_line("rank")
        if results.ranking.measured:
            rank += " --measure"
        return [results.plan.command_line("build"), rank] if results.run else [rank]

    def check_trust(self, plan: Plan) -> None:
        """A class that only a saved run names must not be imported by building it again."""
        if named := sorted({spec.kind for spec in plan.learners} & self.untrusted):
            raise DstuiError(
                f"The saved run names {listed(named)}, and fitting that runs its code. "
                "If you trust the file, start dstui with --trust; else choose another pool."
            )
