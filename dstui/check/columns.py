"""The columns that changed by enough to matter to the models."""

from dataclasses import dataclass

from dstui.check.batch import Batch
from dstui.check.impact import Undone
from dstui.check.shares import DOUBT, Sizes
from dstui.check.shifts import Column, Shift
from dstui.classifier.pool import FittedPool
from dstui.progress import Monitor
from dstui.selection.imported import read_imported
from dstui.tables.table import Table

# Of an Impact's share. The models have no ground for their answer to a foreign value.
MATTERS = 0.15
MATTERS_IF_FOREIGN = 0.04
_TOO_FAR = 0.6
_ANSWERS_MOVED = 0.2
_MOST_SUSPECTS = 40


@dataclass(frozen=True)
class Changed:
    """`impact` orders them. After a change that is `too_far`, confidence means nothing."""

    name: str
    reason: str
    impact: float
    too_far: bool


def changed_columns(
    pool: FittedPool, batch: Batch, sizes: Sizes, monitor: Monitor
) -> tuple[list[Changed], list[str]]:
    """Those that matter, worst first, and the names of those that changed without mattering."""
    gross = pool.usual.changes(pool.inputs_of(batch.rows))
    suspects = _suspects(pool, batch, sizes, gross | batch.unreadable)
    undone = Undone(pool, batch.rows, [column for column, _ in suspects]) if suspects else None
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
        changed.append(Changed(name, reason, impact.share, too_far))
    changed += _changed_answers(pool, batch.rows, sizes, explained=bool(changed))
    return sorted(changed, key=lambda column: -column.impact), harmless


def _suspects(
    pool: FittedPool, batch: Batch, sizes: Sizes, gross: dict[str, str]
) -> list[tuple[Column, Shift]]:
    old, new = pool.insight.training.coded, pool.inputs_of(batch.rows)
    suspects = []
    for i, name in enumerate(old.schema.names):
        unseen = batch.rows.X[name][new.values[:, i] < 0] if old.schema.categories[i] else None
        values = () if unseen is None else tuple(unseen.value_counts().index)
        column = Column.of(old, new, i, values)
        if name in gross:
            suspects.append((column, Shift(gross[name], 1 + (name in batch.unreadable), True)))
        elif shift := column.shift(sizes, DOUBT / len(old.schema.names)):
            suspects.append((column, shift))
    return sorted(suspects, key=lambda suspect: -suspect[1].size)[:_MOST_SUSPECTS]


def _changed_answers(
    pool: FittedPool, rows: Table, sizes: Sizes, *, explained: bool
) -> list[Changed]:
    """If the user's own models answer otherwise while no input moved, they are other models."""
    training, changed = pool.insight.training, []
    given = read_imported(training.imported, rows.X, training.labels, rows.lines)
    for j, model in enumerate(training.imported):
        assert given is not None
        assert training.given is not None
        old, new = training.given.chances[:, j], given.chances[:, j]
        column = Column(model.name, old.argmax(axis=1), new.argmax(axis=1), tuple(training.labels))
        if model.positive is not None:
            numbers = old[:, model.positive], new[:, model.positive]
            column = Column(model.name, 0 * column.old_states, 0 * column.new_states, None, numbers)
        shift = column.shift(sizes, DOUBT / len(training.imported))
        if shift and shift.size >= _ANSWERS_MOVED:
            changed.append(Changed(model.name, shift.reason, 0 if explained else 1, not explained))
    return changed
