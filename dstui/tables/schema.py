"""What a model remembers of its columns, so that new rows are read as the old ones were."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from dstui.arguments import one_of
from dstui.arrays import Mask
from dstui.names import position_of
from dstui.tables.settings import KINDS, Kind


@dataclass(frozen=True)
class Style:
    """How a column's cells were written. None means that they did not show it.

    `zone` is the offset of the first time, as in +1000, or "" for times with none. `day_first`
    orders the parts of a date whose format is not known.
    """

    unit: str = ""
    decimal_mark: str | None = None
    has_thousands_marks: bool = False
    as_fraction: bool = False  # a spreadsheet's 12% is 0.12
    is_duration: bool | None = None  # then its numbers are seconds
    date_format: str | None = None
    zone: str | None = None
    day_first: bool | None = None
    nulls_are_gaps: bool = False  # a database's \N or NULL, unless it is one of the categories


@dataclass(frozen=True)
class Schema:
    """Each column's name, kind and style, and its sorted values if it is nominal (else None).

    A style may be unknown. `missing` has the values that the user called gaps.
    """

    names: tuple[str, ...]
    categories: tuple[tuple[str, ...] | None, ...]
    kinds: tuple[Kind, ...] = ()
    styles: tuple[Style | None, ...] = ()
    missing: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        kinds = tuple("numeric" if values is None else "nominal" for values in self.categories)
        object.__setattr__(self, "kinds", self.kinds or kinds)
        object.__setattr__(self, "styles", self.styles or (None,) * len(self.names))
        if not len(self.names) == len(self.categories) == len(self.kinds) == len(self.styles):
            raise ValueError("every column needs a name, values, a kind and a style")

    @property
    def nominal(self) -> Mask:
        return self.of_kind("nominal")

    def of_kind(self, kind: Kind) -> Mask:
        return np.array([own == kind for own in self.kinds], dtype=bool)

    def position(self, name: str) -> int:
        return position_of(name, self.names)

    def columns(self, which: Sequence[int]) -> "Schema":
        parts: tuple[Any, ...] = (self.names, self.categories, self.kinds, self.styles)
        names, categories, kinds, styles = (tuple(part[i] for i in which) for part in parts)
        return Schema(names, categories, kinds, styles, self.missing)

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_dict(cls, saved: dict[str, Any]) -> "Schema":
        """Only `names` and `categories` are needed."""
        kinds: Any = tuple(one_of("kind", kind, KINDS) for kind in saved.get("kinds", ()))
        return cls(
            tuple(saved["names"]),
            tuple(None if values is None else tuple(values) for values in saved["categories"]),
            kinds,
            tuple(style and Style(**style) for style in saved.get("styles", ())),
            tuple(saved.get("missing", ())),
        )

    def texts_and_others(self) -> tuple[list[str], list[str]]:
        texts = [name for name, kind in zip(self.names, self.kinds, strict=True) if kind == "text"]
        return texts, [name for name in self.names if name not in texts]
