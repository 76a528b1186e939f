"""How a file was read: as a table, in words and as JSON."""

from dataclasses import asdict

import pandas as pd

from dstui.errors import counted, listed
from dstui.reports.safe_text import spoken
from dstui.reports.sheet import Document, Sheet, figure, text
from dstui.tables.table import Table

_EXAMPLES = 4


def column_kind(table: Table, name: str) -> str:
    if table.y is not None and name == table.y.name:
        return "class"
    if name not in table.X:
        return "set aside"
    return table.schema.kinds[table.schema.names.index(name)]


def columns_sheet(name: str, cells: pd.DataFrame, table: Table | None) -> Sheet:
    """The class column comes first. Without a table, as after an error, there are only values."""
    kinds = {column: column_kind(table, column) if table else "" for column in cells}
    names = sorted(kinds, key=lambda column: kinds[column] != "class")
    reasons = {column.name: column.reason for column in table.set_aside} if table else {}
    gaps = table.X.isna().sum().to_dict() if table else {}

    def values(column: str) -> str:
        if column in reasons:
            return reasons[column]
        if table and kinds[column] == "numeric":
            return f"{table.X[column].min():.6g} to {table.X[column].max():.6g}"
        if table and kinds[column] == "date":
            return f"{table.X[column].min().date()} to {table.X[column].max().date()}"
        seen = table.X[column].dropna() if table and column in table.X else cells[column]
        distinct = seen[seen != ""].value_counts().loc[lambda rows: rows > 0].index
        more = len(distinct) - _EXAMPLES
        return ", ".join(distinct[:_EXAMPLES]) + (f" and {more:,} more" if more > 0 else "")

    columns = [
        text("Column", names),
        text("Kind", [kinds[column] for column in names]),
        figure("Gaps", [gaps.get(column) or None for column in names]),
        text("Values", [values(column) for column in names]),
    ]
    return Sheet(f"Columns of {name}", len(names), columns, wraps="Values")


def class_counts(table: Table) -> dict[str, int]:
    return {} if table.y is None else table.y.value_counts().sort_index().to_dict()


def table_sentence(table: Table) -> str:
    counts = class_counts(table)
    classes = listed(f"{spoken(label)} ({count:,})" for label, count in counts.items())
    target = "" if table.y is None else f" To predict: {table.y.name}. Its classes are {classes}."
    return f"{counted(len(table.X), 'row')} and {counted(table.X.shape[1], 'column')}.{target}"


def table_document(table: Table) -> Document:
    return {
        "rows": len(table.X),
        "target": None if table.y is None else table.y.name,
        "classes": class_counts(table),
        "columns": [
            {"name": name, "kind": column_kind(table, name), "missing": gaps}
            for name, gaps in table.X.isna().sum().to_dict().items()
        ],
        "set_aside": [asdict(column) for column in table.set_aside],
    }
