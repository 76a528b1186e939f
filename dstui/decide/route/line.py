"""One logistic regression on columns and on models' answers.

Its trust in a model is shared by all classes, and bends with the model's confidence and with the
columns. What each answer says of each other class is learned too, but held back more.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse

from dstui.arrays import Floats, Integers
from dstui.decide.route.sources import RouteInputs
from dstui.stored import storable

MOST_VALUES = 24
TRUST_KNOTS = 8
MIX_UP_KNOTS = 4
BEND = 0.7
FLOOR = 1e-3
# The precision of a Gaussian prior on each kind of weight.
PULL_ON_COLUMNS = 1.5
PULL_ON_MIX_UPS = 1.2
PULL_ON_TRUST = 1.0
PULL_ON_LOCAL_TRUST = 12.0
PULL_ON_POWERS = 4.0
PULL_ON_OFFSETS = 0.05
MOST_STEPS = 16
SETTLED = 0.02
"""A gain in log likelihood that is not worth another step."""


@storable
@dataclass(frozen=True, eq=False)
class ColumnTerms:
    """A column as numbers: a flag for each of its `values`, or broken lines through `knots`."""

    column: int
    values: Floats
    knots: Floats
    heights: Floats
    flags_gaps: bool

    @classmethod
    def of(cls, column: int, cells: Floats, is_nominal: bool) -> "ColumnTerms":
        known, nothing = cells[~np.isnan(cells)], np.empty(0)
        values, counts = np.unique(known, return_counts=True)
        has_gaps = len(known) < len(cells)
        if is_nominal or len(values) <= 2:
            common = values[np.argsort(-counts, kind="stable")[:MOST_VALUES]]
            return cls(column, common, nothing, nothing, has_gaps)
        knots = np.unique(np.quantile(known, [0.005, 0.1, 0.3, 0.5, 0.7, 0.9, 0.995]))
        knots = knots if len(knots) > 1 else values[[0, -1]]
        within = known.clip(knots[0], knots[-1])
        reach = knots[-1] - knots[0]  # squares of huge numbers would overflow
        line = (knots - within.mean()) / reach / (within / reach).std()
        bends = BEND * np.eye(len(knots))[1:-1]
        return cls(column, nothing, knots, np.vstack([line, bends]), has_gaps)

    def numbers(self, inputs: RouteInputs) -> Floats:
        cells = inputs.values[:, self.column]
        lines = [np.nan_to_num(np.interp(cells, self.knots, own)) for own in self.heights]
        gaps = [np.isnan(cells)] * self.flags_gaps
        return np.column_stack([cells[:, None] == self.values, *lines, *gaps]).astype(np.float32)


@storable
@dataclass(frozen=True, eq=False)
class ModelTerms:
    """A model's confidence counts by its rank, through broken lines with so many knots.

    Its chances count as log(chance + `floor`).
    """

    model: int
    confidences: Floats
    ranks: Floats
    trust_knots: int
    mix_up_knots: int
    floor: float

    @classmethod
    def of(cls, model: int, inputs: RouteInputs) -> "ModelTerms":
        given = inputs.confidence(model)[inputs.answers[:, model] >= 0]
        shares = np.linspace(0, 1, 41)
        marks = np.quantile(given, shares) if len(given) else np.zeros(len(shares))
        confidences, same = np.unique(marks, return_inverse=True)
        ranks = np.bincount(same, shares) / np.bincount(same)
        return cls(model, confidences, ranks, TRUST_KNOTS, MIX_UP_KNOTS, FLOOR)

    def numbers(self, inputs: RouteInputs) -> "AnswerTerms":
        n, _, n_classes = inputs.chances.shape
        answers = inputs.answers[:, self.model].astype(np.intp).clip(-1)
        rank = np.interp(inputs.confidence(self.model), self.confidences, self.ranks)
        rank = np.where(answers >= 0, rank, 0.5)
        logs = np.log(inputs.chances[:, self.model] + self.floor)
        logs = np.where(answers[:, None] >= 0, logs - logs.mean(axis=1, keepdims=True), 0)
        hats = _hats(rank, self.mix_up_knots)
        rows, places = hats.nonzero()
        by_answer = sparse.csr_array(
            (hats[rows, places], (rows, (answers[rows] + 1) * hats.shape[1] + places)),
            (n, (n_classes + 1) * hats.shape[1]),
        )
        return AnswerTerms(
            answers, rank, _hats(rank, self.trust_knots), by_answer, logs.astype(np.float32)
        )


def _hats(rank: Floats, n_knots: int) -> Floats:
    """A level, and how near the rank is to each knot."""
    near = 1 - np.abs(rank[:, None] * (n_knots - 1) - np.arange(n_knots))
    return np.column_stack([np.ones(len(rank)), near.clip(0)]).astype(np.float32)


@dataclass(frozen=True, eq=False)
class AnswerTerms:
    """What one model said of some rows. `by_answer` is sparse, with hats for each answer."""

    answers: Integers
    rank: Floats
    hats: Floats
    by_answer: Any
    logs: Floats

    def rows(self, which: Integers) -> "AnswerTerms":
        return AnswerTerms(*(part[which] for part in vars(self).values()))


class Design:
    """The linear map from all the weights, as one vector, to rows × classes of scores."""

    def __init__(
        self, columns: list[Floats], said: list[AnswerTerms], n: int, n_classes: int
    ) -> None:
        self._shape, m = (n, n_classes), len(said)
        self._plain = np.hstack([np.ones((n, 1), np.float32), *columns])
        # Of two classes, only the second needs a score.
        self._scored = slice(int(n_classes == 2), None)
        width, scored = self._plain.shape[1], n_classes - (n_classes == 2)
        pulls = [np.full((width, scored), PULL_ON_COLUMNS)]
        pulls[0][0] = PULL_ON_OFFSETS
        if said:
            answers = np.column_stack([own.answers for own in said])
            self._answered = (answers >= 0).T
            self._at = answers.T.clip(0) + np.arange(n) * n_classes
            self._hats = np.stack([own.hats for own in said])
            self._logs = np.stack([own.logs.ravel() for own in said])
            self._mix_ups = sparse.hstack([own.by_answer for own in said], "csr")
            self._mix_ups_turned = self._mix_ups.T
            pulls += [
                np.full((self._mix_ups.shape[1], scored), PULL_ON_MIX_UPS),
                np.full((m, self._hats.shape[2], 1), PULL_ON_TRUST),
                np.full((m, width - 1), PULL_ON_LOCAL_TRUST),
                np.full(m, PULL_ON_POWERS),
            ]
        self.pull = np.concatenate([own.ravel() for own in pulls])
        ends = np.cumsum([own.size for own in pulls])
        self._parts = [
            (slice(end - own.size, end), own.shape) for end, own in zip(ends, pulls, strict=True)
        ]

    def scores(self, weights: Floats) -> Floats:
        plain, *of_models = (weights[part].reshape(shape) for part, shape in self._parts)
        scores = np.zeros(self._shape, weights.dtype)
        scores[:, self._scored] = self._plain @ plain
        if of_models:
            mix_ups, trust, local_trust, powers = of_models
            scores[:, self._scored] += self._mix_ups @ mix_ups
            flat = scores.ravel()
            flat += powers @ self._logs
            trusted = (self._hats @ trust)[..., 0] + local_trust @ self._plain[:, 1:].T
            for at, own in zip(self._at, trusted * self._answered, strict=True):
                flat[at] += own
        return scores

    def slope(self, errors: Floats, power: int = 1) -> Floats:
        """The transposed map. With a `power` of 2, that of the map's squared entries."""

        def raised(entries: Any) -> Any:
            return entries if power == 1 else entries * entries

        plain, scored = raised(self._plain), errors[:, self._scored]
        parts = [plain.T @ scored]
        if len(self._parts) > 1:
            of_answers = errors.ravel()[self._at] * self._answered
            parts += [
                raised(self._mix_ups_turned) @ scored,
                of_answers[:, None] @ raised(self._hats),
                of_answers @ plain[:, 1:],
                raised(self._logs) @ errors.ravel(),
            ]
        return np.concatenate([part.ravel() for part in parts])

    def fitted(self, y: Integers) -> Floats:
        """The likeliest weights."""
        n, n_classes = self._shape
        shares = (np.bincount(y, minlength=n_classes) + 0.5) / (n + n_classes / 2)
        # Each weight is searched on the scale of its curvature, which halves the steps.
        spread = np.tile((shares * (1 - shares)).astype(np.float32), (n, 1))
        scale = (self.slope(spread / 2, power=2) + self.pull) ** -0.5
        truth, ones = np.arange(n) * n_classes + y, np.ones(n_classes, np.float32)

        def loss(scaled: Floats) -> tuple[float, Floats]:
            weights = scaled * scale
            scores = self.scores(weights.astype(np.float32)).clip(-60, 60)
            errors = np.exp(scores)
            totals = errors @ ones
            lost = (np.log(totals) - scores.ravel()[truth]).sum(dtype=float)
            errors /= totals[:, None]
            errors.ravel()[truth] -= 1
            pulled = self.pull * weights
            return lost + pulled @ weights / 2, (self.slope(errors) + pulled) * scale

        options = {"maxiter": MOST_STEPS, "ftol": SETTLED / max(n / 2, 100)}
        from scipy.optimize import minimize  # slow to import, and only learning needs it

        found = minimize(loss, np.zeros(len(scale)), jac=True, method="L-BFGS-B", options=options)
        return np.asarray(found.x * scale)
