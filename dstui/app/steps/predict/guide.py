"""The keys and the help of Predict."""

from dstui.app.keys import Guide, Key
from dstui.app.steps.glossary import RULES

_CHECK = (
    "Every file that you open is checked against the run, as by dstui check. The note has the "
    "verdict, and Tab turns the pages of its evidence."
)

GUIDE = Guide(
    "predict",
    keys=(
        Key("enter", "accept", "List the training rows that support this prediction", "why"),
        Key("c", "rank", "Make a call list: the likeliest rows, with reasons", "call list"),
        Key("o", "open", "Score and check the rows of a file", "open"),
        Key("t", "type_row", "Type a row to score", "type"),
        Key("a", "own_rows", "List the table's own rows, with their held-out answers"),
        Key("r", "rule", "Switch the rule: DW, DS, SAM, CVM, or one model alone", "rule"),
        Key("m", "model", "Choose one model, or a rule, by its name"),
    ),
    help={
        "predictions": (
            "Each row has its answer, the chance of a class, and the region that the models' "
            "answers put it in. Weak marks a row in a segment where even the best model errs more. "
            "e exports the rows in the order shown, beside your own columns.",
            "c asks for a capacity, and lists that many of the rows likeliest to be of a class. "
            "Reasons are the row's values that raise its chance most, against typical values. They "
            "say what the models go by, which need not be a cause. The range of the catches allows "
            "for luck and for doubt in the chances.",
            "With no capacity, c ranks every row. Where the real classes are known, Caught is the "
            "share of that class at or above each row.",
            "The table's own rows get held-out answers: from models, and a rule, that did not "
            "learn from that row. So they show what to expect on new rows. Their reasons "
            "come from the final models, which did learn from them.",
            RULES,
        ),
        "changes": (
            _CHECK,
            "A column is listed if it changed beyond chance, and undoing that change moves the "
            "models' probabilities by enough to matter.",
        ),
        "shares": (
            _CHECK,
            "Rows that move to regions where the models disagree are harder than the run's were.",
        ),
        "scores": (
            _CHECK,
            "The file has the class column, so every rule and model is scored on it. Before is a "
            "model's held-out accuracy in the run.",
        ),
        "holds": (
            _CHECK,
            "A segment holds if its gap is clear on the new rows too, and does not if the gap is "
            "clearly under half of what it was. Before and Now are its model's accuracy there.",
        ),
    },
)
