"""A small tree that pools patterns of answers, by who dissents from the vote and how many do."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

import numpy as np

from dstui.arrays import Floats, Integers, Mask
from dstui.errors import listed
from dstui.selection.history import History
from dstui.selection.patterns import majority
from dstui.stored import storable

MOST_LEAVES = 12
LEAST_ROWS = 20
_MOST_NAMED_MODELS = 3
_MOST_NAMED_CLASSES = 3
_LEAST_GAIN = 0.004
_MOSTLY, _SPLIT = 0.8, 0.3


class Votes(NamedTuple):
    """For each pattern, the commonest class, and which models say another."""

    said: Integers
    dissents: Mask

    @classmethod
    def of(cls, answers: Integers, history: History) -> "Votes":
        voters = slice(-1 if history.sam_member else None)
        said = majority(answers[:, voters], history.totals[voters], history.n_classes)
        return cls(said, answers[:, voters] != said[:, None])


@storable
class Question(NamedTuple):
    """Is the vote for this class? Does this model dissent? Do at least so many?"""

    about: Literal["class", "model", "count"]
    value: int

    def ask(self, votes: Votes) -> Mask:
        if self.about == "class":
            return np.asarray(votes.said == self.value)
        if self.about == "model":
            return votes.dissents[:, self.value]
        return np.asarray(votes.dissents.sum(axis=1) >= self.value)


@storable
@dataclass(frozen=True)
class Leaf:
    """The questions on the way to it, each with its answer."""

    path: tuple[tuple[Question, bool], ...] = ()

    def then(self, question: Question, answer: bool) -> "Leaf":
        return replace(self, path=(*self.path, (question, answer)))

    def holds(self, votes: Votes) -> Mask:
        inside = np.ones(len(votes.said), dtype=bool)
        for question, answer in self.path:
            inside &= question.ask(votes) == answer
        return inside

    def answered(self, about: str, answer: bool) -> list[int]:
        return [q.value for q, given in self.path if q.about == about and given == answer]


ANY_DISSENT = Question("count", 1)


def grow(votes: Votes, rows: Integers, weights: Floats, expected: Floats) -> list[Leaf]:
    """Leaves for the disputed patterns, split best first.

    A split lowers the squared error of `expected` (patterns × models), each model's expected
    accuracy. Each side keeps LEAST_ROWS `rows`, and no leaf needs many words to name.
    """
    n_models = votes.dissents.shape[1]
    questions = [Question("class", c) for c in np.unique(votes.said).tolist()]
    questions += [Question("count", count) for count in range(2, n_models)]
    questions += [Question("model", j) for j in range(n_models)]
    asked = np.array([question.ask(votes) for question in questions])
    totals = np.c_[rows, weights, weights[:, None] * expected]

    def best_split(leaf: Leaf) -> tuple[float, Question]:
        inside = leaf.holds(votes)
        whole, yes = totals[inside].sum(axis=0), asked[:, inside] @ totals[inside]
        gains = _fit(yes) + _fit(whole - yes) - _fit(whole)
        named = {
            about: len(leaf.answered(about, True) + leaf.answered(about, False))
            for about in ("model", "class")
        }
        full = {"model": _MOST_NAMED_MODELS, "class": _MOST_NAMED_CLASSES}
        allowed = [q.about == "count" or named[q.about] < full[q.about] for q in questions]
        gains[(np.minimum(yes[:, 0], whole[0] - yes[:, 0]) < LEAST_ROWS) | ~np.array(allowed)] = 0
        return float(gains.max()), questions[int(gains.round(9).argmax())]

    root = Leaf().then(ANY_DISSENT, True)
    splits = {root: best_split(root)}
    disputed = root.holds(votes)
    spread = weights[disputed] @ (expected[disputed] ** 2).sum(axis=1)
    spread -= _fit(totals[disputed].sum(axis=0))
    while len(splits) < MOST_LEAVES:
        leaf = max(splits, key=lambda leaf: splits[leaf][0])
        if splits[leaf][0] <= max(_LEAST_GAIN * spread, 1e-9):
            break
        question = splits.pop(leaf)[1]
        for child in leaf.then(question, True), leaf.then(question, False):
            splits[child] = best_split(child)
    return list(splits)


def _fit(totals: Floats) -> Floats:
    """How much of the squares one mean for these patterns explains."""
    return np.asarray((totals[..., 2:] ** 2).sum(axis=-1) / np.maximum(totals[..., 1], 1e-12))


def plain_names(
    votes: Votes, labels: Sequence[str], models: Sequence[str], traits: Sequence[str]
) -> list[str]:
    """For a region whose rows have these votes and `traits`: ever fuller, until one is its own."""
    against, counts = votes.dissents.mean(axis=0), np.bincount(votes.said)
    said = labels[int(counts.argmax())] if counts.max() >= _MOSTLY * len(votes.said) else ""
    if against.mean() > _SPLIT:
        vote = f"the vote is split, leaning {said}" if said else "the vote is split"
    else:
        who = "nearly all" if against.mean() < _SPLIT / 2 else "most"
        vote = f"{who} say {said}" if said else f"{who} agree"
    chief = [models[j] for j in np.argsort(-against, kind="stable")[:2] if against[j] >= _MOSTLY]
    if chief and against.sum() < len(chief) + 0.05:
        vote = f"all but {listed(chief)} " + (f"say {said}" if said else "agree")
    elif chief:
        return [
            *_with_traits(vote, traits[:1]),
            *_with_traits(f"{vote}, unlike {chief[0]}", traits),
        ]
    return _with_traits(vote, traits)


def _with_traits(vote: str, traits: Sequence[str]) -> list[str]:
    return [f"{vote} (mostly {trait})" for trait in traits] or [vote]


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
