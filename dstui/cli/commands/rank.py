"""dstui rank: subsets of the columns."""

from argparse import Namespace
from itertools import chain

from dstui import engine
from dstui.cli.commands.shared import dataset_and_plan
from dstui.cli.output import Result, watching
from dstui.cli.parser import given_settings, plan_from
from dstui.errors import DstuiError
from dstui.files import check_output
from dstui.pbe.ranker import write_knowledge
from dstui.reports.ranking_page import ranking_document, ranking_page
from dstui.workers.base import Workers


def execute(args: Namespace, workers: Workers) -> Result:
    if not args.table and "knowledge" not in given_settings(args):
        raise DstuiError("There is nothing to rank. Give a table, or --knowledge FILE.toml.")
    if not args.table and (args.measure or args.write_knowledge):
        flag = "--measure" if args.measure else "--write-knowledge"
        raise DstuiError(f"{flag} needs rows. Give a table too.")
    if args.write_knowledge and not args.write_knowledge.lower().endswith(".toml"):
        raise DstuiError(f"Knowledge cannot go to {args.write_knowledge}. Give a .toml file.")
    check_output(args.write_knowledge)
    dataset, plan = dataset_and_plan(args) if args.table else (None, plan_from(args))
    ranker, notes = engine.ranker_of(dataset, plan), []
    with watching() as monitor:
        ranking = engine.rank(dataset, plan, monitor)
        if not ranking.subsets:
            raise DstuiError("The table has no column to rank. Keep one besides the class.")
        if args.measure:
            ranking = ranker.measure(ranking, monitor)
    if args.write_knowledge:
        write_knowledge(ranker.learned(ranking), args.write_knowledge)
        notes.append(f"Wrote {args.write_knowledge}. Give it to --knowledge with another table.")
    return Result(
        ranking_document(ranking),
        chain(ranking_page(ranking, plots=True), notes),
        [*(dataset.warnings if dataset else []), *ranking.warnings],
    )
