"""Columns that name rows, or the people behind them, rather than describe them."""

import re
from collections.abc import Collection, Iterator, Mapping
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd

from dstui.arrays import Floats, Integers
from dstui.tables.coding import Coded
from dstui.tables.grid import Grid
from dstui.tables.kinds.columns import IDENTIFIER, guessed_column, mostly_distinct
from dstui.tables.names import name_words
from dstui.words import tagged

OWN_NAME = tagged("an identifier: nearly every case has its own", topic=IDENTIFIER)

_SOMEONE = re.compile(
    r"(.* )?(customer|cust|client|patient|user|subject|person|participant|member|account|employee"
    r"|student|speaker|household|visitor|player|device|e ?mail)( ?(id|no|nr|nbr|num|number|name"
    r"|key|code|address))?"
)
_ID = re.compile(r"(.* )?(id|uid|uuid|guid)|id .*")
_FEWEST_ROWS, _FEWEST_PAIRS, _MOST_PAIRS, _MOST_COLUMNS = 20, 20, 1_000, 60
# Agreement within a value is 0 by chance, and 1 if it is complete.
_AGREEMENT, _AGREEMENT_IF_NAMED = 0.75, 0.2
# With more rows a value than this, a column such as shop_id is a category.
_ROWS_A_VALUE = 30


class _Found(NamedTuple):
    """The greatest is the likeliest. Of two IDs, the coarser keeps the rows of both together."""

    is_named: bool
    is_close: bool
    is_words: bool
    coarseness: int
    name: str


def repeated_id(
    coded: Coded,
    y: Integers,
    others: Mapping[str, Floats],
    share: float,
    named: str | None,
    spared: Collection[str],
) -> str | None:
    """The column within whose values the other columns agree, as they do for one customer.

    The rows are this `share` of the table, in random order. `others` are coded columns that are no
    inputs, and `named` is one that the user called an ID. The `spared` must stay inputs.
    """
    rows, found = _Rows(coded, y), []
    for name, column, is_words in _candidates(coded, others):
        if name in spared:
            continue
        cells = pd.factorize(column)[0]
        sizes = np.bincount(cells + 1)[1:]
        is_someone = name == named or _is_called(name, _SOMEONE)
        is_fine = sizes.sum() <= _ROWS_A_VALUE * len(sizes)
        is_named = is_someone or (is_fine and _is_called(name, _ID))
        fewest_values = 10 if is_named else 20
        if len(sizes) < fewest_values or sizes.max() * fewest_values > 2.5 * len(y):
            continue
        if sizes.sum() - len(sizes) < max(_FEWEST_PAIRS, 0.05 * share * len(y)):
            continue
        first, second = _pairs(cells)
        # Two measures of one thing are near each other too, so of numbers we ask for equality.
        columns, of_class = rows.agreement(first, second, name, by_rank=is_words or is_named)
        is_close = len(columns) >= 3 and bool(np.median(columns) >= _AGREEMENT)
        some = max(of_class, columns.mean() if len(columns) else 0)
        beyond_luck = max(_AGREEMENT_IF_NAMED, 3 / len(first) ** 0.5)
        if is_close or (is_named and some >= beyond_luck):
            found.append(_Found(is_named, is_close, is_words, -len(sizes), name))
    return max(found).name if found else None


def naming_columns(coded: Coded, cells: Grid) -> list[str]:
    """The inputs that reading would have set aside, had it seen one row for each case, as here."""
    found = []
    for name, column, _ in _candidates(coded, {}) if len(coded) >= _FEWEST_ROWS else ():
        if mostly_distinct(pd.Series(column)) and guessed_column(cells, name).unusable:
            found.append(name)
    return found


def _is_called(name: str, pattern: re.Pattern[str]) -> bool:
    return pattern.fullmatch(" ".join(name_words(name))) is not None


def _candidates(coded: Coded, others: Mapping[str, Floats]) -> Iterator[tuple[str, Floats, bool]]:
    for i, (name, kind) in enumerate(zip(coded.schema.names, coded.schema.kinds, strict=True)):
        column = coded.values[:, i]
        if kind == "nominal" or (kind == "numeric" and not (column % 1 > 0).any()):
            yield name, column, kind == "nominal"
    yield from ((name, column, False) for name, column in others.items())


def _pairs(cells: Integers) -> tuple[Integers, Integers]:
    """Rows, each with another of its value."""
    order = np.argsort(cells, kind="stable")
    same = np.flatnonzero((np.diff(cells[order]) == 0) & (cells[order][1:] >= 0))
    same = np.random.default_rng(0).permutation(same)[:_MOST_PAIRS]
    return order[same], order[same + 1]


class _Rows:
    def __init__(self, coded: Coded, y: Integers) -> None:
        n_columns = len(coded.schema.names)
        self._coded, self._y = coded.columns(range(0, n_columns, n_columns // _MOST_COLUMNS + 1)), y

    @cached_property
    def _ranks(self) -> Floats:
        """From 0 to 1, with the class last. A gap is a value."""
        frame = pd.DataFrame(np.column_stack([self._coded.values, self._y]))
        return np.asarray(frame.rank(na_option="bottom", pct=True))

    def agreement(
        self, first: Integers, second: Integers, without: str, *, by_rank: bool
    ) -> tuple[Floats, float]:
        """How much nearer these pairs are than random ones: in each column, and in the class."""
        schema = self._coded.schema
        ordered = np.append(~schema.nominal & by_rank, False)

        def distance(partners: Integers) -> Floats:
            gaps = np.abs(self._ranks[first] - self._ranks[partners])
            return np.asarray(np.where(ordered, gaps, gaps > 0).mean(axis=0))

        by_chance = distance(np.roll(second, 1))
        agreement = 1 - distance(second) / by_chance.clip(1e-9)
        varies = by_chance * len(first) >= np.where(ordered, 2, 10)
        is_other = np.array([name != without for name in schema.names], dtype=bool)
        return agreement[:-1][varies[:-1] & is_other], float(agreement[-1] * varies[-1])
