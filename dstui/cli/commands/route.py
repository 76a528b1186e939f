"""dstui route: a build that ends in a route."""

from argparse import Namespace

from dstui.cli.commands import build
from dstui.cli.output import Result
from dstui.examples import example_prices
from dstui.workers.base import Workers


def execute(args: Namespace, workers: Workers) -> Result:
    return build.execute(args, workers, spend="auto", costs=example_prices(args.table))
