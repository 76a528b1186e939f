"""Models whose answers are already in the table, so that nothing is fitted for them."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
import pandas as pd

from dstui.arrays import Floats
from dstui.errors import DstuiError, listed
from dstui.names import find_name, position_of
from dstui.tables.coding import Schema
from dstui.tables.new_rows import conform


@dataclass(frozen=True)
class ImportedModel:
    """A column of labels, one of probabilities for the class `positive`, or one for each class."""

    name: str
    columns: tuple[str, ...]
    positive: int | None = None

    @property
    def gives_labels(self) -> bool:
        return len(self.columns) == 1 and self.positive is None

    @classmethod
    def find(
        cls, name: str, cells: pd.DataFrame, labels: Sequence[str], positive: str | None
    ) -> "ImportedModel":
        names = list(cells.columns)
        by_class = [find_name(f"{name}_{label}", names) for label in labels]
        if all(by_class):
            return cls(name, tuple(filter(None, by_class)))
        column = names[position_of(name, names)]
        if cells[column].isin(labels).mean() > 0.5:
            return cls(column, (column,))
        if positive is None or positive not in labels or len(labels) != 2:
            raise DstuiError(
                f"Column '{column}' holds no class labels. If it holds probabilities, name their "
                f"class with --positive. The classes are {listed(labels)}."
            )
        return cls(column, (column,), labels.index(positive))

    def read(self, frame: pd.DataFrame, labels: Sequence[str]) -> Floats:
        """Rows × classes."""
        values = conform(frame[list(self.columns)], answers_schema([self], labels)).coded.values
        if not ((values >= 0) & (self.gives_labels | (values <= 1))).all():
            raise DstuiError(f"The answers of '{self.name}' are not all labels or probabilities.")
        if self.gives_labels:
            return np.eye(len(labels))[values[:, 0].astype(int)]
        if self.positive is None:
            return values / values.sum(axis=1, keepdims=True)
        return np.where(np.arange(2) == self.positive, values, 1 - values)

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_dict(cls, saved: Mapping[str, Any]) -> "ImportedModel":
        return cls(str(saved["name"]), tuple(saved["columns"]), saved["positive"])


def answers_schema(models: Sequence[ImportedModel], labels: Sequence[str]) -> Schema:
    columns = [(name, model.gives_labels) for model in models for name in model.columns]
    categories = tuple(tuple(labels) if labelled else None for _, labelled in columns)
    return Schema(tuple(name for name, _ in columns), categories)


def read_imported(
    models: Sequence[ImportedModel], frame: pd.DataFrame, labels: Sequence[str]
) -> Floats | None:
    """Rows × models × classes, or None without any such model."""
    if not models:
        return None
    return np.stack([model.read(frame, labels) for model in models], axis=1).astype(np.float32)
