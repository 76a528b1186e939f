"""What a row's columns and models' answers cost to get. Light to import."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from dstui.arguments import amount
from dstui.errors import DstuiError, unknown
from dstui.files import read_toml
from dstui.names import find_name

_BUNDLE = '{ columns = ["a", "b"], cost = 10 }'


@dataclass(frozen=True)
class Priced:
    """Columns or models that are paid for together. A plain price covers just its own name."""

    name: str
    columns: tuple[str, ...]
    cost: float


def read_prices(path: str | Path) -> dict[str, Any]:
    """A costs file, as `checked_prices` gives it."""
    stated = read_toml(path, "costs")
    try:
        if not stated:
            raise DstuiError("No cost is given. Write a line of name = cost for each priced name.")
        return checked_prices(stated)
    except DstuiError as error:
        raise DstuiError(f"{Path(path).name}: {error}") from None


def checked_prices(costs: Any) -> dict[str, Any]:
    """Plain values in order of name, so that equal prices compare, print and save alike."""
    return {
        item.name: item.cost
        if item.columns == (item.name,)
        else {"columns": list(item.columns), "cost": item.cost}
        for item in priced(costs)
    }


def priced(
    costs: Any, columns: Sequence[str] | None = None, models: Sequence[str] = ()
) -> tuple[Priced, ...]:
    """The entries of a mapping of prices, in order of name.

    Given the table's `columns`, each name must be one of them or of `models`, and is spelt so.
    """
    if not isinstance(costs, Mapping | None):
        raise DstuiError(f"costs is {costs!r}. Give a mapping from names to prices.")
    named = {str(name): price for name, price in (costs or {}).items()}
    items = [_entry(name, named[name]) for name in sorted(named)]
    if columns is not None:
        what = "column or model" if models else "column"
        known = list(dict.fromkeys([*models, *columns]))
        items = [_respelt(item, known, what) for item in items]
    _check_priced_once(items)
    return tuple(items)


def _entry(name: str, price: Any) -> Priced:
    if not isinstance(price, Mapping):
        return Priced(name, (name,), amount(f"The cost of '{name}'", price))
    if not {"columns", "cost"} & set(price):
        raise DstuiError(
            f"'{name}' is a table without columns or a cost. Put quotes around a name that has "
            f"a dot, or price columns that come together as {_BUNDLE}."
        )
    for key in price:
        if key not in ("columns", "cost"):
            raise DstuiError(f"In '{name}': {unknown('key', key, ('columns', 'cost'))}")
    for key in ("columns", "cost"):
        if key not in price:
            raise DstuiError(f"'{name}' has no {key}. Write it as {_BUNDLE}.")
    columns = price["columns"]
    if not (isinstance(columns, list | tuple) and {type(column) for column in columns} == {str}):
        raise DstuiError(
            f"The columns of '{name}' are {columns!r}. Give a list of names in quotes: {_BUNDLE}."
        )
    cost = amount(f"The cost of '{name}'", price["cost"])
    return Priced(name, tuple(dict.fromkeys(columns)), cost)


def _respelt(item: Priced, known: Sequence[str], what: str) -> Priced:
    found = []
    for wanted in item.columns:
        if (match := find_name(wanted, known)) is None:
            raise DstuiError(f"'{item.name}' has a price. {unknown(what, wanted, known)}")
        found.append(match)
    name = found[0] if item.columns == (item.name,) else item.name
    return Priced(name, tuple(dict.fromkeys(found)), item.cost)


def _check_priced_once(items: Iterable[Priced]) -> None:
    owners: dict[str, Priced] = {}
    for item in items:
        for column in item.columns:
            if (other := owners.setdefault(column, item)) is not item:
                raise DstuiError(
                    f"'{column}' has two prices: {_place(other)} and {_place(item)}. "
                    "Keep one of them, or price the columns of both together."
                )


def _place(item: Priced) -> str:
    return "its own" if item.columns == (item.name,) else f"that of '{item.name}'"
