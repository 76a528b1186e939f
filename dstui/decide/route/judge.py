"""A judge: the classes' chances, given one set of sources and whatever is free.

It blends boosted trees with one logistic regression on the columns and on the models' answers. The
regression's trust in a model is shared by all classes, and bends with the model's confidence and
with the columns. What each answer says of each other class is learned too, but held back more.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse

from dstui.arrays import Floats, Integers, Mask
from dstui.decide.newton import likeliest
from dstui.decide.sources import Held
from dstui.learners.lightgbm_trees import Trees
from dstui.learners.logistic_fit import most_likely
from dstui.stored import stored
from dstui.tables.coding import Coded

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
SCARCE_ROWS = 700
FIRMER = 30, 5, 0, 50
"""How many times firmer the four penalties on a model's weights get, as the rows fall to none."""
FIRMER_OFFSETS = 20
POOLING = 0.7
"""Each of m models then counts m to the minus this: between a mean and independent evidence."""
MOST_STEPS = 16
SETTLED = 0.02
"""A gain in log likelihood that is not worth another step."""


@dataclass(frozen=True, eq=False)
class RouteInputs:
    """Rows × columns, rows × models (negative for no answer), and rows × models × classes.

    `paid` is rows × sources, with NaN for the usual price. `real` marks the sources of a row that
    were really bought, where others are imputed, and `unknown` those that the log says nothing of.
    """

    values: Floats
    answers: Integers
    chances: Floats
    paid: Floats | None = None
    real: Mask | None = None
    unknown: Mask | None = None

    @classmethod
    def of(
        cls, table: Coded, answers: Integers | None = None, chances: Floats | None = None
    ) -> "RouteInputs":
        if answers is None or chances is None:
            answers, chances = np.empty((len(table), 0), int), np.empty((len(table), 0, 0))
        return cls(table.values, answers, chances)

    def __len__(self) -> int:
        return len(self.values)

    def rows(self, which: Integers | Mask) -> "RouteInputs":
        parts: Any = (part if part is None else part[which] for part in vars(self).values())
        return RouteInputs(*parts)

    def confidence(self, model: int) -> Floats:
        """The chance that a model gives its own answer."""
        return self.chances[
            np.arange(len(self)), model, self.answers[:, model] % self.chances.shape[2]
        ]


@stored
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
        cells = inputs.values[:, self.column, None]
        parts, gaps = [cells == self.values], np.isnan(cells)
        if len(self.knots):
            places = np.arange(len(self.knots))
            nearness = np.fmax(1 - np.abs(np.interp(cells, self.knots, places) - places), 0)
            parts.append(nearness @ self.heights.T)
        return np.concatenate(parts + [gaps] * self.flags_gaps, axis=1, dtype=np.float32)


@stored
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
        answers = np.maximum(inputs.answers[:, self.model].astype(np.intp), -1)
        rank = np.interp(inputs.confidence(self.model), self.confidences, self.ranks)
        rank = np.where(answers >= 0, rank, 0.5)
        logs = np.log(inputs.chances[:, self.model] + self.floor)
        logs = np.where(answers[:, None] >= 0, logs - logs.mean(axis=1, keepdims=True), 0)
        # Of the basis for mix-ups, only the level and the two knots around the rank are not zero.
        place = rank * (self.mix_up_knots - 1)
        lower = np.minimum(place.astype(np.intp), self.mix_up_knots - 2)
        places = np.array([0 * lower, lower + 1, lower + 2]).T
        places += (answers[:, None] + 1) * (self.mix_up_knots + 1)
        heights = np.array([np.ones(len(rank)), lower + 1 - place, place - lower], np.float32).T
        basis = _basis(rank, self.trust_knots)
        return AnswerTerms(answers, rank, basis, places, heights, logs.astype(np.float32))


def _basis(rank: Floats, n_knots: int) -> Floats:
    """A level, and how near the rank is to each knot."""
    near = 1 - np.abs(rank[:, None] * (n_knots - 1) - np.arange(n_knots))
    return np.column_stack([np.ones(len(rank)), near.clip(0)]).astype(np.float32)


@dataclass(frozen=True, eq=False)
class AnswerTerms:
    """What one model said of some rows. `heights` are the sparse terms of its mix-ups, at
    `places`."""

    answers: Integers
    rank: Floats
    basis: Floats
    places: Integers
    heights: Floats
    logs: Floats

    def rows(self, which: Integers) -> "AnswerTerms":
        return AnswerTerms(*(part.take(which, axis=0) for part in vars(self).values()))


class RowTerms:
    """Some rows' terms. Each column's and each model's are worked out once, for all judges."""

    def __init__(self, inputs: RouteInputs) -> None:
        self.inputs = inputs
        self._numbers: dict[int, Floats] = {}
        self._said: dict[int, AnswerTerms] = {}

    def said(self, terms: ModelTerms) -> AnswerTerms:
        if terms.model not in self._said:
            self._said[terms.model] = terms.numbers(self.inputs)
        return self._said[terms.model]

    def design(
        self,
        columns: Sequence[ColumnTerms],
        models: Sequence[ModelTerms],
        rows: Integers,
        n_classes: int,
    ) -> "Design":
        self._numbers |= {
            own.column: own.numbers(self.inputs)
            for own in columns
            if own.column not in self._numbers
        }
        numbers = [self._numbers[own.column].take(rows, axis=0) for own in columns]
        said = [self.said(own).rows(rows) for own in models]
        knots = models[0].mix_up_knots if models else 0
        return Design(numbers, said, knots, len(rows), n_classes)


class Design:
    """The linear map from all the weights, as one vector, to rows × classes of scores."""

    def __init__(
        self, columns: list[Floats], said: list[AnswerTerms], knots: int, n: int, n_classes: int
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
            self._basis = np.stack([own.basis for own in said])
            self._logs = np.stack([own.logs.ravel() for own in said])
            each = (n_classes + 1) * (knots + 1)
            places = np.hstack([own.places + j * each for j, own in enumerate(said)]).ravel()
            heights = np.hstack([own.heights for own in said]).ravel()
            starts = np.arange(n + 1) * 3 * m
            self._mix_ups = sparse.csr_array((heights, places, starts), (n, m * each))
            pulls += [
                np.full((self._mix_ups.shape[1], scored), PULL_ON_MIX_UPS),
                np.full((m, self._basis.shape[2], 1), PULL_ON_TRUST),
                np.full((m, width - 1), PULL_ON_LOCAL_TRUST),
                np.full(m, PULL_ON_POWERS),
            ]
        self.pull = np.concatenate([own.ravel() for own in pulls])
        ends = np.cumsum([own.size for own in pulls])
        self._parts = [
            (slice(end - own.size, end), own.shape) for end, own in zip(ends, pulls, strict=True)
        ]

    @cached_property
    def _mix_ups_turned(self) -> Any:
        return self._mix_ups.T

    def scores(self, weights: Floats) -> Floats:
        plain, *of_models = (weights[part].reshape(shape) for part, shape in self._parts)
        scores = np.zeros(self._shape, weights.dtype)
        scores[:, self._scored] = self._plain @ plain
        if of_models:
            mix_ups, trust, local_trust, powers = of_models
            scores[:, self._scored] += self._mix_ups @ mix_ups
            flat = scores.ravel()
            flat += powers @ self._logs
            trusted = (self._basis @ trust)[..., 0] + local_trust @ self._plain[:, 1:].T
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
                of_answers[:, None] @ raised(self._basis),
                of_answers @ plain[:, 1:],
                raised(self._logs) @ errors.ravel(),
            ]
        return np.concatenate([part.ravel() for part in parts])

    def fitted(self, y: Integers, steps: int = MOST_STEPS) -> Floats:
        """The likeliest weights."""
        n, n_classes = self._shape
        shares = (np.bincount(y, minlength=n_classes) + 0.5) / (n + n_classes / 2)
        penalty, prior = self._prior()
        # Each weight is searched on the scale of its curvature, which halves the steps.
        spread = np.tile((shares * (1 - shares)).astype(np.float32), (n, 1))
        scale = (self.slope(spread / 2, power=2) + penalty) ** -0.5
        truth = (y[:, None] == np.arange(n_classes)).astype(np.float32)
        options = {"maxiter": steps, "ftol": SETTLED / max(n / 2, 100)}
        return (
            prior
            + most_likely(
                lambda weights: self.scores((prior + weights).astype(np.float32)),
                self.slope,
                truth,
                penalty,
                options,
                scale,
            )[0]
        )

    def _prior(self) -> tuple[Floats, Floats]:
        """Each weight's penalty, and where it is drawn to.

        With few rows for each model, that is firmly towards one even pool of their log chances.
        """
        penalty, prior = self.pull.copy(), np.zeros(len(self.pull))
        if len(self._parts) > 1 and (rows := self._shape[0]) < SCARCE_ROWS:
            scarce, m = 1 - rows / SCARCE_ROWS, len(self._logs)
            for (part, _), most in zip(self._parts[1:], FIRMER, strict=True):
                penalty[part] *= 1 + scarce * most
            penalty[self._parts[0][0]][: self._parts[0][1][1]] += scarce * FIRMER_OFFSETS
            prior[-m:] = scarce * m**-POOLING
        return penalty, prior


PULL = 2.0
_MOST_BLENDED_CELLS = 30_000


@stored
class Blend:
    """A weight for each member's scores, and an offset for each class."""

    weights: Floats
    offsets: Floats

    @classmethod
    def of(cls, scores: Floats, y: Integers) -> "Blend":
        """From held-out scores, members × rows × classes. Useless ones leave the class shares."""
        n_members, n, n_classes = scores.shape
        shares = np.log(np.bincount(y, minlength=n_classes) + 0.5)
        shares -= shares.mean()
        if not n_members:
            return cls(np.empty(0), shares)
        every = -(-n * n_classes // _MOST_BLENDED_CELLS)
        kept = np.argsort(y, kind="stable")[::every]
        logs = np.ascontiguousarray((scores[:, kept] - shares).transpose(0, 2, 1), np.float32)
        prior = np.r_[np.full(n_members, 1 / n_members), shares]
        weights, offsets = likeliest(logs[None], y[kept], 1.0, prior, np.full(len(prior), PULL))
        return cls(weights[0], offsets[0] - weights.sum() * shares)

    def chances(self, scores: Floats) -> Floats:
        summed = np.tensordot(self.weights, scores, 1) + self.offsets
        odds = np.exp(summed.clip(-300, 300))
        return np.asarray(odds / (odds @ np.ones(len(self.offsets)))[:, None])


@stored
class Judge:
    """A blend of a regression's weights `line` and of LightGBM's `trees`. Either may be absent.

    `loss` is its held-out log loss.
    """

    held: Held
    columns: tuple[ColumnTerms, ...]
    models: tuple[ModelTerms, ...]
    line: Floats | None
    trees: Trees | None
    blend: Blend
    loss: float = 0.0

    def chances(self, reading: RowTerms, rows: Integers) -> Floats:
        n, n_classes, scores = len(rows), len(self.blend.offsets), []
        if self.line is not None:
            scores.append(
                reading.design(self.columns, self.models, rows, n_classes).scores(self.line)
            )
        if self.trees is not None:
            values = reading.inputs.values[rows][:, [terms.column for terms in self.columns]]
            scores.append(self.trees.scores(values))
        return self.blend.chances(np.reshape(scores, (len(scores), n, n_classes)))
