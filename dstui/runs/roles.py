"""Columns with a job of their own: the time, the ID, and the answers of the user's models."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from dstui.errors import SettingError
from dstui.names import find_name
from dstui.runs.predictions.located import locate, named_models
from dstui.runs.predictions.naming import ANSWER_WORDS, NUMBER_WORDS, families, suffixes, words_of
from dstui.runs.predictions.sample import LabelledCells
from dstui.runs.predictions.specs import parse
from dstui.settings import BuildSettings
from dstui.tables.answers import ANSWERS, NO_CLASS
from dstui.tables.grid import Grid
from dstui.tables.kinds.typed_table import type_table
from dstui.tables.names import name_words
from dstui.tables.settings import ReadSettings
from dstui.tables.table import Table
from dstui.tables.wording import quoted
from dstui.words import flag

__all__ = ["ANSWERS", "ID", "TIME", "Likely", "likely_answers", "model_in", "suffixes", "table_for"]

TIME, ID = "the time", "the ID"
_TELLING_WORDS = {
    *ANSWER_WORDS,
    *("prob", "probs", "proba", "probability", "score", "model", "p", "llm"),
    *("lgbm", "lightgbm", "xgb", "xgboost", "catboost", "boosting", "forest", "rf", "tree"),
    *("logistic", "logit", "logreg", "lr", "svm", "knn", "mlp", "nn"),
}


class Likely(NamedTuple):
    """What to give --predictions for a model and, for a lone probability, --positive."""

    name: str
    columns: tuple[str, ...]
    positive: str | None = None


def table_for(grid: Grid, reading: ReadSettings, build: BuildSettings) -> Table:
    """The table, with the build's time, ID and prediction columns kept from the class and inputs.

    Models' files are joined to its `cells`.
    """
    names, target = list(grid.cells.columns), reading.target
    chosen = None if target is None or target == "auto" else find_name(target, names)

    def read(answers: Sequence[str]) -> Table:
        reserved = dict.fromkeys(answers, ANSWERS)
        for name, job in (build.id, ID), (build.time, TIME):
            if name and (column := find_name(name, names)):
                reserved[column] = job
        return type_table(grid, reading, {n: job for n, job in reserved.items() if n != chosen})

    if not build.predictions:
        return read(())
    # Which columns are a model's depends on the classes, and the class must be none of them.
    possible = [
        name for name in _possible_answers(named_models(grid, build), names) if name != chosen
    ]
    possible = [name for name in possible if not find_name(name, reading.drop)]
    table, passed = read(possible), list[str]()
    while chosen is None and (twins := _likelier_classes(table, possible)) is not None:
        passed.append(_class_of(table))
        table = read(possible := [*possible, passed[-1]]) if twins else table
        if _class_of(table) not in twins:
            raise SettingError(
                "{} seems to be a model's answer, not the class. Name the class, as in {}.",
                quoted(passed[-1]),
                flag("target", twins[-1] if twins else "COLUMN"),
            )
    located, guessed = locate(table, build, reading), _class_of(table)
    actual = [name for name in names if name in (*located.columns, *passed)]
    if set(actual) != set(possible):
        table = read(actual)
    if _class_of(table) != guessed:  # a column that only began like a model's has come back
        table = read([*actual, *(name for name in possible if name == _class_of(table))])
    if _class_of(table) != guessed:
        raise SettingError("The class is unclear. Name it, as in {}.", flag("target", guessed))
    return located.added_to(table)


def likely_answers(table: Table) -> list[Likely]:
    """The models whose answers seem to be among the columns. It looks at a sample of the rows."""
    if table.y is None:
        return []
    sample = LabelledCells(table.cells, table.y)
    found = (_model_in(sample, name) for name in table.cells if name != table.y.name)
    return list(dict.fromkeys(model for model, likely in found if likely))


def model_in(table: Table, column: str) -> tuple[Likely, bool]:
    """The model that this column would belong to, and whether it looks like one at all."""
    assert table.y is not None
    return _model_in(LabelledCells(table.cells, table.y), column)


def _class_of(table: Table) -> str:
    assert table.y is not None
    return str(table.y.name)


def _possible_answers(models: Sequence[str], names: list[str]) -> list[str]:
    """The columns that are named, and those that begin with a name."""
    possible = []
    for one in parse(models, names):
        if one.parts and not one.file:
            possible += [column for _, column in one.pairs(names) if column in names]
        elif not one.file:
            possible += [*filter(None, [find_name(one.name, names)]), *suffixes(one.name, names)]
    return possible


def _likelier_classes(table: Table, answers: list[str]) -> list[str] | None:
    """If the guessed class is itself a prediction, the other columns that hold the same classes.

    It is one if it is named so, or if it is just what one of the `answers` says, and they are not.
    """
    assert table.y is not None
    sample, guessed = LabelledCells(table.cells, table.y), _class_of(table)
    numbers = [name for name in answers if sample.is_numbers(name) and not sample.is_labels(name)]

    def follows_answers(name: str) -> bool:
        classes = sample.classes(name)
        whole = (
            f for n in numbers[:1] for f in families(sample, n, numbers) if len(f.by_class) > 1
        )
        return any(sample.class_cut_from(n, classes) is not None for n in numbers) or any(
            (sample.likeliest(family.by_class) == classes).all() for family in whole
        )

    # A confidence called score goes with the label, and the truth is called something else.
    paired = guessed.lower() == "label" and any(
        words_of(name) <= NUMBER_WORDS and len(sample.labels) * np.nanmin(sample.numbers(name)) >= 1
        for name in numbers
    )
    if not (words_of(guessed) & ANSWER_WORDS or paired or follows_answers(guessed)):
        return None
    others = [name for name in table.X if sample.is_classes(name)]
    twins = [name for name in others if len(set(sample.classes(name)) - {NO_CLASS}) > 1]
    if words_of(guessed) & ANSWER_WORDS:
        return twins
    if any(words_of(name) & ANSWER_WORDS for name in twins) and not follows_answers(guessed):
        return None
    return [name for name in twins if sample.agrees(name) and not follows_answers(name)] or None


def _model_in(sample: LabelledCells, column: str) -> tuple[Likely, bool]:
    labels, y, names = sample.labels, sample.y, list(sample.cells.columns)
    stem = column[: -len("_confidence")]
    if name_words(column)[-1:] == ["confidence"] and stem in names and stem != sample.target:
        return _model_in(sample, stem)
    if f"{column}_confidence" in names and (sample.classes(column) != NO_CLASS).any():
        return Likely(column, (column, f"{column}_confidence")), True
    telling = bool(_TELLING_WORDS & words_of(column))
    if sample.is_shares(column):
        shares = np.nan_to_num(sample.numbers(column))
        family = next(families(sample, column, names), None)
        if family and len(family.by_class) > 1:
            varied = len(np.unique(shares)) > 2  # indicator columns add up to 1 too
            likely = sample.add_up(family.by_class) and (varied or telling)
            columns = tuple(family.by_class)
            by_stem = family.stem and family.stem not in names and suffixes(family.stem, columns)
            return Likely(family.stem if by_stem else columns[-1], columns), likely
        if len(labels) == 2 and not sample.is_labels(column):
            means = np.bincount(y, shares, 2) / np.bincount(y, minlength=2).clip(1)
            positive = int(means.argmax())
            # A probability's mean is near its class's share; a measurement's is so by luck only.
            calibrated = abs(shares.mean() - (y == positive).mean()) < 0.02 + len(y) ** -0.5
            fine = len(np.unique(shares)) > 10
            likely = bool(telling or (calibrated and fine and np.ptp(means) > 0.2))
            return Likely(column, (column,), labels[positive]), likely
    likely = sample.is_classes(column) and (telling or sample.agrees(column))
    return Likely(column, (column,)), likely
