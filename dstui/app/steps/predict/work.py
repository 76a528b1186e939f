"""The slow side of Predict, which runs in a job."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

from dstui.check.batch import Batch, read_batch
from dstui.check.checking import Check, check
from dstui.progress import Monitor
from dstui.reports import check_page
from dstui.reports.sheet import Sheet
from dstui.runs.calls import Calls, choose_calls
from dstui.runs.listing import Listing, new_listing, own_listing
from dstui.runs.predictions.files import NewAnswers
from dstui.runs.run import Run
from dstui.runs.scoring import Scorer
from dstui.tables.settings import ReadSettings
from dstui.tables.table import Table

Source = Batch | Table | Literal["own rows"]
"""A file, a typed row, or the run's own rows."""


@dataclass(frozen=True)
class Wanted:
    """The class to rank the rows by, if any, and how many of them to keep, if not all."""

    sought: int | None = None
    capacity: int | None = None


@dataclass(frozen=True, eq=False)
class Answered:
    """A file with a column that cannot be read has a check, but no listing."""

    run: Run
    source: Source
    rule: str
    listing: Listing | None = None
    rows: Table | None = None
    wanted: Wanted = field(default_factory=Wanted)
    calls: Calls | None = None

    @property
    def has_support(self) -> bool:
        """Whether there are training rows behind each answer to show."""
        return self.listing is not None and self.listing.answers.support is not None


@dataclass(frozen=True, eq=False)
class Checked:
    """`pages` has a sheet for each pane of the check that has something to show."""

    check: Check
    pages: dict[str, Sheet] = field(default_factory=dict)


def read_file(run: Run, reading: ReadSettings, answer_files: Sequence[str] = ()) -> Batch:
    answers = NewAnswers(Scorer(run).predictor.intake, answer_files, run.row_id, run.long)
    return read_batch(answers.whole(reading), run.dataset, answers)


def answer(run: Run, source: Source, rule: str, monitor: Monitor, own: Table | None) -> Answered:
    if source == "own rows":
        return Answered(run, source, rule, own_listing(run, rule, monitor, own))
    if isinstance(source, Batch) and source.unreadable:
        return Answered(run, source, rule)
    rows = source.rows if isinstance(source, Batch) else source
    return Answered(run, source, rule, new_listing(run, rows, rule), rows)


def ranked(answered: Answered, wanted: Wanted, monitor: Monitor) -> Answered:
    run, listing, calls = answered.run, answered.listing, None
    if listing and wanted.sought is not None and wanted.capacity:
        calls = choose_calls(run, listing, answered.rows, wanted.sought, wanted.capacity, monitor)
    return replace(answered, wanted=wanted, calls=calls)


def check_file(run: Run, batch: Batch, rule: str, monitor: Monitor) -> Checked:
    found, pages = check(run, batch, rule, monitor), {}
    if found.columns:
        pages["changes"] = check_page.columns_sheet(found)
    if found.patterns:
        pages["shares"] = check_page.regions_sheet(found.patterns)
    if found.outcome and found.outcome.models:
        pages["scores"] = check_page.scores_sheet(found.outcome, with_costs=found.has_costs)
    if found.outcome and found.outcome.segments:
        pages["holds"] = check_page.segments_sheet(found.outcome)
    return Checked(found, pages)
