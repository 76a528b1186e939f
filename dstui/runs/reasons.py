"""Why a row is likely to be of a class: the columns whose values raise its chance most. Ours.

A value's push is how far the log odds are above their mean over the column's typical values. It is
measured in the row itself and in an ordinary row, and averaged: these are the two ends of a Shapley
value. The first finds causes that act only together, and the second those that hide each other.
"""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from dstui.arrays import Floats, Integers, Mask
from dstui.decide.policy import Answers
from dstui.predictor.intake import Arrivals
from dstui.progress import Monitor
from dstui.runs.run import Run
from dstui.runs.stand_in import StandIn
from dstui.selection.history import Given
from dstui.tables.coding import Coded

MOST_REASONS = 3
_TYPICAL = (np.arange(4) + 0.5) / 4
_TRIED_COLUMNS, _TRIED_WORDS, _RELIED_ON = 12, 60, 4
_RELIANCE_TRIALS = 3_000
_BANDS, _PRIOR_ROWS = 16, 10
_LEAST_PUSH, _LEAST_SHARE = 0.02, 0.15
KNOWN_ROWS = 10_000
_LEAST_FIDELITY = 0.25
_BLOCK_CELLS, _BLOCK_ROWS = 2_000_000, 2_000

Odds = Callable[[Coded], Floats]
"""The log odds of the class for each row."""


@dataclass(frozen=True)
class Reasons:
    """For each row, names of columns, strongest first.

    Where a stand-in was asked, `fidelity` is the share of the variance in the rule's log odds that
    it reproduces on rows that it did not see. `words` are those that tell most, by row and text.
    """

    columns: list[list[str]]
    fidelity: float | None = None
    words: Mapping[tuple[int, str], list[str]] = field(default_factory=dict)

    @property
    def withheld(self) -> bool:
        return self.fidelity is not None and self.fidelity < _LEAST_FIDELITY


def find_reasons(run: Run, rule: str, sought: int, rows: Coded, monitor: Monitor) -> Reasons:
    """A row's reasons do not depend on the other `rows`."""
    training, names = run.dataset.training, rows.schema.names
    odds, fidelity = _odds_by(run, rule, sought) if names else (None, 0.0)
    if odds is None:
        return Reasons([[] for _ in range(len(rows))], fidelity)
    some = _some(len(training.y))
    explainer = Explainer(odds, training.coded.rows(some), training.y[some] == sought, monitor)
    blocks = (rows.rows(slice(at, at + _BLOCK_ROWS)) for at in range(0, len(rows), _BLOCK_ROWS))
    pushes = np.vstack([explainer.pushes(block) for block in blocks])
    pushes[np.isnan(rows.values) & np.isin(names, run.predictor(rule).intake.priced)] = (
        0  # unbought
    )
    columns = [[names[j] for j in _strongest(own)] for own in pushes]
    words = {
        (row, names[j]): telling_words(odds, rows.rows(np.array([row])), j)
        for j in rows.texts
        for row in range(len(rows))
        if names[j] in columns[row]
    }
    return Reasons(columns, fidelity, words)


def telling_words(odds: Odds, row: Coded, column: int) -> list[str]:
    """Those without which one row's odds fall most."""
    text = str(row.texts[column][0])
    words = list(dict.fromkeys(re.findall(r"\w+", text.lower())))[:_TRIED_WORDS]
    lacking = [re.sub(rf"(?i)\b{re.escape(word)}\b", "", text) for word in words]
    trials = row.rows(np.zeros(len(words) + 1, int))
    whole, *without = odds(
        replace(trials, texts={**trials.texts, column: np.array([text, *lacking], object)})
    )
    pushes = whole - np.array(without)
    return [words[i] for i in np.argsort(-pushes)[:MOST_REASONS] if pushes[i] > 0]


class Explainer:
    """`known` are rows to take typical values from, and `hits` marks those of the class."""

    def __init__(self, odds: Odds, known: Coded, hits: Mask, monitor: Monitor) -> None:
        self._odds, self._known, self._hits, self._monitor = odds, known, hits, monitor
        self._columns = np.arange(known.values.shape[1])
        # Nominal values are put in order of risk, so that a few of them span the column.
        keys = np.where(known.schema.nominal, self._risk(known), known.values)
        order = np.lexsort((known.values, keys), axis=0)
        self._typical = _mixed(known, order[(np.r_[_TYPICAL, 0.5] * len(known)).astype(int)])
        self._relied_on = self._most_relied_on() if len(self._columns) > _TRIED_COLUMNS else None

    def pushes(self, rows: Coded) -> Floats:
        """Rows × columns, in log odds. Of a wide table, each row's likeliest columns are tried."""
        n, k, tried = len(rows), len(_TYPICAL), self._tried(rows)
        own, column = np.arange(n).repeat(tried.shape[1]), tried.ravel()
        ordinary = np.full(len(own), n + k)
        donors = np.c_[own, np.tile(n + np.arange(k), (len(own), 1))]
        bases = np.stack([own, ordinary])[:, :, None]
        odds = self._swapped(_stacked(rows, self._typical), bases, column[:, None], donors)
        pushes = np.zeros(rows.values.shape)
        pushes[own, column] = (odds[..., 0] - odds[..., 1:].mean(axis=-1)).mean(axis=0)
        return pushes

    def _swapped(self, rows: Coded, bases: Integers, columns: Integers, donors: Integers) -> Floats:
        """The odds of each base row with one cell from a donor. No trial is scored twice."""
        bases, columns, donors = np.broadcast_arrays(bases, columns, donors)
        shape, bases, columns, donors = bases.shape, bases.ravel(), columns.ravel(), donors.ravel()
        cells = rows.values.copy()
        for j, texts in rows.texts.items():
            cells[:, j] = pd.factorize(texts)[0]
        cells[np.isnan(cells)] = np.inf
        value = cells[donors, columns]
        changed = value != cells[bases, columns]
        trials = np.c_[bases, np.where(changed, columns, -1), np.where(changed, value, 0)]
        _, first, back = np.unique(trials, axis=0, return_index=True, return_inverse=True)
        found = []
        for part in np.array_split(first, len(first) * len(self._columns) // _BLOCK_CELLS + 1):
            self._monitor.check()
            swap = self._columns == columns[part, None]
            found.append(
                self._odds(_mixed(rows, np.where(swap, donors[part, None], bases[part, None])))
            )
        return np.concatenate(found)[back].reshape(shape)

    def _tried(self, rows: Coded) -> Integers:
        if self._relied_on is None:
            return np.tile(self._columns, (len(rows), 1))
        promise = self._risk(rows)
        promise[:, list(rows.texts)] = 2  # a text's length says nothing of its words
        promise[:, self._relied_on] = 3
        return np.argsort(-promise, axis=1, kind="stable")[:, :_TRIED_COLUMNS]

    def _risk(self, rows: Coded) -> Floats:
        """For each cell, the class's rate among known rows with a like value, shrunk if few."""
        known, hits, risk = self._known, self._hits, np.empty(rows.values.shape)
        for j, is_nominal in enumerate(known.schema.nominal):
            old, new = known.values[:, j], rows.values[:, j]
            edges = np.unique(old[~np.isnan(old)])
            if not is_nominal and len(edges) > _BANDS:
                edges = np.sort(old[~np.isnan(old)])
                edges = edges[np.arange(1, _BANDS) * len(edges) // _BANDS]
            size = len(edges) + 2
            was, now = (
                np.where(np.isnan(v), size - 1, edges.searchsorted(v, "right")) for v in (old, new)
            )
            caught = np.bincount(was, hits, size) + _PRIOR_ROWS * hits.mean()
            risk[:, j] = (caught / (np.bincount(was, minlength=size) + _PRIOR_ROWS))[now]
        return risk

    def _most_relied_on(self) -> Integers:
        """Columns that act only together show no risk alone, but the class's rows need them."""
        rng, width = np.random.default_rng(0), len(self._columns)
        bases = rng.permutation(np.flatnonzero(self._hits))[: _RELIANCE_TRIALS // width + 1]
        if not len(bases):
            return self._columns[:0]
        donors = np.stack([bases, rng.integers(len(self._known), size=len(bases))])[:, :, None]
        odds = self._swapped(self._known, bases[:, None], self._columns, donors)
        return np.argsort((odds[1] - odds[0]).mean(axis=0), kind="stable")[:_RELIED_ON]


def _strongest(pushes: Floats) -> Integers:
    order = np.argsort(-pushes, kind="stable")[:MOST_REASONS]
    return order[pushes[order] >= max(_LEAST_PUSH, _LEAST_SHARE * pushes.max())]


def _odds_by(run: Run, rule: str, sought: int) -> tuple[Odds | None, float | None]:
    predictor, training = run.predictor(rule), run.dataset.training
    floor = min(0.01, max(float(np.mean(training.y == sought)), 1e-4) / 10)

    def log_odds(answers: Answers) -> Floats:
        chances = answers.chances[:, sought]
        return np.log((chances + floor) / (1 - chances + floor))

    if max(predictor.heard, default=-1) >= len(predictor.models):
        rows, answers = run.past_answers(rule, KNOWN_ROWS)
        stand_in = StandIn(run.insight.coded.rows(rows), log_odds(answers))
        is_useful = stand_in.fidelity >= _LEAST_FIDELITY
        return (lambda new: stand_in.scores(new)[:, -1]) if is_useful else None, stand_in.fidelity

    def odds(rows: Coded) -> Floats:
        given = Given.unasked(len(rows), len(predictor.imported), len(predictor.classes))
        return log_odds(predictor.answer(Arrivals(rows, given))[0])

    return odds, None


def _some(n_rows: int) -> Integers:
    return np.sort(np.random.default_rng(0).permutation(n_rows)[:KNOWN_ROWS])


def _mixed(rows: Coded, sources: Integers) -> Coded:
    """New rows, each of whose cells comes from the row that `sources` names."""
    texts = {j: strings[sources[:, j]] for j, strings in rows.texts.items()}
    return Coded(rows.schema, np.take_along_axis(rows.values, sources, axis=0), texts)


def _stacked(first: Coded, second: Coded) -> Coded:
    texts = {j: np.r_[strings, second.texts[j]] for j, strings in first.texts.items()}
    return Coded(first.schema, np.vstack([first.values, second.values]), texts)
