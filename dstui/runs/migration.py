"""Bringing a run that an older dstui saved up to today's format, as it is read."""

from dataclasses import replace

from dstui.runs.archive import Archive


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
            "preparation": None,  # the first edition's is learned again from the rows
        }
    return replace(archive, document=document)
