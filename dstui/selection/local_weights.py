"""Two ways to weigh the models by how they did on held-out rows with similar answers."""

from collections.abc import Iterable, Iterator
from itertools import chain

import numpy as np
from scipy.special import softmax

from dstui.arrays import Floats, Integers
from dstui.selection.calibration import Entries
from dstui.selection.newton import least_quadratic
from dstui.selection.patterns import Patterns

PRIOR_ROWS = 30
RIDGE = 0.04
LOCAL_PULL = 60.0
_MOST_CELLS = 250_000


class Nearby:
    """Sums over the entries, each weighed by e^−d, where d models answered it differently.

    `columns` are blocks of entries × anything. Rare patterns are dropped to fit in `most_cells`.
    """

    def __init__(self, entries: Entries, columns: Iterable[Floats], most_cells: int | None) -> None:
        patterns = Patterns(entries.answers)
        sums = np.hstack([patterns.total(block) for block in columns]) * entries.worth
        most = most_cells and max(1, most_cells // sums.shape[1])
        kept = np.sort(np.argsort(-patterns.sizes, kind="stable")[:most])
        self.everywhere = sums.sum(axis=0)
        self._patterns, self._sums = patterns.distinct[kept], sums[kept]

    def sums(self, answers: Integers) -> Iterator[tuple[slice, Floats]]:
        closeness = np.exp(-np.arange(answers.shape[1] + 1.0))
        for block, differing in Patterns(self._patterns).distances(answers):
            yield block, closeness[differing] @ self._sums


class LocalBlend:
    """The mean of calibrated probabilities, with the weights of least squared error nearby."""

    def __init__(
        self,
        entries: Entries,
        calibrated: Floats,
        most_cells: int | None = _MOST_CELLS,
        ridge: float = RIDGE,
    ) -> None:
        self._ridge = ridge
        errors = errors_of(calibrated, entries.y)
        rows = np.ones((len(errors), 1))
        columns = chain([rows], _products(errors), errors.transpose(1, 0, 2))
        self._nearby = Nearby(entries, columns, most_cells)

    def blend(self, answers: Integers, calibrated: Floats) -> tuple[Floats, Floats]:
        asked, (_, n, n_classes) = Patterns(answers), calibrated.shape
        weights, residuals = np.empty((len(asked), n)), np.empty((len(asked), n_classes))
        split, everywhere = 1 + n * (n + 1) // 2, self._nearby.everywhere
        prior = PRIOR_ROWS * everywhere[1:split] / everywhere[0]
        for block, sums in self._nearby.sums(asked.distinct):
            rows = sums[:, :1] + PRIOR_ROWS
            products = _symmetric((sums[:, 1:split] + prior) / rows, n)
            weights[block] = least_error_weights(products, self._ridge)
            errors = sums[:, split:].reshape(-1, n, n_classes)
            residuals[block] = -np.einsum("qa,qac->qc", weights[block], errors) / rows
        weights = weights[asked.of_row]
        blended = (np.einsum("ia,iac->ic", weights, calibrated) + residuals[asked.of_row]).clip(0)
        return blended / blended.sum(axis=1, keepdims=True), weights


class LocalPool:
    """A weighted sum of log probabilities, whose weights take one Newton step on nearby log loss.

    `weights` and `offsets` are the best for the whole history.
    """

    def __init__(self, entries: Entries, floor: float, weights: Floats, offsets: Floats) -> None:
        self._floor, self._weights, self._offsets = floor, weights, offsets
        logs = np.log(entries.probabilities + floor)
        shares = softmax(weights @ logs + offsets, axis=1)
        centred = logs - np.einsum("iac,ic->ia", logs, shares)[..., None]
        slopes = -centred[np.arange(len(logs)), :, entries.y]
        # The curvature is the mean of the expected and the seen squared slopes. They agree where
        # the pool is right; where it is sure and wrong, the first alone would let the step run off.
        roots = np.concatenate([centred * np.sqrt(shares[:, None]), slopes[..., None]], axis=2)
        self._nearby = Nearby(entries, chain([slopes], _products(roots / 2**0.5)), _MOST_CELLS)

    def blend(self, answers: Integers, probabilities: Floats) -> tuple[Floats, Floats]:
        asked, n = Patterns(answers), len(self._weights)
        weights = np.empty((len(asked), n))
        for block, sums in self._nearby.sums(asked.distinct):
            curvature = _symmetric(sums[:, n:], n) + LOCAL_PULL * np.eye(n)
            weights[block] = least_quadratic(curvature, curvature @ self._weights - sums[:, :n], n)
        scores = np.einsum("ia,iac->ic", weights[asked.of_row], np.log(probabilities + self._floor))
        say = weights + 1e-12  # where no model has any weight, all have an equal say
        say /= say.sum(axis=1, keepdims=True)
        return softmax(scores + self._offsets, axis=1), say[asked.of_row]


def errors_of(probabilities: Floats, y: Integers) -> Floats:
    errors = probabilities.copy()
    errors[np.arange(len(y)), :, y] -= 1
    return errors


def least_error_weights(products: Floats, ridge: float = RIDGE) -> Floats:
    """For each matrix G, the w ≥ 0 with sum 1 that minimises w'Gw, after a ridge.

    That is the direction of the w ≥ 0 that minimises w'Gw/2 − Σw.
    """
    n = products.shape[1]
    scale = np.einsum("qaa->q", products)[:, None, None] / n
    # A pool that is never wrong has G = 0, and gets equal weights.
    ridged = products / np.maximum(scale, 1e-12) + ridge * np.eye(n)
    weights = least_quadratic(ridged, np.ones((len(products), n)), n)
    return weights / weights.sum(axis=1, keepdims=True)


def _products(vectors: Floats) -> Iterator[Floats]:
    """Each entry's dot products of one model's vector with another's: an upper triangle, by row."""
    for a in range(vectors.shape[1]):
        yield np.einsum("ic,ibc->ib", vectors[:, a], vectors[:, a:])


def _symmetric(triangles: Floats, n: int) -> Floats:
    matrices, (a, b) = np.empty((len(triangles), n, n)), np.triu_indices(n)
    matrices[:, a, b] = matrices[:, b, a] = triangles
    return matrices
