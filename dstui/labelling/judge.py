"""The chances of each class for all rows, from the few that have a label.

Its members read the models' answers and the columns, the words, and an encoder's vectors. They are
weighed by how they did on each round's rows before those were labelled.
"""

import warnings
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import softmax

from dstui.arrays import Floats, Integers
from dstui.decide.newton import likeliest
from dstui.decide.route.judge import ColumnTerms, ModelTerms, RouteInputs, RowTerms
from dstui.labelling.rows import Rows
from dstui.learners.encoder import Encoder
from dstui.learners.lightgbm_trees import Trees
from dstui.learners.logistic import Logistic
from dstui.learners.prepare import Inputs, Preparation
from dstui.learners.terms import Worded
from dstui.learners.words import WordLogistic
from dstui.progress import Monitor
from dstui.selection.imported import ReadAnswers

_MOST_COLUMNS = 60
_UNSEEN = 3.0
"""How far under the least likely class one that no label has shown yet is put, in log odds."""
_PENALTY = 100.0
_RECENT = 0.6


class Members:
    def __init__(self, rows: Rows, monitor: Monitor) -> None:
        self._rows, coded, encoder = rows, rows.inputs, None
        if rows.plan.build.embed and coded.texts:
            encoder = Encoder.found(rows.plan.build.embed)
            coded = encoder.with_vectors(coded, monitor)
        plain = [i for i in range(len(coded.schema.names)) if i not in coded.texts]
        self._columns = plain[:_MOST_COLUMNS]
        self._column_terms = [
            ColumnTerms.of(i, coded.values[:, i], coded.schema.nominal[i]) for i in self._columns
        ]
        self._learners: list[tuple[Any, Any]] = []
        if coded.texts:
            inputs = Inputs(coded, Preparation(coded, encoder, topics=False))
            self._learners.append((WordLogistic(C=20, max_iter=12), inputs.form("words", ())))
            if encoder:
                self._learners.append((Logistic(C=2, max_iter=40), inputs.form("encoded", ())))

    def scores(self, taught: Integers, y: Integers, n_classes: int) -> Floats:
        """Members × all rows × classes, in log odds."""
        found, coded = [], self._rows.inputs
        present, numbered = np.unique(y, return_inverse=True)

        def widened(scores: Floats) -> Floats:
            whole = np.repeat(scores.min(axis=1, keepdims=True) - _UNSEEN, n_classes, axis=1)
            whole[:, present] = scores[:, : len(present)]
            return whole

        if self._rows.said or self._columns or not self._learners:
            found.append(self._by_regression(taught, y, n_classes))
        if self._columns:
            values, nominal = coded.values[:, self._columns], coded.schema.nominal[self._columns]
            trees = Trees.small(values[taught], numbered, max(2, len(present)), nominal)
            found.append(widened(trees.scores(values)))
        for learner, X in self._learners:
            chances = np.ones((len(X), 1))
            if len(present) > 1:
                known = (
                    Worded([own[taught] for own in X.counts], X.others[taught])
                    if isinstance(X, Worded)
                    else X[taught]
                )
                with warnings.catch_warnings(action="ignore"):  # of too few steps, which will do
                    chances = learner.fit(known, numbered).predict_proba(X)
            found.append(widened(np.log(chances + 1e-7)))
        return np.array([own - own.mean(axis=1, keepdims=True) for own in found], np.float32)

    def _by_regression(self, taught: Integers, y: Integers, n_classes: int) -> Floats:
        coded, n = self._rows.inputs, len(self._rows)
        answers = np.array([said.answers for said in self._rows.said], int).reshape(-1, n).T
        chances = np.zeros((*answers.shape, n_classes), np.float32)
        for j, said in enumerate(self._rows.said):
            chances[:, j, : said.shares.shape[1]] = _rough_chances(said)
        inputs = RouteInputs(coded.values, answers, chances)
        terms, columns = RowTerms(inputs), self._column_terms
        models = [ModelTerms.of(j, inputs) for j in range(answers.shape[1])]
        weights = terms.design(columns, models, taught, n_classes).fitted(y, steps=30)
        return terms.design(columns, models, np.arange(n), n_classes).scores(weights)


def blended(scores: Floats, tried: Sequence[Floats], y: Integers) -> Floats:
    """`tried` has the members' scores for each round's rows, and `y` their later labels."""
    n, _, n_classes = scores.shape
    weights, offsets = np.full(n, n**-0.5), np.zeros(n_classes)
    if tried:
        whole = [
            np.pad(own, [(0, 0), (0, 0), (0, n_classes - own.shape[2])], constant_values=-_UNSEEN)
            for own in tried
        ]
        recent = slice(-max(1, round(_RECENT * len(y))), None)
        logs = np.concatenate(whole, axis=1)[:, recent].transpose(0, 2, 1)
        penalty = np.r_[np.full(n, _PENALTY), np.full(n_classes, 1e3)]
        (weights,), (offsets,) = likeliest(
            logs[None], y[recent], 1.0, np.r_[weights, offsets], penalty
        )
    return np.asarray(
        softmax(
            np.tensordot(weights.astype(np.float32), scores, 1) + offsets.astype(np.float32), axis=1
        )
    )


def _rough_chances(said: ReadAnswers) -> Floats:
    """What a confidence on any scale may mean, before a label has shown it."""
    if ((said.shares > 0) & (said.shares < 1)).any():
        return said.shares
    sure: Any = 0.8
    if said.confidences is not None:
        sure = (
            0.5 + 0.48 * pd.Series(said.confidences).rank(pct=True).fillna(0.3).to_numpy()[:, None]
        )
    return np.asarray(said.shares * sure + (1 - sure) / said.shares.shape[1])
