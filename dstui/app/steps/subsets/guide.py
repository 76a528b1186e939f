"""The keys and the help of the subsets pane."""

from dstui.app.keys import Guide, Key

_SUBSETS = (
    "More columns can predict better, but take more examples to learn. This pane ranks subsets of "
    "the columns for the number of examples that you will see (desJardins, The Use of Relevance to "
    "Evaluate Learning Biases).",
    "Uniformity is the chance that two rows that agree on the subset's columns have the same "
    "class: 1 if the columns decide it. Learned is the accuracy that this implies in the end, and "
    "Needs is the examples that the paper's step curve takes to get there.",
    "γ (gamma) is patience: each prediction counts γ times the one before, so γ 0.99 cares about "
    "roughly the first 100 examples and 0.999 about 1,000. + and - change it; t types a number.",
    "Value is accuracy while learning, weighted by γ. It ranks well but flatters. Replay measures "
    "the same on rows that played no part in the choice. z shows more figures.",
    "Both figures are for a simple learner that remembers each combination of values. They say "
    "what is learned fastest; with plenty of rows, a forest may do best on all the columns.",
)

GUIDE = Guide(
    "subsets",
    keys=(
        Key(
            "enter",
            "learning_curves",
            "Plot the subset's learning curves",
            "curve",
            ("subsets", "values"),
        ),
        Key("plus,equals_sign", "patience(1)", "Expect more examples", "patience", ("subsets",)),
        Key("minus", "patience(-1)", "Expect fewer examples"),
        Key("t", "time", "Type how many examples you will see", "examples", ("subsets",)),
        Key("p", "value_plot", "Plot the subsets' values against patience", "plot", ("subsets",)),
        Key("c", "curve", "Switch between the smooth and the paper's step curve"),
        Key(
            "m", "constraints", "Require or forbid columns, value your own, add costs or knowledge"
        ),
        Key("b", "rebuild", "Rebuild the history on this subset", "rebuild", ("subsets",)),
        Key("a", "add_learners", "Add learners on the top three subsets to the pool"),
    ),
    help={
        "subsets": _SUBSETS,
        "values": ("Where two lines cross, the best subset changes.", *_SUBSETS),
    },
    part_of="explore",
)
