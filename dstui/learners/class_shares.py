"""Reading a nominal column of rare values by the classes that each value went with.

LightGBM never splits on a value with fewer than `cat_smooth` rows in the node, so it is blind to
such a column. Lowering that setting would let it learn a column of noise by heart.
"""

from collections.abc import Sequence

import numpy as np

from dstui.arrays import Floats, Integers

RARE_ROWS = 40
"""Twice LightGBM's least count, since below the root a node has only some of a value's rows."""
_LEAST_RARE_SHARE = 0.2
_FEW_VALUES = 8  # fewer are tried one by one, and `cat_smooth` does not apply
_MOST_CLASSES = 10
_PARTS = 5
_PRIOR_ROWS = 2.0


def learn_shares(
    X: Floats, labels: Integers, nominal: Sequence[int], generator: np.random.Generator
) -> tuple[Floats, list[tuple[int, Floats]]]:
    """X with shares added, and each rare column's position and shares, for `with_shares`.

    A row gets the shares among other rows. With its own class in them they would seem too good.
    """
    counts = np.bincount(labels)
    classes = np.argsort(-counts, kind="stable")[: min(len(counts) - 1, _MOST_CLASSES)]
    added, learned = [], []
    for column in nominal:
        slots = _slots(X[:, column])
        sizes = np.bincount(slots)
        rare = sizes[(sizes > 1) & (sizes < RARE_ROWS)].sum() >= _LEAST_RARE_SHARE * len(X)
        if not (rare and np.count_nonzero(sizes) >= _FEW_VALUES and len(classes)):
            continue
        excess = (labels[:, None] == classes) - counts[classes] / len(X)
        parts, held_out = generator.permutation(len(X)) % _PARTS, np.empty(excess.shape)
        for own in parts == np.arange(_PARTS)[:, None]:
            held_out[own] = _means(slots[~own], excess[~own], len(sizes))[slots[own]]
        added.append(held_out)
        learned.append((column, _means(slots, excess, len(sizes) + 1)))
    return np.hstack([X, *added]) if added else X, learned


def with_shares(X: Floats, learned: Sequence[tuple[int, Floats]]) -> Floats:
    """The last slot is empty, and stands for any code above those seen."""
    added = [shares.take(_slots(X[:, column]), axis=0, mode="clip") for column, shares in learned]
    return np.hstack([X, *added]) if added else X


def _slots(codes: Floats) -> Integers:
    """Gaps share slot 0."""
    return np.where(codes >= 0, codes + 1, 0).astype(int)


def _means(slots: Integers, excess: Floats, n_slots: int) -> Floats:
    """How far each slot's class shares are above the whole table's, pulled towards 0."""
    sums = np.column_stack([np.bincount(slots, column, n_slots) for column in excess.T])
    return sums / (np.bincount(slots, minlength=n_slots)[:, None] + _PRIOR_ROWS)
