"""A finding, as a card of the page."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from dstui.reports.sheet import Sheet, text
from dstui.words import from_parts, parts_of, strong

Card = Literal["Promise", "Use", "Why", "Gain", "Watch", "Drop"]


Shown = Literal[
    "regions",
    "segments",
    "models",
    "subsets",
    "wrong rows",
    "ship",
    "compare",
    "route",
    "referral",
    "why",
    "threshold",
]


@dataclass(frozen=True)
class Finding:
    """`evidence` is where to look, and `number` the broad region or the segment there."""

    card: Card
    text: str
    evidence: Shown
    number: int = 0

    @property
    def under_title(self) -> str:
        """The text, without a first word that the card's title has said."""
        (first, tone), *rest = parts_of(self.text)
        return from_parts([(first.removeprefix(f"{self.card} "), tone), *rest])


def cards_sheet(found: Sequence[Finding]) -> Sheet:
    columns = [text("", [strong(f.card) for f in found]), text(" ", [f.under_title for f in found])]
    return Sheet("Findings", len(found), columns, wraps=" ")
