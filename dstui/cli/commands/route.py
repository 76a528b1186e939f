"""dstui route: a build that ends in a route."""

from argparse import Namespace

from dstui.cli.commands import build
from dstui.cli.output import Result
from dstui.engine import pool_for_route
from dstui.errors import DstuiError
from dstui.examples import example_prices
from dstui.prices import read_prices
from dstui.workers.base import Workers


def execute(args: Namespace, workers: Workers) -> Result:
    args.costs = args.costs or example_prices(args.table)
    if not args.costs:
        raise DstuiError("A route needs prices. Give --costs a file with lines of name = price.")
    args.spend = "auto" if args.spend is None else args.spend
    if args.pool is None and not args.predictions:
        args.pool = pool_for_route(read_prices(args.costs))
    return build.execute(args, workers)
