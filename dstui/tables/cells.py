"""Values of any type as text, and which of them are gaps."""

from collections.abc import Sequence
from numbers import Integral, Real

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from dstui.arrays import Floats, Mask

# pandas 3's "str", under the names that earlier versions have for it.
if pd.__version__.startswith("2.2."):
    TEXT = pd.StringDtype("pyarrow_numpy")
else:
    TEXT = pd.StringDtype("pyarrow", na_value=np.nan)

# Beside numbers and dates, these are gaps too. Beside EU and APAC, NA is a value.
QUIET_GAPS = frozenset({"", "?", "na", "n/a", "n.a.", "nan", "<na>", "#n/a"})
_SHEET_ERRORS = {"#div/0!", "#value!", "#ref!", "#name?", "#num!", "#null!"}
DATABASE_NULLS = ("\\N", "NULL", "null", "(null)", "(NULL)", "<null>", "[NULL]")
QUIET_GAPS |= {null.lower() for null in DATABASE_NULLS}
# These may mean something else, such as zero, so they get a warning.
GAP_WORDS = QUIET_GAPS | _SHEET_ERRORS | {"none", "nil", "missing", "-", "--", "–", "—", "."}
# Chinese and Japanese by the character; Thai, Lao, Tibetan, Burmese and Khmer by a few.
_WORD = "\\S\\s|[\u3040-\u9fff]|[\u0e00-\u109f\u1780-\u17ff]{4}"
_PADDING = " \t\r\n\0\u00a0\u2007\u200b\u202f\u3000\ufeff"


def text_of(column: pd.Series) -> pd.Series:
    """Each value as a user would type it, with NaN for a gap."""
    if isinstance(column.dtype, pd.StringDtype):
        return column.astype(TEXT)
    if column.dtype == object:
        column = column.map(_text, na_action="ignore")
    codes, values = pd.factorize(column)
    if column.dtype == "category":
        values = values.astype(column.cat.categories.dtype)
    if values.dtype.kind == "f":  # as Python's floats, a float32's 0.1 would be 0.10000000149
        values = np.asarray(values)
    texts = pd.array([_text(value) for value in values], dtype=TEXT)
    return pd.Series(texts.take(codes, allow_fill=True), column.index, name=column.name)


def filled_values(cells: pd.Series, missing: Sequence[str] = ()) -> pd.Series:
    """The cells without what nobody can see, and NaN for a gap. A quoted '?' is ARFF's plain ?."""
    text = cells
    if not are_figures(cells):
        text = cells.str.strip(_PADDING)
        if pc.all(pc.string_is_ascii(pa.array(text))).as_py() is False:
            text = text.str.normalize("NFC").astype(TEXT)
        text = cells if text.equals(cells) else text  # a copy would stay in memory
    elif not missing:
        return cells.mask(empty) if (empty := cells == "").any() else cells
    gaps = text.isin(["", "?"])
    if missing:
        gaps |= text.str.lower().isin([value.strip().lower() for value in missing])
        gaps |= np.isin(plain_numbers(text), plain_numbers(pd.Series(missing, dtype=TEXT)))
    if gaps.any():
        text = text.mask(gaps)
    return text.mask(marks, "?") if (marks := text.isin(["'?'"])).any() else text


def are_figures(cells: pd.Series) -> bool:
    """Whether the cells' bytes are only those of plain numbers. It spares slower searches."""
    typed = pa.array(cells.astype(TEXT))
    for chunk in filter(len, getattr(typed, "chunks", [typed])):
        _, offsets, store = chunk.cast(pa.large_string()).buffers()
        start, end = np.frombuffer(offsets, np.int64)[[chunk.offset, chunk.offset + len(chunk)]]
        if end > start and store[start:end].to_pybytes().translate(None, b"0123456789.-"):
            return False
    return True


def without(values: pd.Series, marks: Sequence[str]) -> pd.Series:
    return values.mask(found) if marks and (found := values.isin(marks)).any() else values


def plain_numbers(text: pd.Series) -> Floats:
    """NaN wherever a cell is more than a number with a decimal point."""
    plain = matches(text, r"(?i)[-+]?(([0-9]+\.?[0-9]*|\.[0-9]+)(e[-+]?[0-9]+)?|inf|infinity)")
    numbers = np.full(len(text), np.nan)
    numbers[plain] = pa.array(text[plain]).cast(pa.float64())
    return numbers


def matches(text: pd.Series, pattern: str) -> Mask:
    found = pc.match_substring_regex(pa.array(text), f"^(?:{pattern})$")
    return np.asarray(found.fill_null(False), dtype=bool)


def is_prose(values: pd.Series) -> bool:
    """Mostly different values, of several words each. Some scripts have no spaces."""
    sample = values.dropna().head(2_000)
    varied = sample.dtype == TEXT and len(sample) >= 10 and sample.nunique() > len(sample) / 2
    return bool(varied and sample.str.count(_WORD).median() >= 2)


def _text(value: object) -> str:
    # A gap turns pandas' 3 into 3.0, which is still the same category.
    if isinstance(value, Real) and not isinstance(value, Integral) and float(value).is_integer():
        return str(int(float(value)))
    return str(value)
