"""Models' names where room is short."""

from collections.abc import Sequence

from dstui.reports.visual_columns import short_names

# One word, and three letters.
_CATALOGUE = {
    "Gini tree": ("tree", "tre"),
    "k-NN": ("k-NN", "kNN"),
    "naive Bayes": ("Bayes", "NB"),
    "logistic": ("logit", "log"),
    "spline logistic": ("spline", "spl"),
    "random forest": ("forest", "for"),
    "extra trees": ("extra", "ext"),
    "boosting": ("boost", "bst"),
    "neural network": ("net", "net"),
    "kernel ridge": ("ridge", "rid"),
}
_MOST_WORDS, _MOST_WORDS_IF_NARROW = 13, 4


def nicknames(names: Sequence[str]) -> list[str]:
    short = [_CATALOGUE.get(name, (name,))[0] for name in names]
    return short if len(set(short)) == len(short) else list(names)


def headings(names: Sequence[str], *, narrow: bool) -> list[str]:
    """Distinct tops for the columns of a heat map: words where there is room, else initials."""
    words = len(names) <= (_MOST_WORDS_IF_NARROW if narrow else _MOST_WORDS)
    own = short_names(names, 6 if words else 3)
    pairs = zip(names, own, strict=True)
    known = [_CATALOGUE[name][0 if words else 1] if name in _CATALOGUE else o for name, o in pairs]
    return known if len(set(known)) == len(known) else own
