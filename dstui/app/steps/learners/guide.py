"""The keys and the help of Learners."""

from dstui.app.keys import Guide, Key
from dstui.app.steps.glossary import HISTORY

_POOL = (
    "A learner is a way to make a model from rows, and the pool is the learners that you try side "
    "by side. Each suits some rows better than others; dstui finds which."
)

BUILDING = "folds", "repeats", "seed", "rule", "regions", "sam_member", "subset_learners", "subset"

GUIDE = Guide(
    "learners",
    keys=(
        Key("enter", "accept", "Build the history", "build"),
        Key(
            "space",
            "toggle_learner",
            "Add or remove this learner",
            "on/off",
            ("learners",),
            settings=("pool",),
        ),
        Key("p", "parameters", "Edit this learner's parameters", "parameters", ("learners",)),
        Key("a", "add_copy", "Add this learner again, with other parameters", "add", ("learners",)),
        Key(
            "s",
            "settings",
            "Set folds, repeats, seed, regions and the rule",
            "settings",
            settings=BUILDING,
        ),
        Key(
            "x",
            "embed",
            "Also read texts by a pretrained encoder, a download of 23 MB; or stop doing so",
            "encoder",
            settings=("embed",),
            asks=False,
        ),
        Key("o", "open_pool", "Load a pool file", "load pool", ("pools",)),
        Key("f", "save_pool", "Save the pool as a file", "save pool", ("pools",)),
    ),
    help={
        "pools": (_POOL, HISTORY),
        "learners": (
            _POOL,
            "Gaps are filled and columns scaled inside each fold, never across folds.",
        ),
    },
)
