"""dstui label: one round of a file of labels."""

from argparse import Namespace

from dstui.cli.output import Result, say, watching
from dstui.cli.parser import plan_from, reading_of
from dstui.errors import DstuiError, counted
from dstui.files import made_from, spoken_path
from dstui.labelling.loop import Labelling
from dstui.labelling.rows import Rows
from dstui.reports.labelling import standing_sentence
from dstui.reports.scored_files import check_name, scored_file
from dstui.runs.labels_file import labels_path
from dstui.tables.formats.opening import read_grid
from dstui.tables.wording import quoted
from dstui.workers.base import Workers


def execute(args: Namespace, workers: Workers) -> Result:
    if args.output:
        check_name(args.output)
    if args.batch < 1:
        raise DstuiError(f"--batch cannot be {args.batch}. Give the rows for a round, 1 or more.")
    grid = read_grid(reading_of(args))
    plan = plan_from(args, grid.cells.columns)
    path = plan.build.labels or labels_path(args.table)
    with watching() as monitor:
        labelling = Labelling(Rows.of(grid, plan), monitor)
        file, listed_ = labelling.resume(path)
        standing = labelling.standing(args.batch, monitor)
    file.add([row for row in standing.wanted if row not in listed_])
    said, waiting = [standing_sentence(labelling, standing)], len(standing.wanted)
    if waiting:
        target = quoted(labelling.rows.target)
        said.append(
            f"Fill in {target} for {counted(waiting, 'row')} in {path}, or ? to pass one over. "
            "Then run this again."
        )
    if args.output:
        with made_from(path), scored_file(args.output) as write:
            write(labelling.finished(standing))
        say(f"Wrote {spoken_path(args.output)}.")
    found = {
        "settled": standing.settled,
        "winner": standing.winner,
        "labelled": labelling.count,
        "waiting": waiting,
    }
    return Result(found, [*said], labelling.rows.grid.warnings)
