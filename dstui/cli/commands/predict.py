"""dstui predict: new rows, scored with a saved run a block at a time."""

from argparse import Namespace
from contextlib import nullcontext
from dataclasses import replace

import pandas as pd

from dstui.arguments import one_of
from dstui.cli.flags import reading
from dstui.cli.output import Result, say
from dstui.errors import DstuiError, counted
from dstui.files import check_output, spoken_path
from dstui.reports.predictions import answers_of, exported, predictions_of, predictions_sheet
from dstui.reports.scored_files import check_name, scored_file
from dstui.runs.run import Run, open_run
from dstui.runs.scoring import Scorer
from dstui.tables.formats.opening import read_blocks
from dstui.tables.new_rows import NewRows
from dstui.tables.settings import ReadSettings
from dstui.workers.base import Workers

_PRINTED_PREDICTIONS = 10


def execute(args: Namespace, workers: Workers) -> Result:
    if args.output:
        check_name(args.output)
    check_output(args.output)
    run = open_run(args.run, trust=args.trust)
    scorer = Scorer(run, asked_rule(args, run))
    asked = ReadSettings(args.table, **reading.file_options(args))
    schema = run.dataset.training.new_rows_schema
    reader = NewRows(schema)
    shown, listed, count = [], [], 0
    with scored_file(args.output) if args.output else nullcontext() as write:
        for rows in map(reader.of_cells, read_blocks(asked, schema.names)):
            answers = scorer.score(rows)
            if write:
                write(exported(run, rows, answers))
            if args.json:
                listed += predictions_of(run, rows, answers)
            if not count or not (write or args.json):
                shown.append(answers_of(run, rows, answers))
            count += len(rows.X)
        warnings = reader.warnings() + scorer.warnings()  # an error here leaves no file
    sheet = predictions_sheet(rows.name, pd.concat(shown, ignore_index=True))
    if args.output:
        say(f"Wrote {counted(count, 'prediction')} to {spoken_path(args.output)}.")
        if count > _PRINTED_PREDICTIONS:
            title = f"{sheet.title}: the first {_PRINTED_PREDICTIONS}"
            sheet = replace(sheet, title=title, n_rows=_PRINTED_PREDICTIONS)
    return Result({"predictions": listed, "threshold": scorer.threshold}, [sheet], warnings)


def asked_rule(args: Namespace, run: Run) -> str | None:
    if args.model is None:
        return args.rule
    if args.rule:
        raise DstuiError("Both --model and --rule say who decides. Leave out one.")
    return one_of("model", args.model, run.history.names)
