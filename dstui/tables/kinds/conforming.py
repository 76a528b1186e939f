"""The one way from new values to a model's, whichever file or DataFrame carried them."""

from collections import Counter

import numpy as np
import pandas as pd

from dstui.errors import DstuiError
from dstui.tables.cells import TEXT, filled_values, plain_numbers, text_of
from dstui.tables.coding import kind_of
from dstui.tables.date_parts import to_dates, to_days
from dstui.tables.dates import AS_ISO, read_dates
from dstui.tables.grid import Grid
from dstui.tables.kinds.numerals import INFINITE, Numbers, is_money, read_numbers, same_unit
from dstui.tables.kinds.spellings import TRUTHS, respelled, respellings
from dstui.tables.schema import Schema, Style
from dstui.tables.wording import Notes, about, first_of, quoted

UNSEEN = "has values that the model has not seen, in {rows}: {values}. They are still scored."
NO_DATE = f"has {{cells}} with no readable date, counted as missing, such as {{first}}. {AS_ISO}"
MOSTLY_TEXT = {
    "numeric": "is numeric in the model, but here holds text such as {}. Give numbers or gaps.",
    "date": f"is a date in the model, but here holds text such as {{}}. {AS_ISO}",
}
LOST_BY_PANDAS = {"NA", "N/A", "n/a", "None", "NULL", "null"}
MAYBE_LOST = (
    "has gaps in {rows}. If pandas made them of a value such as 'NA' or 'None', which the model "
    "knows, read the file with keep_default_na=False."
)


class Conformer:
    """Reads new columns as the model's own were read, in one block of rows or in many."""

    def __init__(self, schema: Schema) -> None:
        self.schema, self.notes = schema, Notes()
        self._styles = list(schema.styles)
        self._read: Counter[int] = Counter()  # cells that could be read, less those that could not
        self._first_word: dict[int, str] = {}

    def from_cells(self, i: int, cells: pd.Series, grid: Grid | None = None) -> pd.Series:
        """The model's column `i`, from a file's text."""
        kind, style = self.schema.kinds[i], self._styles[i]
        if kind == "numeric":
            return self._numbers(i, cells, grid)
        if kind == "date":
            days, day_first, words = read_dates(cells, style.day_first if style else None)
            self._styles[i] = Style(day_first=day_first)
            self._count(i, int(np.isfinite(days).sum()), words)
            self.notes.add(about(cells), NO_DATE, words)
            return to_dates(days)
        return cells if kind == "text" else self._categories(i, cells)

    def from_values(self, i: int, column: pd.Series) -> pd.Series:
        """The model's column `i`, from a DataFrame's column of any type."""
        kind, missing = self.schema.kinds[i], self.schema.missing
        if kind == kind_of(column) == "date":
            return to_dates(to_days(column))
        if kind == kind_of(column) == "numeric":
            numbers = pd.Series(column.to_numpy(dtype=float, na_value=np.nan), column.index)
            return self._true_numbers(numbers.rename(column.name), self._styles[i] or Style())
        text, known = text_of(column), self.schema.categories[i] or ()
        if LOST_BY_PANDAS.intersection(known):
            self.notes.add(about(column), MAYBE_LOST, text[text.isna()])
        # An estimator that was fitted on a DataFrame knows even "?" and " a" as values.
        return self.from_cells(i, filled_values(text, missing).mask(text.isin(known), text))

    def warnings(self) -> list[str]:
        """Once all rows are read. A column with more text than numbers or dates is an error."""
        for i, word in self._first_word.items():
            if self._read[i] < 0:
                name, kind = quoted(self.schema.names[i]), self.schema.kinds[i]
                raise DstuiError(f"Column {name} {MOSTLY_TEXT[kind].format(word)}")
        return self.notes.texts()

    def _count(self, i: int, read: int, words: pd.Series) -> None:
        self._read[i] += read - len(words)
        if len(words):
            self._first_word.setdefault(i, first_of(words))

    def _true_numbers(self, numbers: pd.Series, style: Style) -> pd.Series:
        if (gaps := np.isinf(numbers)).any():
            self.notes.add(about(numbers), INFINITE, numbers[gaps])
        if style.unit == "%" and not style.as_fraction and 0 < numbers.abs().max() < 1:
            self.notes.add(about(numbers), "is in percent, but all below 1. 12% is 12.", numbers)
        if self.schema.missing:
            gaps |= np.isin(numbers, plain_numbers(pd.Series(self.schema.missing, dtype=TEXT)))
        return numbers.mask(gaps) if gaps.any() else numbers

    def _numbers(self, i: int, cells: pd.Series, grid: Grid | None) -> pd.Series:
        trained, column = self.schema.styles[i], about(cells)
        if (lowered := cells.str.lower()).isin(TRUTHS).any():
            cells = respelled(lowered, TRUTHS).where(lowered.isin(TRUTHS), cells)
        unit = trained.unit if trained else None
        numbers = read_numbers(cells, _decimal_mark(self._styles[i], cells, grid), unit or None)
        values, found = numbers.values, numbers.style
        if found.has_thousands_marks:
            self._styles[i] = found
        same_mark = trained and found.decimal_mark == trained.decimal_mark
        if trained and same_mark and found.has_thousands_marks <= trained.has_thousands_marks:
            numbers = numbers._replace(open_cells=cells.iloc[:0])
        self._count(i, values.count() + len(numbers.infinite), numbers.words)
        numbers.note(self.notes)
        if trained is None:  # a run of the first format does not know its units
            if found.unit and not is_money(found.unit):
                self.notes.add(column, f"is read without its unit, {quoted(found.unit)}.", cells)
            return values
        _check_units(numbers, cells, trained.unit)
        bare = ~cells.index.isin(numbers.units.index)
        if trained.as_fraction:
            return values.where(bare, (values / 100).round(15))
        if unit == "%" and grid and cells.name in grid.shown_as_percent:
            return values.mask(bare, (values * 100).round(12))
        if unit and not is_money(unit):
            note = f"has no unit in {{cells}}, such as {{first}}: taken as {unit}."
            self.notes.add(column, note, cells[bare & values.notna()])
        return values

    def _categories(self, i: int, cells: pd.Series) -> pd.Series:
        known = self.schema.categories[i] or ()
        if strange := cells[cells.notna() & ~cells.isin(known)].unique().tolist():
            cells = respelled(cells, respellings(strange, known))
            cells = cells if "?" in known else cells.mask(cells == "?")
            self.notes.add(about(cells), UNSEEN, cells[cells.notna() & ~cells.isin(known)])
        return cells


def _decimal_mark(learned: Style | None, cells: pd.Series, grid: Grid | None) -> str | None:
    """For cells such as 1,234. What the model's table showed outweighs a guess from a few rows."""
    mark = grid.decimal_mark if grid else "."
    if learned is None or (grid and grid.kinds.get(str(cells.name)) == "numeric"):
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
