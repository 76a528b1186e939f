"""What a model's label and its stated confidence, on any scale, say of each class. Ours.

It is one multinomial regression. The confidence counts by its rank, through a broken line that all
labels share. Each label may bend that line, and has its own confusions, as far as its rows show.
Declining is one more label.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from scipy.special import softmax

from dstui.arrays import Floats, Integers
from dstui.learners.logistic_fit import most_likely

_LEVELS = 50
_BENDS = 5
# The precisions of the Gaussian priors, in units of log odds.
_FREE_PULL, _BEND_PULL, _LABEL_PULL, _CONFUSION_PULL = 0.02, 0.5, 2.0, 0.5
_MOST_STEPS = 200
_TERMS = _BENDS + 3


@dataclass(frozen=True, eq=False)
class ConfidenceScale:
    """Cuts confidences into levels of about equal rows. `ranks` has each level's, from 0 to 1."""

    values: Floats
    ranks: Floats

    @classmethod
    def of(cls, confidences: Floats) -> "ConfidenceScale":
        known = np.sort(confidences[~np.isnan(confidences)])
        values = np.unique(np.quantile(known, np.linspace(0, 1, _LEVELS), method="nearest"))
        below = known.searchsorted(values, "left") + known.searchsorted(values, "right")
        return cls(values, below / 2 / len(known))

    def levels(self, confidences: Floats) -> Integers:
        """The nearest level. One past the last stands for no confidence."""
        nearest = ((self.values[1:] + self.values[:-1]) / 2).searchsorted(confidences)
        return np.where(np.isnan(confidences), len(self.values), nearest)

    def terms(self) -> Floats:
        """Levels × terms: a constant, the rank, whether there is none, and the line's pieces."""
        pieces = (self.ranks[:, None] * _BENDS - np.arange(_BENDS)).clip(0, 1)
        known = np.c_[self.ranks * 2, np.zeros(len(pieces)), pieces]
        absent = np.eye(1, _TERMS - 1, 1)
        return np.c_[np.ones(len(pieces) + 1), np.r_[known - known.mean(axis=0), absent]]


@dataclass(frozen=True, eq=False)
class StatedConfidence:
    """Answers are positions of classes, and -1 where the model declined."""

    scale: ConfidenceScale
    weights: Floats
    n_classes: int

    @classmethod
    def fitted(
        cls,
        scale: ConfidenceScale,
        answers: Integers,
        confidences: Floats,
        y: Integers,
        n_classes: int,
    ) -> "StatedConfidence":
        # Rows with the same label and level are one cell, so that the fit's time is bounded.
        cells, of_row = np.unique(_cells(scale, answers, confidences), return_inverse=True)
        counts = np.bincount(of_row * n_classes + y, minlength=len(cells) * n_classes)
        design, options = _Design(scale, cells, n_classes), {"maxiter": _MOST_STEPS, "ftol": 1e-7}
        counted = counts.reshape(-1, n_classes).astype(float)
        weights, _ = most_likely(design.scores, design.slope, counted, design.pulls(), options)
        return cls(scale, weights.round(4), n_classes)

    def chances(self, answers: Integers, confidences: Floats) -> Floats:
        return self._by_cell[_cells(self.scale, answers, confidences)]

    @cached_property
    def _by_cell(self) -> Floats:
        cells = np.arange((self.n_classes + 1) * (len(self.scale.values) + 1))
        scores = _Design(self.scale, cells, self.n_classes).scores(self.weights)
        return np.asarray(softmax(scores, axis=1), np.float32)

    def to_dict(self) -> dict[str, Any]:
        return {
            "values": self.scale.values.tolist(),
            "ranks": self.scale.ranks.tolist(),
            "weights": self.weights.tolist(),
            "n_classes": self.n_classes,
        }

    @classmethod
    def from_dict(cls, saved: Mapping[str, Any]) -> "StatedConfidence":
        values, ranks, weights = (np.array(saved[k], float) for k in ("values", "ranks", "weights"))
        return cls(ConfidenceScale(values, ranks), weights, int(saved["n_classes"]))


def _cells(scale: ConfidenceScale, answers: Integers, confidences: Floats) -> Integers:
    return (answers.astype(int) + 1) * (len(scale.values) + 1) + scale.levels(confidences)


class _Design:
    """The weights are, in order: each class's offset, the shared line, each label's own line, and
    each label's lean to each class, as an offset and a slope. Label 0 is declining."""

    def __init__(self, scale: ConfidenceScale, cells: Integers, n_classes: int) -> None:
        self._labels, levels = np.divmod(cells, len(scale.values) + 1)
        self._terms, self._n = scale.terms()[levels], n_classes
        self._own = self._labels[:, None] == np.arange(1, n_classes + 1)
        self._present, self._starts = np.unique(self._labels, return_index=True)
        self._ends = np.cumsum([n_classes, _TERMS, (n_classes + 1) * _TERMS])

    def pulls(self) -> Floats:
        n = self._n
        shared = np.r_[_FREE_PULL, _FREE_PULL, np.full(_TERMS - 2, _BEND_PULL)]
        own, leans = (n + 1) * _TERMS, (n + 1) * 2 * n
        return np.r_[[_BEND_PULL] * n, shared, [_LABEL_PULL] * own, [_CONFUSION_PULL] * leans]

    def scores(self, weights: Floats) -> Floats:
        offsets, shared, own, leans = np.split(weights, self._ends)
        line = ((shared + own.reshape(-1, _TERMS)[self._labels]) * self._terms).sum(axis=1)
        leans = leans.reshape(-1, 2, self._n)[self._labels]
        scores = offsets + leans[:, 0] + leans[:, 1] * self._terms[:, 1:2]
        return np.asarray(scores + self._own * line[:, None])

    def slope(self, errors: Floats) -> Floats:
        """The gradient by the weights, from that by the scores."""
        of_line = (errors * self._own).sum(axis=1, keepdims=True) * self._terms
        leans = self._by_label(np.c_[errors, errors * self._terms[:, 1:2]])
        return np.r_[errors.sum(axis=0), of_line.sum(axis=0), self._by_label(of_line), leans]

    def _by_label(self, values: Floats) -> Floats:
        sums = np.zeros((self._n + 1, values.shape[1]))
        sums[self._present] = np.add.reduceat(values, self._starts)
        return sums.ravel()
