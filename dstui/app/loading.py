"""The slow side of opening things. These run in jobs, and import the science there."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

from dstui.app.session import Loaded, Results
from dstui.errors import DstuiError
from dstui.pbe.settings import RankSettings
from dstui.tables.settings import ReadSettings

if TYPE_CHECKING:
    from dstui.pbe.ranker import Ranker
    from dstui.runs.dataset import Dataset
    from dstui.runs.run import Run
    from dstui.tables.grid import Grid


def load_table(settings: ReadSettings, grid: Grid | None = None) -> Loaded:
    from dstui.reports.table_sheets import columns_sheet
    from dstui.tables.from_settings import grid_of, table_of

    loaded = Loaded(settings)
    try:
        loaded.grid = grid or grid_of(settings)
        loaded.table = table_of(loaded.grid, settings)
    except DstuiError as error:
        loaded.problem = str(error)
    if loaded.grid:
        loaded.sheet = columns_sheet(loaded.grid.name, loaded.grid.cells, loaded.table)
    return loaded


def dataset_of(loaded: Loaded, group: str | None) -> Dataset:
    from dstui.runs.dataset import Dataset

    if loaded.table is None:
        raise DstuiError(loaded.problem)
    if group not in loaded.datasets:
        loaded.datasets[group] = Dataset.of(loaded.table, group)
    return loaded.datasets[group]


def results_of(run: Run, ranker: Ranker, source: Loaded, view: str) -> Results:
    """Works out here what the screens would otherwise wait for."""
    from dstui.reports.findings import findings

    run.regions(view if run.history.responses is not None else "held-out").interval  # noqa: B018
    return Results(
        run.ranking, ranker, run.knowledge, run, source, findings(run) if run.models else []
    )


def load_run(path: str, view: str, *, trust: bool) -> Results:
    from dstui.engine import ranker_for
    from dstui.runs.store import open_run

    run = open_run(path, trust=trust)
    dataset = run.dataset
    source = load_table(
        ReadSettings(path, dataset.target, nominal=(dataset.target,)), dataset.grid()
    )
    source.settings, source.datasets[run.plan.build.group] = run.plan.reading, dataset
    results = results_of(run, ranker_for(dataset, run.knowledge), source, view)
    return replace(results, saved_as=path)


def load_knowledge(path: str, settings: RankSettings) -> Results:
    from dstui.engine import ranker_for
    from dstui.pbe.knowledge import read_knowledge

    knowledge = read_knowledge(path)
    ranker = ranker_for(None, knowledge)
    return Results(ranker.rank(replace(settings, curve="step")), ranker, knowledge, saved_as=path)
