"""dstui reproduce: the papers' experiments."""

from argparse import Namespace
from dataclasses import asdict

from dstui.cli.commands.shared import build_context
from dstui.cli.output import Result
from dstui.errors import DstuiError
from dstui.experiments import desjardins, merz, varied_pool
from dstui.reports.paper_pages import desjardins_page, merz_page, section_8_page
from dstui.selection.build.building import BuildContext
from dstui.tables.read import read_table
from dstui.workers.base import Workers

_MERZ_RUNS, _DESJARDINS_RUNS = 30, 200


def execute(args: Namespace, workers: Workers) -> Result:
    with build_context(workers) as context:
        if args.paper == "merz":
            return _merz(args, context)
        if args.table:
            raise DstuiError("--table picks one of Merz's tables. Leave it out for desjardins.")
        if args.own or args.section or args.target:
            raise DstuiError(
                "TABLE, --section and --target are for Merz. Leave them out for desjardins."
            )
        runs = _DESJARDINS_RUNS if args.runs is None else args.runs
        result = desjardins.reproduce(runs=runs, seed=args.seed, monitor=context.monitor)
    return Result(asdict(result), desjardins_page(result))


def _merz(args: Namespace, context: BuildContext) -> Result:
    runs = _MERZ_RUNS if args.runs is None else args.runs
    if args.target and not args.own:
        raise DstuiError("--target names the class column of your own TABLE. Give one.")
    given = [read_table(path, target=args.target or "auto") for path in args.own]
    asks_section = bool(args.section or given)
    section, cells = None, []
    if asks_section or not args.table:  # first, since it may refuse a table
        section = varied_pool.reproduce(given, runs=runs, seed=args.seed, context=context)
    if args.table or not asks_section:
        numbers = sorted(set(args.table or merz.TABLES))
        cells = merz.reproduce(numbers, runs=runs, seed=args.seed, context=context)
    return Result(
        {"cells": [asdict(cell) for cell in cells], "section_8": section and asdict(section)},
        [*(merz_page(cells, runs) if cells else ()), *(section_8_page(section) if section else ())],
        [f"{table.name}: {warning}" for table in given for warning in table.warnings],
    )
