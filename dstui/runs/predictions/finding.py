"""Which columns are one model, and what they hold: as typed, or inferred."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from dstui.errors import DstuiError, SettingError, unknown
from dstui.names import find_name, resolve_names
from dstui.runs.predictions.making import ModelMaker
from dstui.runs.predictions.naming import (
    CONFIDENCE_WORDS,
    LABEL_WORDS,
    NUMBER_WORDS,
    ROLE_WORDS,
    families,
    frames,
    in_order,
    is_confidence,
    label_beside,
    numbers_beside,
    suffixes,
    words_of,
)
from dstui.runs.predictions.sample import LabelledCells
from dstui.runs.predictions.siblings import siblings_of
from dstui.runs.predictions.specs import OTHER, Wanted
from dstui.selection.imported import CONFIDENCE, LABEL, Holds, ImportedModel
from dstui.tables.answers import NO_CLASS
from dstui.tables.wording import all_quoted, quoted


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
        self._names = sample.names
        self._free = [name for name in self._names if name in free and name != sample.target]
        self._make = ModelMaker(sample, positive)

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
            self._make.check_numbers(column)
        if model.positive is not None:
            [column] = model.by_class
            if len(self._labels) > 2 or model.positive == NO_CLASS:
                raise self._make.too_few(column)
            beside = label or label_beside(self._sample, column, self._free)
            if beside and is_confidence(self._sample, column, beside, asked=True):
                raise SettingError(
                    "{} is no probability of {}, but the confidence in the label {}. Use {}.",
                    quoted(column),
                    quoted(self._labels[model.positive]),
                    quoted(beside),
                    self._make.flag(model.name, {beside: LABEL, column: CONFIDENCE}),
                )
        if model.by_class:
            self._make.check_order(model.name, model.by_class)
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
                return self._make.of_family(family.stem or "model", family)
        for size in range(len(self._labels), min(len(columns), len(self._labels) + 2) + 1):
            if sample.add_up(columns[:size]):
                stems = (frame.stem for frame, _ in frames(columns[0]) if frame.stem)
                shared = [s for s in stems if all(c.startswith(s) for c in columns[:size])]
                stem = max(shared, key=len, default="model")
                return self._make.of_family(stem, in_order(sample, stem, columns[:size]))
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
            raise SettingError(
                "{} is the class column. Give {--predictions} another column, or name the class "
                "with {--target}.",
                quoted(column),
            )
        if sample.is_labels(column, by_truth=self._make.positive is None):
            if not any(map(sample.is_numbers, own)):
                own += numbers_beside(sample, column, free)
            return self._among(column, own, label=column, others=[*own, *suffixes(name, free)])
        whole = (f for c in own for f in families(sample, c, own) if len(f.by_class) > 1)
        if family := next(whole, None):
            return self._make.of_family(name, family)
        family = next(families(sample, column, [column, *free]), None)
        if family and max(len(family.by_class), len(self._labels)) > 2:
            return self._make.of_family(column, family)
        label = None if family else label_beside(sample, column, free)
        if label and is_confidence(sample, column, label, asked=self._make.positive is not None):
            note = f"{quoted(column)} is read as the confidence in the label {quoted(label)}."
            model = ImportedModel.of(column, {label: LABEL, column: CONFIDENCE})
            return replace(model, notes=(note,))
        return self._make.lone(column, column, family)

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
            classes = [c for c in own if sample.is_labels(c, by_truth=self._make.positive is None)]
            classes = [c for c in classes if (sample.classes(c) != NO_CLASS).any()] or classes
            if family or any(c not in classes and sample.is_numbers(c) for c in own):
                classes = [c for c in classes if (sample.classes(c) != NO_CLASS).any()]
            label = self._only(name, file, classes, LABEL_WORDS, LABEL)
        if family and (len(family.by_class) > 1 or not label):
            if len(family.by_class) > 1:
                return self._make.with_label(self._make.of_family(name, family), label)
            return self._make.lone(name, next(iter(family.by_class)), family)
        sure = [c for c in own if c != label and self._role_words(name, c) & CONFIDENCE_WORDS]
        numbers = [c for c in own if c != label and sample.is_numbers(c)]
        if label and sure:
            return ImportedModel.of(name, {label: LABEL, sure[0]: CONFIDENCE})
        if label and family:
            return self._make.with_label(
                self._make.lone(name, next(iter(family.by_class)), family), label
            )
        if len(numbers) > 1 and (not label or sample.add_up(numbers)):
            if len(numbers) >= len(self._labels) and sample.add_up(numbers):
                return self._make.with_label(
                    self._make.of_family(name, in_order(sample, name, numbers)), label
                )
            if any(self._class_in(column) != NO_CLASS for column in numbers):
                raise self._lacking(name, numbers)
        if label:
            numbers = [c for c in numbers if self._role_words(name, c) & NUMBER_WORDS]
        number = self._only(name, file, numbers, NUMBER_WORDS, CONFIDENCE if label else "CLASS")
        if not label:
            if not number:
                raise DstuiError(f"{quoted(file or name)} has no column of answers. Add one.")
            return self._make.lone(name, number, None)
        if not number:
            return ImportedModel.of(name, {label: LABEL})
        high = sample.class_cut_from(number, sample.classes(label))
        if high is not None and sample.is_shares(number):
            return self._make.with_label(ImportedModel.of(name, {number: high}), label)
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
            raise SettingError(
                "{} could each be the answers of {}. Say which, as in {}.",
                all_quoted(columns),
                quoted(name),
                self._make.flag(file or name, {columns[0]: key}),
            )
        return next(iter(columns), None)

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

    def _lacking(self, name: str, columns: list[str]) -> DstuiError:
        present = set(map(self._class_in, columns))
        lacking = [label for i, label in enumerate(self._labels) if i not in present]
        return SettingError(
            "{} needs a column for each class, and {} leave out {}. Add the rest, or say which is "
            "whose: {}, and so on.",
            quoted(name),
            all_quoted(columns),
            all_quoted(lacking),
            self._make.flag(name, {"COLUMN": 0, "ANOTHER": 1}),
        )


def _check_distinct(models: Sequence[ImportedModel]) -> None:
    names = [model.name for model in models]
    if twice := next((name for name in names if names.count(name) > 1), None):
        raise SettingError(
            "Two models would be called {}. Rename one's file, or name it as in {--predictions} "
            "'NAME: label=COLUMN'.",
            quoted(twice),
        )
