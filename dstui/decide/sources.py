"""What can be bought for a row: a column, a bundle of them, or a model's answer."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from dstui.prices import Priced
from dstui.stored import storable

Held = tuple[int, ...]
"""A set of sources: their positions, in rising order."""


@storable
@dataclass(frozen=True)
class Source:
    """One price for the `models` and `columns` at these positions.

    It can be had only after the sources that it `needs`, as a model needs the columns it reads.
    """

    name: str
    price: float
    models: tuple[int, ...] = ()
    columns: tuple[int, ...] = ()
    needs: tuple[int, ...] = ()


def sources_of(
    prices: Iterable[Priced],
    columns: Sequence[str],
    models: Sequence[str] = (),
    reads: Mapping[str, Iterable[str]] | None = None,
) -> tuple[Source, ...]:
    """`reads` has the columns of each fitted model. A name of both kinds means the model.

    A model without a price that reads a priced column becomes a source that costs nothing.
    """
    items = list(prices)
    owner = {name: i for i, item in enumerate(items) for name in item.columns}
    needed = {
        model: {owner[name] for name in names if name in owner and name not in models}
        for model, names in (reads or {}).items()
    }
    items += [Priced(m, (m,), 0.0) for m in models if needed.get(m) and m not in owner]
    return tuple(
        Source(
            item.name,
            item.cost,
            tuple(models.index(name) for name in item.columns if name in models),
            tuple(columns.index(name) for name in item.columns if name not in models),
            tuple(sorted({j for name in item.columns for j in needed.get(name, ())} - {i})),
        )
        for i, item in enumerate(items)
    )


def price_of(held: Iterable[int], sources: Sequence[Source]) -> float:
    return round(sum((sources[i].price for i in held), 0.0), 12)  # so that 0.1 + 0.2 fits 0.3


def with_needs(wanted: Iterable[int], sources: Sequence[Source]) -> Held:
    held = set(wanted)
    while lacking := {j for i in held for j in sources[i].needs} - held:
        held |= lacking
    return tuple(sorted(held))


def completed(wanted: Iterable[int], sources: Sequence[Source]) -> Held:
    """With what they need, and then whatever can be had for nothing."""
    held = set(with_needs(wanted, sources))
    gratis = {i for i, source in enumerate(sources) if not source.price}
    while ready := {i for i in gratis - held if held.issuperset(sources[i].needs)}:
        held |= ready
    return tuple(sorted(held))


def in_order(wanted: Iterable[int], sources: Sequence[Source]) -> tuple[int, ...]:
    """Each source after those that it needs, and otherwise the cheapest first."""
    return tuple(sorted(wanted, key=lambda i: (len(with_needs([i], sources)), sources[i].price, i)))


def open_to(
    held: Held, sources: Sequence[Source], n_columns: int, n_models: int
) -> tuple[tuple[int, ...], tuple[int, ...]]:
    """The columns and the models that may be read: the free ones, and those of `held`."""
    unpaid = [source for i, source in enumerate(sources) if i not in held]
    columns = set(range(n_columns)).difference(*(source.columns for source in unpaid))
    models = set(range(n_models)).difference(*(source.models for source in unpaid))
    return tuple(sorted(columns)), tuple(sorted(models))
