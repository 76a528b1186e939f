"""The one way from new values to a model's, whichever file or DataFrame carried them."""

import numpy as np
import pandas as pd

from dstui.errors import DstuiError
from dstui.tables.cells import TEXT, filled_values, plain_numbers, text_of
from dstui.tables.coding import kind_of
from dstui.tables.dates import AS_ISO, NO_DATE, read_dates, to_dates, to_days
from dstui.tables.grid import Grid
from dstui.tables.kinds.numerals import INFINITE, Numbers, is_money, read_numbers, same_unit
from dstui.tables.kinds.spellings import TRUTHS, respelled, respellings
from dstui.tables.schema import Schema, Style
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
        self._trained = self._style = schema.styles[i]  # new rows may show what training did not
        self._balance = 0  # cells that could be read, less those that could not
        self._first_word = ""

    def from_cells(self, cells: pd.Series, grid: Grid) -> pd.Series:
        """From a file's text."""
        if self._kind == "numeric":
            return self._numbers(cells, grid)
        if self._kind == "date":
            days, self._style, words = read_dates(cells, self._style)
            self._count(int(np.isfinite(days).sum()), words)
            self._notes.add(NO_DATE, words)
            return to_dates(days)
        if self._known is not None and len(strange := self._unseen(cells)):
            cells = respelled(cells, respellings(strange.unique().tolist(), self._known))
            cells = cells if "?" in self._known else cells.mask(cells == "?")
            self._notes.add(UNSEEN, self._unseen(cells))
        return cells

    def from_values(self, column: pd.Series, grid: Grid) -> pd.Series:
        """From a DataFrame's column of any type."""
        if self._kind == kind_of(column) == "date":
            return to_dates(to_days(column))
        if self._kind == kind_of(column) == "numeric":
            numbers = column.to_numpy(dtype=float, na_value=np.nan)
            return self._true_numbers(pd.Series(numbers, column.index, name=column.name))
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
        numbers = read_numbers(cells, self._decimal_mark(cells, grid), unit or None)
        values, found = numbers.values, numbers.style
        if found.has_thousands_marks:
            self._style = found
        same_mark = trained and found.decimal_mark == trained.decimal_mark
        if trained and same_mark and found.has_thousands_marks <= trained.has_thousands_marks:
            numbers = numbers._replace(open_cells=cells.iloc[:0])
        self._count(numbers.readable, numbers.words)
        numbers.note(self._notes, name_unit=trained is None)
        if trained is None:  # a run of the first format does not know its units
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

    def _decimal_mark(self, cells: pd.Series, grid: Grid) -> str | None:
        """For cells such as 1,234. What the model's table showed outweighs a few rows' guess."""
        learned, mark = self._style, grid.decimal_mark
        if learned is None or grid.kinds.get(str(cells.name)) == "numeric":
            return mark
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
