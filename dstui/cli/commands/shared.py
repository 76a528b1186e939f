"""What several commands need."""

from argparse import Namespace
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import Any

from dstui import engine
from dstui.cli.output import watching
from dstui.cli.parser import plan_from, reading_of
from dstui.plan import Plan
from dstui.runs.dataset import Dataset
from dstui.runs.reading import read_for
from dstui.selection.build.building import BuildContext
from dstui.tables.formats.opening import read_grid
from dstui.workers.base import Workers
from dstui.workers.checkpoints import Checkpoints


@contextmanager
def build_context(workers: Workers) -> Iterator[BuildContext]:
    with closing(workers), watching() as monitor:
        yield BuildContext(workers, monitor, Checkpoints())


def dataset_and_plan(args: Namespace, **implied: Any) -> tuple[Dataset, Plan]:
    """The cells come first, since a column's name in a flag may hold a comma."""
    grid = read_grid(reading_of(args))
    plan = plan_from(args, grid.cells.columns, **implied)
    table = read_for(grid, plan).settled()
    return engine.dataset_of(table, table.plan.build), table.plan
