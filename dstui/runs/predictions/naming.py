"""Which prediction columns belong together, by their names. The contents have the last word."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import NamedTuple

import numpy as np

from dstui.names import find_name
from dstui.runs.predictions.sample import LabelledCells
from dstui.tables.answers import NO_CLASS
from dstui.tables.names import name_words

ANSWER_WORDS = frozenset(
    {"pred", "preds", "predict", "predicted", "prediction", "predictions", "yhat", "hat", "ypred"}
    | {"oof", "scored", "guess"}
)
LABEL_WORDS = ANSWER_WORDS | {"label", "labels", "class", "answer", "output", "decision", "y"}
CONFIDENCE_WORDS = frozenset({"confidence", "conf", "certainty", "logprob", "logprobs"})
NUMBER_WORDS = CONFIDENCE_WORDS | {
    *("prob", "probs", "proba", "probability", "probabilities", "p", "score", "scores"),
    *("logit", "logits", "margin"),
}
ROLE_WORDS = LABEL_WORDS | NUMBER_WORDS | {"raw", "max", "top", "for", "of", "is"}
_WORD = re.compile(r"\d+|[A-Z]+(?![a-z])|[A-Z]?[^\W\d_A-Z]+|[^\w\s]")
_MOST_WORDS = 16
_PUNCTUATION = " _-.:=/([{\"'"


class Frame(NamedTuple):
    """What stands around the class in the names of a model's columns: "P (grade=" and ")"."""

    before: str
    after: str

    def middle(self, name: str) -> str | None:
        fits = name.casefold().startswith(self.before.casefold())
        if not fits or not name.casefold().endswith(self.after.casefold()):
            return None
        return name[len(self.before) : len(name) - len(self.after)] or None

    @property
    def stem(self) -> str:
        return re.split(r" ?[(\[]", self.before)[0].strip(_PUNCTUATION)


def frames(name: str) -> Iterator[tuple[Frame, str]]:
    """Each way to take a piece out of a name, with the piece. The longest come first."""
    words = list(_WORD.finditer(name))[-_MOST_WORDS:]
    cuts = sorted({0, len(name)} | {cut for word in words for cut in word.span()})
    for start, end in sorted(combinations(cuts, 2), key=lambda span: (-span[1], span[0])):
        if (piece := name[start:end]) == piece.strip(" _."):
            yield Frame(name[:start], name[end:]), piece


def words_of(name: str) -> set[str]:
    """Without numbers, so that p1 is p."""
    return set(name_words(re.sub(r"\d+", " ", name)))


def without_roles(name: str) -> list[str]:
    """The words that say whose column it is: the same for a_label and a_score."""
    return [word for word in name_words(name) if word not in ROLE_WORDS]


def suffixes(stem: str, names: Sequence[str]) -> dict[str, str]:
    """The columns called STEM_SOMETHING, STEM (SOMETHING) or STEM2, each with what follows."""
    size, found = len(stem), {}
    for name in names:
        last, first = name[size - 1 : size], name[size : size + 1]
        joined = last.isalnum() and first.isalnum() and last.isdigit() == first.isdigit()
        apart = not joined or (last.islower() and first.isupper())
        if first and apart and find_name(stem, [name[:size]]):
            found[name] = name[size:].lstrip(" _-.")
    return found


@dataclass(frozen=True)
class Family:
    """Each column's class. `by_position` goes by their order; `numbered` names may mislead."""

    stem: str
    by_class: dict[str, int]
    numbered: bool = False
    by_position: bool = False


def families(sample: LabelledCells, column: str, among: Sequence[str]) -> Iterator[Family]:
    """Those that this column may be in. A family of one has only its name to go by."""
    if not sample.is_numbers(column):
        return
    lone = []
    for frame, piece in frames(column):
        named = sample.class_named(piece) != NO_CLASS
        if (named or piece.isdecimal()) and (family := _family(sample, frame, among)):
            if column in family.by_class:
                yield family
        elif named and not frame.after.strip(")]}\"'") and len(sample.labels) == 2:
            lone.append(Family(frame.stem, {column: sample.class_named(piece)}, piece.isdecimal()))
    yield from lone[:1]


def in_order(sample: LabelledCells, stem: str, columns: Sequence[str]) -> Family:
    """The columns for the classes in sorted order, as scikit-learn writes them."""
    order = list(range(len(sample.labels)))
    if all(label.removeprefix("-").isdecimal() for label in sample.labels):
        order.sort(key=lambda position: int(sample.labels[position]))
    order += [NO_CLASS] * len(columns)
    return Family(stem, dict(zip(columns, order, strict=False)), True, True)


def _family(sample: LabelledCells, frame: Frame, among: Sequence[str]) -> Family | None:
    n, middles = len(sample.labels), {name: frame.middle(name) for name in among}
    classes = {name: sample.class_named(text) for name, text in middles.items() if text}
    named = {c: name for name, c in classes.items() if c != NO_CLASS and sample.is_numbers(name)}
    known = {named[c]: c for c in sorted(named)}
    numbered = all(str(middles[name]).isdecimal() for name in known)
    # Beside the classes' bare names, any column would pass for another class's.
    if frame == ("", "") and (len(known) < 2 or (len(known) == n and sample.add_up(known))):
        return Family("", known, numbered) if len(known) == n else None
    others = [
        name
        for name in classes
        if name not in known
        and not words_of(str(middles[name])) & ROLE_WORDS
        and sample.is_shares(name)
    ]
    if len(known) == n:
        for more in (others, [], *([name] for name in others)):
            if sample.add_up([*known, *more]):
                return Family(frame.stem, known | dict.fromkeys(more, NO_CLASS), numbered)
        return Family(frame.stem, known, numbered)
    places = {
        int(text): name for name in [*known, *others] if (text := str(middles[name])).isdecimal()
    }
    columns = [places[place] for place in sorted(places)]
    if len(columns) >= n and sample.add_up(columns):
        return in_order(sample, frame.stem, columns)
    if len(known) > 1 and sample.add_up(known):  # it never answers the other classes
        return Family(frame.stem, known, numbered)
    return None


def label_beside(sample: LabelledCells, column: str, free: list[str]) -> str | None:
    """The column of labels that is named as this one is, but for its role. A bare confidence
    also goes with a neighbour that is often right."""
    owner = _owner(sample, column)
    alike = [
        name
        for name in free
        if name != column
        and _owner(sample, name) == owner
        and (sample.is_classes(name) or (owner and not sample.is_numbers(name)))
    ]
    lowest = np.nanmin(sample.numbers(column)) * len(sample.labels)
    if not alike and not owner and (words_of(column) & CONFIDENCE_WORDS or lowest >= 1):
        near = (name for name in free if _apart(sample, name, column) == 1)
        alike = [name for name in near if sample.is_classes(name) and sample.agrees(name)]
    return min(alike, key=lambda name: _apart(sample, name, column), default=None)


def numbers_beside(sample: LabelledCells, label: str, free: list[str]) -> list[str]:
    """Such as prediction_score beside prediction_label. Without a word in common, the number
    must also rise with being right, or it may be a measurement called score."""
    owner = _owner(sample, label)
    alike = [
        name
        for name in free
        if words_of(name) & NUMBER_WORDS
        and _owner(sample, name) in ([owner, []] if _apart(sample, name, label) == 1 else [owner])
        and (sample.is_numbers(name) or words_of(name) & CONFIDENCE_WORDS)
    ]
    right = (sample.classes(label) == sample.y).astype(int)
    return [
        name
        for name in alike
        if words_of(name) & (words_of(label) | CONFIDENCE_WORDS)
        or (sample.is_shares(name) and sample.lean(sample.numbers(name), right) > 0.6)
    ]


def is_confidence(sample: LabelledCells, column: str, label: str, *, asked: bool) -> bool:
    """`asked` is whether the user called it a probability, which takes more to overrule."""
    numbers, classes = sample.numbers(column), sample.classes(label)
    if len(sample.labels) > 2:
        return True
    if sample.class_cut_from(column, classes) is not None:
        return False
    both = np.bincount(classes[classes != NO_CLASS], minlength=2).min() > 0
    return not asked or bool(both and np.nanmin(numbers) >= 0.5)


def _owner(sample: LabelledCells, column: str) -> list[str]:
    target = words_of(sample.target)
    return [word for word in without_roles(column) if word not in target]


def _apart(sample: LabelledCells, first: str, second: str) -> int:
    return abs(sample.names.index(first) - sample.names.index(second))
