"""Comparing new rows with a run. docs/methods/new-rows.md has the method."""

import warnings
from dataclasses import dataclass, field, replace

from dstui.check.batch import Alike, Batch, Scored, Spend
from dstui.check.columns import Changed, changed_columns
from dstui.check.forecast import Forecast, forecast_of
from dstui.check.outcome import Outcome, outcome_of
from dstui.check.own_answers import changed_answers
from dstui.check.promise import Kept
from dstui.check.shifts import PatternShift, Sizes
from dstui.progress import Monitor
from dstui.runs.run import Run
from dstui.runs.scoring import overlap_warnings, row_hashes
from dstui.runs.stand_in import StandIn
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
    promise: Kept | None = None

    @property
    def ok(self) -> bool:
        patterns, outcome = self.patterns, self.outcome
        answers_moved = patterns and (patterns.regions_moved or patterns.too_many_new)
        falls_short = outcome.falls_short if outcome else self.shares_matter
        overspends = self.spend and self.spend.too_high
        broken = self.promise and not self.promise.holds
        return not (self.columns or answers_moved or falls_short or overspends or broken)

    @property
    def shares_matter(self) -> bool:
        return bool(self.forecast and self.forecast.shares.matter)


def check(run: Run, batch: Batch, rule: str | None = None, monitor: Monitor | None = None) -> Check:
    """`rule` names a policy or a model, and is by default the run's own."""
    training, history = run.dataset.training, run.history
    head = batch.rows.name, len(batch.rows.X), rule or run.rule, history.stakes.has_costs
    if batch.unreadable.keys() - set(training.coded.schema.names):
        return Check(*head, [Changed(*fault, 1, True) for fault in batch.unreadable.items()])
    with warnings.catch_warnings(action="ignore"):  # a refit is among those returned
        predictor = run.predictor(rule)
    rows, policy = predictor.intake.of_table(batch.rows), predictor.policy
    answers, poll = predictor.answer(rows, everyone=True)
    alike = Alike.of(run, predictor, rows, answers, poll)
    stand_in = StandIn(training.coded, training.y, history.n_classes)
    scored = Scored(run, predictor, batch, rows, poll, answers, alike, stand_in)
    sizes = Sizes(training.stakes.counted(len(training.y)).units, batch.evidence.units)
    spend = (
        Spend.of(
            policy, policy.decide(poll) if predictor.promise else answers, batch.evidence, sizes
        )
        if policy.sources
        else None
    )
    columns, harmless = changed_columns(scored, sizes, monitor or Monitor())
    columns += changed_answers(scored, sizes, columns)
    columns.sort(key=lambda column: -column.impact)
    sizes = Sizes(len(history.y) * history.row_worth, sizes.new)
    patterns = PatternShift.of(run.insight, poll.answers, sizes) if scored.is_whole else None
    forecast, too_far = None, [column for column in columns if column.too_far]
    if not any(column.foreign for column in too_far):
        forecast = forecast_of(scored, sizes)
        if (too_far or (patterns and patterns.too_many_new)) and not forecast.explained:
            forecast = None
    notes = []
    if predictor.models:
        notes = overlap_warnings(row_hashes(training.coded), row_hashes(rows.coded))
    outcome = None if batch.labels is None else outcome_of(scored, sizes)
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
    notes = batch.rows.warnings + notes + run.finished().notes
    found = Check(*head, columns, harmless, patterns, forecast, outcome, notes, spend)
    if kept := predictor.promise and Kept.of(scored, predictor.promise):
        # Without labels, a promise rests on the rows' being as before.
        return replace(found, promise=kept if kept.interval else replace(kept, holds=found.ok))
    return found
