"""The different spellings of one nominal value."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Sequence
from decimal import Decimal

import pandas as pd

from dstui.tables.cells import TEXT
from dstui.tables.wording import about, all_quoted, quoted
from dstui.words import flag, styled

TRUTHS, YES_OR_NO = {"true": "1", "false": "0"}, {"yes": "1", "no": "0"}


def spelling_key(value: str) -> str:
    """What is left of a value without its letter case, inner spacing and final point."""
    text = " ".join(unicodedata.normalize("NFKC", value).casefold().split())
    return re.sub(r"(?<=\d)\.0+$|(?<=\w)\.$", "", text)


def words_key(value: str) -> str:
    """Also equal for a space, _ and - between words, as in the names of columns."""
    return re.sub(r"(?<=[^\W\d])[ _-]+(?=\w)|(?<=\w)[ _-]+(?=[^\W\d])", " ", spelling_key(value))


def fact_key(value: str) -> str | Decimal:
    """Also equal for what programs turn into each other: TRUE and 1, 01 and 1, 1.50 and 1,5."""
    key = TRUTHS.get(key := spelling_key(value.strip("'")), key)
    is_number = re.fullmatch(r"[-+]?[0-9]+([.,][0-9]+)?", key)
    return Decimal(key.replace(",", ".")) if is_number else key


def truth_key(value: str) -> str | Decimal:
    """Also equal for yes and TRUE."""
    return fact_key(YES_OR_NO.get(spelling_key(value), value))


def respellings(
    values: Sequence[str], known: Sequence[str], by_truth: bool = True
) -> dict[str, str]:
    """The known value for each of `values` that can stand for just one. `by_truth` takes yes
    for TRUE or 1, and the reverse, if the known values have both a yes and a no."""
    found: dict[str, str] = {}
    keys: list[Callable[[str], object]] = [str.strip, spelling_key, words_key, fact_key]
    for key in [*keys, truth_key] if by_truth and {0, 1} <= {*map(truth_key, known)} else keys:
        groups = defaultdict(list)
        for value in known:
            groups[key(value)].append(value)
        found = {v: groups[key(v)][0] for v in values if len(groups[key(v)]) == 1} | found
    return found


def unify_spellings(values: pd.Series) -> tuple[pd.Series, list[str]]:
    """Give each value its commonest spelling, and warn."""
    groups = defaultdict(list)
    for value in values.value_counts().index.tolist():
        groups[spelling_key(value)].append(value)
    merged: dict[str, str] = {}
    apart: dict[str, str] = {}
    for key, (usual, *others) in groups.items():
        # In short codes case often matters: the genotypes AA and Aa, the units mW and MW.
        is_code = len(key) <= 2 and key.islower() and key != "no"
        (apart if is_code else merged).update(dict.fromkeys(others, usual))
    warnings = []
    if merged:
        other, usual = next(iter(merged.items()))
        more = f", and {len(merged) - 1:,} more like it" if len(merged) > 1 else ""
        warnings.append(
            styled(
                "In column {}, {} is read as {}{}: only the spelling differs. To keep them apart, "
                "use {}.",
                quoted(values.name),
                quoted(other),
                quoted(usual),
                more,
                flag("nominal", values.name),
            )
        )
    if apart:
        other, usual = next(iter(apart.items()))
        warnings.append(
            styled(
                "{}has both {}, which stay apart. If they are one value, spell them alike.",
                about(values),
                all_quoted([usual, other]),
            )
        )
    return respelled(values, merged), [*warnings]


def respelled(values: pd.Series, spellings: dict[str, str]) -> pd.Series:
    return values.map(spellings).astype(TEXT).fillna(values) if spellings else values
