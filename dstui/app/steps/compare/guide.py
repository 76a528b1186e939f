"""The keys and the help of Compare."""

from dstui.app.keys import Guide, Key
from dstui.app.steps.glossary import RULES

_GAINS = (
    "Gain is the accuracy gained over the best single model on the same held-out rows, in points; "
    "with costs, Saves is the cost saved on each row. If the interval includes 0, it may be "
    "chance. * marks the one model to use: the simplest of those that tie for best."
)
_MEASURES = (
    "Caught is the share of the rarer class that is found. Balanced accuracy counts every class "
    "equally. AUC is how well the chances rank the rows: 0.5 is luck, and 1 is perfect. Log loss "
    "scores the chances themselves, and lower is better."
)
_KINDS = (
    "The quick comparison reuses the history: the rules learn from some of its rows and are "
    "scored on the others. The thorough one, on t, builds a new history for each split. It takes "
    "up to ten builds, and is the safer test of a small gain."
)
_CONFUSION = "Each line is a true class, and each column what the rule said when it was held out."
_THRESHOLD = (
    "Flagging more rows catches more of the rarer class, and raises more false alarms. The curve "
    "shows the trade, and the faint line what flagging at random would catch.",
    "+ and - move the threshold, and leave your costs as they are, so the cost shown is the real "
    "one. Predict and the saved run follow. To change what a miss costs, press $.",
)
_ROUTE = (
    "A route gets a priced answer or column only for the rows that still need it. The line is what "
    "routes get for each mean price of a row, and the rings are sources used for every row.",
    "+ and - choose another spend, and Predict follows. Reach is the share of all rows that take a "
    "step, Stop the share that end with it, and Right is of those.",
)
_OF_METHOD = "classes", "calibration"

GUIDE = Guide(
    "compare",
    keys=(
        Key("enter", "accept", "Go on to Predict", "predict"),
        Key(
            "plus,equals_sign",
            "shift(1)",
            "Spend more on a route; else flag more rows or, in Referral, send more to a person",
            "threshold",
        ),
        Key("minus", "shift(-1)", "Spend less, flag fewer rows, or send fewer to a person"),
        Key(
            "p",
            "promise",
            "Promise at most so many errors on new rows, with a person for the doubtful ones",
            "promise",
            panes=("frontier", "steps", "referrals", "challenges"),
            settings=("max_errors",),
        ),
        Key("m", "next_method", "Show the next rule or model", "next model", panes=_OF_METHOD),
        Key(
            "t",
            "thorough",
            "Compare thoroughly, with a new history for each split",
            "thorough",
            panes=("methods",),
        ),
        Key(
            "s",
            "by_size",
            "Plot how each rule does against training size",
            "by size",
            panes=("methods",),
        ),
    ),
    help={
        "frontier": _ROUTE,
        "steps": _ROUTE,
        "challenges": (
            "Each model and rule against the model in use, on the same held-out rows. Gain is in "
            "points; if its interval includes 0, it may be chance. Mends counts the rows that only "
            "the newcomer gets right, and Breaks those that only the model in use does.",
            "Where one does worse was found on some rows and confirmed on others.",
        ),
        "comparing": (RULES, _KINDS),
        "methods": (RULES, _GAINS, _MEASURES, _KINDS),
        "threshold": _THRESHOLD,
        "confusion": (_CONFUSION,),
        "classes": (
            "Recall is the share of a class's rows that are found. Precision is the share of the "
            "rows given that class that really are it. m shows the next rule or model.",
            _MEASURES,
        ),
        "calibration": (
            "Of the rows that get a chance of 20%, a fifth should come true. Each point is a band "
            "of rows with about the same chance. Above the faint line the chances are too low, "
            "and below it too high. m shows the next rule or model.",
            "dstui calibrates a model's chances before it uses them, so a model has two lines.",
        ),
        "referrals": (
            "If a person takes the rows that the rule is least sure of, it does better on the "
            "rest. With costs, those are the rows where a mistake is expected to cost most. + and "
            "- choose how many; Predict then marks those rows.",
        ),
    },
)
