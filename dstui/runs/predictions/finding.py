"""Which columns are one model, and what they hold: as typed or inferred, and checked either way."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from dstui.errors import DstuiError, listed, unknown
from dstui.names import find_name, resolve_names
from dstui.runs.predictions.families import Family, families, in_order
from dstui.runs.predictions.naming import (
    CONFIDENCE_WORDS,
    LABEL_WORDS,
    NUMBER_WORDS,
    ROLE_WORDS,
    frames,
    suffixes,
    without_roles,
    words_of,
)
from dstui.runs.predictions.sample import LabelledCells
from dstui.runs.predictions.siblings import siblings_of
from dstui.runs.predictions.specs import OTHER, Wanted, spec_flag
from dstui.selection.imported import CONFIDENCE, LABEL, Holds, ImportedModel
from dstui.tables.answers import NO_CLASS
from dstui.tables.wording import all_quoted, flag, quoted

_ENOUGH_ROWS = 30
# How far a probability's mean may be over its class's share, if it is never under a half.
_FAR_TOO_SURE = 0.15


class Found(NamedTuple):
    """`siblings` are the model's other columns, which are not read and are no inputs."""

    model: ImportedModel
    siblings: tuple[str, ...]


class Finder:
    """`free` are the columns that may be a model's without being named."""

    def __init__(
        self, sample: LabelledCells, free: Collection[str], positive: str | None = None
    ) -> None:
        self._sample, self._labels = sample, sample.labels
        self._names = list(sample.cells.columns)
        self._free = [name for name in self._names if name in free and name != sample.target]
        self._positive = None if positive is None else sample.class_named(positive)
        if self._positive == NO_CLASS:
            raise DstuiError(
                f"There is no class {quoted(positive)}. "
                f"Give --positive one of {listed(map(quoted, self._labels), 12)}."
            )

    def find(self, wanted: Sequence[Wanted], of_files: Mapping[str, list[str]] = {}) -> list[Found]:
        """`of_files` has the columns that came from each model's file."""
        typed = {find_name(one.name, self._names) for one in wanted if not one.parts}
        typed |= {column for one in wanted for _, column in one.pairs(self._names)}
        typed |= {column for columns in of_files.values() for column in columns}
        stems = [one.name for one in wanted]
        models, left = list[ImportedModel](), list(wanted)
        while left:
            one, taken = left[0], {column for model in models for column in model.columns}
            longer = suffixes(one.name, stems)
            taken |= {column for stem in longer for column in suffixes(stem, self._free)}
            free = [name for name in self._free if name not in typed and name not in taken]
            if one.parts:
                model = self._as_typed(one, of_files.get(one.name))
            elif one.file:
                model = self._among(one.name, of_files[one.name], one.file)
            elif together := self._listed(left, free):
                model = together
                left = [one, *(w for w in left if find_name(w.name, model.columns) is None)]
            else:
                model = self._inferred(one.name, free)
            left = left[1:]
            models += [] if model in models else [model]
        _check_distinct(models)
        free = [name for name in self._free if all(name not in m.columns for m in models)]
        found = []
        for model in models:
            siblings = of_files.get(model.name) or siblings_of(self._sample, model, free)
            found.append(Found(model, tuple(name for name in free if name in siblings)))
            free = [name for name in free if name not in siblings]
        return found

    def _as_typed(self, wanted: Wanted, of_file: list[str] | None) -> ImportedModel:
        holds: dict[str, Holds] = {}
        for key, column in wanted.pairs(self._names):
            if of_file:
                column = find_name(f"{wanted.name}_{column}", of_file) or column
            [column] = resolve_names(column, of_file or self._names)
            held: Holds = self._sample.class_named(key)
            if key.lower() in (LABEL, CONFIDENCE) and held == NO_CLASS:
                held = key.lower()
            if column in holds or (held != NO_CLASS and held in holds.values()):
                twice = column if column in holds else key
                raise DstuiError(f"{quoted(wanted.name)} names {quoted(twice)} twice. Keep one.")
            if held == NO_CLASS and key != OTHER and len(wanted.parts) <= len(self._labels):
                raise unknown("class or role", key, [LABEL, CONFIDENCE, *self._labels, OTHER])
            holds[column] = held
        model = ImportedModel.of(wanted.name, holds)
        label, confidence = model.column_of(LABEL), model.column_of(CONFIDENCE)
        if confidence and (model.by_class or not label):
            raise DstuiError(
                f"A confidence is in a label, so {quoted(model.name)} needs label=COLUMN beside "
                "it, and no probabilities. For the chance of one class, write CLASS=COLUMN."
            )
        for column in model.by_class:
            self._check_numbers(column)
        if model.positive is not None:
            [column] = model.by_class
            if len(self._labels) > 2 or model.positive == NO_CLASS:
                raise self._too_few(column)
            beside = label or self._label_beside(column, self._free)
            if beside and self._is_confidence(column, beside, asked=True):
                raise DstuiError(
                    f"{quoted(column)} is no probability of {quoted(self._labels[model.positive])}"
                    f", but the confidence in the label {quoted(beside)}. Use "
                    f"{self._flag(model.name, {beside: LABEL, column: CONFIDENCE})}."
                )
        if model.by_class:
            self._check_order(model.name, model.by_class)
        return model

    def _listed(self, wanted: Sequence[Wanted], free: list[str]) -> ImportedModel | None:
        """Several names in a row that are one model's probabilities."""
        sample, columns = self._sample, []
        for one in wanted:
            column = None if one.parts or one.file else find_name(one.name, self._names)
            if not column or not sample.is_shares(column) or column in columns:
                break
            columns.append(column)
        if len(columns) < 2:
            return None
        for family in families(sample, columns[0], [*columns, *free]):
            if columns[1] in family.by_class and sample.add_up(family.by_class):
                return self._of_family(family.stem or "model", family)
        for size in range(len(self._labels), min(len(columns), len(self._labels) + 2) + 1):
            if sample.add_up(columns[:size]):
                stems = (frame.stem for frame, _ in frames(columns[0]) if frame.stem)
                shared = [s for s in stems if all(c.startswith(s) for c in columns[:size])]
                stem = max(shared, key=len, default="model")
                return self._of_family(stem, in_order(sample, stem, columns[:size]))
        return None

    def _inferred(self, name: str, free: list[str]) -> ImportedModel:
        sample, column = self._sample, find_name(name, self._names)
        own = [c for c, rest in suffixes(name, free).items() if self._is_role(rest)]
        if column is None:
            pool = list(suffixes(name, free))
            shares = [other for other in pool if sample.is_shares(other)]
            if len(shares) > 1 and sample.add_up(shares):
                own = [other for other in pool if other in own or other in shares]
            if not own:
                raise unknown("column", name, self._names)
            return self._among(name, own, others=pool)
        if column == sample.target:
            raise DstuiError(
                f"{quoted(column)} is the class column. Give --predictions another column, or "
                "name the class with --target."
            )
        if sample.is_labels(column, by_truth=self._positive is None):
            if not any(map(sample.is_numbers, own)):
                own += self._numbers_beside(column, free)
            return self._among(column, own, label=column, others=[*own, *suffixes(name, free)])
        whole = (f for c in own for f in families(sample, c, own) if len(f.by_class) > 1)
        if family := next(whole, None):
            return self._of_family(name, family)
        family = next(families(sample, column, [column, *free]), None)
        if family and max(len(family.by_class), len(self._labels)) > 2:
            return self._of_family(column, family)
        label = None if family else self._label_beside(column, free)
        if label and self._is_confidence(column, label, asked=self._positive is not None):
            note = f"{quoted(column)} is read as the confidence in the label {quoted(label)}."
            model = ImportedModel.of(column, {label: LABEL, column: CONFIDENCE})
            return replace(model, notes=(note,))
        return self._lone(column, column, family)

    def _among(
        self,
        name: str,
        own: list[str],
        file: str | None = None,
        label: str | None = None,
        others: Sequence[str] = (),
    ) -> ImportedModel:
        """The model in these columns. `others` may hold classes that the table lacks."""
        sample, among = self._sample, list(dict.fromkeys([*own, *others]))
        found = [next(families(sample, column, among), None) for column in own]
        family = max(filter(None, found), key=lambda one: len(one.by_class), default=None)
        own = [column for column in own if not family or column not in family.by_class]
        if label is None:
            classes = [c for c in own if sample.is_labels(c, by_truth=self._positive is None)]
            classes = [c for c in classes if (sample.classes(c) != NO_CLASS).any()] or classes
            if family or any(c not in classes and sample.is_numbers(c) for c in own):
                classes = [c for c in classes if (sample.classes(c) != NO_CLASS).any()]
            label = self._only(name, file, classes, LABEL_WORDS, LABEL)
        if family and (len(family.by_class) > 1 or not label):
            if len(family.by_class) > 1:
                return self._with_label(self._of_family(name, family), label)
            return self._lone(name, next(iter(family.by_class)), family)
        sure = [c for c in own if c != label and self._role_words(name, c) & CONFIDENCE_WORDS]
        numbers = [c for c in own if c != label and sample.is_numbers(c)]
        if label and sure:
            return ImportedModel.of(name, {label: LABEL, sure[0]: CONFIDENCE})
        if label and family:
            return self._with_label(self._lone(name, next(iter(family.by_class)), family), label)
        if len(numbers) > 1 and (not label or sample.add_up(numbers)):
            if len(numbers) >= len(self._labels) and sample.add_up(numbers):
                return self._with_label(
                    self._of_family(name, in_order(sample, name, numbers)), label
                )
            if any(self._class_in(column) != NO_CLASS for column in numbers):
                raise self._lacking(name, numbers)
        if label:
            numbers = [c for c in numbers if self._role_words(name, c) & NUMBER_WORDS]
        number = self._only(name, file, numbers, NUMBER_WORDS, CONFIDENCE if label else "CLASS")
        if not label:
            if not number:
                raise DstuiError(f"{quoted(file or name)} has no column of answers. Add one.")
            return self._lone(name, number, None)
        if not number:
            return ImportedModel.of(name, {label: LABEL})
        high = sample.class_cut_from(number, sample.classes(label))
        if high is not None and sample.is_shares(number):
            return self._with_label(ImportedModel.of(name, {number: high}), label)
        return ImportedModel.of(name, {label: LABEL, number: CONFIDENCE})

    def _only(
        self, name: str, file: str | None, columns: list[str], words: Collection[str], key: str
    ) -> str | None:
        """The one of these columns for a role, which their names may have to settle."""
        if len(columns) > 1:
            telling = [c for c in columns if self._role_words(name, c).intersection(words)]
            columns = telling or columns
        if len(columns) > 1 and key == CONFIDENCE:
            return next(filter(self._sample.is_shares, columns), columns[0])
        if len(columns) > 1:
            columns = [c.removeprefix(f"{name}_") if file else c for c in columns]
            raise DstuiError(
                f"{all_quoted(columns)} could each be the answers of {quoted(name)}. Say which, "
                f"as in {self._flag(file or name, {columns[0]: key})}."
            )
        return next(iter(columns), None)

    def _with_label(self, model: ImportedModel, label: str | None) -> ImportedModel:
        """Its own label stands, where a threshold makes that another than the likeliest class."""
        if label is None:
            return model
        sample = self._sample
        shares = np.sort(np.nan_to_num(sample.shares(model.by_class)), axis=1)
        differs = sample.classes(label) != sample.likeliest(model.by_class)
        if not (differs & (shares[:, -1] > shares[:, -2] + 1e-9)).any():
            return model
        joined = ImportedModel.of(model.name, {label: LABEL, **model.by_class})
        return replace(joined, notes=model.notes)

    def _of_family(self, name: str, family: Family) -> ImportedModel:
        by_class, notes = family.by_class, []
        if family.numbered:
            self._check_order(name, by_class)
        if family.by_position:
            known = {column: self._labels[c] for column, c in by_class.items() if c != NO_CLASS}
            notes.append(
                f"Going by their order, {all_quoted(known)} are read as the chances of "
                f"{all_quoted(known.values())}."
            )
        return replace(ImportedModel.of(name, by_class), notes=tuple(notes))

    def _lone(self, name: str, column: str, family: Family | None) -> ImportedModel:
        """One probability, for two classes."""
        sample, positive = self._sample, self._positive
        if len(self._labels) > 2:
            raise self._too_few(column)
        self._check_numbers(column)
        numbers = sample.numbers(column)
        high = int(sample.lean(numbers, sample.y) >= 0.5)
        if family and positive in (None, family.by_class[column]):
            positive = family.by_class[column]
            if family.numbered:
                self._check_order(name, {column: positive})
        elif family:  # its name and --positive disagree
            positive = high
        known = numbers[~np.isnan(numbers)]
        share = (sample.y == (high if positive is None else positive)).mean()
        always_high = len(known) >= _ENOUGH_ROWS and known.min() >= 0.5 and known.max() <= 1
        if always_high and not family and known.mean() > share + _FAR_TOO_SURE:
            raise DstuiError(
                f"{quoted(column)} is never under 0.5, so it seems to be the confidence in a "
                "predicted label, not the probability of one class. Name that label's column: "
                f"{self._flag(name, {'COLUMN': LABEL, column: CONFIDENCE})}. If it is a "
                f"probability, use {self._flag(name, {column: positive or 0})}."
            )
        if positive is None:
            raise DstuiError(
                f"Column {quoted(column)} holds numbers, not the classes "
                f"{all_quoted(self._labels)}. If they are probabilities, say of which class; "
                f"going by the rows, it is {flag('positive', self._labels[high])}."
            )
        return ImportedModel.of(name, {column: positive})

    def _label_beside(self, column: str, free: list[str]) -> str | None:
        """The column of labels that is named as this one is, but for its role. A bare confidence
        also goes with a neighbour that is often right."""
        sample, owner = self._sample, self._owner(column)
        alike = [
            name
            for name in free
            if name != column
            and self._owner(name) == owner
            and (sample.is_classes(name) or (owner and not sample.is_numbers(name)))
        ]
        lowest = np.nanmin(sample.numbers(column)) * len(self._labels)
        if not alike and not owner and (words_of(column) & CONFIDENCE_WORDS or lowest >= 1):
            near = (name for name in free if self._apart(name, column) == 1)
            alike = [name for name in near if sample.is_classes(name) and sample.agrees(name)]
        return min(alike, key=lambda name: self._apart(name, column), default=None)

    def _owner(self, column: str) -> list[str]:
        target = words_of(self._sample.target)
        return [word for word in without_roles(column) if word not in target]

    def _apart(self, first: str, second: str) -> int:
        return abs(self._names.index(first) - self._names.index(second))

    def _numbers_beside(self, label: str, free: list[str]) -> list[str]:
        """Such as prediction_score beside prediction_label. Without a word in common, the number
        must also rise with being right, or it may be a measurement called score."""
        sample, owner = self._sample, self._owner(label)
        alike = [
            name
            for name in free
            if words_of(name) & NUMBER_WORDS
            and self._owner(name) in ([owner, []] if self._apart(name, label) == 1 else [owner])
            and (sample.is_numbers(name) or words_of(name) & CONFIDENCE_WORDS)
        ]
        right = (sample.classes(label) == sample.y).astype(int)
        return [
            name
            for name in alike
            if words_of(name) & (words_of(label) | CONFIDENCE_WORDS)
            or (sample.is_shares(name) and sample.lean(sample.numbers(name), right) > 0.6)
        ]

    def _is_confidence(self, column: str, label: str, *, asked: bool) -> bool:
        """`asked` is whether the user called it a probability, which takes more to overrule."""
        sample = self._sample
        numbers, classes = sample.numbers(column), sample.classes(label)
        if len(self._labels) > 2:
            return True
        if sample.class_cut_from(column, classes) is not None:
            return False
        both = np.bincount(classes[classes != NO_CLASS], minlength=2).min() > 0
        return not asked or bool(both and np.nanmin(numbers) >= 0.5)

    def _is_role(self, rest: str) -> bool:
        """Whether what follows a model's name says no more than a role and a class."""
        known = ROLE_WORDS | words_of(self._sample.target)
        pieces = (frame for frame, piece in frames(rest) if self._sample.class_named(piece) >= 0)
        return words_of(rest) <= known or any(words_of(" ".join(f)) <= known for f in pieces)

    def _class_in(self, column: str) -> int:
        classes = (self._sample.class_named(p) for frame, p in frames(column) if not frame.after)
        return max(classes, default=NO_CLASS)

    def _role_words(self, name: str, column: str) -> set[str]:
        return words_of(suffixes(name, [column]).get(column, column))

    def _check_numbers(self, column: str) -> None:
        if not self._sample.is_numbers(column):
            raise DstuiError(
                f"{quoted(column)} should hold probabilities, but most of its cells are no "
                "numbers. If they are the model's labels, write label=COLUMN."
            )

    def _check_order(self, name: str, by_class: dict[str, int]) -> None:
        if better := self._sample.better_order(by_class):
            column = next(c for c, held in better.items() if held not in (by_class[c], NO_CLASS))
            raise DstuiError(
                f"The probabilities of {quoted(name)} do not fit their classes: going by the "
                f"rows, {quoted(column)} is the chance of {quoted(self._labels[better[column]])}. "
                f"If so, use {self._flag(name, better)}."
            )

    def _too_few(self, column: str) -> DstuiError:
        return DstuiError(
            f"Column {quoted(column)} holds numbers that are no classes, and one probability "
            f"cannot speak for {len(self._labels)} classes. Give a column for each class, named "
            f"like {quoted(f'{column}_{self._labels[0]}')}, or say what the columns hold: "
            f"{self._flag('NAME', {'COLUMN': LABEL, column: CONFIDENCE})}."
        )

    def _lacking(self, name: str, columns: list[str]) -> DstuiError:
        present = set(map(self._class_in, columns))
        lacking = [label for i, label in enumerate(self._labels) if i not in present]
        return DstuiError(
            f"{quoted(name)} needs a column for each class, and {all_quoted(columns)} leave out "
            f"{all_quoted(lacking)}. Add the rest, or say which is whose: "
            f"{self._flag(name, {'COLUMN': 0, 'ANOTHER': 1})}, and so on."
        )

    def _flag(self, name: str, holds: Mapping[str, Holds]) -> str:
        return spec_flag(name, holds, self._labels)


def _check_distinct(models: Sequence[ImportedModel]) -> None:
    names = [model.name for model in models]
    if twice := next((name for name in names if names.count(name) > 1), None):
        raise DstuiError(
            f"Two models would be called {quoted(twice)}. Rename one's file, or name it as in "
            "--predictions 'NAME: label=COLUMN'."
        )
