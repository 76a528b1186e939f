"""The keys and the help of Label."""

from dstui.app.keys import Guide, Key

_GIVING = (
    "Press a class's key to give this row its label. Where there are many classes, type part of "
    "the name, and then Enter for the first match or a number for another. Up and Down scroll a "
    "long row. Your models' answers are hidden until you have given yours, so that they cannot "
    "lead you."
)
_WHICH = (
    "dstui shows the rows that can settle your question, and stops when it is settled. You may "
    "stop sooner: each label is saved at once, and the same table goes on where you left it."
)

GUIDE = Guide(
    "label",
    keys=(
        Key("enter", "accept", "See the findings from the labels so far", "findings"),
        Key("space", "pass_over", "Pass this row over", "pass"),
        Key("backspace", "undo", "Take back the last label", "undo"),
        Key("plus", "type_class", "Type a class, which may be a new one", "new class"),
    ),
    help={"row": (_GIVING, _WHICH), "verdict": (_WHICH,)},
    part_of="build",
)
