"""dstui build: the history of a table."""

from argparse import Namespace

from dstui import engine
from dstui.cli.commands.report import run_result
from dstui.cli.commands.shared import build_context, check_output, dataset_from
from dstui.cli.flags import building
from dstui.cli.output import Result, say
from dstui.errors import DstuiError, counted
from dstui.pbe.knowledge import read_knowledge
from dstui.settings import RUN_SUFFIX
from dstui.workers.base import Workers


def execute(args: Namespace, workers: Workers) -> Result:
    output = args.output and args.output + RUN_SUFFIX * (not args.output.endswith(RUN_SUFFIX))
    check_output(output, args.table)
    dataset = dataset_from(args)
    plan = building.plan(args, dataset.training.coded.schema.names)
    knowledge = read_knowledge(args.knowledge) if args.knowledge else None
    with build_context(workers) as context:
        ranking = engine.ranker_for(dataset, knowledge).rank(plan.rank, monitor=context.monitor)
        run = engine.build(dataset, plan, ranking, context, knowledge=knowledge)
    if run.reused:
        say(f"Resumed: {counted(run.reused, 'finished fit')} came from the cache.")
    if output:
        try:
            run.save(output)
        except DstuiError as error:
            raise DstuiError(f"{error} Building again resumes from the finished fits.") from error
        say(f"Saved the run as {output}.")
    return run_result(run, args.view)
