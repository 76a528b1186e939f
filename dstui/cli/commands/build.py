"""dstui build: the history of a table."""

from argparse import Namespace
from typing import Any

from dstui import engine
from dstui.cli.commands.opening import with_suffix
from dstui.cli.commands.report import run_result
from dstui.cli.commands.shared import build_context, dataset_and_plan
from dstui.cli.output import Result, say
from dstui.errors import DstuiError, counted
from dstui.files import check_output
from dstui.runs.dataset import check_condition
from dstui.workers.base import Workers


def execute(args: Namespace, workers: Workers, **implied: Any) -> Result:
    output = with_suffix(args.output)
    check_output(output)
    dataset, plan = dataset_and_plan(args, **implied)
    for condition in args.where:  # a bad one is refused before the work
        check_condition(dataset, condition)
    with build_context(workers) as context:
        run = engine.build(dataset, plan, context).asking(*args.where).compared(context.monitor)
    if run.reused:
        say(f"Resumed: {counted(run.reused, 'finished fit')} came from the cache.")
    if output:
        try:
            run.save(output)
        except DstuiError as error:
            raise DstuiError(f"{error} Building again resumes from the finished fits.") from error
        say(f"Saved the run as {output}." if output != "-" else "Wrote the run to standard output.")
    return run_result(run, args, whole=False)
