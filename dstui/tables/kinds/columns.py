"""Each column's kind, or the reason why it is no input."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from dstui.arrays import Floats
from dstui.errors import SettingError, counted
from dstui.tables.cells import QUIET_GAPS, is_prose, matches
from dstui.tables.dates import (
    AS_ISO,
    NO_DATE,
    are_dates,
    are_numbered_dates,
    read_dates,
    stated_format,
    to_dates,
)
from dstui.tables.grid import Grid
from dstui.tables.kinds.numerals import Numbers, read_numbers
from dstui.tables.kinds.spellings import unify_spellings
from dstui.tables.names import SAVED_INDEX, is_positional, name_words
from dstui.tables.schema import Style
from dstui.tables.settings import ISO, Kind
from dstui.tables.wording import Notes, about, first_of, quoted
from dstui.words import flag, styled, tagged

DATES = styled("dates or times: {--time} tests on later rows, and {--date} makes it an input")
NO_NUMBERS = " Correct the file or, if it is not numeric, use {as_nominal}."
PADDED = (
    "{column} is read as numeric, but has leading zeros ({first}). "
    "If these are codes, use {as_nominal}."
)
IDENTIFIER, PROSE = "identifier", "prose"
"""The topics of reasons to set a column aside that names each row, or holds sentences."""
ID_WORDS = {"id", "uid", "key", "serial", "row"}
SERIAL_WORDS = {"number", "no", "nr", "num", "seq", "sequence", "ref"}
_SENTENCE = 6
# In fewer rows, values are all different by chance.
FEW_ROWS, FEW_VALUES, MANY_VALUES = 10, 10, 1_000


class TypedColumn(NamedTuple):
    kind: Kind
    values: pd.Series
    warnings: Sequence[str] = ()
    unusable: str | None = None
    style: Style = Style(nulls_are_gaps=True)


def forced_column(grid: Grid, name: str, kind: Kind) -> TypedColumn:
    """A column of the kind that the user chose. It is never set aside."""
    cells, notes = grid.column(name), Notes()
    if kind == "date":
        days, style, words = read_dates(cells, stated=stated_format(grid, name))
        notes.add(NO_DATE, words)
        if 2 * len(words) > cells.count():
            fault = f"has {counted(len(words), 'cell')} with no readable date"
            raise SettingError("{}{}, such as {}. {}", about(cells), fault, first_of(words), AS_ISO)
        style = replace(style, date_format=style.date_format or ISO)
        return TypedColumn(kind, to_dates(days), notes.texts(), style=style)
    if kind != "numeric":
        return TypedColumn(kind, cells)
    numbers = _numbers(cells, grid)
    if len(numbers.words) and not numbers.values.count():
        raise SettingError(
            "{}cannot be numeric: it has no numbers, only text such as {}. Leave it out of "
            "{--numeric}.",
            about(cells),
            first_of(numbers.words),
        )
    numbers.note(notes)
    return TypedColumn(kind, numbers.values, notes.texts(), style=_style(numbers, grid))


def guessed_column(grid: Grid, name: str) -> TypedColumn:
    cells, declared = grid.column(name), grid.kinds.get(name)
    # An index whose values repeat says something about the rows.
    if name in grid.unused and (grid.unused[name] != SAVED_INDEX or mostly_distinct(cells)):
        return TypedColumn("nominal", cells, unusable=grid.unused[name])
    numbers = None if declared in ("nominal", "date") else _numbers(cells, grid)
    if numbers is not None and (declared == "numeric" or is_numeric(numbers)):
        unusable = _unusable_numbers(cells, numbers.values, grid)
        if unusable != DATES and _are_codes(cells, numbers.values, grid):
            return TypedColumn("nominal", cells, unusable=_unusable_text(cells))
        numbers.note(notes := Notes(), NO_NUMBERS)
        if declared is None:
            whole = cells[numbers.values == np.floor(numbers.values)]
            notes.add(PADDED, whole[matches(whole, "0[0-9]+")])
        return TypedColumn(
            "numeric", numbers.values, notes.texts(), unusable, _style(numbers, grid)
        )
    if all(value.lower() in QUIET_GAPS - {"?"} for value in cells.dropna().unique()):
        return TypedColumn("nominal", cells, unusable="empty")
    if declared == "nominal":
        # Where the file declares a lone value, having it or not is the information.
        marks_rows = cells.hasnans and cells.nunique() == 1
        return TypedColumn("nominal", cells, unusable=None if marks_rows else _unusable_text(cells))
    if numbers is None or are_dates(cells):
        return TypedColumn("nominal", cells, unusable=DATES)
    return _nominal_column(cells, numbers)


def is_numeric(numbers: Numbers) -> bool:
    """A few words among many numbers are slips; beside 2, 3 and 4, "5more" or ">4" is a value."""
    filled, limits = max(numbers.readable + len(numbers.words), 1), numbers.limits.index
    if (numbers.readable - len(limits)) / filled >= 0.98:
        return True
    return bool(
        numbers.readable / filled >= 0.8 and numbers.values.drop(limits).nunique() > FEW_VALUES
    )


def mostly_distinct(values: pd.Series) -> bool:
    return bool(values.count() >= FEW_ROWS and values.nunique() >= 0.9 * values.count())


def _numbers(cells: pd.Series, grid: Grid) -> Numbers:
    mark = grid.stated_mark(str(cells.name))
    numbers = read_numbers(cells, grid.decimal_mark, stated=mark)
    numbers.check_mark(mark if is_numeric(numbers) else None)
    return numbers


def _style(numbers: Numbers, grid: Grid) -> Style:
    style = replace(numbers.style, is_duration=bool(numbers.style.is_duration))
    is_fraction = numbers.values.name in grid.shown_as_percent and not style.unit
    return replace(style, unit="%", as_fraction=True) if is_fraction else style


def _are_codes(cells: pd.Series, values: pd.Series, grid: Grid) -> bool:
    """Digits that are too many for a float, or that the format holds as text beside its numbers."""
    is_text = grid.stored.get(str(cells.name)) == "text"
    if not is_text and not values.abs().max() >= 1e15:
        return False
    digits = cells[values.notna()]
    if not matches(digits, "-?[0-9]+").all():
        return False
    lengths = digits.str.len()
    if lengths.min() > 15 or (lengths.max() > 15 and values.nunique() < digits.nunique()):
        return True
    one_length = lengths.nunique() == 1 and len(digits) == cells.count()
    padded = matches(digits, "0[0-9]+").any()
    return is_text and bool(padded or (one_length and "number" in grid.stored.values()))


def _unusable_numbers(cells: pd.Series, values: pd.Series, grid: Grid) -> str | None:
    known, name = values.dropna().to_numpy(), str(values.name)
    if not len(known):
        return "empty"
    if known.min() == known.max():
        return f"constant: always {known[0]:.15g}{' or empty' if values.hasnans else ''}"
    if are_numbered_dates(cells, values.to_numpy()):
        return DATES
    if len(known) < FEW_ROWS or (known != np.floor(known)).any():
        return None
    if mostly_distinct(values):
        no_holes = known.max() < known.min() + len(known) and values.nunique() == len(known)
        if no_holes or (np.abs(np.diff(known)) == 1).mean() >= 0.8:
            return tagged("a row counter, which tells a sorted file's class", topic=IDENTIFIER)
        if ID_WORDS.intersection(name_words(name)[-1:]):
            return tagged("an identifier: nearly every row has its own number", topic=IDENTIFIER)
        is_bare = cells.dropna().iloc[0].isdigit()
        if is_bare and values.nunique() == len(known) >= 2 * FEW_ROWS and _is_serial(known, name):
            return tagged("a serial number: later rows will have higher ones", topic=IDENTIFIER)
    # Frames that were joined end to end repeat their index.
    if re.fullmatch(r"column_[12]|Unnamed: [01](\.\d+)*", name):
        is_index = values.nunique() > len(known) / 4 and not is_positional(grid.cells.columns[-1])
        return SAVED_INDEX if is_index else None
    return SAVED_INDEX if name == "index" and mostly_distinct(values) else None


def _is_serial(numbers: Floats, name: str) -> bool:
    """Sorted measurements rise too, but they have ties, and crowd where they are common.
    The settings of an experiment rise from near zero, by one step."""
    rising = (np.diff(numbers) > 0).mean()
    in_order, low, high = max(rising, 1 - rising) >= 0.95, numbers.min(), numbers.max()
    if SERIAL_WORDS.intersection(name_words(name)[-1:]):
        return bool(in_order or 10_000 <= low < high < 2 * low)
    unevenness = np.abs(np.sort(numbers) - np.linspace(low, high, len(numbers))).max()
    return bool(
        in_order and unevenness < 0.1 * (high - low) and (unevenness > 0.1 or high < 2 * low)
    )


def _nominal_column(typed: pd.Series, numbers: Numbers) -> TypedColumn:
    mixed = numbers.values.nunique() > FEW_VALUES and numbers.values.count() * 3 > typed.count()
    if reason := _unusable_text(typed):
        if mixed:
            reason = styled("numbers mixed with text, such as {}", first_of(numbers.words))
        return TypedColumn("nominal", typed, unusable=reason)
    values, warnings = unify_spellings(typed)
    if mixed:
        warnings.append(
            styled(
                "{}is read as nominal, because it has text such as {} among its numbers. To count "
                "the text as missing, use {}.",
                about(typed),
                first_of(numbers.words),
                flag("numeric", typed.name),
            )
        )
    elif (distinct := values.nunique()) > MANY_VALUES:
        warnings.append(
            styled(
                "{}has {}. If it names things rather than describing them, use {}.",
                about(typed),
                counted(distinct, "different value"),
                flag("drop", typed.name),
            )
        )
    return TypedColumn(
        "nominal", values, warnings, None if values is typed else _unusable_text(values)
    )


def _unusable_text(values: pd.Series) -> str | None:
    distinct = values.nunique()
    if distinct == 1:
        only = quoted(values.dropna().iloc[0])
        return styled("constant: always {}{}", only, " or empty" * values.hasnans)
    if distinct <= FEW_ROWS / 2:
        return None
    if not mostly_distinct(values):
        are_sentences = is_prose(values) and values.head(2_000).str.count(" ").median() >= _SENTENCE
        words = styled("sentences, most of them different; {--text} makes their words an input")
        return tagged(words, topic=PROSE) if are_sentences else None
    reason = "unique text: nearly every row has its own value"
    if is_prose(values):
        return tagged(styled("{}; {--text} makes its words an input", reason), topic=PROSE)
    return tagged(reason, topic=IDENTIFIER)
