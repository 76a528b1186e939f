"""Whether later rows do worse than random folds say."""

import numpy as np

from dstui.arrays import Floats, Integers
from dstui.errors import DstuiError
from dstui.folds import NEVER, Folds, recent_folds
from dstui.look.witness import FEWEST_ROWS, LEVEL, SEVERAL_POINTS, Split, Witness

_FOLDS = 3
_LAST_SHARE = 0.25
# A drift matters from this rise in the Brier score: a share of that score, and of guessing's.
_RISE, _RISE_OF_GUESSING = 0.05, 0.02
_SORTED = 0.5
_NO_ERRORS = 0.01


def folds_in_time(times: Floats, groups: Integers | None) -> Folds | None:
    """None if there are too few moments, or if whole groups leave little past to learn from."""
    try:
        folds = recent_folds(times, groups, _FOLDS, steps_a_fold=1)
    except DstuiError:
        return None
    past = (times < times[held].min() for _, held in folds.splits())
    enough = (2 * len(s) >= p.sum() for (s, _), p in zip(folds.splits(), past, strict=True))
    return folds if all(enough) else None


def drift_under(witness: Witness, times: Floats) -> float | None:
    """How far the Brier score rises from random folds to later rows, learned from earlier ones.

    It is 0 unless that is clear and matters, and None if the rows cannot be put in folds by time.
    """
    folds = folds_in_time(times, witness.groups) if len(times) >= FEWEST_ROWS else None
    if folds is None:
        return None
    at_random = witness.errors(witness.chances(witness.at_random, times))
    ways = [list(folds.splits()), _last_quarter(witness, times)]
    rise = max(_rise(witness, at_random, splits) for splits in ways if splits)
    return rise * (rise >= max(_RISE * at_random.mean(), _RISE_OF_GUESSING * witness.guessing))


def lost_when_stale(witness: Witness, times: Floats) -> float:
    """The accuracy that trees lose on the last quarter of the rows, if they learn from none."""
    if not (splits := _last_quarter(witness, times)):
        return 0.0
    usual, stale = (
        own.argmax(axis=1) == witness.y for own in (witness.by_trees, witness.trees_chances(splits))
    )
    return float(usual.mean() - stale[splits[0][1]].mean())


def may_be_time(witness: Witness, order: Floats) -> bool:
    """For an order that is no date. Files are also sorted by their class, or by a column, and
    where the columns settle the class it is only new values that later rows bring."""
    classes = witness.y[np.argsort(order, kind="stable")]
    if (np.diff(classes) != 0).mean() < _SORTED * witness.guessing:
        return False
    if (drift_under(witness, order) or 0) < SEVERAL_POINTS:
        return False
    return bool(witness.errors(witness.by_trees).mean() > _NO_ERRORS)


def _last_quarter(witness: Witness, times: Floats) -> list[Split]:
    is_last = times > np.quantile(times, 1 - _LAST_SHARE, method="lower")
    last = Folds(np.where(is_last, 0, NEVER)[None], 1, in_time=True, groups=witness.groups)
    return [split for split in last.splits() if all(map(len, split))]


def _rise(witness: Witness, at_random: Floats, splits: list[Split]) -> float:
    """Later rows may need their contemporaries to be learned, or be harder for any model."""
    rows, everyone = np.concatenate([held for _, held in splits]), witness.evidence
    in_time = witness.errors(witness.chances(splits))
    later, usual = in_time[rows].mean(), at_random.mean()
    unlearned = everyone.rows(rows).estimate((in_time - at_random)[rows])
    change = usual - at_random
    change[rows] += (in_time[rows] - later) * len(in_time) / len(rows)
    harder = everyone.estimate(change + later - usual)
    is_clear = unlearned.is_above_zero(LEVEL) or harder.is_above_zero(LEVEL)
    return float(later - usual) if is_clear else 0.0
