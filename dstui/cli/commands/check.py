"""dstui check: whether a saved run still holds on new rows."""

from argparse import Namespace

from dstui.check.batch import read_batch
from dstui.check.checking import check
from dstui.cli.commands.opening import as_asked, new_answers
from dstui.cli.output import Result
from dstui.cli.parser import reading_of
from dstui.reports.check_page import check_document, check_page
from dstui.runs.run import open_whole
from dstui.runs.scoring import Scorer
from dstui.workers.base import Workers

NOT_OK = 1


def execute(args: Namespace, workers: Workers) -> Result:
    run, rule = as_asked(open_whole(args.run, args.trust, "compare new ones with"), args)
    answers = new_answers(run, Scorer(run, rule).predictor, args)
    found = check(run, read_batch(answers.whole(reading_of(args)), run.dataset, answers), rule)
    return Result(
        check_document(found), check_page(found), found.warnings, 0 if found.ok else NOT_OK
    )
