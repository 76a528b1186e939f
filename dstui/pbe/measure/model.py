"""The real model: boosted trees and a logistic regression, to be blended with the class shares."""

from typing import Any

import numpy as np
from scipy.special import softmax

from dstui.arrays import Floats, Integers
from dstui.learners.lightgbm_trees import Trees
from dstui.learners.logistic_fit import fit_logistic
from dstui.learners.prepare import Inputs, Preparation
from dstui.pbe.cells import Columns
from dstui.pbe.study import Study

_MANY_EXAMPLES, _MANY_COLUMNS, _QUICK_STEPS = 1_000, 300, 15
MOST_BOOSTED_CLASSES = 8  # boosting slows with each class, and a forest does not


class RealModel:
    """Fits any columns to any of a study's rows. Only the `seen` rows shape the features."""

    def __init__(self, study: Study, seen: Integers) -> None:
        table, self.y, self.classes = study.rows.table, study.rows.y, study.classes
        preparation = Preparation(table.rows(seen))
        inputs = Inputs(table, preparation)
        self.width = len(table.schema.names)
        # Each form comes with the table's column that each of its own is made from.
        self.wide, self.wide_sources = inputs.wide, preparation.features.sources(self.width)
        self.numbers, self.sources = inputs.prepared, self.wide_sources[preparation.sources()]
        self._seed = study.seed % 2**31

    def answers(self, columns: Columns, taught: Integers, asked: Integers, quick: bool) -> Floats:
        """Members × asked rows × classes. The members are the trees, the line and the shares."""
        present, y = _renumbered(self.y[taught])
        chances = np.zeros((3, len(asked), self.classes))
        chances[:, :, present] = np.bincount(y) / len(y)
        used = self._made_from(columns, self.sources)
        if len(present) < 2 or not len(used):
            return chances
        numbers = self.numbers[:, used]
        known, new = numbers.take(taught, axis=0), numbers.take(asked, axis=0)
        if len(present) > MOST_BOOSTED_CLASSES:
            trees = self._forest(known, y, quick).predict_proba(new)
        else:
            used = self._made_from(columns, self.wide_sources)
            scores = self._trees(used, taught, y, quick).scores(
                self.wide.values[np.ix_(asked, used)]
            )
            trees = softmax(scores, axis=1)
        slopes, offsets, _ = fit_logistic(
            known, y, len(present), 1.0, _QUICK_STEPS if quick else 100
        )
        chances[0][:, present], chances[1][:, present] = (
            trees,
            softmax(new @ slopes.T + offsets, axis=1),
        )
        return chances

    def importances(self, columns: Columns, taught: Integers) -> Floats:
        """What each of the table's columns gains the trees, when they have these to split on."""
        present, y = _renumbered(self.y[taught])
        used = self._made_from(columns, self.sources)
        if len(present) < 2 or not len(used):
            return np.zeros(self.width)
        if len(present) > MOST_BOOSTED_CLASSES:
            forest = self._forest(self.numbers[np.ix_(taught, used)], y, quick=True)
            return self.by_column(self.sources[used], forest.feature_importances_)
        used = self._made_from(columns, self.wide_sources)
        gains: Any = self._trees(used, taught, y, quick=True).gains
        return self.by_column(self.wide_sources[used], gains)

    def by_column(self, sources: Integers, amounts: Floats) -> Floats:
        """The sum for each of the table's columns."""
        return np.asarray(np.bincount(sources, amounts, self.width), dtype=float)

    def _made_from(self, columns: Columns, sources: Integers) -> Integers:
        wanted = np.zeros(self.width, dtype=bool)
        wanted[list(columns)] = True
        return np.flatnonzero(wanted[sources])

    def _trees(self, used: Integers, taught: Integers, y: Integers, quick: bool) -> Trees:
        classes, many = int(y.max()) + 1, len(y) >= _MANY_EXAMPLES
        rounds = 10 if quick else 40 if many else 25
        least_rows = int(np.clip(len(y) // (20 * classes), 3, 20))
        return Trees.grown(
            self.wide.values[np.ix_(taught, used)],
            *(y, classes, np.flatnonzero(self.wide.schema.nominal[used]).tolist(), rounds),
            learning_rate=(6 if many and not quick else 4.5) / rounds,
            num_leaves=10 if many else 8,
            min_data_in_leaf=least_rows,
            min_data_per_group=least_rows,
            min_data_in_bin=1,
            max_bin=16 if len(used) > _MANY_COLUMNS else 63,
            lambda_l2=1.0,
        )

    def _forest(self, numbers: Floats, y: Integers, quick: bool) -> Any:
        from sklearn.ensemble import ExtraTreesClassifier  # slow, and few tables need it

        trees = 10 if quick else 30
        forest = ExtraTreesClassifier(
            trees, min_samples_leaf=2, max_features=0.5, random_state=self._seed
        )
        return forest.fit(numbers, y)


def _renumbered(y: Integers) -> tuple[Integers, Integers]:
    """The classes that are present, and each row's place among them."""
    is_present = np.bincount(y) > 0
    return np.flatnonzero(is_present), (is_present.cumsum() - 1)[y]
