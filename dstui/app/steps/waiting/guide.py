"""The keys and the help of a step that has no run yet."""

from dstui.app.keys import Guide, Key
from dstui.app.steps.glossary import HISTORY

GUIDE = Guide(
    "waiting",
    keys=(Key("enter", "accept", "Go to Build", "go to Build"),),
    help={
        "waiting": (HISTORY,),
    },
)
