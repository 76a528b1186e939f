"""dstui rank: subsets of the columns."""

from argparse import Namespace

from dstui import engine
from dstui.cli.commands.shared import dataset_from
from dstui.cli.flags import ranking as ranking_flags
from dstui.cli.output import Result, watching
from dstui.errors import DstuiError
from dstui.pbe.knowledge import read_knowledge
from dstui.reports.ranking_page import ranking_document, ranking_page
from dstui.workers.base import Workers


def execute(args: Namespace, workers: Workers) -> Result:
    if not args.table and not args.knowledge:
        raise DstuiError("There is nothing to rank. Give a table, or --knowledge FILE.toml.")
    knowledge = read_knowledge(args.knowledge) if args.knowledge else None
    dataset = dataset_from(args) if args.table else None
    settings = ranking_flags.settings(args, dataset.training.coded.schema.names if dataset else ())
    with watching() as monitor:
        ranking = engine.ranker_for(dataset, knowledge).rank(settings, monitor=monitor)
    return Result(
        ranking_document(ranking),
        ranking_page(ranking, plots=True),
        [*(dataset.warnings if dataset else []), *ranking.warnings],
    )
