"""Each column's kind, or the reason why it is no input."""

from dataclasses import dataclass, field

import pandas as pd

from dstui.errors import DstuiError, counted
from dstui.tables.cells import is_prose
from dstui.tables.date_parts import to_dates
from dstui.tables.dates import AS_ISO, are_dates, are_numbered_dates, read_dates
from dstui.tables.grid import Kind
from dstui.tables.names import name_words
from dstui.tables.numerals import QUIET_GAPS, Numbers, read_numbers
from dstui.tables.schema import Style
from dstui.tables.spellings import read_values, unify_spellings
from dstui.tables.wording import first_of, flag, quoted

EMPTY = "empty"
DATES = "dates or times: --time tests on later rows, and --date makes it an input"
ID_WORDS = {"id", "uid", "key", "serial", "row"}
# In fewer rows, values are all different by chance.
FEW_ROWS = 10
FEW_VALUES = 10
MANY_VALUES = 1_000


@dataclass(frozen=True, eq=False)
class Column:
    values: pd.Series
    warnings: list[str] = field(default_factory=list)
    unusable: str | None = None
    style: Style = field(default_factory=Style)


def forced_column(cells: pd.Series, kind: Kind, decimal_mark: str | None) -> Column:
    """A column of the kind that the user chose. It is never set aside."""
    if kind in ("nominal", "text"):
        return Column(read_values(cells))
    if kind == "date":
        return date_column(cells)
    numbers = read_numbers(cells, decimal_mark)
    if len(numbers.words) and not numbers.values.count():
        raise DstuiError(
            f"Column {quoted(cells.name)} cannot be numeric: it has no numbers, only text such "
            f"as {first_of(numbers.words)}. Leave it out of --numeric."
        )
    return Column(numbers.finite(), numbers.warnings())


def date_column(cells: pd.Series, day_first: bool | None = None) -> Column:
    values = read_values(cells)
    values = values.mask(values.str.lower().isin({*QUIET_GAPS, "nat"}))
    days, day_first = read_dates(values, day_first)
    warnings = []
    if len(words := values[values.notna() & pd.isna(days)]):
        fault = (
            f"Column {quoted(cells.name)} has {counted(len(words), 'cell')} with no readable date"
        )
        if 2 * len(words) > values.count():
            raise DstuiError(f"{fault}, such as {first_of(words)}. {AS_ISO}")
        warnings.append(f"{fault}, counted as missing, such as {first_of(words)}. {AS_ISO}")
    return Column(to_dates(days), warnings, style=Style(day_first=day_first))


def guessed_column(cells: pd.Series, declared: Kind | None, decimal_mark: str | None) -> Column:
    numbers = None if declared in ("nominal", "date") else read_numbers(cells, decimal_mark)
    if numbers is not None and (declared == "numeric" or is_numeric(numbers)):
        return _numeric_column(numbers, cells, declared)
    values = read_values(cells)
    if all(value.lower() in QUIET_GAPS for value in values.dropna().unique()):
        return Column(values, unusable=EMPTY)
    if declared == "nominal":
        # Where the file declares a lone value, having it or not is the information.
        marks_rows = values.hasnans and values.nunique() == 1
        return Column(values, unusable=None if marks_rows else _unusable_text(values))
    if numbers is None or are_dates(values):
        return Column(values, unusable=DATES)
    return _nominal_column(values, numbers)


def is_numeric(numbers: Numbers) -> bool:
    """A few words among many numbers are slips; beside 2, 3 and 4, "5more" is a value."""
    count = numbers.values.count()
    share = count / max(count + len(numbers.words), 1)
    return bool(share >= 0.98 or (share >= 0.8 and numbers.values.nunique() > FEW_VALUES))


def mostly_distinct(values: pd.Series) -> bool:
    return bool(values.count() >= FEW_ROWS and values.nunique() >= 0.9 * values.count())


def unusable_numbers(values: pd.Series) -> str | None:
    known = values.to_numpy()[values.notna().to_numpy()]
    if not len(known):
        return EMPTY
    if known.min() == known.max():
        return f"constant: always {known[0]:.15g}{_or_empty(values)}"
    if are_numbered_dates(known, str(values.name)):
        return DATES
    if len(known) < FEW_ROWS or (known % 1 != 0).any() or not mostly_distinct(values):
        return None
    no_holes = known.max() < known.min() + values.nunique() and values.nunique() == len(known)
    if no_holes or ((known[1:] == known[:-1] + 1) | (known[1:] == known[:-1] - 1)).mean() >= 0.8:
        return "a row counter, which gives the class away if the file is sorted"
    if ID_WORDS.intersection(name_words(str(values.name))[-1:]):
        return "an identifier: nearly every row has its own number"
    return None


def _numeric_column(numbers: Numbers, typed: pd.Series, declared: Kind | None) -> Column:
    name, values, warnings = str(typed.name), numbers.finite(), numbers.warnings()
    cure = f"use {flag('nominal', name)}."
    if len(numbers.words):
        warnings[-1] += f" Correct the file or, if the column is not numeric, {cure}"
    if declared is None and (padded := typed.str.fullmatch(r"0[0-9]+")).any():
        warnings.append(
            f"Column {quoted(name)} is read as numeric, but has leading zeros "
            f"({first_of(typed[padded])}). If these are codes, {cure}"
        )
    return Column(values, warnings, unusable_numbers(values))


def _nominal_column(typed: pd.Series, numbers: Numbers) -> Column:
    name = str(typed.name)
    mixed = numbers.values.nunique() > FEW_VALUES and numbers.values.count() * 3 > typed.count()
    if reason := _unusable_text(typed):
        if mixed:
            reason = f"numbers mixed with text, such as {first_of(numbers.words)}"
        return Column(typed, unusable=reason)
    values, warnings = unify_spellings(typed)
    if mixed:
        warnings.append(
            f"Column {quoted(name)} is read as nominal, because it has text such as "
            f"{first_of(numbers.words)} among its numbers. To count the text as missing, "
            f"use {flag('numeric', name)}."
        )
    elif (distinct := values.nunique()) > MANY_VALUES:
        warnings.append(
            f"Column {quoted(name)} has {counted(distinct, 'different value')}. "
            f"If it names things rather than describing them, use {flag('drop', name)}."
        )
    return Column(values, warnings, _unusable_text(values))


def _unusable_text(values: pd.Series) -> str | None:
    if values.nunique() == 1:
        return f"constant: always {quoted(values.dropna().iloc[0])}{_or_empty(values)}"
    if mostly_distinct(values):
        cure = "; --text makes its words an input" if is_prose(values) else ""
        return f"unique text: nearly every row has its own value{cure}"
    return None


def _or_empty(values: pd.Series) -> str:
    return " or empty" if values.hasnans else ""
