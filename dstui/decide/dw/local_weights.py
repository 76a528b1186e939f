"""Two ways to weigh the models by how they did on held-out rows with similar answers."""

from collections.abc import Iterable, Iterator
from itertools import chain

import numpy as np
from scipy.special import softmax

from dstui.arrays import Floats, Integers
from dstui.decide.calibration import Entries
from dstui.decide.newton import least_quadratic
from dstui.decide.recipe import Recipe
from dstui.selection.patterns import Patterns
from dstui.stored import stored

_CELLS_AT_ONCE = 500_000


@stored
class Nearby:
    """Sums over the entries, each weighed by e^−d, where d models answered it differently."""

    patterns: Integers
    by_pattern: Floats
    everywhere: Floats

    @classmethod
    def learn(
        cls, entries: Entries, columns: Iterable[Floats], width: int, most_cells: int | None
    ) -> "Nearby":
        """`columns` are blocks of entries × anything. Rare patterns give way to `most_cells`."""
        patterns, most = Patterns(entries.answers), most_cells and max(1, most_cells // width)
        kept = np.sort(np.argsort(-patterns.sizes, kind="stable")[:most])
        totals = (patterns.total(block) * entries.worth for block in columns)
        by_pattern, everywhere = zip(*((t[kept], t.sum(axis=0)) for t in totals), strict=True)
        return cls(patterns.distinct[kept], np.hstack(by_pattern), np.hstack(everywhere))

    def sums(self, answers: Integers) -> Iterator[tuple[slice, Floats]]:
        n = answers.shape[1]
        closeness, most = np.exp(-np.arange(n + 1.0)), max(1, _CELLS_AT_ONCE // n**2)
        for block, differing in Patterns(self.patterns).distances(answers, most):
            yield block, closeness[differing] @ self.by_pattern


@stored
class LocalBlend:
    """The mean of calibrated probabilities, with the weights of least squared error nearby."""

    nearby: Nearby
    prior_rows: float
    ridge: float

    @classmethod
    def learn(cls, entries: Entries, calibrated: Floats, recipe: Recipe) -> "LocalBlend":
        errors, (rows, n, n_classes) = errors_of(calibrated, entries.y), calibrated.shape
        columns = chain([np.ones((rows, 1))], _products(errors), errors.transpose(1, 0, 2))
        width = 1 + n * (n + 1) // 2 + n * n_classes
        nearby = Nearby.learn(entries, columns, width, recipe.most_nearby_cells)
        return cls(nearby, recipe.prior_rows, recipe.ridge)

    def blend(self, answers: Integers, calibrated: Floats) -> tuple[Floats, Floats]:
        asked, (_, n, n_classes) = Patterns(answers), calibrated.shape
        weights, residuals = np.empty((len(asked), n)), np.empty((len(asked), n_classes))
        split, everywhere = 1 + n * (n + 1) // 2, self.nearby.everywhere
        prior = self.prior_rows * everywhere[1:split] / everywhere[0]
        for block, sums in self.nearby.sums(asked.distinct):
            rows = sums[:, :1] + self.prior_rows
            products = _symmetric((sums[:, 1:split] + prior) / rows, n)
            weights[block] = least_error_weights(products, self.ridge)
            errors = sums[:, split:].reshape(-1, n, n_classes)
            residuals[block] = -np.einsum("qa,qac->qc", weights[block], errors) / rows
        weights = weights[asked.of_row]
        blended = (np.einsum("ia,iac->ic", weights, calibrated) + residuals[asked.of_row]).clip(0)
        return blended / blended.sum(axis=1, keepdims=True), weights


@stored
class LocalPool:
    """A weighted sum of log probabilities, whose weights take one Newton step on nearby log loss.

    `weights` and `offsets` are the best for the whole history.
    """

    nearby: Nearby
    floor: float
    weights: Floats
    offsets: Floats
    pull: float

    @classmethod
    def learn(
        cls, entries: Entries, floor: float, weights: Floats, offsets: Floats, recipe: Recipe
    ) -> "LocalPool":
        logs, n = np.log(entries.probabilities + floor), len(weights)
        shares = softmax(weights @ logs + offsets, axis=1)
        centred = logs - np.einsum("iac,ic->ia", logs, shares)[..., None]
        slopes = -centred[np.arange(len(logs)), :, entries.y]
        # The curvature is the mean of the expected and the seen squared slopes. They agree where
        # the pool is right; where it is sure and wrong, the first alone would let the step run off.
        roots = np.concatenate([centred * np.sqrt(shares[:, None]), slopes[..., None]], axis=2)
        columns, width = chain([slopes], _products(roots / 2**0.5)), n + n * (n + 1) // 2
        nearby = Nearby.learn(entries, columns, width, recipe.most_nearby_cells)
        return cls(nearby, floor, weights, offsets, recipe.local_pull)

    def blend(self, answers: Integers, probabilities: Floats) -> tuple[Floats, Floats]:
        asked, n = Patterns(answers), len(self.weights)
        weights = np.empty((len(asked), n))
        for block, sums in self.nearby.sums(asked.distinct):
            curvature = _symmetric(sums[:, n:], n) + self.pull * np.eye(n)
            weights[block] = least_quadratic(curvature, curvature @ self.weights - sums[:, :n], n)
        scores = np.einsum("ia,iac->ic", weights[asked.of_row], np.log(probabilities + self.floor))
        say = weights + 1e-12  # where no model has any weight, all have an equal say
        say /= say.sum(axis=1, keepdims=True)
        return softmax(scores + self.offsets, axis=1), say[asked.of_row]


def errors_of(probabilities: Floats, y: Integers) -> Floats:
    errors = probabilities.copy()
    errors[np.arange(len(y)), :, y] -= 1
    return errors


def least_error_weights(products: Floats, ridge: float) -> Floats:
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
