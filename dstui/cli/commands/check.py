"""dstui check: whether a saved run still holds on new rows."""

from argparse import Namespace

from dstui.check.batch import read_batch
from dstui.check.checking import check
from dstui.cli.commands.predict import asked_rule
from dstui.cli.flags import reading
from dstui.cli.output import Result
from dstui.reports.check_page import check_document, check_page
from dstui.runs.predictions.files import NewAnswers
from dstui.runs.run import open_run
from dstui.tables.formats.opening import read_grid
from dstui.tables.settings import ReadSettings
from dstui.workers.base import Workers

NOT_OK = 1


def execute(args: Namespace, workers: Workers) -> Result:
    run = open_run(args.run, trust=args.trust)
    build = run.plan.build
    answers = NewAnswers(
        run.dataset.training, args.predictions, args.id or build.id, unasked=build.spend is not None
    )
    grid = read_grid(ReadSettings(args.table, **reading.file_options(args)), answers.known)
    found = check(run, read_batch(grid, run.dataset, answers), asked_rule(args, run))
    return Result(
        check_document(found), check_page(found), found.warnings, 0 if found.ok else NOT_OK
    )
