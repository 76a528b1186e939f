"""The keys and the help of Explore's regions and segments."""

from dstui.app.keys import Guide, Key
from dstui.app.steps.glossary import REGION

_PANES = ("regions", "models")
_LIST = (
    "Follow is the model to use, unless another, in green, clearly beats it there; any means that "
    "all give the same answer, and unclear that it may be wrong as often as right. "
    "Right is the share of those rows that it got right while they were "
    "held out. With costs set, a row counts as much as getting it wrong would cost. Regions in "
    "which only weak models dissent share a line. z zooms to every region and every model: green "
    "is high, red is low, * marks the best, and Left and Right show more models."
)
_SEGMENTS = (
    "Segments (s) are conditions on your own columns: hard rows, where even the best model errs "
    "more; rows where one model fails; and rows where another beats the best. Each was found on "
    "some rows and confirmed on others. Press a to ask about a condition of your own, and then m "
    "for recall and precision there. b gives those for each value of a column, such as sex."
)
_PATTERNS = (
    "Enter opens a region's exact patterns of answers, and Enter again their rows. There, * marks "
    "an answer that overrules the vote, and ? too few rows to tell. The paper's view (v) is Merz's "
    "exactly: models answer rows that they have seen, and the luckiest wins, so it is optimistic."
)

GUIDE = Guide(
    "explore",
    keys=(
        Key("enter", "accept", "Open a region's exact patterns, or list the rows", "rows", _PANES),
        Key("s", "turn_tab", "Switch between regions, segments and time", "segments", _PANES),
        Key(
            "b",
            "by_group",
            "Show figures by group: for each sex, say",
            "by group",
            _PANES,
            settings=("by",),
        ),
        Key("a", "ask", "Ask about the rows that meet a condition", "ask", _PANES),
        Key("m", "measures", "Show recall and precision on rows you asked about", "recall", _PANES),
        Key("d", "only('disputed')", "List only disputed exact patterns", "disputed", _PANES),
        Key("v", "view", "Show the paper's view, or the held-out one", "paper's view", _PANES),
        Key("p", "plot", "Draw these rows among the others, or plot time", "plot", _PANES),
        Key("R", "rows", "List all the rows of this line"),
        Key("o", "only('overruled')", "List only patterns where the majority is overruled"),
        Key("r", "granularity", "The paper's view: match rows by pattern, by leaf, or by either"),
        Key("x", "wrong_rows", "List the rows that every model gets wrong"),
    ),
    help={
        "regions": (REGION, _LIST, _SEGMENTS, _PATTERNS),
        "models": (
            "Each model's accuracy on the highlighted rows. The dot is the estimate and the bar "
            "its 95% range. The upright line is the same model's accuracy on all rows: the bar is "
            "green if the model is clearly better here, and red if it is clearly worse.",
            "Lead is the 95% range, in points, of how far a model is ahead of the best one "
            "overall, on the same rows. If it includes 0, the two cannot be told apart.",
            "In a thin region, figures are pulled towards what is usual for so much dissent, so "
            "that the best model is not just the luckiest.",
        ),
    },
)
