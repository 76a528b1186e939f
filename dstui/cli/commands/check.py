"""dstui check: whether a saved run still holds on new rows."""

from argparse import Namespace

from dstui.check.batch import read_batch
from dstui.check.checking import check
from dstui.cli.commands.predict import asked_rule, opened
from dstui.cli.flags import reading
from dstui.cli.output import Result
from dstui.decide.route.policy import ROUTE
from dstui.reports.check_page import check_document, check_page
from dstui.runs.predictions.files import NewAnswers
from dstui.runs.scoring import ready_for_route
from dstui.tables.formats.opening import read_grid
from dstui.tables.settings import ReadSettings
from dstui.workers.base import Workers

NOT_OK = 1


def execute(args: Namespace, workers: Workers) -> Result:
    run = opened(args)
    rule = asked_rule(args, run) or run.rule
    row_id, routed = args.id or run.plan.build.id, rule == ROUTE
    answers = NewAnswers(run.dataset.training, args.predictions, row_id, unasked=routed)
    grid = read_grid(ReadSettings(args.table, **reading.file_options(args)), answers.known)
    batch = read_batch(ready_for_route(run, grid) if routed else grid, run.dataset, answers)
    found = check(run, batch, rule)
    return Result(
        check_document(found), check_page(found), found.warnings, 0 if found.ok else NOT_OK
    )
