"""A broad region's name, in plain words."""

import math
from collections.abc import Sequence

from dstui.errors import listed
from dstui.insight.pattern_tree import ANY_DISSENT, Leaf


def region_name(leaf: Leaf, labels: Sequence[str], models: Sequence[str]) -> str:
    """Such as "most say Yes, but 3 or more dissent". `models` are those that vote, best first
    if there are only two."""
    said = _classes(leaf, labels)
    if (ANY_DISSENT, False) in leaf.path:
        if len(models) == 1:
            return f"{models[0]} says {said}" if said else "any answer"
        everyone = "both" if len(models) == 2 else "all"
        return f"{everyone} say {said}" if said else f"{everyone} agree"
    if len(models) == 2:
        return f"{models[0]} says {said}, but {models[1]} does not" if said else "the two disagree"
    dissent = _dissent(leaf, models, len(models) - math.ceil(len(models) / len(labels)))
    return f"most say {said}, but {dissent}" if said else dissent


def _classes(leaf: Leaf, labels: Sequence[str]) -> str:
    if chosen := leaf.answered("class", True):
        return labels[chosen[0]]
    if not (excluded := leaf.answered("class", False)):
        return ""
    others = [label for c, label in enumerate(labels) if c not in excluded]
    if len(others) <= 2:
        return " or ".join(others)
    return "a class other than " + _either([labels[c] for c in excluded])


def _dissent(leaf: Leaf, models: Sequence[str], possible: int) -> str:
    """No more than `possible` models can dissent from a vote."""
    against, along = ([models[j] for j in leaf.answered("model", yes)] for yes in (True, False))
    least = max(*leaf.answered("count", True), len(against))
    most = min(leaf.answered("count", False), default=None)
    most = None if most is None else most - 1
    if len(others := [model for model in models if model not in along]) == least:
        against, most = others, least
    elif against and len(against) == possible:
        most = possible
    verb = "dissents" if len(against) == 1 else "dissent"
    if against and most == len(against):
        return f"only {listed(against)} {verb}"
    if against and most is None and least == len(against):
        agreeing = f", unlike {listed(along)}" if along else ""
        return f"{listed(against)} {verb}{agreeing}"
    if most is None:
        words = "some dissent" if least == 1 else f"{least} or more dissent"
    elif most == least:
        words = "one dissents" if most == 1 else f"{most} dissent"
    else:
        words = f"{least} {'or' if most == least + 1 else 'to'} {most} dissent"
    notes = [f"including {listed(against)}"] if against else []
    if along:
        notes.append(f"not {_either(along)}")
    return f"{words} ({', '.join(notes)})" if notes else words


def _either(names: Sequence[str]) -> str:
    return " or ".join(filter(None, [", ".join(names[:-1]), names[-1]]))
