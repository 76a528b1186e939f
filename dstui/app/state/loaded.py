"""A table as the app holds it, and reading one. Reading runs in a job, and imports pandas there."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

from dstui.app.state.jobs import ENGINE, import_alone
from dstui.errors import DstuiError
from dstui.plan import Plan
from dstui.settings import RUN_SUFFIX

if TYPE_CHECKING:
    from dstui.reports.sheet import Sheet
    from dstui.tables.grid import Grid
    from dstui.tables.table import Table

# Looking at every column of a wider table would hold up its preview.
_MOST_SEARCHED_COLUMNS = 300


@dataclass(eq=False)
class Loaded:
    """A table as far as `plan` could read it. With a `problem`, there may still be a grid to show.

    `likely_answers` are the columns that look like a model's answers, but are not marked as such.
    """

    plan: Plan
    grid: Grid | None = None
    table: Table | None = None
    problem: str | None = None
    sheet: Sheet | None = None
    classes: Mapping[str, int] = field(default_factory=dict)
    likely_answers: tuple[str, ...] = ()

    def serves(self, plan: Plan) -> bool:
        """Whether reading under this plan would give the same table."""
        ours, theirs = ((p.reading, p.build.time, p.build.predictions) for p in (self.plan, plan))
        return ours == theirs


def is_table(source: str) -> bool:
    return not source.lower().endswith((RUN_SUFFIX, ".toml"))


def load_table(plan: Plan, grid: Grid | None = None) -> Loaded:
    from dstui.reports.table_sheets import class_counts, columns_sheet
    from dstui.runs.roles import ANSWERS, likely_answers, table_for
    from dstui.tables.formats.opening import read_grid

    loaded = Loaded(plan)
    try:
        loaded.grid = grid or read_grid(plan.reading)
        table = table_for(loaded.grid, plan.reading, plan.build)
        _check_roles(table, plan)
    except DstuiError as error:
        loaded.problem = str(error)
    else:
        loaded.table, loaded.classes = table, class_counts(table)
        settled = {c.name for c in table.set_aside if c.reason in (ANSWERS, "dropped")}
        models = likely_answers(table) if table.cells.shape[1] <= _MOST_SEARCHED_COLUMNS else []
        loaded.likely_answers = tuple(c for m in models for c in m.columns if c not in settled)
    if loaded.grid:
        loaded.sheet = columns_sheet(loaded.grid.name, loaded.grid.cells, loaded.table)
    return loaded


def _check_roles(table: Table, plan: Plan) -> None:
    """An unreadable date or answer is better found now than when the build starts."""
    if plan.build.time or plan.build.predictions:
        import_alone(ENGINE)
        from dstui import engine

        engine.dataset_of(table, replace(plan.build, miss_costs=None))
