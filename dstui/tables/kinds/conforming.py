"""The one way from new values to a model's, whichever file or DataFrame carried them."""

import numpy as np
import pandas as pd

from dstui.arrays import Floats
from dstui.errors import DstuiError, SettingError
from dstui.tables.cells import (
    DATABASE_NULLS,
    TEXT,
    filled_values,
    matches,
    plain_numbers,
    text_of,
    without,
)
from dstui.tables.coding import kind_of, numbers_of, style_of
from dstui.tables.date_formats import day_part, to_days
from dstui.tables.dates import AS_ISO, NO_DATE, format_flag, read_dates, stated_format, to_dates
from dstui.tables.grid import Grid
from dstui.tables.kinds.numerals import (
    EITHER_MARK,
    INFINITE,
    Numbers,
    is_money,
    read_numbers,
    same_unit,
)
from dstui.tables.kinds.spellings import TRUTHS, respelled, respellings
from dstui.tables.schema import Schema, Style
from dstui.tables.settings import ISO
from dstui.tables.table import IN_UTC
from dstui.tables.wording import Notes, about, first_of, quoted

UNSEEN = (
    "{column} has values that the model has not seen, in {rows}: {values}. They are still scored."
)
MOSTLY_TEXT = {
    "numeric": "is numeric in the model, but here holds text such as {}. Give numbers or gaps.",
    "date": "is a date in the model, but here holds text such as {}. " + AS_ISO,
}
LOST_BY_PANDAS = {"NA", "N/A", "n/a", "None", "NULL", "null"}
MAYBE_LOST = (
    "{column} has gaps in {rows}. If pandas made them of a value such as 'NA' or 'None', which "
    "the model knows, read the file with keep_default_na=False."
)


class Conformer:
    """Reads new values as the model's column `i` was read, in one block of rows or in many."""

    def __init__(self, schema: Schema, i: int, notes: Notes) -> None:
        self._name, self._kind, self._known = schema.names[i], schema.kinds[i], schema.categories[i]
        self._missing, self._notes = schema.missing, notes
        self._trained = schema.styles[i]
        # How earlier blocks were read, and a cell of theirs that depended on it.
        self._dates: Style | None = None
        self._mark: str | None = None
        self._example = ""
        self._balance = 0  # cells that could be read, less those that could not
        self._first_word = ""

    def from_cells(self, cells: pd.Series, grid: Grid) -> pd.Series:
        """From a file's text."""
        if self._kind == "numeric":
            return self._numbers(cells, grid)
        if self._kind == "date":
            return self._read_dates(cells, grid)
        if self._trained and self._trained.nulls_are_gaps:
            cells = without(cells, [n for n in DATABASE_NULLS if n not in (self._known or ())])
        if self._known is not None and len(strange := self._unseen(cells)):
            cells = respelled(cells, respellings(strange.unique().tolist(), self._known))
            cells = cells if "?" in self._known else cells.mask(cells == "?")
            self._notes.add(UNSEEN, self._unseen(cells))
        return cells

    def from_values(self, column: pd.Series, grid: Grid) -> pd.Series:
        """From a DataFrame's column of any type."""
        kind = kind_of(column)
        if self._kind == kind == "date":
            days, zone = to_days(column), style_of(column, kind).zone
            if zone or not column.attrs.get(IN_UTC):
                self._check_zone(zone, days, column.dropna())
            return to_dates(days)
        if self._kind == kind == "numeric":
            self._check_duration(style_of(column, kind), column.dropna())
            return self._true_numbers(pd.Series(numbers_of(column), column.index, name=column.name))
        text, known = text_of(column), self._known or ()
        if LOST_BY_PANDAS.intersection(known):
            self._notes.add(MAYBE_LOST, text[text.isna()])
        # An estimator that was fitted on a DataFrame knows even "?" and " a" as values.
        cells = filled_values(text, self._missing).mask(text.isin(known), text)
        return self.from_cells(cells, grid)

    def check(self) -> None:
        """Once all rows are read: more text than numbers or dates is an error."""
        if self._balance < 0:
            fault = MOSTLY_TEXT[self._kind].format(self._first_word)
            raise DstuiError(f"Column {quoted(self._name)} {fault}")

    def _unseen(self, cells: pd.Series) -> pd.Series:
        return cells[cells.notna() & ~cells.isin(self._known)]

    def _count(self, read: int, words: pd.Series) -> None:
        self._balance += read - len(words)
        if len(words) and not self._first_word:
            self._first_word = first_of(words)

    def _read_dates(self, cells: pd.Series, grid: Grid) -> pd.Series:
        stated, earlier = stated_format(grid, str(cells.name)), self._dates
        days, style, words = read_dates(cells, earlier or self._trained, stated)
        dated = cells[np.isfinite(days)]
        self._check_zone(style.zone, days, dated)
        if (form := style.date_format or ISO) != ISO:
            before = (earlier and earlier.date_format) or form
            if day_part(before) != day_part(form):
                raise SettingError(
                    "In column {}, {} was read as {}, but the dates from line {} on are {}. If all "
                    "are, use {}; if not, write them in one format.",
                    quoted(cells.name),
                    self._example,
                    before,
                    dated.index[0],
                    form,
                    format_flag(form),
                )
            self._dates, self._example = style, self._example or first_of(dated)
        self._count(len(dated), words)
        self._notes.add(NO_DATE, words)
        return to_dates(days)

    def _check_zone(self, zone: str | None, days: Floats, dated: pd.Series) -> None:
        """Programs add or drop the Z of a plain day, but a local time is hours off its UTC."""
        learned = self._trained.zone if self._trained else None
        if zone is None or learned is None or bool(zone) == bool(learned):
            return
        if (zone or learned) == "+0000" and not np.nansum(days % 1):
            return
        fault = f"has a time zone ({first_of(dated)}), but the model learned times with none."
        cure = "Write them with none, in the local time of the model's table."
        if learned:
            fault = f"has no time zone ({first_of(dated)}), but the model learned times with one."
            cure = f"Give each time its zone, as in 2024-01-31 09:30{learned[:3]}:{learned[3:]}."
        raise DstuiError(f"{about(dated)}{fault} {cure}")

    def _check_duration(self, found: Style, filled: pd.Series) -> None:
        if found.is_duration and not (self._trained and self._trained.is_duration) and len(filled):
            raise DstuiError(
                f"{about(filled)}has durations ({first_of(filled)}), but the model learned plain "
                "numbers. Convert them to the unit of the model's table."
            )

    def _true_numbers(self, numbers: pd.Series) -> pd.Series:
        style = self._trained or Style()
        if (gaps := np.isinf(numbers)).any():
            self._notes.add(INFINITE, numbers[gaps])
        if style.unit == "%" and not style.as_fraction and 0 < numbers.abs().max() < 1:
            self._notes.add("{column} is in percent, but all below 1. 12% is 12.", numbers)
        if self._missing:
            gaps |= np.isin(numbers, plain_numbers(pd.Series(self._missing, dtype=TEXT)))
        return numbers.mask(gaps) if gaps.any() else numbers

    def _numbers(self, cells: pd.Series, grid: Grid) -> pd.Series:
        if (lowered := cells.str.lower()).isin(TRUTHS).any():
            cells = respelled(lowered, TRUTHS).where(lowered.isin(TRUTHS), cells)
        trained, unit = self._trained, self._trained.unit if self._trained else ""
        numbers = self._in_one_mark(cells, grid)
        values, found = numbers.values, numbers.style
        if cells.name in grid.ticks and (trained is None or trained.is_duration is None):
            return (values * grid.ticks[str(cells.name)]).round()  # a model may know them as counts
        self._check_duration(found, cells[values.notna()])
        same_mark = trained and found.decimal_mark == trained.decimal_mark
        if trained and same_mark and found.has_thousands_marks <= trained.has_thousands_marks:
            numbers = numbers._replace(open_cells=cells.iloc[:0])
        self._count(numbers.readable, numbers.words)
        numbers.note(self._notes, name_unit=trained is None)
        if trained is None:  # its unit is not known
            return values
        _check_units(numbers, cells, unit)
        bare = ~cells.index.isin(numbers.units.index)
        if trained.as_fraction:
            return values.where(bare, (values / 100).round(15))
        if unit == "%" and cells.name in grid.shown_as_percent:
            return values.mask(bare, (values * 100).round(12))
        if unit and not is_money(unit):
            note = "{column} has no unit in {cells}, such as {first}: taken as "
            self._notes.add(f"{note}{unit}.", cells[bare & values.notna()])
        return values

    def _in_one_mark(self, cells: pd.Series, grid: Grid) -> Numbers:
        """All blocks read a cell such as 1,234 alike, or the file is refused."""
        mark, stated = self._mark or self._likely_mark(grid), grid.stated_mark(str(cells.name))
        numbers = read_numbers(cells, mark, self._trained, stated)
        numbers.check_mark(stated)
        marked = cells[numbers.values.notna() & matches(cells, ".*[.,].*")]
        if stated or marked.empty:
            return numbers
        if not self._example and len(either := marked[matches(marked, EITHER_MARK)]):
            self._example = first_of(either)
        if self._example and self._mark not in (None, numbers.style.decimal_mark):
            raise SettingError(
                "{}has the decimal mark '{}' above line {}, but '{}' from there on, so {} could be "
                "read in two ways. Name the mark with {--decimal}.",
                about(cells),
                self._mark,
                cells.index[0],
                numbers.style.decimal_mark,
                self._example,
            )
        self._mark = numbers.style.decimal_mark
        return numbers

    def _likely_mark(self, grid: Grid) -> str | None:
        """What the model's table showed outweighs a few rows' guess."""
        learned, mark = self._trained or Style(), grid.decimal_mark
        if learned.has_thousands_marks:
            return learned.decimal_mark
        return None if (mark, learned.decimal_mark) == (".", ",") else mark


def _check_units(numbers: Numbers, cells: pd.Series, learned: str) -> None:
    """Beside a model's bare numbers, a currency says nothing new, and a stray 12k is a slip."""
    for line, unit in numbers.units.drop_duplicates().items():
        harmless = not learned and (is_money(unit) or unit != numbers.style.unit)
        if not harmless and not same_unit(unit, learned):
            raise DstuiError(
                f"{about(cells)}has the unit {quoted(unit)} ({first_of(cells.loc[[line]])}), but "
                f"the model learned it {f'in {quoted(learned)}' if learned else 'with no unit'}. "
                "Convert the numbers, and write them as the model's table did."
            )
