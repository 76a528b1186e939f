"""`dstui label` as a Python function."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import is_list_like

from dstui.api import built, grid_of, plan_of, with_settings
from dstui.arguments import whole_number
from dstui.errors import DstuiError, counted
from dstui.labelling.loop import Labelling
from dstui.labelling.rows import Rows
from dstui.progress import on_standard_error
from dstui.runs.labels_file import with_labels
from dstui.runs.reading import read_for
from dstui.runs.run import Run
from dstui.tables.cells import text_of

_LEAST_BATCH, _LARGEST_BATCH = 2, 500


@dataclass(frozen=True, eq=False)
class Labelled:
    """What `label_rows` gives.

    Attributes
    ----------
    settled : bool
        False if `max_labels` ran out first.
    winner : str or None
        The model that is clearly best.
    asked : Series of bool
        The rows that were put to `ask`.
    labels : Series
        The labels given and, under `max_errors`, dstui's answers for all the rest.
    run : Run
        Built from the labels given, when it is first wanted.
    """

    settled: bool
    winner: str | None
    asked: pd.Series = field(repr=False)
    labels: pd.Series = field(repr=False)
    _build: Callable[[], Run] = field(repr=False)

    @cached_property
    def run(self) -> Run:
        return self._build()


@with_settings
def label_rows(
    table: pd.DataFrame | str | Path,
    ask: Callable[[pd.DataFrame], Iterable[Any]],
    *,
    max_labels: int | None = None,
    n_jobs: int | None = None,
    scheduler: str | None = None,
    **settings: Any,
) -> Labelled:
    """Ask for as few labels as say which model is best or, with `max_errors`, label every row.

    The class column may be absent, empty or partly filled. With `labels`, each label is also kept
    in that file, and a later call goes on from it.

    Parameters
    ----------
    table : DataFrame, str or Path
        A DataFrame, a file, or an example's name.
    ask : callable
        It gets some rows, with the table's own index, and returns a label for each, or None to
        pass one over.
    max_labels : int, optional
        The most rows to ask about.
    n_jobs, scheduler
        As in `build_run`.
    **settings

    Returns
    -------
    Labelled
        With ``settled``, ``winner``, ``asked``, ``labels`` and ``run``.

    Examples
    --------
    >>> from dstui import label_rows, read_table
    >>> truth = read_table("iris").y
    >>> flowers = read_table("iris").X.assign(old="Iris-setosa", new=truth)
    >>> label_rows(flowers, lambda rows: truth[rows.index], predictions=["old", "new"]).winner
    'new'
    """
    plan, members = plan_of(settings)
    grid, plan = grid_of(table, plan)
    monitor = on_standard_error()
    left = math.inf if max_labels is None else whole_number("max_labels", max_labels, 0, 10**12)
    labelling = Labelling(rows := Rows.of(grid, plan), monitor)
    frame = rows.grid.cells.reset_index(drop=True)
    if isinstance(table, pd.DataFrame):
        frame = (
            table.iloc[grid.cells.index.get_indexer(rows.grid.cells.index)]
            if len(table) == len(grid.cells)
            else table.iloc[rows.grid.cells.index - 1]
        )
    file = labelling.resume(plan.build.labels)[0] if plan.build.labels else None
    as_given = dict[str, Any]()
    while True:
        size = (
            max(_LEAST_BATCH, len(labelling.given) // 20)
            if plan.build.max_errors is None
            else _LARGEST_BATCH
        )
        standing = labelling.standing(size, monitor)
        if not (wanted := standing.wanted[: int(min(left, size))]):
            break
        left -= len(wanted)
        for row, value in zip(wanted, _labels_from(ask, frame.iloc[wanted]), strict=True):
            label = labelling.take(
                row, None if pd.isna(value) else text_of(pd.Series([value]))[0], file
            )
            as_given.setdefault(label or "", value)
    columns = [frame[name].dropna() for name in (rows.target, *rows.models) if name in frame]
    for values in (own.drop_duplicates() for own in columns):
        as_given = dict(zip(text_of(values), values, strict=True)) | as_given
    labels = pd.Series(
        [as_given.get(own, own) for own in labelling.labels(standing)],
        frame.index,
        name=rows.target,
    )
    asked = pd.Series(np.isin(np.arange(len(rows)), list(labelling.given)), frame.index)

    def build() -> Run:
        labelled = with_labels(rows.grid, rows.target, labelling.known)
        return built(
            read_for(labelled, labelling.plan_to_build()),
            members,
            n_jobs,
            scheduler,
        )

    return Labelled(standing.settled, standing.winner, asked, labels, build)


def _labels_from(ask: Callable[[pd.DataFrame], Any], rows: pd.DataFrame) -> list[Any]:
    got = ask(rows.copy())
    if (
        isinstance(got, pd.Series)
        and got.index.is_unique
        and not isinstance(got.index, pd.RangeIndex)
        and rows.index.isin(got.index).all()
    ):
        got = got.loc[rows.index]
    labels = [None] * len(rows) if got is None else list(got) if is_list_like(got) else [got]
    if len(labels) != len(rows):
        raise DstuiError(
            f"ask gave {counted(len(labels), 'label')} for {counted(len(rows), 'row')}. "
            "Give one for each."
        )
    return labels
