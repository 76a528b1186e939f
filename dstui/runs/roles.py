"""Columns with a job of their own: the time, and the answers of the user's models."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from dstui.names import find_name, split_names
from dstui.settings import BuildSettings
from dstui.tables.answers import NO_CLASS, class_named, filled_cells, read_classes, read_shares
from dstui.tables.grid import Grid
from dstui.tables.kinds.typed_table import type_table
from dstui.tables.names import name_words
from dstui.tables.settings import ReadSettings
from dstui.tables.table import Table

TIME = "the time"
ANSWERS = "a model's answers"
_SAMPLE_ROWS = 1_000
_TELLING_WORDS = {
    *("pred", "preds", "predict", "predicted", "prediction", "predictions", "yhat", "hat", "oof"),
    *("prob", "probs", "proba", "probability", "score", "model", "p"),
    *("lgbm", "lightgbm", "xgb", "xgboost", "catboost", "boosting", "forest", "rf", "tree"),
    *("logistic", "logit", "logreg", "lr", "svm", "knn", "mlp", "nn"),
}
# How far beyond chance a column with an ordinary name must agree with the class.
_CLOSE_AGREEMENT = 0.45


class Likely(NamedTuple):
    """What to give --predictions for a model and, for a lone probability, --positive."""

    name: str
    columns: tuple[str, ...]
    positive: str | None = None


def table_for(grid: Grid, reading: ReadSettings, build: BuildSettings) -> Table:
    """The table, with the build's time and prediction columns kept from the class and inputs."""
    names, target = list(grid.cells.columns), reading.target
    models = split_names(build.predictions, names)
    chosen = None if target is None or target == "auto" else find_name(target, names)

    def read(answers: list[str]) -> Table:
        reserved = dict.fromkeys(answers, ANSWERS)
        if build.time and (time := find_name(build.time, names)):
            reserved[time] = TIME
        return type_table(grid, reading, {n: job for n, job in reserved.items() if n != chosen})

    # Which of the columns NAME_… are a model's depends on the classes, which are not yet known.
    named = [name for model in models if (name := find_name(model, names))]
    possible = [name for model in models for name in suffixes(model, names) if name not in named]
    table = read(named + possible)
    assert table.y is not None
    labels = table.y.unique().tolist()
    actual = [name for model in models for name in class_columns(model, names, labels).values()]
    return table if set(possible) <= set(actual) else read(named + actual)


def suffixes(stem: str, names: Sequence[str]) -> dict[str, str]:
    """The columns called STEM_SOMETHING, each with its SOMETHING."""
    size = len(stem)
    return {
        name: name[size + 1 :]
        for name in names
        if name[size:][:1] in ("_", " ", "-", ".") and find_name(stem, [name[:size]])
    }


def class_columns(stem: str, names: Sequence[str], labels: Sequence[str]) -> dict[int, str]:
    """The column STEM_LABEL of each class that has one, in the classes' order."""
    found = {class_named(end, labels): name for name, end in suffixes(stem, names).items()}
    return {position: found[position] for position in sorted(found) if position != NO_CLASS}


def class_in_name(name: str, labels: Sequence[str]) -> tuple[str, int]:
    """A name such as model_yes as its stem and its class; any other, itself and NO_CLASS."""
    for cut, character in enumerate(name):
        if cut and character in "_ -." and (found := class_named(name[cut + 1 :], labels)) >= 0:
            return name[:cut], found
    return name, NO_CLASS


def likely_answers(table: Table) -> list[Likely]:
    """The models whose answers seem to be among the columns. It looks at a sample of the rows."""
    if table.y is None:
        return []
    found = (model_in(table, name) for name in table.cells if name != table.y.name)
    return list(dict.fromkeys(model for model, likely in found if likely))


def model_in(table: Table, column: str) -> tuple[Likely, bool]:
    """The model that this column would belong to, and whether it looks like one at all."""
    assert table.y is not None
    rows = slice(None, None, len(table.y) // _SAMPLE_ROWS + 1)
    labels = sorted(table.y.unique())
    y = pd.Index(labels).get_indexer(table.y.iloc[rows])
    values = filled_cells(table.cells[column].iloc[rows], labels)
    shares = read_shares(values)
    telling = bool(_TELLING_WORDS.intersection(name_words(column)))
    if ((shares >= 0) & (shares <= 1)).all():
        stem, named = class_in_name(column, labels)
        by_class = class_columns(stem, list(table.cells.columns), labels)
        if named != NO_CLASS and len(by_class) == len(labels):
            total = sum(read_shares(table.cells[name].iloc[rows]) for name in by_class.values())
            varied = len(np.unique(shares)) > 2  # indicator columns add up to 1 too
            likely = np.allclose(total, 1, atol=0.05) and (varied or telling)
            return Likely(stem, tuple(by_class.values())), bool(likely)
        if len(labels) == 2 and (read_classes(values.drop_duplicates().head(9), labels) < 0).any():
            sizes = np.bincount(y, minlength=2).clip(1)
            means = np.bincount(y, shares, 2) / sizes
            positive = int(means.argmax())
            # A probability's mean is near its class's share; a measurement's is so by luck only.
            calibrated = abs(shares.mean() - (y == positive).mean()) < 0.02 + len(y) ** -0.5
            fine = len(np.unique(shares)) > 10
            likely = telling or (calibrated and fine and np.ptp(means) > 0.2)
            return Likely(column, (column,), labels[positive]), bool(likely)
    if values.nunique() > 3 * len(labels):
        return Likely(column, (column,)), False
    answers = read_classes(values, labels)
    if (answers == NO_CLASS).any():
        return Likely(column, (column,)), False
    counts = [np.bincount(classes, minlength=len(labels)) / len(y) for classes in (answers, y)]
    chance = counts[0] @ counts[1]
    agrees = (answers == y).mean() - chance > _CLOSE_AGREEMENT * (1 - chance)
    return Likely(column, (column,)), bool(telling or agrees)
