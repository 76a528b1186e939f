"""A model's other columns, which say again what it said, and so must not be inputs."""

from collections.abc import Sequence

import numpy as np

from dstui.arrays import Integers
from dstui.runs.predictions.naming import ROLE_WORDS, families, suffixes, without_roles, words_of
from dstui.runs.predictions.sample import LabelledCells
from dstui.selection.imported import LABEL, ImportedModel
from dstui.tables.answers import NO_CLASS

_NEARBY = 3
_SAME = 0.99
_ROUNDING = 0.0101
_FEWEST_VALUES = 10


def siblings_of(sample: LabelledCells, model: ImportedModel, free: Sequence[str]) -> set[str]:
    """A model may follow one honest input closely. So only an exact copy that stands near is a
    sibling whatever its name; anything else must also be named like a model's column."""
    place = {name: i for i, name in enumerate(sample.cells.columns)}
    reach = _NEARBY + len(sample.labels)
    near = [n for n in free if any(abs(place[n] - place[c]) <= reach for c in model.columns)]
    own = suffixes(model.name, free)
    telling = ROLE_WORDS | words_of(sample.target)
    named = [name for name in free if name in own or words_of(name) & telling]
    found = {n for n, rest in own.items() if words_of(rest) and words_of(rest) <= ROLE_WORDS}
    found |= {model.name}.intersection(free if len(model.by_class) > 1 else ())
    label = model.column_of(LABEL)
    answers = sample.classes(label) if label else sample.likeliest(model.by_class)
    varied = len(np.unique(answers[answers != NO_CLASS])) > 1
    for name in dict.fromkeys([*named, *near]):
        if sample.is_classes(name):
            beside = model.by_class and min(abs(place[name] - place[c]) for c in model.columns) == 1
            if name in named or (beside and (sample.classes(name) == answers).all()):
                found |= {name} if _repeats_answers(sample, model, name, answers) else set()
        elif not sample.is_numbers(name) or name in found:
            continue
        elif model.by_class:
            found |= {name} if _repeats_shares(sample, model, name, name in named) else set()
        elif varied:
            family = next(families(sample, name, free), None)
            if family and len(family.by_class) > 1 and sample.add_up(family.by_class):
                cut = sample.class_cut_from(name, answers) is not None
                if cut or (sample.likeliest(family.by_class) == answers).mean() >= _SAME:
                    found.update(family.by_class)
            elif sample.class_cut_from(name, answers) is not None:
                share = sample.is_shares(name) and (family or name in named)
                found |= {name} if share or name in own or _only_roles(name) else set()
    return found


def _repeats_answers(
    sample: LabelledCells, model: ImportedModel, column: str, answers: Integers
) -> bool:
    """Whether these classes are the model's own, perhaps at another threshold."""
    classes = sample.classes(column)
    cuts = (sample.class_cut_from(own, classes) for own in model.by_class)
    return bool((classes == answers).mean() >= _SAME) or any(cut is not None for cut in cuts)


def _only_roles(name: str) -> bool:
    return not without_roles(name)


def _repeats_shares(sample: LabelledCells, model: ImportedModel, column: str, named: bool) -> bool:
    """Equal to one of its probabilities, or to the largest; if `named`, on any rising scale."""
    numbers, shares = sample.numbers(column), sample.shares(model.by_class)
    known = ~np.isnan(numbers) & ~np.isnan(shares).any(axis=1)
    numbers, shares = numbers[known], shares[known]
    if len(numbers) < _FEWEST_VALUES or not np.ptp(numbers):
        return False
    scaled = named and (column in suffixes(model.name, [column]) or _only_roles(column))
    for own in (*shares.T, shares.max(axis=1)):
        if np.ptp(own) > 10 * _ROUNDING and np.abs(own - numbers).max() <= _ROUNDING:
            return True
        order = np.lexsort((numbers, own))
        rising = (np.diff(numbers[order]) >= 0).all()
        if scaled and rising and len(np.unique(own)) >= _FEWEST_VALUES:
            return True
    return False
