"""A column of text as numbers."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from dstui.arrays import Mask
from dstui.errors import counted
from dstui.tables.dressed_numbers import read_dressed
from dstui.tables.wording import first_of, quoted

QUIET_GAPS = frozenset({"", "?", "na", "n/a", "n.a.", "nan", "null", "<na>", "#n/a", "\\n"})
SHEET_ERRORS = {"#div/0!", "#value!", "#ref!", "#name?", "#num!", "#null!"}
# These may mean something else, such as zero, so they get a warning.
GAP_WORDS = QUIET_GAPS | SHEET_ERRORS | {"none", "nil", "missing", "-", "--", "–", "—", "."}

PLAIN = r"(?i)[-+]?(([0-9]+\.?[0-9]*|\.[0-9]+)(e[-+]?[0-9]+)?|inf|infinity)"
MAYBE_THOUSANDS = r"[-+]?[1-9][0-9]{0,2}\.[0-9]{3}"
MAYBE_DRESSED = r"\P{Nd}{0,6}\p{Nd}[^\pL]*([eE].*|.{0,14})"


@dataclass(frozen=True, eq=False)
class Numbers:
    """A column read as numbers. `words` are the cells that are neither a number nor a gap."""

    values: pd.Series
    words: pd.Series
    unclear_gaps: pd.Series
    notes: list[str] = field(default_factory=list)

    def finite(self) -> pd.Series:
        infinite = np.isinf(self.values.to_numpy())
        return self.values.mask(infinite) if infinite.any() else self.values

    def warnings(self) -> list[str]:
        column = f"Column {quoted(self.values.name)}"
        found = [f"{column} {note}" for note in self.notes]
        if infinite := int(np.isinf(self.values.to_numpy()).sum()):
            found.append(f"{column} has {counted(infinite, 'infinite value')}, counted as missing.")
        if len(self.words) or len(self.unclear_gaps):
            lost = pd.concat([self.words, self.unclear_gaps]).sort_index()
            found.append(
                f"{column} has {counted(len(lost), 'cell')} with no readable number, counted as "
                f"missing: {first_of(lost)}{' is the first' if len(lost) > 1 else ''}."
            )
        return found


def read_numbers(cells: pd.Series, decimal_mark: str | None) -> Numbers:
    """`decimal_mark` decides only where the column's own cells leave it open."""
    text = pc.utf8_trim_whitespace(pa.array(cells))
    if _only_decimal_commas(text):
        text, decimal_mark = pc.replace_substring(text, ",", "."), "."
    plain = _matches(text, PLAIN)
    values = np.full(len(cells), np.nan)
    values[plain] = text.filter(plain).cast(pa.float64())
    may_be_thousands = decimal_mark != "." and _matches(text, MAYBE_THOUSANDS).any()
    column = partial(pd.Series, index=cells.index, name=cells.name)
    if plain.all() and not may_be_thousands:
        return Numbers(column(values), cells.iloc[:0], cells.iloc[:0])

    lowered = pc.utf8_lower(text)
    gaps, quiet = (_among(lowered, words) for words in (GAP_WORDS, QUIET_GAPS))
    notes: list[str] = []
    if may_be_thousands or _matches(text.filter(~plain & ~gaps), MAYBE_DRESSED).any():
        codes, spellings = pd.factorize(cells.str.strip())
        read, notes = read_dressed(spellings.tolist(), np.bincount(codes), decimal_mark)
        values = np.where(np.isnan(read[codes]), values, read[codes])
    return Numbers(column(values), cells[~gaps & np.isnan(values)], cells[gaps & ~quiet], notes)


def usual_decimal_mark(cells: pd.DataFrame, default: str | None) -> str | None:
    """The mark of those numbers in the first rows that can be read in only one way."""
    sample = pc.utf8_trim_whitespace(pa.array(cells.iloc[:200, :200].to_numpy().ravel()))
    point, comma = (
        _matches(sample, rf"-?(0{mark}\d+|[\d{group}]+{mark}(\d\d?|\d{{4,}}))").any()
        for mark, group in ((r"\.", ","), (",", "."))
    )
    if point and comma:
        return None
    return "." if point else "," if comma else default


def _matches(text: Any, pattern: str) -> Mask:
    return np.asarray(pc.match_substring_regex(text, f"^(?:{pattern})$"), dtype=bool)


def _among(text: Any, words: Iterable[str]) -> Mask:
    return np.asarray(pc.is_in(text, pa.array(words, text.type)), dtype=bool)


def _only_decimal_commas(text: Any) -> bool:
    """The usual European column, which needs no reading cell by cell."""
    commas = text.filter(pc.match_substring(text, ","))
    return bool(
        len(commas)
        and _matches(commas, r"[-+]?\d+,\d+([eE][-+]?\d+)?").all()
        and not _matches(commas, r"[-+]?[1-9]\d{0,2},\d{3}").all()
        and not _matches(text, r".*\d\.\d.*").any()
    )
