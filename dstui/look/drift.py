"""Whether later rows do worse than random folds say, measured with one cheap model."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from dstui.arrays import Floats, Integers
from dstui.errors import DstuiError
from dstui.evidence import Evidence
from dstui.folds import Folds, recent_folds
from dstui.tables.coding import Coded

SAMPLE_ROWS = 6_000
_FEWEST_ROWS, _FOLDS = 100, 3
_PERIODS = 30
_MOST_FEATURES, _LANDMARKS, _MOST_VALUES, _WORD_BUCKETS = 200, 120, 20, 100
# A drift matters from this rise in the squared error: a share of that error, and of guessing's.
_RISE, _RISE_OF_GUESSING = 0.05, 0.02
_DOUBT = 0.005


@dataclass(frozen=True)
class Drift:
    """Squared errors of the chances: in random folds, and on later rows from earlier ones."""

    at_random: float
    later: float
    matters: bool


def folds_in_time(times: Floats, groups: Integers | None) -> Folds | None:
    """None if there are too few moments, or if whole groups leave little past to learn from."""
    try:
        folds = recent_folds(times, groups, _FOLDS, steps_a_fold=1)
    except DstuiError:
        return None
    past = (times < times[held].min() for _, held in folds.splits())
    enough = (2 * len(s) >= p.sum() for (s, _), p in zip(folds.splits(), past, strict=True))
    return folds if all(enough) else None


class DriftTest:
    """Ridge regression on the columns and on the nearness to some rows, which are in no order."""

    def __init__(self, coded: Coded, y: Integers, groups: Integers | None) -> None:
        self._features, self._groups = _features(coded), groups
        self._truth = np.eye(int(y.max()) + 1, dtype=np.float32)[y]
        self._values = coded.values

    def under(self, times: Floats) -> Drift | None:
        folds = folds_in_time(times, self._groups) if len(times) >= _FEWEST_ROWS else None
        if folds is None:
            return None
        rows, everyone = folds.held_out_rows, Evidence(np.ones(len(times)), self._groups)
        features, units = self._features, np.arange(len(times))
        if _tell_the_time(self._values[np.argsort(times, kind="stable")]):
            features = np.column_stack([features, _by_period(features, times)])
        if self._groups is not None:
            units = pd.factorize(self._groups)[0]
        # With four, each learns from about as many rows as a fold in time does.
        at_random = self._errors(features, Folds((units % 4)[None], 4))
        in_time = self._errors(self._features, folds)
        later, usual = in_time[rows].mean(), at_random.mean()
        # Later rows may need their contemporaries to be learned, or be harder for any model.
        unlearned = everyone.rows(rows).estimate((in_time - at_random)[rows])
        rise = -(at_random - usual)
        rise[rows] += (in_time[rows] - later) * len(times) / len(rows)
        harder = everyone.estimate(rise + later - usual)
        is_sure = unlearned.is_above_zero(_DOUBT) or harder.is_above_zero(_DOUBT)
        least = max(_RISE * usual, _RISE_OF_GUESSING * self._truth.var(axis=0).sum())
        return Drift(float(usual), float(later), bool(is_sure and later - usual >= least))

    def _errors(self, features: Floats, folds: Folds) -> Floats:
        errors = np.zeros(len(self._truth))
        for seen, held in folds.splits():
            if not len(seen):
                continue
            known, truth = features[seen], self._truth[seen]
            centre, shares = known.mean(axis=0), truth.mean(axis=0)
            known -= centre
            gram = (known.T @ known).astype(float) + 3 * np.eye(known.shape[1])
            weights = np.linalg.solve(gram, known.T @ (truth - shares))
            chances = ((features[held] - centre) @ weights + shares).clip(0, 1)
            errors[held] = ((chances - self._truth[held]) ** 2).sum(axis=1)
        return errors


def _tell_the_time(in_order: Floats) -> bool:
    """Whether some column hardly changes from one row to the next, as a price or a month does."""
    filled = np.nan_to_num(in_order)
    steps = np.abs(np.diff(filled, axis=0)).mean(axis=0)
    at_random = np.abs(filled - np.random.default_rng(0).permutation(filled)).mean(axis=0)
    return bool((steps < at_random / 2).any())


def _by_period(features: Floats, times: Floats) -> Floats:
    """What trees and neighbours learn from such a column, and a regression would not."""
    age = pd.Series(times).rank(pct=True).to_numpy()[:, None]
    periods = np.ceil(age * _PERIODS) == np.arange(1, _PERIODS + 1)
    first = features[:, : min(features.shape[1] - min(len(times), _LANDMARKS), _PERIODS)]
    turning = [first * np.cos(np.pi * k * age) / (2 * k) for k in (1, 2)]
    return np.column_stack([periods, *turning]).astype(np.float32)


def _features(coded: Coded) -> Floats:
    plain = np.column_stack(
        [part for i in range(len(coded.schema.names)) for part in _of(coded, i)]
    )
    plain = plain.astype(np.float32) - plain.mean(axis=0, dtype=np.float32)
    if plain.shape[1] > _MOST_FEATURES:
        mixing = np.random.default_rng(0).standard_normal((plain.shape[1], _MOST_FEATURES))
        plain = plain @ (mixing / _MOST_FEATURES**0.5).astype(np.float32)
    landmarks, squares = plain[:_LANDMARKS], (plain**2).sum(axis=1)
    distances = squares[:, None] + squares[: len(landmarks)] - 2 * plain @ landmarks.T
    return np.column_stack([plain, np.exp(-3 * distances / max(distances.mean(), 1e-9))])


def _of(coded: Coded, i: int) -> list[Floats]:
    """A column as numbers from 0 to 1."""
    column = pd.Series(coded.values[:, i])
    if i in coded.texts:
        words = pd.Series(coded.texts[i]).str[:300].str.lower().str.split().explode().dropna()
        bag = np.zeros((len(column), _WORD_BUCKETS))
        bag[words.index, pd.util.hash_array(words.to_numpy(object)) % _WORD_BUCKETS] = 0.5
        return [bag]
    if coded.schema.kinds[i] == "nominal":
        common = column.value_counts().index[:_MOST_VALUES].to_numpy()
        return [0.7 * (coded.values[:, [i]] == common)]
    ranks = column.rank(pct=True).fillna(0.5).to_numpy()
    return [2 * ranks, *([column.isna().to_numpy(float)] if column.hasnans else [])]
