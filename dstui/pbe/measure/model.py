"""The real model: boosted trees and a logistic regression, to be blended with the class shares."""

from typing import Any

import numpy as np

from dstui.arrays import Floats, Integers
from dstui.learners.boosting import _lightgbm
from dstui.learners.logistic import Logistic
from dstui.learners.prepare import Inputs, Preparation
from dstui.pbe.cells import Columns
from dstui.pbe.study import Study

MOST_BOOSTED_CLASSES = 8  # boosting grows a tree for each class, and a forest does not
MANY_EXAMPLES = 1_000
MANY_FEATURES = 300
_BOOSTING = {
    "lambda_l2": 1.0,
    "min_data_in_bin": 1,
    "cat_smooth": 20,
    "min_data_per_group": 20,
    "max_cat_to_onehot": 8,
    "enable_bundle": False,
    "num_threads": 1,
    "force_col_wise": True,
    "deterministic": True,
    "verbosity": -1,
}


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
        self._nominal = self.wide.schema.nominal
        self._seed = study.seed % 2**31

    def answers(self, columns: Columns, taught: Integers, asked: Integers, quick: bool) -> Floats:
        """Members × asked rows × classes. The members are the trees, the line and the shares."""
        present, y = np.unique(self.y[taught], return_inverse=True)
        chances = np.zeros((3, len(asked), self.classes))
        chances[:, :, present] = np.bincount(y) / len(y)
        used = np.flatnonzero(np.isin(self.sources, columns))
        if len(present) < 2 or not len(used):
            return chances
        known, new = self.numbers[np.ix_(taught, used)], self.numbers[np.ix_(asked, used)]
        chances[1][:, present] = Logistic().fit(known, y).predict_proba(new)
        if len(present) > MOST_BOOSTED_CLASSES:
            chances[0][:, present] = self._forest(known, y, quick).predict_proba(new)
            return chances
        used = np.flatnonzero(np.isin(self.wide_sources, columns))
        booster = self._booster(used, taught, y, quick)
        boosted = booster.predict(self.wide.values[np.ix_(asked, used)], num_threads=1)
        both = np.column_stack([1 - boosted, boosted]) if len(present) == 2 else boosted
        chances[0][:, present] = both
        return chances

    def importances(self, columns: Columns, taught: Integers) -> Floats:
        """What each of the table's columns gains the trees, when they have these to split on."""
        present, y = np.unique(self.y[taught], return_inverse=True)
        used = np.flatnonzero(np.isin(self.sources, columns))
        if len(present) < 2 or not len(used):
            return np.zeros(self.width)
        if len(present) > MOST_BOOSTED_CLASSES:
            forest = self._forest(self.numbers[np.ix_(taught, used)], y, quick=True)
            return self.by_column(self.sources[used], forest.feature_importances_)
        used = np.flatnonzero(np.isin(self.wide_sources, columns))
        gains = self._booster(used, taught, y, quick=True).feature_importance("gain")
        return self.by_column(self.wide_sources[used], gains)

    def by_column(self, sources: Integers, amounts: Floats) -> Floats:
        """The sum for each of the table's columns."""
        return np.asarray(np.bincount(sources, amounts, self.width), dtype=float)

    def _booster(self, used: Integers, taught: Integers, y: Integers, quick: bool) -> Any:
        classes, many = int(y.max()) + 1, len(y) >= MANY_EXAMPLES
        rounds = 16 if quick else 60 if many else 30
        settings = _BOOSTING | {
            "objective": "multiclass" if classes > 2 else "binary",
            "num_class": classes if classes > 2 else 1,
            "learning_rate": (6 if many else 4.5) / rounds,
            "num_leaves": 10 if many else 8,
            "min_data_in_leaf": int(np.clip(len(y) // (20 * classes), 3, 20)),
            "max_bin": 63 if len(used) <= MANY_FEATURES else 15,
            "seed": self._seed,
        }
        lightgbm, nominal = _lightgbm(), np.flatnonzero(self._nominal[used]).tolist()
        values = self.wide.values[np.ix_(taught, used)]
        rows = lightgbm.Dataset(values, y, categorical_feature=nominal, params=settings)
        booster = lightgbm.Booster(settings, rows)
        for _ in range(rounds):
            booster.update()
        return booster

    def _forest(self, numbers: Floats, y: Integers, quick: bool) -> Any:
        from sklearn.ensemble import ExtraTreesClassifier  # slow, and few tables need it

        trees = 10 if quick else 30
        forest = ExtraTreesClassifier(
            trees, min_samples_leaf=2, max_features=0.5, random_state=self._seed
        )
        return forest.fit(numbers, y)
