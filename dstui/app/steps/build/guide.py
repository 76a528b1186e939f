"""The keys and the help of Build."""

from dstui.app.keys import Guide, Key
from dstui.app.steps.glossary import HISTORY, REGION

GUIDE = Guide(
    "build",
    keys=(
        Key("enter", "accept", "Build, or open the evidence for this finding", "explore"),
        Key(
            "u",
            "adopt",
            "Adopt the advised model or rule, or go back to the blend",
            settings=("model", "rule"),
            asks=False,
        ),
        Key("b", "rebuild", "Build again with the current settings"),
    ),
    help={
        "progress": (HISTORY,),
        "fits": (
            HISTORY,
            "Held-out accuracy is measured only on rows that the model had not seen.",
            "Learned from counts the rows that the final model saw. Slow learners see a sample, "
            "which is larger if a trial found them useful and still improving.",
        ),
        "findings": ("Each finding is computed from this run; Enter shows its evidence.", REGION),
    },
)
