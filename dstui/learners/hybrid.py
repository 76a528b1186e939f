"""A tree of three kinds of test, after Brodley's Model Class Selection (1993, 1995)."""

from collections import deque
from collections.abc import Iterator
from typing import Any, NamedTuple, Self

import numpy as np

from dstui.arguments import one_of
from dstui.arrays import Floats, Integers, Mask
from dstui.learners.hybrid_parts import (
    Fit,
    ask_linear,
    ask_neighbours,
    fit_columns,
    fit_linear,
    fit_neighbours,
    squared_errors,
)
from dstui.learners.numeric_classifier import NumericClassifier

PARTS = {"linear": fit_linear, "column": fit_columns, "neighbours": fit_neighbours}
MIN_ROWS = 20  # fewer cannot tell the parts apart
MIN_ERROR = 2.0  # the squared error of one row that is wholly wrong
MAX_WEIGHT = 0.995  # so that no class is ever ruled out
MAX_DEPTH = 3  # in discriminants and votes; tests of one column do not count


class _Plan(NamedTuple):
    """What a node will do. With "column", it is at `place` in the tree that `fit` holds."""

    kind: str
    fit: Fit
    weight: float
    place: int = 0


class _Branch(NamedTuple):
    """`estimate` has the rows' held-out probabilities, from the discriminants and votes above."""

    rows: Integers
    estimate: Floats
    plan: _Plan | None
    depth: int


class HybridTreeClassifier(NumericClassifier):
    """Each node is a test of one column, a linear discriminant or a vote of nearest neighbours.

    That much is Brodley's MCS: the kind is chosen anew at each node, from the rows that reach it,
    and a discriminant or a vote has a branch for each class that it may answer.

    The rest is ours, so its figures are not those of MCS. She chooses by a base of hand-written
    rules, which we do not have. We start with a discriminant, and change to another kind, or add
    a node, when that lowers the squared error on held-out rows by more than its standard error.
    A test of one column is judged by the whole tree of such tests that it starts. A discriminant
    is fitted to the node's rows or to all rows, and neighbours are drawn from all rows. A row's
    probabilities blend those of the discriminants, votes and leaf on its path, by weights fitted
    to held-out rows. How each part is fitted is our choice too: see `hybrid_parts`.

    Columns should be on like scales. The same rows always give the same tree.

    Parameters
    ----------
    tests : "all", or the only kind to use: "column", "linear" or "neighbours".

    Attributes
    ----------
    kinds_ : each node's kind, or "leaf". Parents come before their children.
    first_children_ : where each node's children start. They are numbered in a row.
    """

    def __init__(self, *, tests: str = "all"):
        self.tests = tests

    def fit(self, X: Any, y: Any) -> Self:
        one_of("tests", self.tests, ("all", *PARTS))
        X, labels = self._checked_training_rows(X, y, dtype=np.float32)
        # Folds and ties go by the order of the rows, and files are often sorted.
        order = np.random.default_rng(0).permutation(len(X))
        self.rows_, self.labels_ = X[order], labels[order]
        self.prior_ = np.bincount(labels) / len(X)
        self.models_: dict[int, Any] = {}
        grower = _Grower(self.rows_, self._truth(), self.tests)
        nodes: list[tuple[str, int, float, int, float, Floats]] = []
        waiting = deque([grower.root()])
        while waiting:
            branch = grower.reconsidered(waiting.popleft())
            plan, first_child = branch.plan, len(nodes) + len(waiting) + 1
            kind, weight, column, threshold, shares = "leaf", 0.0, 0, 0.0, self.prior_
            if plan and plan.kind == "column":
                tree, place = plan.fit.model[0], plan.place
                if tree.children_left[place] < 0:
                    weight, shares = plan.weight, plan.fit.model[1][place]
                else:
                    kind, column, threshold = "column", tree.feature[place], tree.threshold[place]
                    waiting += _sides(branch, plan, self.rows_[branch.rows, column] <= threshold)
            elif plan:
                kind, weight, self.models_[len(nodes)] = plan.kind, plan.weight, plan.fit.model
                waiting += _answers(branch, plan)
            nodes.append((kind, first_child, weight, column, threshold, shares))
        (
            self.kinds_,
            self.first_children_,
            self.weights_,
            self.columns_,
            self.thresholds_,
            self.shares_,
        ) = map(np.array, zip(*nodes, strict=True))
        if "neighbours" not in self.kinds_:
            self.rows_, self.labels_ = self.rows_[:0].copy(), self.labels_[:0].copy()
        return self

    def predict_proba(self, X: Any) -> Floats:
        return self._descend(X)[1]

    def apply(self, X: Any) -> Integers:
        """The leaf that each row reaches."""
        return self._descend(X)[0]

    def _descend(self, X: Any) -> tuple[Integers, Floats]:
        X = self._checked_rows(X, dtype=np.float32)
        leaves, estimate = np.zeros(len(X), np.intp), np.tile(self.prior_, (len(X), 1))
        reaching = {0: np.arange(len(X))}
        for node, kind in enumerate(self.kinds_):
            if (rows := reaching.pop(node, None)) is None:
                continue
            if kind == "column":
                ways = (X[rows, self.columns_[node]] > self.thresholds_[node]).astype(np.intp)
            else:
                own = self.shares_[node] if kind == "leaf" else self._ask(node, X[rows])
                estimate[rows] = _blend(estimate[rows], own, self.weights_[node])
                if kind == "leaf":
                    leaves[rows] = node
                    continue
                ways = own.argmax(axis=1)
            for way in np.unique(ways):
                reaching[self.first_children_[node] + way] = rows[ways == way]
        return leaves, estimate

    def _ask(self, node: int, X: Floats) -> Floats:
        if self.kinds_[node] == "linear":
            return ask_linear(X, *self.models_[node])
        return ask_neighbours(X, self.rows_, self._truth(), self.models_[node])

    def _truth(self) -> Floats:
        return np.asarray(self.labels_[:, None] == np.arange(len(self.classes_)), float)


class _Grower:
    """Chooses each node's kind."""

    def __init__(self, X: Floats, truth: Floats, tests: str) -> None:
        self.X, self.truth = X, truth
        kinds = [kind for kind in PARTS if tests in ("all", kind) and truth.shape[1] > 1]
        self.on_all_rows = {kind: PARTS[kind](X, truth) for kind in kinds}

    def root(self) -> _Branch:
        prior = np.tile(self.truth.mean(axis=0), (len(self.X), 1))
        root = _Branch(np.arange(len(self.X)), prior, None, 0)
        return next(self._alternatives(root), root)

    def reconsidered(self, branch: _Branch) -> _Branch:
        """The branch with a new plan, if one clearly beats the plan that it has."""
        errors = self._errors(branch)
        if len(errors) < MIN_ROWS or errors.sum() < MIN_ERROR or branch.depth == MAX_DEPTH:
            return branch
        best, most = branch, 0.0
        for other in self._alternatives(branch):
            gains = errors - self._errors(other)
            if gains.mean() > max(most, gains.std() / np.sqrt(len(gains))):
                best, most = other, gains.mean()
        return best

    def _alternatives(self, branch: _Branch) -> Iterator[_Branch]:
        rows, truth = branch.rows, self.truth[branch.rows]
        is_whole = len(rows) == len(self.X)
        for kind, (held_out, model) in self.on_all_rows.items():
            if branch.plan and branch.plan.kind == kind:
                continue
            fits = [Fit(held_out[rows], model)] if is_whole or kind != "column" else []
            if not is_whole and kind != "neighbours":
                fits.append(PARTS[kind](self.X[rows], truth))
            for fit in fits:
                weight = _best_weight(branch.estimate, fit.held_out, truth)
                yield branch._replace(plan=_Plan(kind, fit, weight))

    def _errors(self, branch: _Branch) -> Floats:
        estimate, plan = branch.estimate, branch.plan
        planned = _blend(estimate, plan.fit.held_out, plan.weight) if plan else estimate
        return squared_errors(planned, self.truth[branch.rows])


def _sides(branch: _Branch, plan: _Plan, left: Mask) -> list[_Branch]:
    """The two branches of a test of one column, which plan to go on with its tree."""
    (held_out, model), tree = plan.fit, plan.fit.model[0]
    return [
        _Branch(
            branch.rows[side],
            branch.estimate[side],
            plan._replace(fit=Fit(held_out[side], model), place=children[plan.place]),
            branch.depth,
        )
        for side, children in ((left, tree.children_left), (~left, tree.children_right))
    ]


def _answers(branch: _Branch, plan: _Plan) -> list[_Branch]:
    """A branch for each class. Rows go by their held-out answers, so they err as new rows will."""
    answers = plan.fit.held_out.argmax(axis=1)
    estimate = _blend(branch.estimate, plan.fit.held_out, plan.weight)
    return [
        _Branch(branch.rows[answers == answer], estimate[answers == answer], None, branch.depth + 1)
        for answer in range(estimate.shape[1])
    ]


def _blend(estimate: Floats, own: Floats, weight: float) -> Floats:
    return (1 - weight) * estimate + weight * own


def _best_weight(estimate: Floats, own: Floats, truth: Floats) -> float:
    """The weight whose blend has the least squared error."""
    step = own - estimate
    weight = np.vdot(truth - estimate, step) / max(float(np.vdot(step, step)), 1e-12)
    return float(np.clip(weight, 0, MAX_WEIGHT))
