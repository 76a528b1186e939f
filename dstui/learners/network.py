"""A small neural network. scikit-learn's spends most of its time between steps."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any, Self

import numpy as np
from scipy.special import softmax

from dstui.arrays import Floats
from dstui.learners.numeric_classifier import NumericClassifier, seeded_generator

STEPS_PER_PASS = 5
MAX_BATCH = 256
_MOMENTUM, _MEMORY = 0.9, 0.99  # Adam's two decay rates
# A dead unit's weights decay into denormal numbers, on which a processor is many times slower.
_NEGLIGIBLE, _STEPS_BETWEEN_SWEEPS = 1e-12, 50


class Network(NumericClassifier):
    """Rectified units, trained by Adam (Kingma and Ba, 2015) with a step that shrinks to nothing.

    Parameters
    ----------
    hidden_layer_sizes : the units in a hidden layer.
    n_layers : the hidden layers.
    alpha : the penalty on squared weights, against the summed log loss of 200 rows.
    learning_rate_init : the first step's size.
    max_iter : the passes over the rows.
    random_state : a seed, a RandomState or None.
    """

    inner_: Sequence[Floats] = ()  # the layers between the first and the last

    def __init__(
        self,
        *,
        hidden_layer_sizes: int = 50,
        n_layers: int = 1,
        alpha: float = 0.3,
        learning_rate_init: float = 0.02,
        max_iter: int = 80,
        random_state: int | np.random.RandomState | None = None,
    ):
        self.hidden_layer_sizes = hidden_layer_sizes
        self.n_layers = n_layers
        self.alpha = alpha
        self.learning_rate_init = learning_rate_init
        self.max_iter = max_iter
        self.random_state = random_state

    def fit(self, X: Any, y: Any) -> Self:
        X, labels = self._checked_training_rows(X, y, dtype=np.float32)
        generator = seeded_generator(self.random_state)
        X = np.column_stack([X, np.ones(len(X), np.float32)])
        truth = np.eye(len(self.classes_), dtype=np.float32)[labels]
        # One flat array holds all layers, so that a step of Adam is a few operations.
        size = sum(rows * columns for rows, columns in self._shapes)
        weights, gradient, mean, square, penalty = np.zeros((5, size), np.float32)
        layers, slopes = self._layers(weights), self._layers(gradient)
        for layer, penalised in zip(layers, self._layers(penalty), strict=True):
            layer[:-1] = generator.normal(0, sum(layer.shape) ** -0.5, layer[:-1].shape)
            penalised[:-1] = self.alpha / 200
        n_batches = min(len(X), max(STEPS_PER_PASS, len(X) // MAX_BATCH))
        step, n_steps = 0, n_batches * self.max_iter
        for _ in range(self.max_iter):
            for rows in np.array_split(generator.permutation(len(X)), n_batches):
                _backpropagate(X[rows], truth[rows], layers, slopes)
                gradient += penalty * weights
                mean += (1 - _MOMENTUM) * (gradient - mean)
                square += (1 - _MEMORY) * (gradient**2 + 1e-16 - square)
                rate = self.learning_rate_init * (1 - step / n_steps)
                step += 1
                rate *= (1 - _MEMORY**step) ** 0.5 / (1 - _MOMENTUM**step)
                weights -= rate * mean / np.sqrt(square)
                if step % _STEPS_BETWEEN_SWEEPS == 0:
                    for part in (weights, mean):
                        part[np.abs(part) < _NEGLIGIBLE] = 0
        self.hidden_, *self.inner_, self.output_ = (layer.copy() for layer in layers)
        return self

    def predict_proba(self, X: Any) -> Floats:
        X = self._checked_rows(X, dtype=float)
        for layer in (self.hidden_, *self.inner_):
            X = np.maximum(X @ layer[:-1] + layer[-1], 0)
        return np.asarray(softmax(X @ self.output_[:-1] + self.output_[-1], axis=1))

    @property
    def _shapes(self) -> list[tuple[int, int]]:
        """The last row of each layer is its bias."""
        widths = self.n_features_in_, *[self.hidden_layer_sizes] * self.n_layers, len(self.classes_)
        return [(before + 1, after) for before, after in pairwise(widths)]

    def _layers(self, flat: Floats) -> list[Floats]:
        parts = np.split(flat, np.prod(self._shapes, axis=1).cumsum()[:-1])
        return [part.reshape(shape) for part, shape in zip(parts, self._shapes, strict=True)]


def _backpropagate(
    X: Floats, truth: Floats, layers: Sequence[Floats], slopes: Sequence[Floats]
) -> None:
    """Write the gradient of the mean log loss into `slopes`. X's last column is all ones."""
    first, *inner, last = layers
    hidden = [np.maximum(X @ first, 0)]
    for layer in inner:
        hidden.append(np.maximum(hidden[-1] @ layer[:-1] + layer[-1], 0))
    scores = last[:-1].T @ hidden[-1].T + last[-1:].T  # classes × rows, which sums faster
    odds = np.exp(scores - scores.max(axis=0))
    errors = (odds / odds.sum(axis=0) - truth.T) / len(X)
    slopes[-1][:-1], slopes[-1][-1] = (errors @ hidden[-1]).T, errors.sum(axis=1)
    errors = errors.T @ last[:-1].T * (hidden[-1] > 0)
    for i in range(len(inner), 0, -1):
        slopes[i][:-1], slopes[i][-1] = hidden[i - 1].T @ errors, errors.sum(axis=0)
        errors = errors @ layers[i][:-1].T * (hidden[i - 1] > 0)
    slopes[0][:] = X.T @ errors
