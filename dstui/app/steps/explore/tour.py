"""A tour of both methods, told from the live results of the Figure 1 example."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import ClassVar

import numpy as np
from textual.app import ComposeResult
from textual.binding import Binding
from textual.screen import ModalScreen
from textual.widgets import Static

from dstui import engine
from dstui.app.widgets.literal import literal
from dstui.pbe.results import Ranking, subset_name
from dstui.pbe.settings import gamma_for
from dstui.progress import Monitor
from dstui.reports.sheet import percent
from dstui.runs.run import Run

_FEW_EXAMPLES = 3


@dataclass(frozen=True)
class Card:
    pane: str
    region: int
    text: str
    ranking: Ranking


def cards(run: Run) -> list[Card]:
    regions, labels, ranking = run.regions("held-out"), run.dataset.labels, run.ranking
    region, names = int(np.argmax(regions.overruled)), run.history.names
    here = regions.local_accuracy[region]
    local, overall = int(here.argmax()), int(run.history.accuracy.argmax())
    leader = ranking.leaders[0]
    haste = replace(ranking.settings, gamma=gamma_for(_FEW_EXAMPLES))
    hasty = engine.rank(run.dataset, replace(run.plan, rank=haste), Monitor(), depth="beam")
    about_regions = (
        "Three simple models tell X from O: V cuts vertically, H horizontally and D diagonally. "
        "A region is all the rows that they answer in the same pattern. There are "
        f"{len(regions)}. In the largest, of {regions.sizes[0]} rows, the vote is "
        f"{labels[regions.majority[0]]}; each dot is a model that agrees with the vote."
    )
    about_overruling = (
        f"In region {region + 1} the models disagree. Most say {labels[regions.majority[region]]}, "
        f"yet its {regions.sizes[region]} rows tend to be {labels[regions.choice[region]]}. "
        "A * marks such regions, where a plain vote would mislead you."
    )
    about_local_accuracy = (
        "Local accuracy is how often a model is right within one region, on rows it had not seen. "
        f"{names[overall]} is the best overall, but here it is right {percent(here[overall])} of "
        f"the time and {names[local]} {percent(here[local])}. Trusting each model where it has "
        "been right is dynamic selection."
    )
    about_uniformity = (
        "Which columns are worth using? Uniformity is the chance that two rows that agree on some "
        f"columns have the same class. For {subset_name(leader.attributes)} it is "
        f"{leader.uniformity:.2f}. More columns can raise it, but take more examples to learn; "
        "Value weighs the two."
    )
    about_gamma = (
        "γ is your patience: each prediction counts γ times the one before, so 0.99 means about "
        f"100 examples. There the best value was {percent(leader.value)}. For {_FEW_EXAMPLES} "
        f"examples, shown now, it is {percent(hasty.leaders[0].value)}, and smaller subsets catch "
        "up. + and - change γ."
    )
    goodbye = (
        "Your turn. s draws a region among the other rows, Tab changes pane, and ? explains the "
        "one you are in. Step 5 tests whether selection pays; step 1 opens your own table."
    )
    return [
        Card("regions", 0, about_regions, ranking),
        Card("regions", region, about_overruling, ranking),
        Card("models", region, about_local_accuracy, ranking),
        Card("subsets", region, about_uniformity, ranking),
        Card("subsets", region, about_gamma, hasty),
        Card("regions", region, goodbye, ranking),
    ]


class Tour(ModalScreen[None]):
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
            if self.is_current:
                self.dismiss()
            return
        self._card.update(literal(card.text))
        self._card.border_title = literal(f"Tour, {self._at + 1} of {len(self._deck)}")
        self._card.border_subtitle = literal("Enter next  Left back  Esc end the tour")
