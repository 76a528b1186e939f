"""What the user asks about a run's table: conditions, columns to group by, and the baseline."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from dstui.errors import DstuiError, SettingError, unknown
from dstui.insight.conditions import Where, rows_where, where_text
from dstui.insight.parsing import parse_where
from dstui.names import find_name
from dstui.runs.dataset import Dataset
from dstui.selection.build.training import Training
from dstui.tables.coding import Coded, code
from dstui.tables.kinds.typed_table import type_table
from dstui.tables.read import frame_reading
from dstui.words import flag, styled


def check_condition(dataset: Dataset, text: str) -> Where:
    """It needs no history, so a bad condition can be refused before a build."""
    table = dataset.training.coded
    where = parse_where(text, table.schema, _other_columns(dataset))
    if not rows_where(where, table).any():
        raise DstuiError(
            f"No row meets the condition '{where_text(where, table.schema)}'. Widen it, or leave "
            "out one of its tests."
        )
    return where


def check_by(dataset: Dataset, choices: list[str], column: str) -> str:
    if name := find_name(column, choices):
        return name
    others = _other_columns(dataset)
    if name := find_name(column, list(others)):
        cure = (
            "Choose another."
            if name == dataset.target
            else styled("Build again with {}.", flag("by", name))
        )
        raise SettingError(
            "'{}' is {}, so there are no figures by it. {}", name, others[name], cure
        )
    raise unknown("column", column, choices)


def coded_column(dataset: Dataset, name: str) -> tuple[Coded, int]:
    """An input, or a column that was kept as text and is typed now."""
    inputs = dataset.training.coded
    if name in inputs.schema.names:
        return inputs, inputs.schema.names.index(name)
    cells = (dataset.by_cells if name in dataset.by_cells else dataset.identifiers)[[name]]
    # The second column keeps a row whose cell is empty.
    frame = cells.reset_index(drop=True).assign(**{f"{name} row": np.arange(len(cells)) % 2})
    grid, reading = frame_reading(frame)
    typed = type_table(grid, replace(reading, target=None)).X
    return code(typed[[name]] if name in typed else frame[[name]].replace("", None)), 0


def baseline_of(names: Sequence[str], training: Training, named: str | None) -> int | None:
    """Of exactly two imported models, the first is in use unless another is named."""
    if named is None:
        return names.index(training.imported[0].name) if len(training.imported) == 2 else None
    return names.index(model_named(named, names))


def model_named(named: str, names: Sequence[str]) -> str:
    """By its name, or by the file that its answers came from."""
    if name := find_name(named, names) or find_name(Path(named).stem, names):
        return name
    raise unknown("model", named, names)


def _other_columns(dataset: Dataset) -> dict[str, str]:
    others = {column.name: f"no input ({column.reason})" for column in dataset.set_aside}
    for model in dataset.training.imported:
        others |= dict.fromkeys(model.columns, "a model's answer")
    roles = {dataset.group: "the group", dataset.time: "the time", dataset.target: "the class"}
    return others | {name: role for name, role in roles.items() if name}
