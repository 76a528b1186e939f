"""Values of any type as text."""

from numbers import Real

import numpy as np
import pandas as pd

# pandas 3's "str", under the names that earlier versions have for it.
if pd.__version__.startswith("2.2."):
    TEXT = pd.StringDtype("pyarrow_numpy")
else:
    TEXT = pd.StringDtype("pyarrow", na_value=np.nan)
# Chinese and Japanese put no spaces between words.
_WORD_END = "\\S\\s|[\u3040-\u9fff]"


def text_of(column: pd.Series) -> pd.Series:
    """Each value as a user would type it, with NaN for a gap."""
    if isinstance(column.dtype, pd.StringDtype):
        return column.astype(TEXT)
    if column.dtype == object:
        return column.map(_text, na_action="ignore").astype(object).astype(TEXT)
    codes, values = pd.factorize(column)
    texts = pd.array([_text(value) for value in values], dtype=TEXT)
    return pd.Series(texts.take(codes, allow_fill=True), column.index, name=column.name)


def is_prose(values: pd.Series) -> bool:
    """Mostly different values, of several words each."""
    sample = values.dropna().head(2_000)
    varied = len(sample) >= 10 and sample.nunique() > len(sample) / 2
    return bool(varied and sample.str.count(_WORD_END).median() >= 2)


def _text(value: object) -> str:
    # A gap turns pandas' 3 into 3.0, which is still the same category.
    if isinstance(value, Real) and not isinstance(value, int) and float(value).is_integer():
        return str(int(float(value)))
    return str(value)
