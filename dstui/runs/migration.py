"""Bringing a run that an older dstui saved up to today's format, as it is read."""

from dataclasses import asdict, replace
from typing import Any

import numpy as np

from dstui.learners.column_steps import Scale
from dstui.learners.prepare import Preparation
from dstui.runs.archive import Archive
from dstui.tables.coding import Coded, Schema


def migrated(archive: Archive) -> Archive:
    document = archive.document
    if document["version"] == 1:
        table = document["table"]
        schema = {"names": table["columns"], "categories": table["categories"]}
        new_parts = {"schema": schema, "time": None, "times_are_dates": False, "imported": ()}
        document = {
            **document,
            "table": {**table, **new_parts},
            "edition": 1,
            "preparation": _first_preparation(
                Coded(Schema.from_dict(schema), archive.arrays["table"], {})
            ),
        }
    return replace(archive, document=document)


def _first_preparation(table: Coded) -> dict[str, Any]:
    """Format 1 stored none. Its models had no wild value pulled in, and no gap marked."""
    saved = Preparation(table).to_dict()
    for i, column in enumerate(table.values.T):
        if not table.schema.nominal[i] and not np.isnan(column).all():
            saved["steps"][i] = asdict(Scale(saved["steps"][i]["median"]).fitted_to(column))
    return {**saved, "gaps": []}
