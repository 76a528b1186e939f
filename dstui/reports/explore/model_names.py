"""Models' names where room is short. None is cut: a name loses a whole word, or nothing."""

from collections.abc import Sequence

_CATALOGUE = {
    "Gini tree": "tree",
    "naive Bayes": "Bayes",
    "spline logistic": "spline",
    "random forest": "forest",
    "neural network": "network",
    "kernel ridge": "ridge",
}


def nicknames(names: Sequence[str]) -> list[str]:
    short = [_CATALOGUE.get(name, name) for name in names]
    return short if len(set(short)) == len(short) else list(names)
