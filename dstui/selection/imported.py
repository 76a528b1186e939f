"""Models whose answers are already in the table, so that nothing is fitted for them."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
import pandas as pd

from dstui.arrays import Floats
from dstui.errors import DstuiError, counted, listed
from dstui.selection.history import Given
from dstui.tables.answers import NO_CLASS, filled_cells, read_classes, read_shares
from dstui.tables.schema import Schema
from dstui.tables.settings import Kind
from dstui.tables.wording import all_quoted, first_of, quoted

_ROUNDING = 1e-6
# Each probability may be rounded to two decimals.
_SLACK_PER_CLASS = 0.0051


@dataclass(frozen=True)
class ImportedModel:
    """A column of labels, one of probabilities for the class `positive`, or one for each class."""

    name: str
    columns: tuple[str, ...]
    positive: int | None = None

    @property
    def gives_labels(self) -> bool:
        return len(self.columns) == 1 and self.positive is None

    def read(self, cells: pd.DataFrame, labels: Sequence[str]) -> Floats:
        """Rows × classes, from text that is indexed by line."""
        columns = [_complete(cells[name], labels) for name in self.columns]
        if self.gives_labels:
            return np.eye(len(labels))[_classes(columns[0], labels)]
        shares = np.column_stack([_probabilities(column) for column in columns])
        if self.positive is not None:
            return np.where(np.arange(2) == self.positive, shares, 1 - shares)
        totals = shares.sum(axis=1)
        if (off := np.abs(totals - 1) > _SLACK_PER_CLASS * len(labels)).any():
            raise DstuiError(
                f"The probabilities of {quoted(self.name)} do not add up to 1 in "
                f"{counted(int(off.sum()), 'row')}: they make {totals[off][0]:.3g} on line "
                f"{cells.index[off][0]}. Divide each row's {all_quoted(self.columns)} by their sum."
            )
        return shares / totals[:, None]

    def cells(self, probabilities: Floats, labels: Sequence[str]) -> dict[str, Any]:
        """The inverse of `read`."""
        if self.gives_labels:
            return {self.columns[0]: np.array(labels, dtype=object)[probabilities.argmax(axis=1)]}
        shown = probabilities if self.positive is None else probabilities[:, [self.positive]]
        return dict(zip(self.columns, shown.T, strict=True))

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_dict(cls, saved: Mapping[str, Any]) -> "ImportedModel":
        return cls(str(saved["name"]), tuple(saved["columns"]), saved["positive"])


def answers_schema(models: Sequence[ImportedModel]) -> Schema:
    """As text, so that the reader of new rows leaves the cells for `read` to judge."""
    names = tuple(name for model in models for name in model.columns)
    kinds: list[Kind] = ["text"] * len(names)
    return Schema(names, (None,) * len(names), tuple(kinds))


def read_imported(
    models: Sequence[ImportedModel],
    cells: pd.DataFrame,
    labels: Sequence[str],
    lines: pd.Series | None = None,
) -> Given | None:
    """None without any such model. `lines` is indexed as `cells`."""
    if not models:
        return None
    cells = cells.set_axis(cells.index + 1 if lines is None else lines.loc[cells.index])
    chances = np.stack([model.read(cells, labels) for model in models], axis=1).astype(np.float32)
    return Given(chances.argmax(axis=-1).astype(np.int16), chances)


def _complete(cells: pd.Series, labels: Sequence[str]) -> pd.Series:
    values = filled_cells(cells, labels)
    if len(gaps := values.index[values.isna()]):
        others = f" and {len(gaps) - 1:,} more" if len(gaps) > 1 else ""
        raise DstuiError(
            f"The prediction column {quoted(cells.name)} is empty on line {gaps[0]}{others}. "
            "Every row needs the model's answer: fill it in, or remove the row."
        )
    return values


def _classes(values: pd.Series, labels: Sequence[str]) -> Any:
    classes = read_classes(values, labels)
    if len(strange := values[classes == NO_CLASS]):
        raise DstuiError(
            f"The prediction column {quoted(values.name)} has {counted(len(strange), 'cell')} "
            f"with no class of the table, such as {first_of(strange)}. "
            f"Write the classes as they are named: {listed(map(quoted, labels), 12)}."
        )
    return classes


def _probabilities(values: pd.Series) -> Floats:
    shares = read_shares(values)
    column = f"The prediction column {quoted(values.name)}"
    if len(words := values[np.isnan(shares)]):
        raise DstuiError(
            f"{column} has {counted(len(words), 'cell')} with no number, such as "
            f"{first_of(words)}. Give every row a probability from 0 to 1."
        )
    if len(outside := values[(shares < -_ROUNDING) | (shares > 1 + _ROUNDING)]):
        if 2 * len(outside) < len(values):
            cure = "Correct it: a probability is from 0 to 1."
        elif shares.min() >= 0 and shares.max() <= 100:
            cure = "If these are percentages, divide them by 100 or write them with a % sign."
        else:
            cure = "Give the model's probabilities or its labels, not its raw scores."
        raise DstuiError(
            f"{column} has {counted(len(outside), 'value')} outside 0 to 1, such as "
            f"{first_of(outside)}. {cure}"
        )
    return shares.clip(0, 1)
