"""The keys and the help of the subsets pane."""

from dstui.app.keys import Guide, Key

_MEASURED = (
    "Which columns does a real model need? Each line is the best set found of n columns; + adds "
    "to the line above. * marks the smallest, or cheapest, that is not clearly worse than all.",
    "Skill is how much of the error of guessing the model removes, with those very columns, on "
    "held-out rows, less the luck of their being chosen: 0% is none and 100% is all. "
    "It is for a blend of boosted trees and "
    "logistic regression; another model's will differ. Trees and Linear are for each alone, and * "
    "must serve them too. In the bars, │ is the skill with all columns: the line to reach.",
    "The model learns from as many rows as you expect to have, up to what can be spared from the "
    "table. + and - change that number, and t types one. Ctrl+C stops the measuring; M starts it.",
)
_SUBSETS = (
    "More columns can predict better, but take more examples to learn. This pane ranks subsets of "
    "the columns for the number of rows that you will learn from (desJardins, The Use of Relevance "
    "to Evaluate Learning Biases). Its figures are for a simple learner that remembers each "
    "combination of values. It can use only a few columns, so it may start with others than a "
    "real model does. To choose columns for a real model, follow Columns to keep.",
    "Uniformity is the chance that two rows that agree on the subset's columns have the same "
    "class: 1 if the columns decide it. Learned is the accuracy that this implies in the end, and "
    "Needs is the examples that the paper's step curve takes to get there.",
    "γ (gamma) is patience: each prediction counts γ times the one before, so γ 0.99 cares about "
    "roughly the first 100 examples and 0.999 about 1,000. + and - change it; t types a number.",
    "Value is accuracy while learning, weighted by γ. It ranks well but flatters. Replay measures "
    "the same on held-out rows, less the luck of the choice. z shows more figures.",
)
_BOTH = ("measured", "subsets")

CONSTRAINTS = "require", "forbid", "evaluate", "costs", "budget", "knowledge"

GUIDE = Guide(
    "subsets",
    keys=(
        Key("enter", "learning_curves", "Plot the subset's learning curves", "curve", ("subsets",)),
        Key("enter,p", "skill_plot", "Plot a real model's skill", "plot", ("measured", "values")),
        Key("M", "measure", "Try the columns with a real model", "measure", _BOTH),
        Key("plus,equals_sign", "patience(1)", "Expect more examples", "more rows", _BOTH),
        Key("minus", "patience(-1)", "Expect fewer examples"),
        Key("t", "time", "Type how many examples you will see", "examples", ("subsets",)),
        Key("p", "value_plot", "Plot the subsets' values against patience", "plot", ("subsets",)),
        Key("c", "curve", "Switch between the smooth and the paper's step curve"),
        Key(
            "m",
            "constraints",
            "Require or forbid columns, value your own, add costs or knowledge",
            "limits",
            ("measured",),
            settings=CONSTRAINTS,
        ),
        Key("b", "rebuild", "Rebuild the history on these columns", "rebuild", _BOTH),
        Key("a", "add_learners", "Add learners on the top three subsets to the pool"),
    ),
    help={
        "measured": _MEASURED,
        "subsets": _SUBSETS,
        "values": (
            "Once measured, this plots a real model's skill, with all columns as the line. "
            "Until then it plots each subset's Value: where two lines cross, the leader changes.",
            *_MEASURED[1:],
        ),
    },
    part_of="explore",
)
