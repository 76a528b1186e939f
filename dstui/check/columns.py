"""The columns that changed by enough to matter: undo the change, and see how far answers move.

A column is undone by giving it the run's distribution again, with the least change: numbers keep
their order, and only the surplus rows of a value get another.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from dstui.arrays import Floats, Integers
from dstui.check.batch import Batch, Scored
from dstui.check.shifts import DOUBT, GAP, Shift, Sizes, ThenAndNow
from dstui.predictor.predictor import Predictor
from dstui.progress import Monitor
from dstui.tables.coding import Coded
from dstui.tables.table import Table

_TRIAL_ROWS = 800
_OWN = -1
_VALUE_BANDS, _CONFIDENCE_BANDS = 6, 3
_LEAST_BRIER = 0.06
# Moves can cancel within a cell, as when two columns act together. So very large ones count anyway.
_MOST_JITTER = 0.5


@dataclass(frozen=True)
class Impact:
    """`points` is the mean change in a row's probabilities.

    `share` is its systematic part, against the error that the models expect to make anyway; its
    square is the relative rise in their Brier score. The rest is jitter, which trees and
    neighbours show at any change, even in a column of noise.
    """

    points: float
    share: float


class Undone:
    """A sample of the rows, with the changes in all these columns undone."""

    def __init__(self, scored: Scored, rows: Table, columns: Sequence[ThenAndNow]) -> None:
        rng, known = np.random.default_rng(0), scored.run.dataset.training.coded
        trial = np.resize(rng.permutation(len(rows.X)), _TRIAL_ROWS)
        self._as_is = rows.X.iloc[trial].reset_index(drop=True)
        undone = self._as_is.copy()
        for column in columns:
            donors, name = _donors(column, trial, rng), column.name
            donated = known.columns([known.schema.names.index(name)]).rows(donors).frame()
            undone[name] = undone[name].where(donors == _OWN, donated[name])
        self._rows = replace(rows, X=undone, lines=pd.Series(rows.lines.to_numpy()[trial]))
        self._ask = partial(_chances, scored, scored.run.predictor("dw"))
        self._usual = self._ask(self._rows)

    def impact(self, name: str) -> Impact:
        """Of this column's change alone, so that no change hides another."""
        return self._impact_of(name, self._as_is[name])

    def reliance(self, name: str) -> Impact:
        """Of losing this column."""
        column = self._as_is[name]
        return self._impact_of(name, column.mask(column.notna()))

    def _impact_of(self, name: str, values: pd.Series) -> Impact:
        X, usual = self._rows.X, self._usual
        moved = self._ask(replace(self._rows, X=X.assign(**{name: values})))
        moves, touched = moved - usual, (X[name] != values).to_numpy()
        cells = _cells(X[name][touched], (moved + usual)[touched] / 2)
        systematic = _systematic(moves[touched], cells) * np.sqrt(touched.mean())
        error = np.sqrt(max(1 - (usual**2).sum(axis=1).mean(), _LEAST_BRIER))
        share = max(systematic / error, _size(moves) / error - _MOST_JITTER)
        return Impact(float(np.abs(moves).sum(axis=1).mean() / 2), float(share))


def _size(differences: Floats) -> float:
    return float(np.sqrt((differences**2).sum(axis=1).mean()))


def _cells(values: pd.Series, chances: Floats) -> Integers:
    """Rows with like values and like answers. Jitter averages out within such a cell."""

    def bands(numbers: Any, count: int) -> Any:
        return np.sort(numbers).searchsorted(numbers) * count // max(len(numbers), 1)

    codes = pd.factorize(values, sort=True)[0]
    value = codes if len(np.unique(codes)) <= 2 * _VALUE_BANDS else bands(codes, _VALUE_BANDS)
    parts = value, chances.argmax(axis=1), bands(chances.max(axis=1), _CONFIDENCE_BANDS)
    return np.unique(np.column_stack(parts), axis=0, return_inverse=True)[1].ravel()


def _systematic(moves: Floats, cells: Integers) -> float:
    """The root of the mean product of a row's move with the mean move of its cell's other rows."""
    sums, sizes = np.zeros_like(moves), np.bincount(cells)
    np.add.at(sums, cells, moves)
    others = (sums[cells] - moves) / np.maximum(sizes[cells] - 1, 1)[:, None]
    return float(np.sqrt(max((moves * others).sum(), 0) / max(len(moves), 1)))


def _chances(scored: Scored, blend: Predictor, rows: Table) -> Floats:
    """By the fitted models if they are all heard, and else by the stand-in."""
    arrived = blend.intake.of_table(rows)
    if blend.models and scored.is_whole:
        return blend.answer(arrived)[0].chances
    return scored.stand_in_chances(arrived.coded)


def _donors(column: ThenAndNow, trial: Integers, rng: np.random.Generator) -> Integers:
    """For each trial row, the row of the run whose value it gets, or _OWN."""
    old, new = column.old_states - GAP, column.new_states - GAP
    span = max(old.max(), new.max()) + 1
    before, now = (np.bincount(states, minlength=span) / len(states) for states in (old, new))
    donors = np.full(len(trial), _OWN)
    if column.numbers is not None:
        order = np.argsort(column.numbers[0])[: (column.old_states != GAP).sum()]
        values = column.numbers[1][trial]
        ranked = np.lexsort((rng.random(len(trial)), values))[: (~np.isnan(values)).sum()]
        if len(order) and len(ranked):
            donors[ranked] = order[
                ((np.arange(len(ranked)) + 0.5) / len(ranked) * len(order)).astype(int)
            ]
    surplus = rng.random(len(trial)) * now[new[trial]] > before[new[trial]]
    if surplus.any():
        lacking = (1 - now[old] / before[old]).clip(0)
        donors[surplus] = rng.choice(len(old), surplus.sum(), p=lacking / lacking.sum())
    return donors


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
