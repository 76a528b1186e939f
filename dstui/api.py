"""`dstui build` as a Python function."""

import inspect
from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeVar

import pandas as pd

from dstui import engine
from dstui.declaring import settings_of
from dstui.errors import DstuiError, unknown
from dstui.learners.learner import Learner, pool_members
from dstui.look.looking import Looked, look
from dstui.plan import SETTINGS, Plan
from dstui.runs.predictions.located import locate
from dstui.runs.reading import read_for
from dstui.runs.run import Run
from dstui.selection.build.building import BuildContext
from dstui.tables.formats.opening import read_grid
from dstui.tables.formats.typed import grid_of_frame
from dstui.tables.grid import Grid
from dstui.tables.settings import ReadSettings
from dstui.tables.table import Table
from dstui.workers.checkpoints import Checkpoints
from dstui.workers.choice import start_workers

Function = TypeVar("Function", bound=Callable[..., Any])
_BY_ARGUMENT = {setting.argument[0]: setting for setting in SETTINGS.values()}


def with_settings(function: Function) -> Function:
    """Lists every setting among the function's arguments, for `help` and for editors."""
    signature = inspect.signature(function)
    *own, others = signature.parameters.values()
    listed = [
        inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=setting.argument[1])
        for name, setting in _BY_ARGUMENT.items()
    ]
    function.__signature__ = signature.replace(parameters=[*own, *listed, others])  # type: ignore[attr-defined]
    lines = (f"    {name}\n        As --{s.flag}: {s.help}.\n" for name, s in _BY_ARGUMENT.items())
    function.__doc__ = (function.__doc__ or "").replace("    **settings\n", "".join(lines))
    return function


@with_settings
def build_run(
    table: Table | pd.DataFrame | str | Path,
    *,
    n_jobs: int | None = None,
    scheduler: str | None = None,
    **ranking_options: Any,
) -> Run:
    """Build the history of a table and rank its subsets, as ``dstui build`` does.

    `learners` may also be a list of (name, estimator), and `costs` and `miss_costs` a dict. False
    says that there is no `group` or `time`.

    Parameters
    ----------
    table : Table, DataFrame, str or Path
        What `read_table` returned, a DataFrame, a file, or an example's name.
    n_jobs, scheduler
        Worker processes, or the address of a Dask cluster, to fit on.
    **settings

    Returns
    -------
    Run
        It has ``classifier``, ``warnings``, ``save(path)`` and ``export(path)``.

    Raises
    ------
    DstuiError
        On bad input, or if the table leaves something in doubt that would move the figures.

    Examples
    --------
    >>> from dstui import build_run
    >>> run = build_run("penguins", learners="quick", n_repeats=1)
    >>> run.classifier.learner_names_
    ['Gini tree', 'k-NN', 'naive Bayes', 'logistic']
    """
    plan, members = plan_of(ranking_options)
    if isinstance(table, Table):
        return built(look(*_already_read(table, plan)), members, n_jobs, scheduler)
    return built(read_for(*grid_of(table, plan)), members, n_jobs, scheduler)


def plan_of(arguments: dict[str, Any]) -> tuple[Plan, Sequence[Learner]]:
    """With the learners that were passed as objects, if any."""
    values, members = {}, list[Any]()
    for name, value in arguments.items():
        if not (setting := _BY_ARGUMENT.get(name)):
            raise unknown("option", name, _BY_ARGUMENT)
        if setting.name == "pool" and not isinstance(value, str | Path | None):
            members = list(pool_members(value)[0])
        elif not (value is None and setting.argument[1] is None):
            values[setting.name] = setting.notation.from_python(value)
    plan = Plan.asked("", **values)
    if arguments.get("learners") is None or "pool" in values:
        return plan, ()
    return replace(plan, pool="", learners=tuple(member.spec for member in members)), members


def grid_of(table: Any, plan: Plan) -> tuple[Grid, Plan]:
    if isinstance(table, str | Path):
        plan = plan.given(source=str(table))
        return read_grid(plan.reading), plan
    grid = grid_of_frame(table)
    return grid, plan.given(source=grid.name)


def built(
    looked: Looked, members: Sequence[Learner], n_jobs: int | None, scheduler: str | None
) -> Run:
    plan = looked.settled().plan
    dataset = engine.dataset_of(looked, looked.plan.build)
    with closing(start_workers(n_jobs, scheduler)) as workers:
        # An estimator object has no name that could tell its fits from another's.
        context = BuildContext(workers, checkpoints=Checkpoints() if plan.pool else None)
        return engine.build(dataset, looked.plan, context, members=members)


def _already_read(table: Table, plan: Plan) -> tuple[Table, Plan]:
    for setting in settings_of(ReadSettings):
        if getattr(plan.reading, setting.name) != setting.default:
            raise DstuiError(
                f"The table has been read already. Give read_table the {setting.name}."
            )
    if plan.build.predictions:
        table = locate(table, plan.build).added_to(table)
    dates = tuple(table.X.columns[table.schema.of_kind("date")])
    return table, plan.given(source=table.name, date=dates)
