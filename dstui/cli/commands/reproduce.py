"""dstui reproduce: the papers' experiments."""

from argparse import Namespace
from dataclasses import asdict

from dstui.cli.commands.shared import build_context
from dstui.cli.output import Result
from dstui.errors import DstuiError
from dstui.experiments import desjardins, merz, varied_pool
from dstui.reports.merz_page import merz_page, section_8_page
from dstui.reports.paper_pages import desjardins_page
from dstui.selection.build.building import BuildContext
from dstui.workers.base import Workers

_MERZ_RUNS, _DESJARDINS_RUNS = 30, 200


def execute(args: Namespace, workers: Workers) -> Result:
    with build_context(workers) as context:
        if args.paper == "merz":
            return _merz(args, context)
        if args.table:
            raise DstuiError("--table picks one of Merz's tables. Leave it out for desjardins.")
        runs = _DESJARDINS_RUNS if args.runs is None else args.runs
        result = desjardins.reproduce(runs=runs, seed=args.seed, monitor=context.monitor)
    return Result(asdict(result), desjardins_page(result))


def _merz(args: Namespace, context: BuildContext) -> Result:
    runs = _MERZ_RUNS if args.runs is None else args.runs
    numbers = sorted(set(args.table or merz.TABLES))
    cells = merz.reproduce(numbers, runs=runs, seed=args.seed, context=context)
    section = None
    if not args.table:
        section = varied_pool.reproduce([], runs=runs, seed=args.seed, context=context)
    return Result(
        {"cells": [asdict(cell) for cell in cells], "section_8": section and asdict(section)},
        [*merz_page(cells, runs), *(section_8_page(section) if section else ())],
    )
