"""dstui compare: the rules on held-out rows."""

from argparse import Namespace

from dstui import engine
from dstui.cli.commands.shared import build_context, dataset_and_plan
from dstui.cli.output import Result
from dstui.errors import DstuiError
from dstui.reports.comparison_page import comparison_document, comparison_page
from dstui.workers.base import Workers


def execute(args: Namespace, workers: Workers) -> Result:
    if args.quick and args.by_size:
        raise DstuiError("--by-size builds a history at each size, so leave out --quick.")
    dataset, plan = dataset_and_plan(args)
    with build_context(workers) as context:
        comparison = engine.compare(dataset, plan, context, quick=args.quick, by_size=args.by_size)
    return Result(
        comparison_document(comparison, dataset.labels),
        comparison_page(comparison, dataset.labels, plots=True),
        dataset.warnings + comparison.warnings,
    )
