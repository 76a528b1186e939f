"""dstui export: what answers for a run, in a file that only predicts."""

from argparse import Namespace

from dstui.cli.commands.opening import as_asked, with_suffix
from dstui.cli.output import Result, say
from dstui.errors import SettingError
from dstui.files import check_output, spoken_path
from dstui.reports.comparison.sentences import rule_name
from dstui.runs.run import open_whole
from dstui.settings import ROUTE, RULES
from dstui.workers.base import Workers


def execute(args: Namespace, workers: Workers) -> Result:
    output = with_suffix(args.output)
    check_output(output)
    run, rule = as_asked(open_whole(args.run, args.trust, "choose another answer by"), args)
    if rule in RULES and run.decider.given(ROUTE):
        raise SettingError(
            "A run with a route is exported by {--spend} or {--model}, not {--rule}."
        )
    run = run.answering_by(rule) if rule and rule != run.rule else run
    run.export(output)
    say(f"Wrote {spoken_path(output)}, which answers by {rule_name(run.rule)}.")
    return Result({"answers_by": run.rule, "file": output}, [], run.finished().notes)
