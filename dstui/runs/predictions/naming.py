"""What the names of prediction columns say. The contents have the last word."""

import re
from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import NamedTuple

from dstui.names import find_name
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
