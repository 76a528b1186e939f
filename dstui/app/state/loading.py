"""The slow side of opening things. These run in jobs, and import the science there."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

from dstui.app.state.session import Loaded, Results, Stated
from dstui.errors import DstuiError
from dstui.pbe.knowledge import read_knowledge
from dstui.pbe.settings import RankSettings
from dstui.plan import Plan
from dstui.progress import Monitor
from dstui.settings import RUN_SUFFIX
from dstui.tables.settings import ReadSettings

if TYPE_CHECKING:
    from dstui.runs.run import Run
    from dstui.tables.grid import Grid


def load_table(settings: ReadSettings, grid: Grid | None = None) -> Loaded:
    from dstui.reports.table_sheets import class_counts, columns_sheet
    from dstui.tables.from_settings import grid_of, table_of

    loaded = Loaded(settings)
    try:
        loaded.grid = grid or grid_of(settings)
        loaded.table = table_of(loaded.grid, settings)
        loaded.classes = class_counts(loaded.table)
    except DstuiError as error:
        loaded.problem = str(error)
    if loaded.grid:
        loaded.sheet = columns_sheet(loaded.grid.name, loaded.grid.cells, loaded.table)
    return loaded


def is_table(source: str) -> bool:
    return not source.lower().endswith((RUN_SUFFIX, ".toml"))


def results_of(run: Run, source: Loaded | None, view: str) -> Results:
    """Works out here what the screens would otherwise wait for."""
    from dstui.reports.findings import findings

    run.regions(view if run.history.responses is not None else "held-out").interval  # noqa: B018
    run.insight.traits(run.insight.broad[0].rows)
    return Results(run, source, findings(run) if run.models else [])


def load_run(path: str, view: str, *, trust: bool) -> Results:
    from dstui.runs.run import open_run

    run = open_run(path, trust=trust)
    dataset = run.dataset
    source = load_table(
        ReadSettings(path, dataset.target, nominal=(dataset.target,)), dataset.grid()
    )
    source.settings = run.plan.reading
    return replace(results_of(run, source, view), saved_as=path)


def load_knowledge(path: str, settings: RankSettings, monitor: Monitor) -> Results:
    from dstui import engine

    rank = replace(settings, curve="step")
    plan = Plan(ReadSettings(""), rank=rank, knowledge=path, expert=read_knowledge(path))
    return Results(Stated(plan, engine.rank(None, plan, monitor)))
