"""The user's own models in a build: learning what their answers mean, and what to say of them."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np
import pandas as pd

from dstui.arrays import Floats, Integers, Mask
from dstui.errors import DstuiError, counted, listed
from dstui.folds import NEVER, Folds, deal_folds, recent_folds
from dstui.look.looking import Looked
from dstui.runs.predictions.located import locate
from dstui.runs.predictions.specs import Wanted, parse, spec_flag
from dstui.selection.build.training import Training
from dstui.selection.history import DECLINED, Given
from dstui.selection.imported import CONFIDENCE, LABEL, ImportedModel, declined_note
from dstui.selection.measures import area_under_roc
from dstui.settings import BuildSettings
from dstui.tables.answers import filled_cells, read_shares
from dstui.tables.table import Table
from dstui.tables.wording import first_of, quoted
from dstui.words import flag, styled

_FOLDS = 5
# Too good: under this share of the errors that always answering the commonest class makes.
_TOO_FEW_ERRORS = 0.03
_ENOUGH_ERRORS = 20
_BACKWARDS_AUC = 0.4
# An answer that comes less often may be about its row, and warnings are saved and passed on.
_QUOTED_FROM = 5

Split = tuple[Integers, Integers]


def with_own_models(whole: Training, table: Table, settings: BuildSettings) -> Training:
    """With the user's models and what they said. All their columns are no inputs any more."""
    if not (settings.predictions or settings.positive):
        return whole
    located = locate(table, settings)
    if not located.models:
        return whole
    looked = table if isinstance(table, Looked) else None
    kept = looked.kept if looked else np.arange(len(whole.y))
    cells, labels, y = located.cells.set_axis(table.lines).iloc[kept], whole.labels, whole.y[kept]
    groups, times = whole.groups, whole.times
    if looked:
        groups, times = looked.groups, looked.moments.values if looked.moments else None
    splits = cache(lambda: list(_splits(y, groups, times, settings)))
    # Copies of rows that the look left out teach nothing, and the caller drops them.
    answers = np.full((len(whole.y), len(located.models)), DECLINED, dtype=np.int16)
    chances, models = np.zeros((*answers.shape, len(labels)), dtype=np.float32), []
    for j, found in enumerate(located.models):
        model, own, chances[kept, j] = found.learned(cells, labels, y, splits)
        answers[kept, j] = own
        notes = _about_declines(model, own, cells, labels, y, settings)
        notes += _about_confidences(model, own, cells)
        models.append(replace(model, notes=(*model.notes, *notes)))
    inputs = whole.without(located.columns)
    return replace(inputs, imported=tuple(models), given=Given.whole(answers, chances))


def own_model_cells(training: Training) -> dict[str, Any]:
    """Columns from which the same models would be read again."""
    given, cells = training.given, dict[str, Any]()
    for j, model in enumerate(training.imported):
        assert given is not None
        cells |= model.cells(given.answers[:, j], given.chances[:, j], training.labels)
    return cells


def own_model_warnings(training: Training, settings: BuildSettings) -> list[str]:
    if training.given is None:
        idle = settings.positive is not None
        return [styled("{--positive} has no effect without {--predictions}.")] if idle else []
    y, given = training.y, training.given
    warnings = [note for model in training.imported for note in model.notes]
    errors_of_guessing = len(y) - np.bincount(y).max()
    if errors_of_guessing < _ENOUGH_ERRORS:
        return warnings
    for j, model in enumerate(training.imported):
        errors = int((given.answers[:, j] != y).sum())
        if errors <= _TOO_FEW_ERRORS * errors_of_guessing and model.name not in settings.known:
            warnings.append(
                f"{quoted(model.name)} is implausibly good: it is right on {len(y) - errors:,} of "
                f"{len(y):,} rows. If it was fitted on them, or saw the class, give its "
                "held-out answers instead (scikit-learn's cross_val_predict makes them)."
            )
        elif len(training.classes) == 2:
            # The chances of a label with a confidence have already been turned the right way.
            votes = np.array([0, 1, 0.5])[given.answers[:, j]]
            scores = votes if model.confidence else given.chances[:, j, 1]
            if area_under_roc(y == 1, scores) < _BACKWARDS_AUC:
                cure = "If its classes are swapped, swap them back."
                if model.positive is not None:
                    other = training.labels[1 - model.positive]
                    cure = styled(
                        "If its column is for the other class, use {}.", flag("positive", other)
                    )
                warnings.append(f"{quoted(model.name)} does worse than chance. {cure}")
    return warnings


def _splits(
    y: Integers, groups: Integers | None, times: Floats | None, settings: BuildSettings
) -> Iterator[Split]:
    """Every row is held out once, with its group; one that a history will score, from its past."""
    rows = np.arange(len(y))
    if times is not None:
        recent = recent_folds(times, groups, settings.folds)
        yield from recent.splits()
        rows = rows[recent.of_row[0] == NEVER]
    units = rows if groups is None else groups[rows]
    distinct, of_row = np.unique(units, return_inverse=True)
    if len(distinct) < 2:
        yield rows, rows
        return
    n_folds = min(_FOLDS, len(distinct))
    if groups is None:
        folds = deal_folds(y[rows], n_folds, 1, settings.seed)
    else:  # by chance alone: balancing the groups' classes is slow, and loads scikit-learn
        dealt = np.random.default_rng(settings.seed).permutation(len(distinct)) % n_folds
        folds = Folds(dealt[of_row][None], n_folds)
    yield from ((rows[seen], rows[unseen]) for seen, unseen in folds.splits())


def _about_declines(
    model: ImportedModel,
    answers: Integers,
    cells: pd.DataFrame,
    labels: list[str],
    y: Integers,
    settings: BuildSettings,
) -> list[str]:
    declined = answers == DECLINED
    if not declined.any():
        return []
    column = model.column_of(LABEL) or model.columns[0]
    values = filled_cells(cells[column], labels)
    strays = values[declined].dropna() if model.column_of(LABEL) else values.iloc[:0]
    if _are_positions(values, strays, labels, y):
        raise DstuiError(
            f"{quoted(column)} seems to number the classes, as with {first_of(strays)}. Write "
            f"them as they are named: {listed(map(quoted, labels), 12)}."
        )
    wanted = parse(settings.predictions, list(cells.columns), labels)
    asked = next((one for one in wanted if one.name == model.name), Wanted(model.name))
    meant = not declined.all() and (bool(asked.parts) or _owns_up(model, declined))
    if declined.mean() > 0.5 and not meant:
        example = f", such as {first_of(strays)}" if len(strays) else ""
        holds = dict(zip(model.columns, model.holds, strict=True))
        spec = spec_flag(asked.file or model.name, holds, labels)
        insist = f" If it does decline so often, use {spec}."
        raise DstuiError(
            f"The prediction column {quoted(column)} has no class of the table in "
            f"{declined.sum():,} of {len(answers):,} rows{example}. Write the classes as they "
            f"are named: {listed(map(quoted, labels), 12)}.{'' if declined.all() else insist}"
        )
    note = declined_note(model.name, int(declined.sum()), len(answers), cells.index[declined][0])
    counts = strays.value_counts()
    if unknown := model.column_of(DECLINED):
        note += f" It has a class that the table lacks, in {quoted(unknown)}."
    elif len(counts) and counts.iloc[0] >= _QUOTED_FROM:
        note += f" The commonest is {quoted(counts.index[0])}."
    return [f"{note} These count as wrong."]


def _about_confidences(model: ImportedModel, answers: Integers, cells: pd.DataFrame) -> list[str]:
    if (
        model.stated is None
        or not (lacking := np.isnan(model.stated) & (answers != DECLINED)).any()
    ):
        return []
    return [
        f"{quoted(model.name)} has a label but no readable confidence in "
        f"{counted(int(lacking.sum()), 'row')}, first on line {cells.index[lacking][0]}. Those "
        "go by the label alone."
    ]


def _owns_up(model: ImportedModel, declined: Mask) -> bool:
    """Whether its confidence is lower where it gives no class, so that it does mean to decline."""
    if model.stated is None or not model.column_of(CONFIDENCE):
        return False
    stated = np.nan_to_num(model.stated, nan=-np.inf)
    return area_under_roc(~declined, stated) > 0.75


def _are_positions(values: pd.Series, strays: pd.Series, labels: list[str], y: Integers) -> bool:
    """Whether it counts the classes from 0 while they are named otherwise, or the reverse."""
    numbers, own = read_shares(values), read_shares(pd.Series(labels))
    if not len(strays) or np.isnan(read_shares(strays)).all():
        return False
    places = np.argsort(np.argsort(own, kind="stable"))[y]
    shifted = max((numbers - first == places).mean() for first in (0, 1))
    return bool(shifted > (numbers == own[y]).mean() + 0.1)
