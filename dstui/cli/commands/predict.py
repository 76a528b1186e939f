"""dstui predict: new rows, scored with a saved run a block at a time."""

from argparse import Namespace
from collections import Counter
from collections.abc import Callable, Iterable
from contextlib import nullcontext
from dataclasses import replace

import pandas as pd

from dstui.cli.commands.opening import as_asked, new_answers
from dstui.cli.output import Result, say
from dstui.cli.parser import reading_of
from dstui.errors import DstuiError, counted
from dstui.files import check_output, spoken_path
from dstui.progress import Monitor
from dstui.reports.call_list import CallList
from dstui.reports.predictions import (
    answers_of,
    exported,
    predictions_of,
    predictions_sheet,
    waiting_sentence,
)
from dstui.reports.scored_files import check_name, scored_file
from dstui.reports.sheet import Sheet
from dstui.runs.calls import Likeliest, choose_calls, classes_by_interest, named_class
from dstui.runs.export import Export
from dstui.runs.listing import new_listing
from dstui.runs.run import Run, open_run, open_whole
from dstui.runs.scoring import Scorer
from dstui.tables.new_rows import NewRows
from dstui.tables.table import Table
from dstui.workers.base import Workers

_PRINTED_PREDICTIONS = 10


def execute(args: Namespace, workers: Workers) -> Result:
    if args.output:
        check_name(args.output)
    check_output(args.output)
    if args.top is not None and args.top < 1:
        raise DstuiError(f"--top cannot be {args.top}. Give the number of rows to keep, 1 or more.")
    if args.positive is not None and args.top is None:
        raise DstuiError("--positive is the class that --top ranks by. Add --top N.")
    run: Run | Export
    if args.top:
        run = open_whole(args.run, args.trust, "find reasons in")
    else:
        run = open_run(args.run, trust=args.trust)
    scorer = Scorer(*as_asked(run, args))
    given = new_answers(scorer.run, scorer.predictor, args)
    reader = NewRows(given.intake.schema, given.intake.priced)
    threshold = scorer.predictor.threshold
    blocks = map(reader.of_cells, map(given.joined, given.blocks(reading_of(args))))

    def noticed() -> list[str]:
        return reader.warnings() + given.warnings() + scorer.warnings()

    if args.top and isinstance(scorer.run, Run):
        return _call_list(args, scorer.run, scorer, blocks, noticed)
    shown, listed, count, wanted = [], [], 0, Counter[str | None]()
    with scored_file(args.output) if args.output else nullcontext() as write:
        for rows in blocks:
            answers = scorer.score(rows)
            if write:
                write(exported(run, rows, answers))
            if args.json:
                listed += predictions_of(run, rows, answers)
            if not count or not (write or args.json):
                shown.append(answers_of(run, rows, answers))
            count += len(rows.X)
            wanted.update(() if answers.next is None else answers.next)
        warnings = noticed()  # an error here leaves no file
    sheet = predictions_sheet(rows.name, pd.concat(shown, ignore_index=True))
    if args.output:
        sheet = _written(args.output, sheet, count)
    said = [waiting_sentence(wanted)] if wanted else []
    return Result({"predictions": listed, "threshold": threshold}, [sheet, *said], warnings)


def _call_list(
    args: Namespace,
    run: Run,
    scorer: Scorer,
    blocks: Iterable[Table],
    noticed: Callable[[], list[str]],
) -> Result:
    sought = (
        classes_by_interest(run)[0] if args.positive is None else named_class(run, args.positive)
    )
    likeliest, count = Likeliest(run, args.top), 0
    for rows in blocks:
        likeliest.add(rows, scorer.score(rows).chances[:, sought])
        count += len(rows.X)
    warnings, rows = noticed(), likeliest.rows()
    calls = choose_calls(
        run, new_listing(run, rows, scorer.rule), rows, sought, args.top, Monitor()
    )
    page = CallList(run, replace(calls, n_rows=count))
    assert calls.rows is not None
    sheet = page.sheet
    if args.output:
        with scored_file(args.output) as write:
            write(exported(run, calls.rows, calls.listing.answers, page.added))
        sheet = _written(args.output, sheet, sheet.n_rows)
    document = page.document() if args.json else {}
    said = [page.catches_sentence(), page.reasons_sentence()]
    return Result(
        {**document, "threshold": scorer.predictor.threshold},
        [sheet, *filter(None, said)],
        warnings,
    )


def _written(path: str, sheet: Sheet, count: int) -> Sheet:
    """Says so, and gives what is still worth printing."""
    say(f"Wrote {counted(count, 'prediction')} to {spoken_path(path)}.")
    if count <= _PRINTED_PREDICTIONS:
        return sheet
    title = f"{sheet.title}: the first {_PRINTED_PREDICTIONS}"
    return replace(sheet, title=title, n_rows=_PRINTED_PREDICTIONS)
