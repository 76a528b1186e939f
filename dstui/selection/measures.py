"""The usual measures of a classifier, from its answers and probabilities on held-out rows."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from dstui.arrays import Floats, Integers
from dstui.selection.history import DECLINED, History

_LEAST_CHANCE = float(np.finfo(np.float32).eps)


@dataclass(frozen=True)
class Measures:
    """`cost` is the mean per row. `auc` averages each class against the rest.

    `recall` and `precision` have an entry for each class, None where no row counts towards it.
    """

    accuracy: float
    balanced_accuracy: float
    cost: float
    log_loss: float
    auc: float | None
    recall: list[float | None]
    precision: list[float | None]


def measure(
    y: Integers,
    answers: Integers,
    chances: Floats,
    costs: Floats | None,
    parts: Sequence[slice] = (),
) -> Measures:
    """`chances` is rows × classes.

    If each of several `parts` has chances from another rule, rows are ranked only within theirs.
    """
    counts = confusion(y, answers, chances.shape[1])
    right, rows = np.diag(counts), np.bincount(y, minlength=len(counts))
    missed = rows - right
    areas = [area for part in parts for area in _areas(y[part], chances[part])]
    areas = areas or _areas(y, chances)
    of_truth = chances[np.arange(len(y)), y].astype(float)
    return Measures(
        accuracy=float(right.sum() / len(y)),
        balanced_accuracy=float((right[rows > 0] / rows[rows > 0]).mean()),
        cost=float((missed if costs is None else missed * costs).sum() / len(y)),
        log_loss=float(-np.log(of_truth.clip(_LEAST_CHANCE, 1)).mean()),
        auc=float(np.mean(areas)) if areas else None,
        recall=_shares(right, rows),
        precision=_shares(right, counts.sum(axis=0)),
    )


def model_measures(history: History) -> list[Measures]:
    """Each model's, over all the repeats."""
    rows = history.stakes.drawn(len(history.y))
    y, found = np.tile(history.y[rows], history.n_repeats), []
    for j, accuracy in enumerate(history.accuracy.tolist()):
        chances = history.probabilities[:, rows, j].reshape(len(y), -1)
        measures = measure(y, history.answers[:, rows, j].ravel(), chances, history.stakes.costs)
        found.append(replace(measures, accuracy=accuracy))
    return found


def rarer_class(y: Integers) -> int:
    """Of two classes, the one that users look for: the rarer, or the second if they tie."""
    first, second = np.bincount(y, minlength=2)[:2]
    return int(second <= first)


def confusion(y: Integers, answers: Integers, n_classes: int) -> Integers:
    """True classes × answers. Rows without an answer are left out."""
    cells = (y.astype(np.int64) * n_classes + answers)[answers != DECLINED]
    return np.bincount(cells, minlength=n_classes**2).reshape(n_classes, n_classes)


def area_under_roc(positive: np.ndarray, scores: Floats) -> float:
    """The chance that a positive row outscores another row; a tie counts half."""
    others = np.sort(scores[~positive])
    ours = np.sort(scores[positive])  # searching is far faster in order
    return float(_below(others, ours).mean() / len(others))


def concordance(y: Integers, chances: Floats) -> Floats:
    """Each row's part, from -1 to 1, in how well the chances order the classes.

    The mean is the sum over the classes of share × (1 - share) × (AUC - ½): 0 for no skill.
    """
    parts = np.zeros(len(y))
    for c, scores in enumerate(chances.T):
        member = y == c
        parts += (_below(np.sort(scores), scores) / len(y) - 0.5) * (member - member.mean())
    return parts


def _below(ordered: Floats, scores: Floats) -> Floats:
    """How many of `ordered` are under each score; a tie counts half."""
    ends = np.searchsorted(ordered, scores, "left") + np.searchsorted(ordered, scores, "right")
    return ends / 2


def _areas(y: Integers, chances: Floats) -> list[float]:
    present = np.unique(y)
    return [area_under_roc(y == c, chances[:, c]) for c in present if len(present) > 1]


def _shares(parts: Integers, wholes: Integers) -> list[float | None]:
    pairs = zip(parts.tolist(), wholes.tolist(), strict=True)
    return [part / whole if whole else None for part, whole in pairs]
