"""Columns, models and labels that may not be what they seem, and would move a figure if so."""

import numpy as np
import pandas as pd

from dstui.arrays import Floats, Integers, Mask
from dstui.look.witness import LEVEL, SEVERAL_POINTS, Witness

_FEWEST_FILLED, _PURE, _COMMON = 30, 0.99, 0.6
_MOST_SUSPECTS = 5
_SHARE_OF_ERRORS = 0.2
_FOLLOWS, _NEARLY_PERFECT = 0.3, 0.03
NO_LABEL = {"-1", "-1.0", "-9", "-99", "-100", "-999", "unlabelled", "unlabeled", "tbd", "todo"}
_LEAST_SHARE = 0.03


def partial_leak(witness: Witness) -> tuple[str, int] | None:
    """A column that is filled, or other than 0, for rows of just one class; and that class."""
    coded, y, suspects = witness.coded, witness.y, []
    for i, column in enumerate(coded.values.T):
        filled = ~np.isnan(column)
        values, counts = np.unique(column[filled], return_counts=True)
        usual = values[counts > len(y) / 2]
        for marked in filled, filled & ~np.isin(column, usual):
            classes = np.bincount(y[marked], minlength=1)
            is_pure = classes.max() >= max(_FEWEST_FILLED, _PURE * marked.sum())
            if is_pure and (y == classes.argmax()).mean() < _COMMON:
                suspects.append((-marked.sum(), i, int(classes.argmax())))
    for _, i, marked_class in sorted(set(suspects))[:_MOST_SUSPECTS]:
        other = witness.without(i)
        if other.coded.schema.names and _is_far_better(witness, witness.by_trees, other.by_trees):
            return coded.schema.names[i], marked_class
    return None


def seems_fitted(witness: Witness, answers: Integers, chances: Floats) -> bool:
    """Whether a model goes by these columns, yet does far better than they allow on unseen rows.

    One that has other things to go by does not err where the columns mislead.
    """
    given = answers >= 0
    if given.mean() < _COMMON:
        return False
    y, truth = witness.y, witness.truth
    chances = np.where(given[:, None], chances, witness.usual)
    if not _is_far_better(witness, chances, witness.usual):
        return False
    if (answers != y)[given].mean() > _NEARLY_PERFECT * (1 - truth.mean(axis=0).max()):
        own, cheap = (
            pd.Series((side * truth).sum(axis=1)[given]) for side in (chances, witness.usual)
        )
        own, cheap = (side - side.groupby(y[given]).transform("mean") for side in (own, cheap))
        if not own @ cheap > _FOLLOWS * np.sqrt((own @ own) * (cheap @ cheap)):
            return False
    return _is_far_better(witness, chances, witness.by_trees)


def grades(column: Floats, right: Mask, answered: Mask) -> bool:
    """Whether a column of two values says if a model was right."""
    known = answered & ~np.isnan(column)
    if len(values := np.unique(column[known])) != 2 or known.sum() < _FEWEST_FILLED:
        return False
    unlike = ((column == values[0]) != right)[known].sum()
    rarer = min(right[known].sum(), (~right[known]).sum())
    return bool(rarer >= 5 and min(unlike, known.sum() - unlike) <= rarer / 10)


def is_no_class(witness: Witness, marked: int, answers: list[Integers]) -> bool:
    """Whether no model answers this label, or the columns say nothing of which rows have it."""
    rows = witness.y == marked
    if rows.mean() < _LEAST_SHARE or witness.truth.shape[1] < 3:
        return False
    if answers:
        return not any((own == marked).any() for own in answers)
    scores = witness.usual[:, marked]
    above = witness.evidence.rows(rows).estimate(
        pd.Series(scores).rank(pct=True)[rows].to_numpy() - 0.5
    )
    return not above.is_above_zero(LEVEL)


def _is_far_better(witness: Witness, chances: Floats, others: Floats) -> bool:
    theirs = witness.errors(others)
    gain = witness.evidence.estimate(theirs - witness.errors(chances))
    least = max(_SHARE_OF_ERRORS * theirs.mean(), min(SEVERAL_POINTS, witness.guessing / 6))
    return bool(gain.mean >= least and gain.is_above_zero(LEVEL))
