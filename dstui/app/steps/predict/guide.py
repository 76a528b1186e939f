"""The keys and the help of Predict."""

from dstui.app.keys import Guide, Key
from dstui.app.steps.glossary import RULES

GUIDE = Guide(
    "predict",
    keys=(
        Key("enter", "accept", "List the training rows that support this prediction", "support"),
        Key("o", "open", "Score the rows of a file", "open a file"),
        Key("t", "type_row", "Type a row to score", "type a row"),
        Key("r", "rule", "Switch the rule: DW, DS, SAM or CVM", "rule"),
    ),
    help={
        "predictions": (
            "Confidence is the chance that the answer is right. Region is exact if training rows "
            "got the same pattern of answers, and else the nearest; Rows counts them. e exports "
            "the answers beside your own columns.",
            RULES,
        ),
    },
)
