"""The user's own models in a build: learning what their answers mean, and what to say of them."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np
import pandas as pd

from dstui.arrays import Integers, Mask
from dstui.errors import DstuiError, SettingError, counted, listed
from dstui.folds import NEVER, Folds, deal_folds, recent_folds
from dstui.look.looking import Looked
from dstui.names import find_name
from dstui.plan import Plan
from dstui.prices import priced
from dstui.runs.imputation import imputed
from dstui.runs.predictions.located import locate
from dstui.runs.predictions.specs import Wanted, parse, spec_flag
from dstui.selection.build.training import Training
from dstui.selection.history import DECLINED, Given
from dstui.selection.imported import (
    CONFIDENCE,
    LABEL,
    OFTEN,
    ImportedModel,
    declined_note,
    read_costs,
)
from dstui.selection.measures import area_under_roc
from dstui.settings import BuildSettings
from dstui.stakes import Stakes
from dstui.tables.answers import filled_cells, read_shares
from dstui.tables.table import Table
from dstui.tables.wording import first_of, quoted
from dstui.words import flag, styled

_FOLDS = 5
# Too good: under this share of the errors that always answering the commonest class makes.
_TOO_FEW_ERRORS = 0.03
_ENOUGH_ERRORS = 20
_BACKWARDS_AUC = 0.4

Split = tuple[Integers, Integers]


def with_own_models(
    whole: Training, table: Table, settings: BuildSettings, reserved: Mask | None = None
) -> Training:
    """With the user's models and what they said. All their columns are no inputs any more.

    Nothing is learned from the `reserved` rows.
    """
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
    taught = np.arange(len(y)) if reserved is None else np.flatnonzero(~reserved)

    @cache
    def splits() -> Sequence[Split]:
        inner = _splits(y[taught], Stakes(None, groups, times).rows(taught), settings)
        others = [] if reserved is None else [(taught, np.flatnonzero(reserved))]
        return [(taught[seen], taught[unseen]) for seen, unseen in inner] + others

    given, models = Given.unasked(len(y), len(located.models), len(labels)), []
    for j, found in enumerate(located.models):
        asked = given.asked[:, j] = found.is_asked(cells, labels)
        if not asked.any():
            raise SettingError(
                "{} has no answer for any labelled row. Fill some in, or leave it out of "
                "{--predictions}.",
                quoted(found.name),
            )
        model, given.answers[:, j], given.chances[:, j] = found.learned(
            cells, labels, y, splits, taught
        )
        notes = _about_declines(model, given.answers[:, j], asked, cells, labels, y, settings)
        notes += _about_confidences(model, given.answers[:, j], cells)
        if cost := looked and cost_column(model.name, list(cells), looked.plan):
            given.paid[:, j] = np.where(asked, read_costs(cells[cost]), np.nan)
            if np.isnan(given.paid[:, j]).all():
                raise DstuiError(f"{quoted(cost)} should have prices. Write them as numbers.")
        models.append(replace(model, notes=(*model.notes, *notes), cost=cost or None))
    inputs = whole.without([*located.columns, *(model.cost for model in models if model.cost)])
    theirs = [m if m.stated is None else replace(m, stated=m.stated[taught]) for m in models]
    known = inputs.coded.rows(kept[taught])
    filled, gaps = imputed(theirs, given.rows(taught), known, y[taught], labels, settings.seed)
    for name, part in vars(filled).items():
        getattr(given, name)[taught] = part
    # Copies of rows that the look left out teach nothing, and the caller drops them.
    places = np.searchsorted(kept, np.arange(len(whole.y))).clip(max=len(kept) - 1)
    return replace(inputs, imported=tuple(models), given=given.rows(places), gaps=tuple(gaps))


def own_model_cells(training: Training) -> dict[str, Any]:
    """Columns from which the same models would be read again."""
    given, cells = training.given, dict[str, Any]()
    for j, model in enumerate(training.imported):
        assert given is not None
        cells |= model.cells(given, j, training.labels)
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
        errors = int((given.answers[:, j] != y).sum()) + len(y) * (not given.known[:, j].all())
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


def _splits(y: Integers, stakes: Stakes, settings: BuildSettings) -> Iterator[Split]:
    """Every row is held out once, with its group; one that a history will score, from its past."""
    rows, groups, times = np.arange(len(y)), stakes.groups, stakes.times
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
    asked: Mask,
    cells: pd.DataFrame,
    labels: list[str],
    y: Integers,
    settings: BuildSettings,
) -> list[str]:
    stated = None if model.stated is None else model.stated[asked]
    model, answers, cells, y = replace(model, stated=stated), answers[asked], cells[asked], y[asked]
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
    typed = next((one for one in wanted if one.name == model.name), Wanted(model.name))
    meant = not declined.all() and (bool(typed.parts) or _owns_up(model, declined))
    if declined.mean() > 0.5 and not meant:
        example = f", such as {first_of(strays)}" if len(strays) else ""
        holds = dict(zip(model.columns, model.holds, strict=True))
        spec = spec_flag(typed.file or model.name, holds, labels)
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
    elif len(counts) and counts.iloc[0] >= OFTEN:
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


def cost_column(model: str, names: Sequence[str], plan: Plan) -> str | None:
    """NAME_cost, if a route is wanted and the costs file has no price for the model."""
    in_file = [name for item in priced(plan.rank.costs) for name in item.columns]
    if not plan.weighs_prices or find_name(model, in_file):
        return None
    column = find_name(f"{model}_cost", names)
    return None if column and find_name(column, plan.reading.drop) else column
