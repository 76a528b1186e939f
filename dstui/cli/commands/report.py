"""dstui report: a saved run, printed or as HTML."""

from argparse import Namespace
from dataclasses import replace
from itertools import chain
from pathlib import Path

from dstui.cli.output import Result, say
from dstui.errors import DstuiError
from dstui.files import check_output, spoken_path
from dstui.reports.emphasis import styled
from dstui.reports.html import write_html
from dstui.reports.run_page import run_document, run_page, run_summary
from dstui.runs.run import Run, open_run
from dstui.workers.base import Workers


def execute(args: Namespace, workers: Workers) -> Result:
    names_a_file = args.output and args.output != "-"
    if names_a_file and Path(args.output).suffix.lower() not in (".html", ".htm"):
        raise DstuiError(f"A report is an HTML page, and {args.output} is not. End it in .html.")
    check_output(args.output)
    run = open_run(args.run, trust=args.trust).asking(*args.where)
    result = run_result(run, args)
    if not args.output:
        return result
    run = run.compared()
    page = [*run_page(run, args.view, in_full=True)]
    page += [f"Warning: {warning}" for warning in run.warnings]
    title = f"Which model to trust on {run.dataset.name}"
    write_html(title, page, args.output, *run_summary(run))
    say(f"Wrote {spoken_path(args.output)}.")
    return replace(result, blocks=[])


def run_result(run: Run, args: Namespace) -> Result:
    if args.json:
        return Result(run_document(run, args.view), [], run.warnings)
    about, found = run_summary(run)
    summary = [about, "", *(styled("{}. {}", n, text) for n, text in enumerate(found, 1))]
    return Result({}, chain(summary, run_page(run, args.view, in_full=False)), run.warnings)
