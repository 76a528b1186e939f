"""The keys and the help of Compare."""

from dstui.app.keys import Guide, Key
from dstui.app.steps.glossary import RULES

_GAINS = (
    "From CVM is the gain in points on the same held-out rows; if its interval includes 0, it may "
    "be chance. Balanced counts every class equally. Hindsight is the single model that did best "
    "on these very rows, which you could not have known."
)

GUIDE = Guide(
    "compare",
    keys=(
        Key("enter", "accept", "Compare the rules, or go on to Predict", "compare"),
        Key("plus,equals_sign", "refer(1)", "Send more rows to a person", "to a person"),
        Key("minus", "refer(-1)", "Send fewer rows to a person"),
        Key("s", "by_size", "Plot each rule's accuracy against training size", "by size"),
    ),
    help={
        "comparing": (RULES, _GAINS),
        "methods": (RULES, _GAINS),
        "referrals": (
            "Each prediction has a confidence. If a person takes the least confident rows, the "
            "rest are right more often. + and - choose how many; Predict then marks those rows.",
        ),
        "confusion": (
            "Each line is a true class, and each column what the rule said when held out.",
        ),
    },
)
