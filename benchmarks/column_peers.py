"""The usual ways to choose columns, for column_advice.py. Each lists column positions in order."""

import numpy as np
from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier
from sklearn.feature_selection import SequentialFeatureSelector, mutual_info_classif
from sklearn.metrics import mutual_info_score
from sklearn.model_selection import StratifiedKFold

from dstui.arrays import Floats, Integers
from dstui.tables.coding import Coded

MOST = 5


def filled(table: Coded) -> Floats:
    """A gap in a number is the median, and one in a category a value of its own."""
    fills = np.where(table.schema.nominal, -1, np.nanmedian(table.values, axis=0))
    return np.where(np.isnan(table.values), np.nan_to_num(fills), table.values)


def by_information(table: Coded, y: Integers) -> list[int]:
    nominal = table.schema.nominal
    gains = mutual_info_classif(filled(table), y, discrete_features=nominal, random_state=0)
    return np.argsort(-gains, kind="stable")[:MOST].tolist()


def by_mrmr(table: Coded, y: Integers) -> list[int]:
    """Information about the class, less the mean shared with those chosen. Numbers in fifths."""
    binned = [
        column if nominal else np.digitize(column, np.quantile(column, [0.2, 0.4, 0.6, 0.8]))
        for column, nominal in zip(filled(table).T, table.schema.nominal, strict=True)
    ]
    relevance = np.array([mutual_info_score(y, column) for column in binned])
    shared, chosen = np.zeros(len(binned)), []
    for _ in range(min(MOST, len(binned))):
        merits = relevance - shared / max(len(chosen), 1)
        merits[chosen] = -np.inf
        chosen.append(int(merits.argmax()))
        shared += [mutual_info_score(binned[chosen[-1]], column) for column in binned]
    return chosen


def by_forest(table: Coded, y: Integers) -> list[int]:
    forest = RandomForestClassifier(100, min_samples_leaf=3, random_state=0).fit(filled(table), y)
    return np.argsort(-forest.feature_importances_, kind="stable")[:MOST].tolist()


def by_forward_selection(table: Coded, y: Integers, size: int = MOST) -> list[int]:
    """scikit-learn's, with its default five folds and 30 rounds of its small boosted trees."""
    if size >= table.values.shape[1]:
        return list(range(table.values.shape[1]))
    trees = HistGradientBoostingClassifier(
        max_iter=30, learning_rate=0.15, max_leaf_nodes=8, min_samples_leaf=10
    )
    folds = StratifiedKFold(min(5, np.bincount(y)[np.unique(y)].min().clip(2)))
    selector = SequentialFeatureSelector(
        trees, n_features_to_select=size, scoring="neg_log_loss", cv=folds
    )
    return selector.fit(table.values, y).get_support(indices=True).tolist()
