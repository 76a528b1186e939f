"""How keys and help are declared, and the keys that all steps share.

The bindings, the footer, the help, the palette and docs/keys.md all come from these guides.
"""

from collections.abc import Container, Mapping
from dataclasses import dataclass, field

from textual.binding import Binding, BindingType

STEPS = ("data", "learners", "build", "explore", "compare", "predict")

_SHOWN = {
    **{"question_mark": "?", "slash": "/", "plus": "+", "minus": "-", "escape": "Esc"},
    **{"left_square_bracket": "[", "right_square_bracket": "]", "equals_sign": "="},
    **{"pageup": "PgUp", "pagedown": "PgDn", "dollar_sign": "$"},
}


@dataclass(frozen=True)
class Key:
    """A key works in all of its step. The footer gives its `hint` in `panes`, or else in all.

    Where a step has two meanings for one key, that of the current pane wins. A message that names
    one of its `settings` names this key.
    """

    keys: str
    action: str
    meaning: str
    hint: str = ""
    panes: tuple[str, ...] = ()
    settings: tuple[str, ...] = ()
    asks: bool = True  # else it changes its settings at once, to what the findings advise

    @property
    def names(self) -> list[str]:
        return [_SHOWN.get(k, k if len(k) == 1 else k.title()) for k in self.keys.split(",")]


@dataclass(frozen=True)
class Guide:
    """The keys of a step, or of a `part_of` one, and the paragraphs that explain each pane."""

    name: str
    keys: tuple[Key, ...]
    help: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    part_of: str | None = None

    @property
    def step(self) -> str:
        return self.part_of or self.name


ANYWHERE = Guide(
    "app",
    (
        *(
            Key(str(number), f"go('{step}')", f"Go to {step.title()}")
            for number, step in enumerate(STEPS, 1)
        ),
        Key("tab", "turn_pane(1)", "Next pane"),
        Key("shift+tab", "turn_pane(-1)", "Previous pane"),
        Key("escape", "back", "Go back: clear the filter, leave the zoom, or go to the last step"),
        Key("ctrl+s", "save", "Save the run"),
        Key("E", "report", "Write the report: one HTML page, for someone who was not there"),
        Key("w", "warnings", "Read the warnings, and this step's note in full"),
        Key(
            "dollar_sign", "costs", "Say what a miss of each class costs", settings=("miss_costs",)
        ),
        Key("B", "balance", "Balance the costs, so that rare classes count as much; or undo that"),
        Key("L", "label", "Label rows, to settle which model is best or to finish the table"),
        Key("z", "zoom", "Zoom the pane"),
        Key("ctrl+c", "cancel", "Cancel the work that is running"),
        Key("C", "command_line", "Show and copy the command that repeats this run"),
        Key("T", "next_theme", "Change the colours: dark, light or the terminal's own"),
        Key("A", "toggle_ascii", "Draw with ASCII characters only, or stop doing so"),
        Key("ctrl+p", "palette", "Find any action by name"),
        Key("question_mark,f1", "help", "Explain this pane"),
        Key("q,ctrl+q", "quit", "Quit"),
    ),
)
ANY_TABLE = Guide(
    "table",
    (
        Key("down,j", "move(1)", "Down a row"),
        Key("up,k", "move(-1)", "Up a row"),
        Key("pagedown", "page(1)", "Down a page"),
        Key("pageup", "page(-1)", "Up a page"),
        Key("g,home", "top", "First row"),
        Key("G,end", "bottom", "Last row"),
        Key("right,l", "column(1)", "Next column, to sort by or to scroll to"),
        Key("left,h", "column(-1)", "Previous column"),
        Key("left_square_bracket", "sort(False)", "Sort up by the underlined column"),
        Key("right_square_bracket", "sort(True)", "Sort down by the underlined column"),
        Key("slash", "filter", "Filter the rows"),
        Key("y", "copy", "Copy the row, also over SSH"),
        Key("e", "export", "Export the table to CSV"),
    ),
)

# These must also work while a dialog or a text field has the keyboard.
UNDER_DIALOGS = {"ctrl+c", "ctrl+q"}


def bindings(guide: Guide, *, only: Container[str] | None = None) -> list[BindingType]:
    """With priority, so that each key has had its effect before the next is looked at."""
    owner = "app." if guide is ANYWHERE else ""
    return [
        Binding(name, owner + key.action, show=False, priority=True)
        for key in guide.keys
        for name in key.keys.split(",")
        if only is None or name in only
    ]
