"""dstui rank: subsets of the columns."""

from argparse import Namespace

from dstui import engine
from dstui.cli.commands.shared import dataset_and_plan
from dstui.cli.flags.building import ranking_plan
from dstui.cli.output import Result, watching
from dstui.errors import DstuiError
from dstui.reports.ranking_page import ranking_document, ranking_page
from dstui.workers.base import Workers


def execute(args: Namespace, workers: Workers) -> Result:
    if not args.table and not args.knowledge:
        raise DstuiError("There is nothing to rank. Give a table, or --knowledge FILE.toml.")
    dataset, plan = (
        dataset_and_plan(args, ranking_plan) if args.table else (None, ranking_plan(args))
    )
    with watching() as monitor:
        ranking = engine.rank(dataset, plan, monitor)
    return Result(
        ranking_document(ranking),
        ranking_page(ranking, plots=True),
        [*(dataset.warnings if dataset else []), *ranking.warnings],
    )
