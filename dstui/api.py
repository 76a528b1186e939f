"""`dstui build` as a Python function."""

from collections.abc import Sequence
from contextlib import closing
from dataclasses import fields, replace
from pathlib import Path
from typing import Any, Literal

import numpy as np
import pandas as pd

from dstui import engine
from dstui.errors import DstuiError, unknown
from dstui.learners.learner import Learner, pool_members
from dstui.look.looking import look
from dstui.miss_costs import MissCosts
from dstui.pbe.knowledge import read_knowledge
from dstui.pbe.settings import RankSettings
from dstui.plan import Plan
from dstui.prices import read_prices
from dstui.runs.predictions.located import locate
from dstui.runs.roles import table_for
from dstui.runs.run import Run
from dstui.selection.build.building import BuildContext
from dstui.settings import BuildSettings, seed_from
from dstui.tables.formats.opening import read_grid
from dstui.tables.read import frame_reading
from dstui.tables.settings import ReadSettings
from dstui.tables.table import Table
from dstui.workers.checkpoints import Checkpoints
from dstui.workers.choice import start_workers


def build_run(
    table: Table | pd.DataFrame | str | Path,
    *,
    target: str | None = None,
    date_format: str | None = None,
    decimal: str | None = None,
    learners: Any = None,
    rule: str = "dw",
    regions: str = "patterns",
    n_folds: int = 3,
    n_repeats: int | str = "auto",
    group: str | Literal[False] | None = None,
    time: str | Literal[False] | None = None,
    copies: str = "auto",
    known: str | Sequence[str] = (),
    predictions: str | Sequence[str] = (),
    positive: str | None = None,
    id: str | None = None,
    baseline: str | None = None,
    by: str | Sequence[str] = (),
    spend: float | Literal["auto"] | None = None,
    miss_costs: MissCosts = None,
    sam_member: bool = False,
    subset: int | str | Sequence[str] | None = None,
    subset_learners: int = 0,
    knowledge: str | Path | None = None,
    n_jobs: int | None = None,
    scheduler: str | None = None,
    random_state: int | np.random.RandomState | None = 0,
    **ranking_options: Any,
) -> Run:
    """Build the history of a table and rank its subsets, as ``dstui build`` does.

    Parameters
    ----------
    table : Table, DataFrame, str or Path
        What `read_table` returned, a DataFrame, a file, or an example's name.
    target : str, optional
        The class column of a DataFrame or a file. By default it is guessed.
    date_format, decimal : str, optional
        How its dates and numbers are written, as for `read_table`.
    learners : str, Path or list of (str, estimator), optional
        A pool's name, a pool file, or named estimators. Without it, the default pool is fitted,
        or nothing if there are `predictions`, or the quick pool for a route.
    rule, regions, n_folds, n_repeats, miss_costs, sam_member, n_jobs
        As for `DynamicSelectionClassifier`.
    group : str or False, optional
        Rows that share a value of this column are held out together, and count as one.
        By default it is an ID that repeats, if there is one. False says that there is none.
    time : str or False, optional
        A column of dates or numbers. Every fold learns from earlier rows than it is scored on.
        By default it is the table's date, if later rows do worse. False says that there is none.
    copies : {"auto", "once", "together", "keep"}, default="auto"
        Whether rows with the same inputs and class count once, are held out together, or are kept
        as any others. "auto" keeps those that repeat by nature.
    known : str or list of str, optional
        Columns that are known before the class is. Any other that gives it away is set aside.
    predictions : str or list of str, optional
        Models whose held-out answers are in the table: a column of labels, a column of
        probabilities, or a column ``NAME_LABEL`` for each class.
    positive : str, optional
        The class that a lone column of probabilities is for.
    id : str, optional
        The column that names each row. It is no input.
    baseline : str, optional
        The model in use, against which the others are judged.
    by : str or list of str, optional
        Columns to give figures by, for each value or range.
    spend : float or "auto", optional
        Predict by a route that pays at most this for a row on average, at the prices in `costs`.
        "auto" takes the cheapest route that is not clearly worse than the best.
    subset : int, str or list of str, optional
        Confine every learner to the subset of this rank, or to these columns.
    subset_learners : int, default=0
        Add a tree on each of so many leading subsets.
    knowledge : str or Path, optional
        A file of an expert's uniformities.
    scheduler : str, optional
        The address of a Dask cluster to fit on.
    random_state : int, RandomState or None, default=0
        Seeds the folds and the learners. None is 0.
    **ranking_options
        Those of `BiasSelector`, such as `gamma`, `forbid` or `costs`.

    Returns
    -------
    Run
        It has ``classifier``, ``warnings`` and ``save(path)``.

    Raises
    ------
    DstuiError
        On bad input, or if the table leaves in doubt which column is the class or the time.

    Examples
    --------
    >>> from dstui import build_run
    >>> run = build_run("penguins", learners="quick", n_repeats=1)
    >>> run.classifier.learner_names_
    ['Gini tree', 'k-NN', 'naive Bayes', 'logistic']
    """
    options = [item.name for item in fields(RankSettings) if item.name != "seed"]
    for name in ranking_options.keys() - options:
        raise unknown("option", name, [*(build_run.__kwdefaults__ or ()), *options])
    imported = _names(predictions)
    unfitted = imported and learners is None
    costs_file = ranking_options.get("costs")
    if isinstance(costs_file, str | Path):
        ranking_options["costs"] = read_prices(costs_file)
    if learners is None:
        learners = (
            "default" if spend is None else engine.pool_for_route(ranking_options.get("costs"))
        )
    members, pool_repeats = ((), None) if unfitted else pool_members(learners)
    repeats: Any = pool_repeats if n_repeats == "auto" else n_repeats
    seed = 0 if random_state is None else seed_from(random_state)
    settings = BuildSettings(
        folds=n_folds,
        repeats=repeats,
        group=group,
        regions=regions,
        rule=rule,
        sam_member=bool(sam_member),
        subset=_names(subset) if isinstance(subset, Sequence) else subset,
        subset_learners=subset_learners,
        seed=seed,
        time=time,
        predictions=imported,
        positive=None if positive is None else str(positive),
        miss_costs=miss_costs,
        id=id,
        baseline=baseline,
        by=_names(by),
        spend=spend,
        copies=copies,
        known=_names(known),
    )
    rank = RankSettings(seed=seed, **ranking_options)
    read, reading = _table_of(table, settings, target, date_format=date_format, decimal=decimal)
    plan = Plan(
        reading,
        pool=str(learners) if isinstance(learners, str | Path) and not unfitted else "",
        learners=tuple(m.spec if isinstance(m, Learner) else m for m in members),
        build=settings,
        rank=rank,
        knowledge=None if knowledge is None else str(knowledge),
        costs=str(costs_file) if isinstance(costs_file, str | Path) else None,
        expert=None if knowledge is None else read_knowledge(knowledge),
    )
    looked = look(read, plan).settled()
    dataset = engine.dataset_of(looked, looked.plan.build)
    with closing(start_workers(n_jobs, scheduler)) as workers:
        # An estimator object has no name that could tell its fits from another's.
        context = BuildContext(workers, checkpoints=Checkpoints() if plan.pool else None)
        return engine.build(dataset, looked.plan, context, members=members)


def _table_of(
    table: Any, settings: BuildSettings, target: str | None, **written: Any
) -> tuple[Table, ReadSettings]:
    """With the reading as the user asked for it, which leaves a DataFrame's dates open."""
    if isinstance(table, Table):
        if given := [name for name, value in {"target": target, **written}.items() if value]:
            raise DstuiError(f"The table has been read already. Give read_table the {given[0]}.")
        dates = tuple(table.X.columns[table.schema.of_kind("date")])
        if settings.predictions:
            table = locate(table, settings).added_to(table)
        return table, ReadSettings(table.name, date=dates)
    target = "auto" if target is None else str(target)
    if isinstance(table, str | Path):
        reading = ReadSettings(str(table), target, **written)
        return table_for(read_grid(reading), reading, settings), reading
    grid, reading = frame_reading(table, target)
    reading = replace(reading, **written)
    return table_for(grid, reading, settings), replace(reading, date=())


def _names(given: str | Sequence[str]) -> tuple[str, ...]:
    return (given,) if isinstance(given, str) else tuple(given)
