"""Logistic regression by Newton's method, which on a few columns takes only a few steps.

Scores and chances are rows × classes, but two classes need only the second one's column.
"""

import numpy as np

from dstui.arrays import Floats, Integers
from dstui.learners.logistic import Logistic

MOST_WEIGHTS = 130  # a step takes their square, so with more the general solver is faster
MOST_STEPS = 40
SETTLED = 0.5  # a step that promises less of the summed log loss is the last


def truth_of(y: Integers) -> Floats:
    classes = int(y.max()) + 1
    return (np.arange(int(classes == 2), classes)[:, None] == y).T.astype(float)


def chances_of(scores: Floats) -> Floats:
    if scores.shape[1] == 1:
        return 1 / (1 + np.exp(np.minimum(-scores, 700)))
    odds = np.exp(scores.clip(-300, 300))
    return np.asarray(odds / (odds @ np.ones(odds.shape[1]))[:, None])


def regressed(known: Floats, y: Integers, new: Floats) -> Floats:
    """The new rows' chances, as `Logistic` gives them."""
    truth = truth_of(y)
    free, width = truth.shape[1], known.shape[1] + 1
    if free * width > MOST_WEIGHTS:
        return Logistic().fit(known, y).predict_proba(new)[:, -free:]
    inputs = np.ones((width, len(y)))
    inputs[:-1] = known.T
    ridge = np.ones((free, width))
    ridge[:, -1] = 1e-6  # intercepts are free, but for a shift of them all, which changes nothing

    def loss(weights: Floats) -> tuple[float, Floats]:
        chances = chances_of(np.dot(weights, inputs).T)
        right = 1 - np.abs(truth - chances) if free == 1 else (chances * truth).sum(axis=1)
        return (ridge * weights**2).sum() / 2 - np.log(right + 1e-300).sum(), chances

    weights, counts = np.zeros((free, width)), np.bincount(y)
    weights[:, -1] = np.log(counts / counts[0])[-free:]
    value, chances = loss(weights)
    for _ in range(MOST_STEPS):
        slope = (inputs @ (truth - chances)).T - ridge * weights
        curvature = _curvature(inputs, chances) + np.diag(ridge.ravel())
        step = np.linalg.solve(curvature, slope.ravel()).reshape(free, width)
        if np.vdot(step, slope) < 2 * SETTLED:
            weights += step
            break
        while (tried := loss(weights + step))[0] > value:
            step /= 2
        weights, (value, chances) = weights + step, tried
    return chances_of(new @ weights[:, :-1].T + weights[:, -1])


def _curvature(inputs: Floats, chances: Floats) -> Floats:
    """The log loss's second derivatives, class by class. `inputs` is columns × rows."""
    free, width = chances.shape[1], len(inputs)
    if free == 1:
        scaled = inputs * np.sqrt(chances * (1 - chances)).T
        return scaled @ scaled.T
    scaled = (np.ascontiguousarray(chances.T)[:, None] * inputs).reshape(free * width, -1)
    curvature = -(scaled @ scaled.T).reshape(free, width, free, width)
    curvature[range(free), :, range(free)] += (scaled @ inputs.T).reshape(free, width, width)
    return curvature.reshape(free * width, -1)
