"""A neural network with one hidden layer. scikit-learn's spends most of its time between steps."""

from typing import Any, Self

import numpy as np
from scipy.special import softmax

from dstui.arrays import Floats
from dstui.learners.numeric_classifier import NumericClassifier
from dstui.learners.seeding import seeded_generator

STEPS_PER_PASS = 5
MAX_BATCH = 256
_MOMENTUM, _MEMORY = 0.9, 0.99  # Adam's two decay rates


class Network(NumericClassifier):
    """Rectified units, trained by Adam (Kingma and Ba, 2015) with a step that shrinks to nothing.

    Parameters
    ----------
    hidden_layer_sizes : the hidden units.
    alpha : the penalty on squared weights, against the summed log loss of 200 rows.
    learning_rate_init : the first step's size.
    max_iter : the passes over the rows.
    random_state : a seed, a RandomState or None.
    """

    def __init__(
        self,
        *,
        hidden_layer_sizes: int = 50,
        alpha: float = 0.3,
        learning_rate_init: float = 0.02,
        max_iter: int = 80,
        random_state: int | np.random.RandomState | None = None,
    ):
        self.hidden_layer_sizes = hidden_layer_sizes
        self.alpha = alpha
        self.learning_rate_init = learning_rate_init
        self.max_iter = max_iter
        self.random_state = random_state

    def fit(self, X: Any, y: Any) -> Self:
        X, labels = self._checked_training_rows(X, y, dtype=np.float32)
        generator = seeded_generator(self.random_state)
        X = np.column_stack([X, np.ones(len(X), np.float32)])
        truth = np.eye(len(self.classes_), dtype=np.float32)[labels]
        # One flat array holds both layers, so that a step of Adam is a few operations.
        size = X.shape[1] * self.hidden_layer_sizes + (self.hidden_layer_sizes + 1) * truth.shape[1]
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
        self.hidden_, self.output_ = (layer.copy() for layer in layers)
        return self

    def predict_proba(self, X: Any) -> Floats:
        X = self._checked_rows(X, dtype=float)
        hidden = np.maximum(X @ self.hidden_[:-1] + self.hidden_[-1], 0)
        return np.asarray(softmax(hidden @ self.output_[:-1] + self.output_[-1], axis=1))

    def _layers(self, flat: Floats) -> tuple[Floats, Floats]:
        """Views of the two layers. The last row of each is its bias."""
        first, second = np.split(flat, [(self.n_features_in_ + 1) * self.hidden_layer_sizes])
        return first.reshape(-1, self.hidden_layer_sizes), second.reshape(-1, len(self.classes_))


def _backpropagate(
    X: Floats, truth: Floats, layers: tuple[Floats, Floats], slopes: tuple[Floats, Floats]
) -> None:
    """Write the gradient of the mean log loss into `slopes`. X's last column is all ones."""
    first, second = layers
    hidden = np.maximum(X @ first, 0)
    scores = second[:-1].T @ hidden.T + second[-1:].T  # classes × rows, which sums faster
    odds = np.exp(scores - scores.max(axis=0))
    errors = (odds / odds.sum(axis=0) - truth.T) / len(X)
    slopes[1][:-1], slopes[1][-1] = (errors @ hidden).T, errors.sum(axis=1)
    slopes[0][:] = X.T @ (errors.T @ second[:-1].T * (hidden > 0))
