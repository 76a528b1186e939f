"""A mixture model for each class, in the place of AUTOCLASS (Cheeseman and others, 1988)."""

from collections.abc import Sequence
from typing import Any, NamedTuple, Self

import numpy as np
from scipy.sparse import csr_array

from dstui.arguments import whole_number
from dstui.arrays import Floats
from dstui.learners.coded_classifier import CodedClassifier, chunks, indicators
from dstui.learners.numeric_classifier import seeded_generator

ROWS_PER_COMPONENT = 10
MAX_STEPS = 50
MIN_GAIN = 1e-3  # in log likelihood, for each row
PRIOR_VARIANCE = 0.25  # as a share of the column's
SHARPNESSES = 0.5 ** np.arange(0, 6, 0.5)
EVEN_SHARE = 0.01


class Rows(NamedTuple):
    numbers: Floats  # standardised, with 0 for a gap
    known: Floats  # 0 for a gap, else 1
    cells: csr_array  # indicators of the nominal values


class Components(NamedTuple):
    log_weights: Floats
    means: Floats
    variances: Floats
    log_cell_shares: Floats


class ClassMixtureClassifier(CodedClassifier):
    """Bayes' rule over one mixture a class, fitted by EM (Dempster, Laird and Rubin, 1977).

    Within a component the columns are independent, as in AUTOCLASS's basic model: Gaussian if
    numeric, categorical if nominal. A nominal gap is one more value; a numeric gap is left
    out of its row's likelihood.

    Parameters
    ----------
    n_components : the most components in a class. A class gets one for every ten rows.
    nominal : the positions of the nominal columns.
    random_state : a seed, a RandomState or None.
    """

    def __init__(
        self,
        *,
        n_components: int = 3,
        nominal: Sequence[int] = (),
        random_state: int | np.random.RandomState | None = None,
    ):
        self.n_components = n_components
        self.nominal = nominal
        self.random_state = random_state

    def fit(self, X: Any, y: Any) -> Self:
        whole_number("n_components", self.n_components, 1)
        generator = seeded_generator(self.random_state)
        X, labels = self._training_rows(X, y, n_bins=1)
        self._learn_columns(X)
        mixtures = [
            self._mixture(self._rows(X[labels == label]), generator)
            for label in range(len(self.classes_))
        ]
        sizes = [len(mixture.means) for mixture in mixtures]
        self.component_starts_ = np.cumsum([0, *sizes[:-1]])
        weights, self.means_, self.variances_, self.log_cell_shares_ = (
            np.concatenate(part) for part in zip(*mixtures, strict=True)
        )
        self.log_weights_ = weights + np.log(np.bincount(labels) / len(labels)).repeat(sizes)
        # Related columns count their evidence twice. Flatten the odds as far as log loss gains.
        scores, truth = self._class_scores(X), (np.arange(len(labels)), labels)
        self.sharpness_ = float(
            max(SHARPNESSES, key=lambda value: np.log(_shares(scores * value)[truth]).sum())
        )
        return self

    def predict_proba(self, X: Any) -> Floats:
        return _shares(self._class_scores(self._new_rows(X)) * self.sharpness_)

    def _learn_columns(self, X: Floats) -> None:
        numbers = np.ma.masked_invalid(X[:, ~self.nominal_])
        self.centres_ = np.ma.filled(numbers.mean(axis=0), 0.0)
        spreads = np.ma.filled(numbers.std(axis=0), 0.0)
        # A constant column says nothing: an infinite spread marks it.
        self.spreads_ = np.where(spreads > 1e-12 * np.abs(self.centres_), spreads, np.inf)
        self.cell_prior_ = self._rows(X).cells.sum(axis=0) / len(X)

    def _rows(self, X: Floats) -> Rows:
        numbers = X[:, ~self.nominal_]
        known = ~np.isnan(numbers) & np.isfinite(self.spreads_)
        limit = 1e3 * self.spreads_
        scaled = np.where(known, (numbers - self.centres_).clip(-limit, limit) / self.spreads_, 0)
        cells = indicators(self._cells(X)[:, self.nominal_], len(self.levels_))
        return Rows(scaled, known.astype(float), cells)

    def _mixture(self, rows: Rows, generator: np.random.Generator) -> Components:
        """Expectation maximisation, with each component started from one random row."""
        n_rows = len(rows.numbers)
        size = max(1, min(self.n_components, n_rows // ROWS_PER_COMPONENT))
        memberships = np.zeros((n_rows, size))
        memberships[generator.choice(n_rows, size, replace=False), np.arange(size)] = 1
        centre = rows.numbers.sum(axis=0) / np.maximum(rows.known.sum(axis=0), 1)
        previous = -np.inf
        for _ in range(MAX_STEPS):
            joint = _log_joint(rows, self._components(rows, memberships, centre))
            likelihoods = np.logaddexp.reduce(joint, axis=1, keepdims=True)
            memberships = np.exp(joint - likelihoods)
            if abs(likelihoods.mean() - previous) < MIN_GAIN:
                break
            previous = likelihoods.mean()
        return self._components(rows, memberships, centre)

    def _components(self, rows: Rows, memberships: Floats, centre: Floats) -> Components:
        """The M step. Each component holds one more row, of the prior, so none can collapse."""
        sizes = memberships.sum(axis=0) + 1
        known = memberships.T @ rows.known + 1
        means = (memberships.T @ rows.numbers + centre) / known
        squares = (memberships.T @ rows.numbers**2 + centre**2 + PRIOR_VARIANCE) / known
        cell_shares = ((rows.cells.T @ memberships).T + self.cell_prior_) / sizes[:, None]
        cell_shares[:, self.cell_prior_ == 0] = 1  # a cell that no row was in is no evidence
        variances = squares - means**2
        return Components(np.log(sizes / sizes.sum()), means, variances, np.log(cell_shares))

    def _class_scores(self, X: Floats) -> Floats:
        """Rows × classes: the log of the joint density, but for a constant in each row."""
        parts = Components(self.log_weights_, self.means_, self.variances_, self.log_cell_shares_)
        joints = (
            _log_joint(self._rows(chunk), parts)
            for chunk in chunks(X, X.shape[1] + len(self.means_))
        )
        return np.vstack(
            [np.logaddexp.reduceat(joint, self.component_starts_, axis=1) for joint in joints]
        )


def _log_joint(rows: Rows, components: Components) -> Floats:
    """Rows × components: the log of weight × density, with the square multiplied out."""
    log_weights, means, variances, log_cell_shares = components
    deviance = (
        rows.numbers**2 @ (1 / variances).T
        - 2 * rows.numbers @ (means / variances).T
        + rows.known @ (means**2 / variances + np.log(variances)).T
    )
    return log_weights - deviance / 2 + rows.cells @ log_cell_shares.T


def _shares(scores: Floats) -> Floats:
    odds = np.exp(scores - scores.max(axis=1, keepdims=True))
    return (1 - EVEN_SHARE) * odds / odds.sum(axis=1, keepdims=True) + EVEN_SHARE / odds.shape[1]
