"""dstui report: a saved run, printed or as HTML."""

from argparse import Namespace
from dataclasses import replace
from pathlib import Path

from dstui.cli.output import Result, say
from dstui.cli.parser import given_settings
from dstui.errors import DstuiError
from dstui.files import check_output, spoken_path
from dstui.reports.report import write_report
from dstui.reports.run_page import run_document, run_page
from dstui.runs.run import Run, open_whole
from dstui.workers.base import Workers


def execute(args: Namespace, workers: Workers) -> Result:
    names_a_file = args.output and args.output != "-"
    if names_a_file and Path(args.output).suffix.lower() not in (".html", ".htm"):
        raise DstuiError(f"A report is an HTML page, and {args.output} is not. End it in .html.")
    check_output(args.output)
    run = open_whole(args.run, args.trust, "report on").asking(*args.where)
    run = run.grouped_by(*given_settings(args, run.by_choices).get("by", ()))
    result = run_result(run, args, whole=True)
    if not args.output:
        return result
    write_report(run, args.output, args.view)
    say(f"Wrote {spoken_path(args.output)}.")
    return replace(result, blocks=[])


def run_result(run: Run, args: Namespace, *, whole: bool) -> Result:
    if args.json:
        return Result(run_document(run, args.view), [], run.warnings)
    return Result({}, run_page(run, args.view, whole=whole), run.warnings)
