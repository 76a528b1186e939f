"""Bringing a run that an older dstui saved up to today's format, as it is read."""

import re
from dataclasses import asdict, replace
from typing import Any

import numpy as np

from dstui.learners.prepare import Preparation, Scale, medians_of
from dstui.selection.history import Given
from dstui.store.archive import Archive, member_name, table_values
from dstui.tables.coding import Coded
from dstui.tables.schema import Schema

_COUNTS_ROWS = (
    "This run is from an older dstui, whose confidence in a prediction counts the rows of a group "
    "as independent. It predicts as it did; build it again for a confidence that counts groups."
)


def migrated(archive: Archive) -> Archive:
    """Before format 3, its decision is still to be learned, by `released_lessons`."""
    steps = _second_format, _third_format, _fourth_format
    for step in steps[archive.document["version"] - 1 :]:
        archive = step(archive)
    return archive


def _second_format(archive: Archive) -> Archive:
    table = archive.document["table"]
    schema = {"names": table["columns"], "categories": table["categories"]}
    new_parts = {"schema": schema, "time": None, "times_are_dates": False, "imported": ()}
    coded = Coded(Schema.from_dict(schema), archive.arrays["table"], {})
    changes = {"version": 2, "edition": 1, "table": table | new_parts}
    return replace(
        archive, document=archive.document | changes | {"preparation": _first_preparation(coded)}
    )


def _third_format(archive: Archive) -> Archive:
    document, arrays = dict(archive.document), dict(archive.arrays)
    document |= {"built_in": document["edition"], "cutoff": None, "asked": [], "learned": None}
    document["challenges"] = []
    document["plan"]["build"]["copies"] = "keep"
    document["table"] = document["table"] | {"held_out": ""}
    if document["edition"] == 1 and "groups" in arrays:
        document["warnings"] = [*document["warnings"], _COUNTS_ROWS]
    if document["comparison"]:
        document["comparison"] = first_comparison(document["comparison"])
    if "given" in arrays:
        arrays["given_answers"] = arrays["given"].argmax(axis=-1).astype(np.int16)
    blobs = {}
    for member, blob in archive.blobs.items():
        kind, place, suffix = re.split("[-.]", member)
        blobs[member_name(kind, document["models"][int(place)]["name"], suffix)] = blob
    return Archive(document, arrays, blobs)


def _fourth_format(archive: Archive) -> Archive:
    document, arrays = dict(archive.document), dict(archive.arrays)
    schema = Schema.from_dict(document["table"]["schema"])
    values = table_values(arrays, len(schema.names))
    medians = medians_of(values, np.flatnonzero(schema.nominal).tolist(), 1)
    document["table"] = document["table"] | {"gaps": [], "unlabelled": 0, "covered": 1.0}
    document["promise"] = None
    if "given" in arrays:  # an empty answer counted as a wrong one
        given = Given.whole(arrays["given_answers"], arrays.pop("given"))
        arrays |= {f"given_{name}": part for name, part in vars(given).items()}
    for ballot in _packed(document["learned"], "Ballot"):
        del ballot["levels"]
    for judge in _packed(document["learned"], "Judge"):
        if judge["trees"]:
            columns = [terms["fields"]["column"] for terms in judge["columns"]]
            arrays[name := f"medians/{len(arrays)}"] = medians[columns]
            fields = {"text": judge["trees"], "medians": {"array": name}}
            judge["trees"] = {"type": "Trees", "fields": fields}
    return Archive(document, arrays, archive.blobs)


def _packed(saved: Any, kind: str) -> list[dict[str, Any]]:
    """The fields of each stored value of this type."""
    if isinstance(saved, dict) and saved.get("type") == kind:
        return [saved["fields"]]
    inner = saved.values() if isinstance(saved, dict) else saved if isinstance(saved, list) else ()
    return [fields for part in inner for fields in _packed(part, kind)]


def first_comparison(comparison: dict[str, Any]) -> dict[str, Any]:
    """DS, SAM and CVM were scored on chances that were none of theirs, and the curve was DW's."""
    unknown: dict[str, Any] = {"log_loss": None, "auc": None, "calibration": []}
    methods = {
        name: score | unknown if name in ("ds", "sam", "cvm") else score
        for name, score in comparison["methods"].items()
    }
    curve = comparison.get("curve", []) if comparison["rule"] == "dw" else []
    best = {comparison["best_model"]: methods["best"]} if "best" in methods else {}
    return {"models": best} | comparison | {"methods": methods, "curve": curve}


def _first_preparation(table: Coded) -> dict[str, Any]:
    """Format 1 stored none. Its models had no wild value pulled in, and no gap marked."""
    saved = Preparation(table).to_dict()
    for i, column in enumerate(table.values.T):
        if not table.schema.nominal[i] and not np.isnan(column).all():
            saved["steps"][i] = asdict(Scale(saved["steps"][i]["median"]).fitted_to(column))
    return {**saved, "gaps": []}
