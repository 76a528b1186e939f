"""Comparing new rows with a run. docs/check.md and docs/methods.md explain each part."""

import warnings
from dataclasses import dataclass, field

import numpy as np

from dstui.check.batch import Batch
from dstui.check.columns import Changed, changed_columns
from dstui.check.forecast import Forecast, forecast_of
from dstui.check.impact import StandIn
from dstui.check.outcome import Outcome, outcome_of
from dstui.check.own_answers import changed_answers
from dstui.check.patterns import PatternShift
from dstui.check.route import Spend, free_part, route_findings
from dstui.check.shares import Sizes
from dstui.decide.route.policy import ROUTE
from dstui.evidence import Evidence
from dstui.progress import Monitor
from dstui.runs.overlap import overlap_warnings, row_hashes
from dstui.runs.run import Run
from dstui.tables.wording import first_of

_STRANGE_LABELS = 0.02


@dataclass(frozen=True, eq=False)
class Check:
    """`harmless` names the columns that changed without mattering.

    `forecast` is None where it is withheld, and `outcome` without labels. If the answers of the
    user's own models cannot be read, there is nothing but the `columns` that say so.
    """

    name: str
    rows: int
    rule: str
    has_costs: bool
    columns: list[Changed]
    harmless: list[str] = field(default_factory=list)
    patterns: PatternShift | None = None
    forecast: Forecast | None = None
    outcome: Outcome | None = None
    warnings: list[str] = field(default_factory=list)
    spend: Spend | None = None

    @property
    def ok(self) -> bool:
        patterns, outcome = self.patterns, self.outcome
        answers_moved = patterns and (patterns.regions_moved or patterns.too_many_new)
        falls_short = outcome.falls_short if outcome else self.shares_matter
        overspends = self.spend and self.spend.too_high
        return not (self.columns or answers_moved or falls_short or overspends)

    @property
    def shares_matter(self) -> bool:
        return bool(self.forecast and self.forecast.shares.matter)


def check(run: Run, batch: Batch, rule: str | None = None, monitor: Monitor | None = None) -> Check:
    """`rule` is one of the four or a model's name, and by default the run's own."""
    rows, training, costs = batch.rows, run.dataset.training, run.history.stakes.costs
    rule = rule or run.rule
    head = rows.name, len(rows.X), rule, costs is not None
    if batch.unreadable.keys() - set(training.coded.schema.names):
        return Check(*head, [Changed(*fault, 1, True) for fault in batch.unreadable.items()])
    with warnings.catch_warnings(action="ignore"):  # a refit is among those returned
        pool = run.pool
    known = Evidence(np.ones(len(training.y)), training.groups)
    sizes = Sizes(known.units, batch.evidence.units)
    stand_in = StandIn(training)
    if rule == ROUTE:
        columns, harmless = changed_columns(
            pool, free_part(run, batch), sizes, stand_in, monitor or Monitor()
        )
        spend, expected, seen = route_findings(run, batch, sizes)
        trusted = None if any(column.too_far for column in columns) else expected
        return Check(*head, columns, harmless, None, trusted, seen, rows.warnings, spend)
    poll = pool.poll(rows)
    columns, harmless = changed_columns(pool, batch, sizes, stand_in, monitor or Monitor())
    columns += changed_answers(pool, batch, poll, sizes, stand_in, columns)
    columns.sort(key=lambda column: -column.impact)
    sizes = Sizes(len(run.history.y) * run.history.row_worth, sizes.new)
    patterns = PatternShift.of(run.insight, poll.answers, sizes)
    forecast, too_far = None, [column for column in columns if column.too_far]
    if not any(column.foreign for column in too_far):
        forecast = forecast_of(pool, pool.inputs_of(rows), poll, rule, sizes)
        if (too_far or patterns.too_many_new) and not forecast.explained:
            forecast = None
    notes = []
    if pool.models:
        notes = overlap_warnings(row_hashes(training.coded), row_hashes(pool.inputs_of(rows)))
    outcome = None if batch.labels is None else outcome_of(run, batch, poll, rule, sizes)
    if outcome and len(outcome.strange):
        share = len(outcome.strange) / outcome.rows
        reason = (
            f"has labels that are no class of the run in {len(outcome.strange):,} of "
            f"{outcome.rows:,} rows, such as {first_of(outcome.strange)}, which count as errors"
        )
        if share >= _STRANGE_LABELS:
            columns.append(Changed(run.dataset.target, reason, share, False))
        else:
            notes.append(f"The class column {reason}.")
    notes = rows.warnings + notes + run.finished().notes
    return Check(*head, columns, harmless, patterns, forecast, outcome, notes)
