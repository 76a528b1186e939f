"""Votes among models."""

from typing import Any

import numpy as np

from dstui.arrays import Floats, Integers, Mask


def tally(answers: Integers, n_classes: int, weights: Any = 1) -> Any:
    """The weight behind each class: rows × classes, from answers that are rows × models."""
    width = n_classes + 1  # a model that declines backs a spare class
    cells = np.arange(len(answers))[:, None] * width + answers % width
    summed = np.bincount(
        cells.ravel(), np.broadcast_to(weights, answers.shape).ravel(), len(answers) * width
    )
    kind = float if np.asarray(weights).dtype.kind == "f" else np.int64
    return summed.astype(kind).reshape(len(answers), width)[:, :-1]


def vote(answers: Integers, voters: Mask, totals: Any, n_classes: int) -> Integers:
    """The class that most of the voters say.

    Merz leaves a tied vote open. Ours goes to the class whose backers have the higher total in
    the performance matrix, then to the first class.
    """
    votes = tally(answers, n_classes, voters)
    backing = tally(answers, n_classes, voters * totals)
    return np.where(votes == votes.max(axis=1, keepdims=True), backing, -1).argmax(axis=1)


def majority(answers: Integers, totals: Any, n_classes: int) -> Integers:
    """SAM's class for each row."""
    return vote(answers, np.ones(answers.shape, dtype=bool), totals, n_classes)


def of_answers(shares: Floats, answers: Integers) -> Floats:
    """For each model, the share (rows × classes) of the class that it says; 0 if it declines."""
    return np.take_along_axis(np.pad(shares, [(0, 0), (0, 1)]), answers, axis=1)


def named(classes: Any, answers: Integers, declined: Any = None) -> Any:
    """The labels of models' answers."""
    labels = np.asarray(classes)
    return (np.append(labels.astype(object), declined) if (answers < 0).any() else labels)[answers]


def best(counts: Integers) -> Mask:
    """The models tied for the highest count."""
    return np.asarray(counts == counts.max(axis=-1, keepdims=True))
