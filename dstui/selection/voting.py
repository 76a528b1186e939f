"""Votes among models."""

from typing import Any

import numpy as np

from dstui.arrays import Floats, Integers, Mask

_TIE_BREAK = 1e-9


def tally(answers: Integers, n_classes: int, weights: Any = 1) -> Any:
    """The weight behind each class: rows × classes, from answers that are rows × models."""
    cells = np.arange(len(answers))[:, None] * n_classes + answers
    summed = np.bincount(
        cells.ravel(), np.broadcast_to(weights, answers.shape).ravel(), len(answers) * n_classes
    )
    kind = float if np.asarray(weights).dtype.kind == "f" else np.int64
    return summed.astype(kind).reshape(len(answers), n_classes)


def vote(answers: Integers, voters: Mask, totals: Integers, n_classes: int) -> Floats:
    """The voters' shares for each class, with the winner's raised by a tiny amount.

    Merz leaves a tied vote open. Ours goes to the class whose backers have the higher total in
    the performance matrix, then to the first class.
    """
    votes = tally(answers, n_classes, voters)
    backing = tally(answers, n_classes, voters * totals)
    winners = np.where(votes == votes.max(axis=1, keepdims=True), backing, -1).argmax(axis=1)
    shares = votes / votes.sum(axis=1, keepdims=True)
    shares[np.arange(len(shares)), winners] += _TIE_BREAK
    return shares / (1 + _TIE_BREAK)


def majority(answers: Integers, totals: Integers, n_classes: int) -> Integers:
    """SAM's class for each row."""
    return vote(answers, np.ones(answers.shape, dtype=bool), totals, n_classes).argmax(axis=1)


def best(counts: Integers) -> Mask:
    """The models tied for the highest count."""
    return np.asarray(counts == counts.max(axis=-1, keepdims=True))
