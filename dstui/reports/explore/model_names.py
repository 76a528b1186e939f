"""Models' names where room is short."""

from collections.abc import Sequence

from dstui.reports.visual_columns import short_names

# A word for a sentence, and three letters for the top of a column.
_CATALOGUE = {
    "Gini tree": ("tree", "tre"),
    "k-NN": ("k-NN", "kNN"),
    "naive Bayes": ("Bayes", "NB"),
    "logistic": ("logistic", "log"),
    "spline logistic": ("spline", "spl"),
    "random forest": ("forest", "for"),
    "extra trees": ("extra", "ext"),
    "boosting": ("boosting", "bst"),
    "neural network": ("network", "net"),
    "kernel ridge": ("ridge", "rid"),
}


def nicknames(names: Sequence[str]) -> list[str]:
    short = [_CATALOGUE.get(name, (name,))[0] for name in names]
    return short if len(set(short)) == len(short) else list(names)


def initials(names: Sequence[str]) -> list[str]:
    """Distinct, and as wide as a cell of a heat map; wider for a few models, which have room."""
    if len(names) <= 3:
        return short_names(names, 6)
    pairs = zip(names, short_names(names, 3), strict=True)
    short = [_CATALOGUE[name][1] if name in _CATALOGUE else own for name, own in pairs]
    return short if len(set(short)) == len(short) else short_names(names, 3)
