"""An expert's uniformities (the paper's background knowledge), from TOML."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from dstui.arguments import amount, is_number, whole_number
from dstui.errors import DstuiError, unknown
from dstui.files import read_toml
from dstui.names import position_of
from dstui.pbe.results import subset_name

FORMAT = 1
DEFAULT_WEIGHT = 100.0
ROUNDING = 0.98  # an expert writes 0.33 for a third


@dataclass(frozen=True)
class Statement:
    """U(O|attributes), held as firmly as if it came from `weight` rows."""

    attributes: tuple[str, ...]
    uniformity: float
    weight: float = DEFAULT_WEIGHT

    def blended(self, estimate: float, rows: int) -> float:
        """Our extension: the weighted mean of the stated and the estimated uniformity."""
        share = self.weight / (self.weight + rows)
        return share * self.uniformity + (1 - share) * estimate


@dataclass(frozen=True)
class Knowledge:
    """`attributes` gives each attribute's number of values.

    `complete` knowledge comes from a search, so a subset that it leaves out is not worth having.
    """

    classes: int
    attributes: Mapping[str, int]
    subsets: tuple[Statement, ...]
    c: float | None = None
    complete: bool = False

    def to_dict(self) -> dict[str, Any]:
        """The same keys as the file."""
        return {
            "format": FORMAT,
            "classes": self.classes,
            **({} if self.c is None else {"c": self.c}),
            **({"complete": True} if self.complete else {}),
            "attributes": dict(self.attributes),
            "subsets": [
                {"attributes": list(s.attributes), "uniformity": s.uniformity, "weight": s.weight}
                for s in self.subsets
            ],
        }

    @classmethod
    def from_dict(cls, stated: Mapping[str, Any]) -> "Knowledge":
        if stated.get("format", FORMAT) != FORMAT:
            raise DstuiError(
                f"format is {stated['format']!r}, and this dstui reads format {FORMAT}. "
                "Correct it, or upgrade dstui."
            )
        _check_keys(
            stated,
            needed=("classes", "attributes", "subsets"),
            optional=("format", "c", "complete"),
        )
        complete = stated.get("complete", False)
        if not isinstance(complete, bool):
            raise DstuiError(f"complete is {complete!r}. Give true or false.")
        classes = whole_number("classes", stated["classes"], 2)
        c = stated.get("c")
        if c is not None and not (is_number(c) and c > 0):
            raise DstuiError(f"c is {c!r}. Give a number above 0.")
        if not (isinstance(stated["attributes"], Mapping) and stated["attributes"]):
            raise DstuiError("No attribute is declared. Under [attributes], write name = values.")
        attributes = {
            name: whole_number(f"The number of values of '{name}'", values, 1)
            for name, values in stated["attributes"].items()
        }
        entries = stated["subsets"] if isinstance(stated["subsets"], list) else []
        subsets: list[Statement] = []
        for number, entry in enumerate(entries, 1):
            try:
                subsets.append(_statement(entry, list(attributes), classes))
                _check_agreement(subsets[-1], subsets[:-1])
            except DstuiError as error:
                raise DstuiError(f"Subset {number}{_title(entry)}: {error}") from None
        if not any(statement.attributes for statement in subsets):
            raise DstuiError(
                "No subset is stated. Add a [[subsets]] entry with attributes and a uniformity."
            )
        return cls(classes, attributes, tuple(subsets), None if c is None else float(c), complete)


def read_knowledge(path: str | Path) -> Knowledge:
    stated = read_toml(path, "knowledge")
    try:
        return Knowledge.from_dict(stated)
    except DstuiError as error:
        raise DstuiError(f"{Path(path).name}: {error}") from None


def _check_keys(
    entry: Mapping[str, Any], needed: tuple[str, ...], optional: tuple[str, ...]
) -> None:
    for key in entry:
        if key not in needed + optional:
            raise unknown("key", key, needed + optional)
    for key in needed:
        if key not in entry:
            raise DstuiError(f"The key '{key}' is missing. Add it.")


def _title(entry: Any) -> str:
    names = entry.get("attributes") if isinstance(entry, Mapping) else None
    return f" ({subset_name([str(name) for name in names])})" if isinstance(names, list) else ""


def _statement(entry: Any, declared: list[str], classes: int) -> Statement:
    if not isinstance(entry, Mapping):
        raise DstuiError("This is not a table. Start each entry with [[subsets]].")
    _check_keys(entry, needed=("attributes", "uniformity"), optional=("weight",))
    names, uniformity = entry["attributes"], entry["uniformity"]
    if not isinstance(names, list):
        raise DstuiError(f'attributes is {names!r}. Give a list, such as ["{declared[0]}"].')
    positions = sorted({position_of(str(name), declared) for name in names})
    if not (is_number(uniformity) and ROUNDING / classes <= uniformity <= 1):
        raise DstuiError(
            f"A uniformity of {uniformity!r} is impossible with {classes} classes. "
            f"Give a number from {1 / classes:.3g} (no information) to 1 (a determination)."
        )
    weight = amount("weight", entry.get("weight", DEFAULT_WEIGHT))
    return Statement(tuple(declared[i] for i in positions), float(uniformity), weight)


def _check_agreement(new: Statement, earlier: list[Statement]) -> None:
    for old in earlier:
        if old.attributes == new.attributes:
            raise DstuiError("This subset is stated twice. Keep one entry.")
        small, large = (old, new) if len(old.attributes) < len(new.attributes) else (new, old)
        if small.uniformity == 1 > large.uniformity and {*small.attributes} < {*large.attributes}:
            raise DstuiError(
                f"{subset_name(small.attributes)} determines the class, so a uniformity of "
                f"{large.uniformity} is impossible for {subset_name(large.attributes)}. "
                "Change one of the two."
            )
