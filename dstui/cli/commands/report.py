"""dstui report: a saved run, printed or as HTML."""

from argparse import Namespace
from dataclasses import replace
from pathlib import Path

from dstui.cli.output import Result, say
from dstui.errors import DstuiError
from dstui.reports.html import write_html
from dstui.reports.run_page import run_document, run_page
from dstui.runs.run import Run, open_run
from dstui.workers.base import Workers

_PRINTED_REGIONS = 20
_HTML_REGIONS = 2_000


def execute(args: Namespace, workers: Workers) -> Result:
    if args.output and Path(args.output).suffix.lower() not in (".html", ".htm"):
        raise DstuiError(f"A report is an HTML page, and {args.output} is not. End it in .html.")
    run = open_run(args.run, trust=args.trust)
    result = run_result(run, args.view)
    if not args.output:
        return result
    page = [*run_page(run, args.view, _HTML_REGIONS, plots=True)]
    page += [f"Warning: {warning}" for warning in run.warnings]
    write_html(f"dstui report: {run.dataset.name}", page, args.output)
    say(f"Wrote {args.output}.")
    return replace(result, blocks=[])


def run_result(run: Run, view: str) -> Result:
    blocks = run_page(run, view, _PRINTED_REGIONS, plots=False)
    return Result(run_document(run, view), blocks, run.warnings)
