"""The classes of a table that has few labels or none, from what its models answer."""

import re
from itertools import combinations
from os.path import commonprefix

import numpy as np
import pandas as pd

from dstui.limits import MAX_CLASSES
from dstui.names import find_name, resolve_names
from dstui.plan import Plan
from dstui.runs.predictions.files import AnswerFile
from dstui.runs.predictions.located import named_models
from dstui.runs.predictions.naming import CONFIDENCE_WORDS, suffixes, words_of
from dstui.runs.predictions.specs import parse
from dstui.selection.imported import is_error
from dstui.tables.answers import NO_CLASS, class_named, filled_cells, read_classes, read_shares
from dstui.tables.cells import TEXT
from dstui.tables.grid import Grid
from dstui.tables.kinds.spellings import unify_spellings
from dstui.tables.wording import quoted

_LONGEST_CLASS = 60


def known_classes(grid: Grid, plan: Plan, target: str) -> list[str]:
    """Those of the table's own labels, and of what its models often answer."""
    own = (
        unify_spellings(filled_cells(grid.column(target).fillna(""), ()))[0]
        .dropna()
        .unique()
        .tolist()
        if target in grid.cells
        else []
    )
    said = guessed_labels(grid, plan).cat.categories
    return sorted([*own, *(label for label in said if class_named(label, own) == NO_CLASS)])


def guessed_labels(grid: Grid, plan: Plan) -> pd.Series:
    """For each row, a class that one of the models answers. The categories are all they answer."""
    names, answers = list(grid.cells.columns), []
    for one in parse(named_models(grid, plan.build), names):
        columns = [column for _, column in one.pairs(names)] or [
            *filter(None, [find_name(one.name, names)]),
            *suffixes(one.name, names),
        ]
        cells = grid.cells[[name for name in columns if name in names]]
        if one.file:
            file = AnswerFile(one.file, plan.build.id)
            cells = file.rows_for(
                grid.cells[resolve_names(str(plan.build.id), names)[0]], quoted(grid.name)
            )
        answers += _answers_in(cells, plan.build.positive)
    if not answers:
        return pd.Series(None, grid.cells.index, dtype="category")
    said = unify_spellings(pd.concat(answers, ignore_index=True).astype(TEXT))[0]
    counts = said.value_counts()
    plain = counts.index.str.len() <= _LONGEST_CLASS
    classes = [
        c for c in counts.index[plain & (counts >= min(3, len(said) / 50))] if not is_error(c)
    ]
    classes = [
        c for i, c in enumerate(classes) if read_classes(pd.Series([c]), classes[:i])[0] == NO_CLASS
    ]
    places = read_classes(said, classes).reshape(len(answers), -1)
    first = places[(places != NO_CLASS).argmax(axis=0), np.arange(places.shape[1])]
    return pd.Series(pd.Categorical.from_codes(first, pd.Index(classes)), grid.cells.index)


def _answers_in(cells: pd.DataFrame, positive: str | None) -> list[pd.Series]:
    """One model's classes: a column of them, or the likeliest by its columns of probabilities."""
    values = {name: filled_cells(cells[name], ()) for name in cells}
    numbers = pd.DataFrame({name: read_shares(own) for name, own in values.items()}, cells.index)
    for name, own in values.items():
        if (
            own.count()
            and not (numbers[name] % 1).any()
            and own.nunique() <= max(MAX_CLASSES, len(own) / 4)
        ):
            return [own]
    shares = numbers.loc[:, (numbers.min() >= 0) & (numbers.max() <= 1)].fillna(0)
    if shares.shape[1] == 1 and positive:
        other = {"1": "0", "0": "1", "yes": "no", "no": "yes", "true": "false"}.get(
            positive.lower(), f"not {positive}"
        )
        return [pd.Series(np.where(shares.iloc[:, 0] >= 0.5, positive, other))]
    start = len(re.sub(r"[^\W_]*$", "", commonprefix(list(shares))))  # noqa: RUF071
    return [shares.idxmax(axis=1).str[start:]] if shares.shape[1] > 1 else []


def likely_models(grid: Grid, target: str) -> tuple[str, ...]:
    """Columns of few values that come with a confidence, or that all mostly agree."""
    cells = grid.cells.iloc[:1_000, -60:].drop(columns=target, errors="ignore")
    few = [name for name in cells if 1 < cells[name].nunique() <= min(MAX_CLASSES, len(cells) / 3)]
    beside = {name: suffixes(name, list(cells)) for name in few}
    few = [name for name in few if not any(name in own for own in beside.values())]

    def agree(one: str, other: str) -> bool:
        """By Cohen's kappa."""
        shares = (cells[name].value_counts(normalize=True) for name in (one, other))
        by_luck = next(shares).mul(next(shares)).sum()
        return bool((cells[one] == cells[other]).mean() - by_luck > 0.4 * (1 - by_luck))

    sure = [
        n for n in few if any(words_of(own) & set(CONFIDENCE_WORDS) for own in beside[n].values())
    ]
    alike = [name for name in few if any(agree(name, other) for other in few if other != name)]
    are_one_kind = all(agree(*pair) for pair in combinations(alike, 2))
    return tuple(name for name in few if name in sure or (name in alike and are_one_kind))
