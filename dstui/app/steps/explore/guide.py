"""The keys and the help of Explore's regions."""

from dstui.app.keys import Guide, Key
from dstui.app.steps.glossary import REGION

_REGION_PANES = ("regions", "models")
_LOCAL = (
    "Local accuracy is how often a model is right within one region. A model that is poor overall "
    "can be the one to trust somewhere."
)
_VIEWS = (
    "The held-out view uses answers given while a row was held out, and pulls a thin region "
    "towards what its vote usually achieves, so that its figures hold on new rows. The paper view "
    "(v) is Merz's exactly: models answer rows they have seen, and the luckiest wins, so it is "
    "optimistic. There, r matches rows by the leaf that each tree used."
)

GUIDE = Guide(
    "explore",
    keys=(
        Key("enter", "accept", "List the region's rows", "rows", _REGION_PANES),
        Key("d", "only('disputed')", "Show only disputed regions", "disputed", _REGION_PANES),
        Key("o", "only('overruled')", "Show only regions where the majority is overruled"),
        Key("s", "scatter", "Draw the region among the other rows", "plot", _REGION_PANES),
        Key("v", "view", "Switch between the held-out and paper views", "view", _REGION_PANES),
        Key("r", "granularity", "Paper view: match rows by pattern, by leaf, or by either"),
        Key("x", "wrong_rows", "List the rows that every model gets wrong"),
    ),
    help={
        "regions": (
            REGION,
            "Pattern gives the majority's class, then a cell for each model: · agrees, and a "
            "letter names another class. Best is the likeliest class here, with * if it overrules "
            "the majority. Right is how often to expect it to be right, and Range is the 95% "
            "interval. ? marks too few rows to tell. Where cells do not fit, B:15 A:9 counts the "
            "votes.",
            _LOCAL,
            _VIEWS,
        ),
        "models": (
            _LOCAL,
            "Here is the local accuracy, with its 95% Range; Overall is on all held-out rows. + "
            "marks the models to trust, and # is the model's cell in the pattern. Models that say "
            "the same are right and wrong together, so they tie.",
            _VIEWS,
        ),
    },
)
