"""The help of a pane: what it means, and then the keys."""

from rich.table import Table
from rich.text import Text

from dstui.app.dialogs.dialog import Notice
from dstui.app.keys import ANY_TABLE, ANYWHERE
from dstui.app.steps.step import Step


def help_for(step: Step) -> Notice:
    owner = step.owner_of(step.pane_id)
    parts = sorted(step.all_parts, key=lambda part: part is not owner)
    groups = {
        "This step": [key for part in parts for key in part.guide.keys],
        "Any table": ANY_TABLE.keys,
        "Anywhere": ANYWHERE.keys,
    }
    keys = Table.grid(padding=(0, 2))
    for title, group in groups.items():
        keys.add_row(Text(title, "bold underline"))
        for key in group:
            keys.add_row(Text(" ".join(key.names), "bold"), Text(key.meaning))
    notice = Notice(f"Help: {step.pane_id}", [*owner.guide.help[step.pane_id], keys])
    notice.keys = "Down for more, and the keys  Esc close"
    return notice
