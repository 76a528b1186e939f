"""Columns of probabilities that belong together, however the class is written in their names."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from dstui.runs.predictions.naming import ROLE_WORDS, Frame, frames, words_of
from dstui.runs.predictions.sample import LabelledCells
from dstui.tables.answers import NO_CLASS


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
