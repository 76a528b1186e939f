"""Marks the types that a saved run may hold. Their names and fields are part of its format."""

from dataclasses import dataclass
from typing import TypeVar, dataclass_transform

T = TypeVar("T")

STORED: dict[str, type] = {}


def storable(kind: type[T]) -> type[T]:
    """For a dataclass or a named tuple of arrays, plain values and other such types."""
    known = STORED.setdefault(kind.__name__, kind)
    assert known.__module__ == kind.__module__, f"two stored types are called {kind.__name__}"
    return kind


@dataclass_transform(frozen_default=True, eq_default=False)
def stored(kind: type[T]) -> type[T]:
    """A frozen dataclass that is `storable`."""
    return storable(dataclass(frozen=True, eq=False)(kind))
