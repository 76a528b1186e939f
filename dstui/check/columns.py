"""The columns that changed by enough to matter to the models."""

from dataclasses import dataclass, replace

from dstui.check.batch import Batch, Scored
from dstui.check.impact import Undone
from dstui.check.shares import DOUBT, Sizes
from dstui.check.shifts import Shift, ThenAndNow
from dstui.progress import Monitor
from dstui.tables.coding import Coded

# Of an Impact's share. The models have no ground for their answer to a foreign value.
MATTERS = 0.15
MATTERS_IF_FOREIGN = 0.04
_TOO_FAR = 0.6
_MOST_SUSPECTS = 40


@dataclass(frozen=True)
class Changed:
    """`impact` orders them. After a change that is `too_far`, confidence means nothing,
    unless the rows turn out to be another mix of old ones. No mix explains a `foreign` change.
    """

    name: str
    reason: str
    impact: float
    too_far: bool
    foreign: bool = False


def changed_columns(
    scored: Scored, sizes: Sizes, monitor: Monitor
) -> tuple[list[Changed], list[str]]:
    """Those that matter, and the names of those that changed without mattering."""
    predictor, known = scored.predictor, scored.run.insight.coded
    gross = predictor.ranges.changes(scored.rows.coded, predictor.may_be_empty)
    batch = replace(scored.batch, rows=scored.alike.filled(scored.batch.rows, known))
    suspects = _suspects(scored.run.dataset.training.coded, batch, sizes, gross | batch.unreadable)
    undone = Undone(scored, batch.rows, [c for c, _ in suspects]) if suspects else None
    changed, harmless = [], []
    for column, shift in suspects:
        assert undone is not None
        monitor.check()
        name, impact = column.name, undone.impact(column.name)
        matters = impact.share >= (MATTERS_IF_FOREIGN if shift.foreign else MATTERS)
        too_far = matters and (shift.foreign or impact.share >= _TOO_FAR)
        if name in batch.unreadable:  # predict would refuse the file, however little it matters
            reason = shift.reason
        elif matters:
            reason = (
                f"{shift.reason}, which moves the probabilities by {impact.points * 100:.1f} points"
            )
        elif name in gross and undone.reliance(name).share >= MATTERS_IF_FOREIGN:
            reason = f"{shift.reason}, and the models rely on it"
        else:
            harmless.append(name)
            continue
        changed.append(Changed(name, reason, impact.share, too_far, shift.foreign))
    return changed, harmless


def _suspects(
    old: Coded, batch: Batch, sizes: Sizes, gross: dict[str, str]
) -> list[tuple[ThenAndNow, Shift]]:
    new, suspects = batch.rows.coded, []
    for i, name in enumerate(old.schema.names):
        unseen = batch.rows.X[name][new.values[:, i] < 0] if old.schema.categories[i] else None
        values = () if unseen is None else tuple(unseen.value_counts().index)
        column = ThenAndNow.of(old, new, i, values)
        if name in gross:
            suspects.append((column, Shift(gross[name], 1 + (name in batch.unreadable), True)))
        elif shift := column.shift(sizes, DOUBT / len(old.schema.names)):
            suspects.append((column, shift))
    return sorted(suspects, key=lambda suspect: -suspect[1].size)[:_MOST_SUSPECTS]
