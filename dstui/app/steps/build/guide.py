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
        "why": (
            "These columns tell most about the class. A bar is how much one tells beside the "
            "others, and the rates are those of all the table's rows.",
            "A column may go with the class without causing it. If one surprises you, check that "
            "it was not filled in afterwards: Space in step 1 drops it.",
        ),
        "findings": ("Each finding is computed from this run; Enter shows its evidence.", REGION),
    },
)
