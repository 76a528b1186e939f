"""From the names in --predictions to the user's own models, and what to say of them."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from dstui.arrays import Integers
from dstui.errors import DstuiError, listed
from dstui.names import find_name, resolve_names
from dstui.runs.roles import class_columns, class_in_name
from dstui.selection.build.training import Training
from dstui.selection.imported import ImportedModel, read_imported
from dstui.selection.measures import area_under_roc
from dstui.settings import BuildSettings
from dstui.tables.answers import NO_CLASS, class_named, filled_cells, read_classes, read_shares
from dstui.tables.table import Table
from dstui.tables.wording import all_quoted, flag, quoted

_HELD_OUT = (
    "Answers from the table count as held-out ones: each must come from a model that was not "
    "fitted on its row, or that model will look better than it is."
)
_SAMPLE_SPELLINGS = 200
# Too good: under this share of the errors that always answering the commonest class makes.
_TOO_FEW_ERRORS = 0.03
_ENOUGH_ERRORS = 20
_BACKWARDS_AUC = 0.4


def with_own_models(whole: Training, table: Table, settings: BuildSettings) -> Training:
    """With the user's models and what they said. Their columns are no inputs any more."""
    imported = find_models(table.cells, whole, settings)
    given = read_imported(imported, table.cells, whole.labels, table.lines)
    inputs = whole.without({column for model in imported for column in model.columns})
    return replace(inputs, imported=imported, given=given)


def own_model_cells(training: Training) -> dict[str, Any]:
    """Columns from which the same models would be read again."""
    if training.given is None:
        return {}
    chances, labels = training.given.chances, training.labels
    cells = (model.cells(chances[:, j], labels) for j, model in enumerate(training.imported))
    return {name: column for model in cells for name, column in model.items()}


def find_models(
    cells: pd.DataFrame, whole: Training, settings: BuildSettings
) -> tuple[ImportedModel, ...]:
    labels, positive = whole.labels, None
    if settings.positive is not None:
        positive = class_named(settings.positive, labels)
        if positive == NO_CLASS:
            raise DstuiError(
                f"There is no class {quoted(settings.positive)}. "
                f"Give --positive one of {listed(map(quoted, labels), 12)}."
            )
    found = (_model(name, cells, whole, positive) for name in settings.predictions)
    return tuple(dict.fromkeys(found))


def own_model_warnings(training: Training, settings: BuildSettings) -> list[str]:
    if training.given is None:
        idle = settings.positive is not None
        return ["--positive has no effect without --predictions."] if idle else []
    warnings, y = [_HELD_OUT], training.y
    errors_of_guessing = len(y) - np.bincount(y).max()
    if errors_of_guessing < _ENOUGH_ERRORS:
        return warnings
    for j, model in enumerate(training.imported):
        shares = training.given.chances[:, j]
        errors = int((shares.argmax(axis=1) != y).sum())
        if errors <= _TOO_FEW_ERRORS * errors_of_guessing:
            warnings.append(
                f"{quoted(model.name)} is implausibly good: it is right on {len(y) - errors:,} of "
                f"{len(y):,} rows. If it was fitted on them, or saw the class, give its "
                "held-out answers instead (scikit-learn's cross_val_predict makes them)."
            )
        elif len(training.classes) == 2 and area_under_roc(y == 1, shares[:, 1]) < _BACKWARDS_AUC:
            cure = "If its classes are swapped, swap them back."
            if model.positive is not None:
                other = training.labels[1 - model.positive]
                cure = f"If its column is for the other class, use {flag('positive', other)}."
            warnings.append(f"{quoted(model.name)} does worse than chance. {cure}")
    return warnings


def _model(name: str, cells: pd.DataFrame, whole: Training, positive: int | None) -> ImportedModel:
    names, labels = list(cells.columns), whole.labels
    by_class = class_columns(name, names, labels)
    if len(by_class) == len(labels):
        return ImportedModel(name, tuple(by_class.values()))
    if by_class and find_name(name, names) is None:
        if len(labels) == 2:
            [(position, column)] = by_class.items()
            return ImportedModel(name, (column,), position)
        lacking = [f"{name}_{label}" for i, label in enumerate(labels) if i not in by_class]
        raise DstuiError(
            f"{quoted(name)} needs a column for each class, and the table lacks "
            f"{all_quoted(lacking)}. Add them, with 0 for a class that it never answers."
        )
    [column] = resolve_names(name, names)
    values = filled_cells(cells[column], labels).reset_index(drop=True)
    if _are_labels(values.dropna(), labels, by_truth=positive is None):
        return ImportedModel(column, (column,))
    if len(labels) > 2:
        raise DstuiError(
            f"Column {quoted(column)} holds numbers that are no classes, and one probability "
            f"cannot speak for {len(labels)} classes. Give the model's labels, or a column for "
            f"each class, named like {quoted(f'{column}_{labels[0]}')}."
        )
    if (named := class_in_name(column, labels)[1]) != NO_CLASS and positive is None:
        return ImportedModel(column, (column,), named)
    if positive is None:
        likely = flag("positive", labels[_class_of_high_values(values, whole.y)])
        raise DstuiError(
            f"Column {quoted(column)} holds numbers, not the classes {all_quoted(labels)}. If "
            f"they are probabilities, say of which class; going by the rows, it is {likely}."
        )
    return ImportedModel(column, (column,), positive)


def _are_labels(values: pd.Series, labels: Sequence[str], *, by_truth: bool) -> bool:
    """Labels, perhaps with faults, rather than probabilities. A tree's are mostly 0 and 1."""
    spellings = values.drop_duplicates().head(_SAMPLE_SPELLINGS)
    others = spellings[read_classes(spellings, labels, by_truth=by_truth) == NO_CLASS]
    shares = read_shares(others)
    if ((shares > 0) & (shares < 1)).any():
        return False
    numbers = ~np.isnan(read_shares(values))
    if len(labels) > 2 or numbers.sum() <= len(values) / 2:
        return True
    zero_or_one = set(read_shares(spellings)) <= {0, 1}
    return others.empty or (len(others) <= len(labels) and not zero_or_one)


def _class_of_high_values(values: pd.Series, y: Integers) -> int:
    return int(area_under_roc(y == 1, np.nan_to_num(read_shares(values))) >= 0.5)
