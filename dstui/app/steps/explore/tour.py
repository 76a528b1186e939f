"""A tour of both methods, told from the live results of the Figure 1 example."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import ClassVar

import numpy as np
from textual.app import ComposeResult
from textual.binding import Binding
from textual.widgets import Static

from dstui.app.dialogs.dialog import Dialog
from dstui.app.steps.explore.pages import SEGMENTS, Place
from dstui.app.widgets.styles import literal
from dstui.pbe.results import subset_name
from dstui.reports.sheet import percent
from dstui.runs.run import Run


@dataclass(frozen=True)
class Card:
    """What to say, with the pane, the place and the line to show meanwhile."""

    text: str
    pane: str = "regions"
    place: Place = field(default_factory=Place)
    row: int = 0


def cards(run: Run) -> list[Card]:
    insight, names, leader = run.insight, run.history.names, run.ranking.leaders[0]
    regions, best = insight.broad.regions, insight.best
    behind = [r.standing.accuracy.max() - r.standing.accuracy[best] for r in regions]
    number = int(np.argmax(behind))
    here = regions[number].standing.accuracy
    about_regions = (
        "Three simple models tell X from O: V cuts vertically, H horizontally and D diagonally. "
        "A region is the rows on which they agree or disagree in the same way. Each line says whom "
        "to follow there, and how often that was right on rows that it had not seen."
    )
    about_local_accuracy = (
        f"Local accuracy is what matters. {names[best]} is the best model overall, but when "
        f"{insight.region_names[number]}, it is right {percent(here[best])} of the time and "
        f"{names[here.argmax()]} {percent(here.max())}. Trusting each model where it has been "
        "right is dynamic selection."
    )
    about_segments = (
        "A segment says the same in terms of your own columns. Each was found on some rows and "
        "confirmed on others, so it is no accident. The bars are 95% ranges, and the upright line "
        "is the model's usual accuracy. Press a to ask about rows of your own choice."
    )
    about_uniformity = (
        "Which columns are worth using? Uniformity is the chance that two rows that agree on some "
        f"columns have the same class. For {subset_name(leader.attributes)} it is "
        f"{leader.uniformity:.2f}. More columns can raise it, but take more examples to learn. "
        "+ and - say how many examples you will see."
    )
    goodbye = (
        "Your turn. Enter opens a region, s lists the segments, b compares groups, and ? explains "
        "the pane you are in. Step 5 tests whether selection pays; step 1 opens your own table."
    )
    return [
        Card(about_regions),
        Card(about_local_accuracy, row=number),
        Card(about_segments, place=Place(SEGMENTS)),
        Card(about_uniformity, "subsets"),
        Card(goodbye, row=number),
    ]


class Tour(Dialog):
    BINDINGS: ClassVar = [
        Binding("enter,right,l,space", "turn(1)"),
        Binding("left,h,backspace", "turn(-1)"),
        Binding("escape,q", "turn(100)"),
    ]

    def __init__(self, deck: list[Card], show: Callable[[Card], None]) -> None:
        super().__init__()
        self._show, self._deck, self._at = show, deck, 0
        self._card = Static(id="card")

    def compose(self) -> ComposeResult:
        yield self._card

    def on_mount(self) -> None:
        self.action_turn(0)

    def action_turn(self, step: int) -> None:
        self._at = max(0, self._at + step)
        card = self._deck[min(self._at, len(self._deck) - 1)]
        self._show(card)
        if self._at >= len(self._deck):
            self.action_close()
            return
        self._card.update(literal(card.text))
        self._card.border_title = literal(f"Tour, {self._at + 1} of {len(self._deck)}")
        self._card.border_subtitle = literal("Enter next  Left back  Esc end the tour")
