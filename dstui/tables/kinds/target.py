"""The class column: guessing it, and reading its labels."""

from collections.abc import Mapping, Sequence
from functools import cache

import pandas as pd

from dstui import limits
from dstui.errors import DstuiError, SettingError, counted
from dstui.tables.answers import ANSWERS
from dstui.tables.cells import QUIET_GAPS, matches
from dstui.tables.grid import Grid
from dstui.tables.kinds.columns import FEW_ROWS, FEW_VALUES, guessed_column, is_numeric
from dstui.tables.kinds.numerals import read_numbers
from dstui.tables.kinds.spellings import unify_spellings
from dstui.tables.names import name_words
from dstui.tables.wording import all_quoted, quoted
from dstui.words import flag, styled, tagged

CLASS_NAMES = ("class", "target", "label", "result", "outcome")
LIKELY_NAMES = {"y", "classes", "labels", "diagnosis", "species", "survived", "churn", "party"}
MAX_NUMBERED_CLASSES = 30
BY_PLACE, ONLY_TEXT = "by its place", "the only text among numbers"
"""The topics of the warning that the class was guessed."""
_ANSWER_WORDS = {"pred", "preds", "predict", "predicted", "prediction", "predictions"}
_ANSWER_WORDS |= {"yhat", "hat", "oof", "guess", "guessed", "forecast", "llm"}


def guess_target(grid: Grid, candidates: Sequence[str]) -> tuple[str, list[str]]:
    """The likeliest class column, even if it is unusable, and a warning if its place chose it."""
    names = [name for name in candidates if name not in grid.unused] or list(candidates)
    usable = cache(lambda name: is_usable(grid, name))
    named = [name for word in CLASS_NAMES for name in names if name_words(name) == [word]]
    likely = [name for name in reversed(names) if _has_likely_name(name)]
    for name in [grid.target, *{names[-1]}.intersection(named + likely), *named]:
        if name and name in names and usable(name):
            return name, []
    # A `result` with one class or with measurements is a fault to report, not to step around.
    for name in named:
        values = guessed_column(grid, name).values
        if values.dtype == float or values.nunique() <= len(values) / 2:
            return name, []
    if name := next(filter(usable, likely), None):
        return name, []
    filled = (name for name in reversed(names) if _could_hold_labels(grid, name))
    last = next(filled, None)
    # Many of UCI's files put the class first, as the only text among numbers.
    numeric = (is_numeric(read_numbers(grid.column(name).head(200))) for name in names)
    if not grid.has_header and not next(numeric) and all(numeric) and usable(names[0]):
        name, why = names[0], ONLY_TEXT
    elif last and (usable(last) or grid.column(last).nunique() == 1):
        name = last
        why = "the last column" if last == names[-1] else "the last that is mostly filled"
    elif last and (name := next(filter(usable, filled), None)):
        fault = _fault(grid, last, _labels(grid, last))[0] or "is set aside"
        why = styled("because a later one, {}, {}", quoted(last), fault)
    else:
        name, why = last or names[-1], "the last column"
    words = "The class is taken to be {}, {}. To choose another, use {--target}."
    topic = ONLY_TEXT if why == ONLY_TEXT else BY_PLACE
    return name, [tagged(styled(words, quoted(name), why), topic=topic)]


def _could_hold_labels(grid: Grid, name: str) -> bool:
    """It is mostly filled or, in a log, has what a model answers. A model comes with figures."""
    names = {str(own).casefold(): own for own in grid.cells}
    beside = {f"{low}_{word}": own for low, own in names.items() for word in ("confidence", "cost")}
    models = [model for figure, model in beside.items() if figure in names]
    values = set(grid.column(name).head(2_000).dropna())
    alike = [m for m in models if 2 * len(values & set(grid.column(m).head(2_000))) > len(values)]
    is_filled = grid.column(name).count() * 2 >= len(grid.cells)
    if name in models:
        return is_filled and len(alike) == 1
    return is_filled or bool(alike)


def read_labels(
    grid: Grid, name: str, reserved: Mapping[str, str], *, as_typed: bool
) -> tuple[pd.Series, list[str]]:
    """The labels, with NaN where a row has none. `as_typed` takes every value for a class."""
    labels = _labels(grid, name)
    warnings: list[str] = []
    if not as_typed and grid.kinds.get(name) != "nominal":
        labels, warnings = unify_spellings(labels)
    cause, cure = _fault(grid, name, labels, as_typed=as_typed)
    if cause:
        others = [other for other in grid.cells.columns[-50:] if other not in {name, *reserved}]
        usable = [other for other in reversed(others) if is_usable(grid, other)]
        if not usable and ANSWERS in reserved.values():
            raise DstuiError(
                f"The class column {quoted(name)} {cause}. To judge models, the table needs the "
                "true labels in one column and each model's own answers in another. Columns that "
                "say only right or wrong are not enough."
            )
        choices = f" ({all_quoted(usable)} would do)" if usable else ""
        raise SettingError(
            "The class column {} {}. Choose another with {--target}{}, or {}.",
            quoted(name),
            cause,
            choices,
            cure,
        )
    if gaps := [label for label in labels.dropna().unique() if label.lower() in QUIET_GAPS]:
        warnings.append(
            styled(
                "{} in {} counts as a class. If it means that the label is missing, use {}.",
                all_quoted(gaps),
                quoted(name),
                flag("missing", gaps[0]),
            )
        )
    if len(unlabelled := labels.index[labels.isna()]):
        warnings.append(
            f"No model learns from the {counted(len(unlabelled), 'row')} with no label in "
            f"{quoted(name)}, first on line {unlabelled[0]}."
        )
    return labels, warnings


def _labels(grid: Grid, name: str) -> pd.Series:
    labels = grid.column(name)
    gaps = labels.str.lower().isin(QUIET_GAPS)
    # Beside EU and APAC, NA is a class; beside 0 and 1 it is a gap.
    if gaps.any() and matches(labels[~gaps].dropna(), r"[-+.,0-9]+").all():
        return labels.mask(gaps)
    return labels


def _fault(grid: Grid, name: str, labels: pd.Series, *, as_typed: bool = False) -> tuple[str, str]:
    """Why these labels cannot be classes, and the cure; two empty strings if they can."""
    classes, rows = labels.nunique(), labels.count()
    if classes == 0:
        return "is empty", "fill in the labels"
    if classes == 1:
        only = quoted(labels.dropna().iloc[0])
        return f"has only one class, {only}", "add rows of a second class"
    values, too_many = counted(classes, "different value"), classes > limits.MAX_CLASSES
    if not as_typed and grid.kinds.get(name) != "nominal" and _is_continuous(grid, labels):
        keep = "" if too_many else styled("; if each is a class, use {}", flag("nominal", name))
        return f"is continuous, with {values}", f"cut it into a few ranges first{keep}"
    if too_many:
        return f"has {values}, over the limit of {limits.MAX_CLASSES} classes", "merge rare classes"
    if (
        not as_typed
        and grid.kinds.get(name) != "nominal"
        and rows >= FEW_ROWS
        and classes > rows / 2
    ):
        cause = f"has {values} in {counted(rows, 'row')}, too few rows a class to learn from"
        return cause, styled("insist with {}", flag("nominal", name))
    return "", ""


def _is_continuous(grid: Grid, labels: pd.Series) -> bool:
    numbers = read_numbers(labels, grid.decimal_mark)
    values = numbers.values.dropna()
    whole = (values % 1 == 0).all()
    least, most = (5, MAX_NUMBERED_CLASSES) if whole else (2, FEW_VALUES)
    return is_numeric(numbers) and values.nunique() > min(most, max(len(values) / 2, least))


def is_usable(grid: Grid, name: str) -> bool:
    cause, _ = _fault(grid, name, _labels(grid, name))
    return not cause and not guessed_column(grid, name).unusable


def _has_likely_name(name: str) -> bool:
    words = name_words(name)
    if is_named_as_answers(name):
        return False
    return " ".join(words) in LIKELY_NAMES or bool({"target", "label"}.intersection(words))


def is_named_as_answers(name: str) -> bool:
    words = name_words(name)
    return bool(_ANSWER_WORDS.intersection(words)) or (len(words) > 1 and words[0] == "model")
