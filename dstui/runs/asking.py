"""Conditions that the user types about a run's table."""

from dstui.errors import DstuiError
from dstui.insight.conditions import Where, rows_where, where_text
from dstui.insight.parsing import parse_where
from dstui.runs.dataset import Dataset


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


def _other_columns(dataset: Dataset) -> dict[str, str]:
    others = {column.name: f"no input ({column.reason})" for column in dataset.set_aside}
    for model in dataset.training.imported:
        others |= dict.fromkeys(model.columns, "a model's answer")
    roles = {dataset.group: "the group", dataset.time: "the time", dataset.target: "the class"}
    return others | {name: role for name, role in roles.items() if name}
