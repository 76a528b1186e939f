"""dstui predict: new rows, scored with a saved run."""

from argparse import Namespace
from dataclasses import replace

from dstui.cli.commands.shared import check_output
from dstui.cli.flags import reading
from dstui.cli.output import Result, say
from dstui.errors import counted
from dstui.reports.predictions import predictions_export, predictions_sheet
from dstui.reports.sheet import write_csv
from dstui.runs.run import open_run
from dstui.runs.scoring import score
from dstui.tables.new_rows import read_new_rows
from dstui.workers.base import Workers

_PRINTED_PREDICTIONS = 10


def execute(args: Namespace, workers: Workers) -> Result:
    check_output(args.output, args.table, args.run)
    run = open_run(args.run, trust=args.trust)
    rows = read_new_rows(
        args.table,
        run.dataset.training.new_rows_schema,
        header=reading.header(args),
        encoding=args.encoding,
        sheet=args.sheet,
    )
    scored = score(run, rows, args.rule)
    answers, warnings = scored.answers, scored.warnings
    threshold = run.threshold_for(args.rule)
    sheet = predictions_sheet(rows, answers, threshold)
    if args.output:
        write_csv(predictions_export(rows, answers, threshold), args.output)
        say(f"Wrote {counted(len(answers), 'prediction')} to {args.output}.")
        if len(answers) > _PRINTED_PREDICTIONS:
            title = f"{sheet.title}: the first {_PRINTED_PREDICTIONS}"
            sheet = replace(sheet, title=title, n_rows=_PRINTED_PREDICTIONS)
    document = (
        {"predictions": answers.to_dict("records"), "threshold": threshold} if args.json else {}
    )
    return Result(document, [sheet], warnings)
