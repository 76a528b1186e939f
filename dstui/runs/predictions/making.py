"""A model from columns that are known to be its own, refused if the rows say otherwise."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from dstui.errors import DstuiError, SettingError, listed
from dstui.runs.predictions.naming import Family
from dstui.runs.predictions.sample import LabelledCells
from dstui.runs.predictions.specs import spec_flag
from dstui.selection.imported import CONFIDENCE, LABEL, Holds, ImportedModel
from dstui.tables.answers import NO_CLASS
from dstui.tables.wording import all_quoted, quoted
from dstui.words import flag

_ENOUGH_ROWS = 30
# How far a probability's mean may be over its class's share, if it is never under a half.
_FAR_TOO_SURE = 0.15


class ModelMaker:
    """`positive` names the class that a lone probability is of, if the user said."""

    def __init__(self, sample: LabelledCells, positive: str | None) -> None:
        self._sample, self._labels = sample, sample.labels
        self.positive = None if positive is None else sample.class_named(positive)
        if self.positive == NO_CLASS:
            raise SettingError(
                "There is no class {}. Give {--positive} one of {}.",
                quoted(positive),
                listed(map(quoted, self._labels), 12),
            )

    def with_label(self, model: ImportedModel, label: str | None) -> ImportedModel:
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

    def of_family(self, name: str, family: Family) -> ImportedModel:
        by_class, notes = family.by_class, []
        if family.numbered:
            self.check_order(name, by_class)
        if family.by_position:
            known = {column: self._labels[c] for column, c in by_class.items() if c != NO_CLASS}
            notes.append(
                f"Going by their order, {all_quoted(known)} are read as the chances of "
                f"{all_quoted(known.values())}."
            )
        return replace(ImportedModel.of(name, by_class), notes=tuple(notes))

    def lone(self, name: str, column: str, family: Family | None) -> ImportedModel:
        """One probability, for two classes."""
        sample, positive = self._sample, self.positive
        if len(self._labels) > 2:
            raise self.too_few(column)
        self.check_numbers(column)
        numbers = sample.numbers(column)
        high = int(sample.lean(numbers, sample.y) >= 0.5)
        if family and positive in (None, family.by_class[column]):
            positive = family.by_class[column]
            if family.numbered:
                self.check_order(name, {column: positive})
        elif family:  # its name and --positive disagree
            positive = high
        known = numbers[~np.isnan(numbers)]
        share = (sample.y == (high if positive is None else positive)).mean()
        always_high = len(known) >= _ENOUGH_ROWS and known.min() >= 0.5 and known.max() <= 1
        if always_high and not family and known.mean() > share + _FAR_TOO_SURE:
            raise SettingError(
                "{} is never under 0.5, so it seems to be the confidence in a predicted label, not "
                "the probability of one class. Name that label's column: {}. If it is a "
                "probability, use {}.",
                quoted(column),
                self.flag(name, {"COLUMN": LABEL, column: CONFIDENCE}),
                self.flag(name, {column: positive or 0}),
            )
        if positive is None:
            raise SettingError(
                "Column {} holds numbers, not the classes {}. If they are probabilities, say of "
                "which class; going by the rows, it is {}.",
                quoted(column),
                all_quoted(self._labels),
                flag("positive", self._labels[high]),
            )
        return ImportedModel.of(name, {column: positive})

    def check_numbers(self, column: str) -> None:
        if not self._sample.is_numbers(column):
            raise DstuiError(
                f"{quoted(column)} should hold probabilities, but most of its cells are no "
                "numbers. If they are the model's labels, write label=COLUMN."
            )

    def check_order(self, name: str, by_class: dict[str, int]) -> None:
        if better := self._sample.better_order(by_class):
            column = next(c for c, held in better.items() if held not in (by_class[c], NO_CLASS))
            raise SettingError(
                "The probabilities of {} do not fit their classes: going by the rows, {} is the "
                "chance of {}. If so, use {}.",
                quoted(name),
                quoted(column),
                quoted(self._labels[better[column]]),
                self.flag(name, better),
            )

    def too_few(self, column: str) -> DstuiError:
        return SettingError(
            "Column {} holds numbers that are no classes, and one probability cannot speak for {} "
            "classes. Give a column for each class, named like {}, or say what the columns hold: "
            "{}.",
            quoted(column),
            len(self._labels),
            quoted(f"{column}_{self._labels[0]}"),
            self.flag("NAME", {"COLUMN": LABEL, column: CONFIDENCE}),
        )

    def flag(self, name: str, holds: Mapping[str, Holds]) -> str:
        return spec_flag(name, holds, self._labels)
