"""Saving a run and opening it again. docs/formats.md describes the file."""

import json
from dataclasses import asdict, fields, replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from dstui.compare.results import Comparison
from dstui.decide.decider import Decider
from dstui.decide.policy import Cutoff
from dstui.decide.promise import Promise
from dstui.insight.baseline import Challenge
from dstui.insight.insight import Insight
from dstui.insight.local_accuracy import effort_of
from dstui.learners.pools import from_entry, to_entry
from dstui.pbe.knowledge import Knowledge
from dstui.pbe.results import Ranking
from dstui.plan import Plan
from dstui.runs.dataset import Dataset
from dstui.runs.models import ModelCache
from dstui.runs.subset_effect import SubsetEffect
from dstui.selection.build.training import Training
from dstui.selection.history import DECLINED, SAM, Given, History
from dstui.selection.imported import ImportedModel
from dstui.store.archive import (
    RUN,
    Archive,
    Packer,
    table_arrays,
    table_values,
    unpack,
    write_archive,
)
from dstui.store.old.decisions import RELEASED_KINDS, released_lessons
from dstui.store.old.migration import migrated
from dstui.tables.cells import TEXT
from dstui.tables.coding import Coded
from dstui.tables.schema import Schema
from dstui.tables.table import SetAside

_HISTORY_ARRAYS = ("answers", "probabilities", "responses", "leaves", "folds")


class Stored(NamedTuple):
    """The parts of a run that its file holds."""

    dataset: Dataset
    plan: Plan
    insight: Insight
    ranking: Ranking
    models: ModelCache
    comparison: Comparison | None
    threshold: float | None
    cutoff: Cutoff | None
    asked: tuple[str, ...]
    challenges: tuple[Challenge, ...]
    subset_effect: SubsetEffect | None
    build_warnings: list[str]
    promise: Promise | None


def write_run(run: Stored, path: str | Path) -> None:
    dataset, training, models = run.dataset, run.dataset.training, run.models
    history, blobs = run.insight.decider.own_history, models.dump()
    packer = Packer()
    document = {
        "table": {
            "name": dataset.name,
            "target": dataset.target,
            "group": dataset.group,
            "time": dataset.time,
            "times_are_dates": training.times_are_dates,
            "classes": training.classes.tolist(),
            "schema": training.coded.schema.to_dict(),
            "imported": [model.to_dict() for model in training.imported],
            "set_aside": [asdict(column) for column in dataset.set_aside],
            "warnings": dataset.warnings,
            "held_out": dataset.held_out,
            "gaps": training.gaps,
            "unlabelled": training.unlabelled,
            "covered": training.covered,
        },
        "built_in": models.built_in,
        "plan": run.plan.to_dict(),
        "models": [to_entry(spec) for spec in models.specs],
        "preparation": models.preparation_dict(),
        "scikit_learn": models.version,
        "ranking": run.ranking.to_dict(),
        "knowledge": run.plan.expert and run.plan.expert.to_dict(),
        "comparison": run.comparison and run.comparison.to_dict(),
        "threshold": run.threshold,
        "cutoff": packer.pack(run.cutoff, "cutoff"),
        "promise": packer.pack(run.promise, "promise"),
        "asked": run.asked,
        "baseline": run.insight.baseline,
        "challenges": packer.pack(run.challenges, "challenges"),
        "learned": packer.pack(run.insight.decider.learned(), "learned"),
        "found": packer.pack(run.insight.found, "found"),
        "subset_effect": run.subset_effect and asdict(run.subset_effect),
        "warnings": run.build_warnings,
    }
    arrays = {
        **table_arrays(training.coded.values),
        "texts": _as_bytes({i: text.tolist() for i, text in training.coded.texts.items()}),
        "y": training.y,
        "lines": dataset.lines,
        "groups": training.groups,
        "times": training.times,
        "sizes": training.sizes,
        "reserved": training.reserved,
        **{
            f"given_{name}": part
            for name, part in (vars(training.given) if training.given else {}).items()
        },
        "identifiers": _as_bytes(dataset.identifiers.to_dict("list")),
        "by_cells": _as_bytes(dataset.by_cells.to_dict("list")),
        "rows": history.rows,
        **packer.arrays,
        **{name: getattr(history, name) for name in _HISTORY_ARRAYS},
    }
    present = {name: array for name, array in arrays.items() if array is not None}
    write_archive(RUN, Archive(document, present, blobs), path)


def read_run(archive: Archive, trust: bool) -> Stored:
    archive = migrated(archive)
    document, arrays = archive.document, archive.arrays
    expert = document["knowledge"] and Knowledge.from_dict(document["knowledge"])
    plan = replace(Plan.from_dict(document["plan"]), expert=expert)
    dataset, built_in = _dataset(document["table"], arrays), int(document["built_in"])
    specs = tuple(from_entry(entry) for entry in document["models"])
    names = [spec.name for spec in specs] + [model.name for model in dataset.training.imported]
    if plan.build.sam_member:
        names.append(SAM)
    history = _history(tuple(names), dataset.training, arrays, plan.build.sam_member)
    history = history.logged(dataset.training.given)
    _check(dataset, history)
    build, training = plan.build, dataset.training
    if document["learned"] is None:
        decider = Decider(released_lessons(built_in, history), build.regions)
        costed = decider.under(dataset.class_costs(build.miss_costs))
        insight = Insight(training, costed, build.seed, kinds=RELEASED_KINDS)
        insight.region_names = insight.region_patterns  # as its reports and predictions had them
    else:
        decider = Decider.knowing(unpack(document["learned"], arrays), history, build.regions)
        effort = effort_of(names, specs)
        found = unpack(document["found"], arrays)
        insight = Insight(training, decider, build.seed, effort, document["baseline"], found)
    return Stored(
        dataset,
        plan,
        insight,
        Ranking.from_dict(document["ranking"]),
        ModelCache(
            specs,
            blobs=archive.blobs,
            preparation=document["preparation"],
            version=str(document["scikit_learn"]),
            built_in=built_in,
            trust=trust,
        ),
        document["comparison"] and Comparison.from_dict(document["comparison"]),
        document["threshold"] and float(document["threshold"]),
        unpack(document["cutoff"], arrays),
        tuple(map(str, document["asked"])),
        unpack(document["challenges"], arrays),
        document["subset_effect"] and SubsetEffect(**document["subset_effect"]),
        [str(note) for note in document["warnings"]],
        unpack(document["promise"], arrays),
    )


def _dataset(table: dict[str, Any], arrays: dict[str, Any]) -> Dataset:
    texts = {int(i): np.array(text, dtype=object) for i, text in _texts(arrays, "texts").items()}
    schema = Schema.from_dict(table["schema"])
    coded = Coded(schema, table_values(arrays, len(schema.names)), texts)
    training = Training(
        coded,
        arrays["y"],
        np.array(table["classes"], dtype=object),
        arrays.get("groups"),
        coded.frame(),
        arrays.get("times"),
        tuple(ImportedModel.from_dict(model) for model in table["imported"]),
        Given(*(arrays[f"given_{part.name}"] for part in fields(Given)))
        if table["imported"]
        else None,
        bool(table["times_are_dates"]),
        arrays.get("sizes"),
        tuple(map(str, table["gaps"])),
        int(table["unlabelled"]),
        float(table["covered"]),
        reserved=arrays.get("reserved"),
    )
    return Dataset(
        str(table["name"]),
        str(table["target"]),
        table["group"],
        training,
        arrays["lines"],
        [SetAside(**column) for column in table["set_aside"]],
        [str(note) for note in table["warnings"]],
        pd.DataFrame(_texts(arrays, "identifiers"), index=range(len(coded)), dtype=TEXT),
        table["time"],
        str(table["held_out"]),
        pd.DataFrame(_texts(arrays, "by_cells"), dtype=TEXT),
    )


def _history(
    names: tuple[str, ...], training: Training, arrays: dict[str, Any], sam_member: bool
) -> History:
    rows = arrays.get("rows", slice(None))
    return History(
        names,
        training.y[rows],
        sam_member=sam_member,
        stakes=replace(training.stakes, times=None).rows(rows),
        rows=arrays.get("rows"),
        **{name: arrays[name] for name in _HISTORY_ARRAYS if name in arrays},
    )


def _as_bytes(texts: Any) -> np.ndarray:
    """NumPy can store text of any length only with pickle."""
    return np.frombuffer(json.dumps(texts).encode(), dtype=np.uint8)


def _texts(arrays: dict[str, Any], name: str) -> dict[str, list[str]]:
    return json.loads(arrays[name].tobytes()) if name in arrays else {}


def _check(dataset: Dataset, history: History) -> None:
    """The parts must fit together, or a later step would fail far from the cause."""
    training = dataset.training
    rows, m = len(training.coded), len(history.y)
    n, c = len(history.names), len(training.classes)
    shapes: list[tuple[Any, tuple[int, ...], int | None]] = [
        (training.y, (rows,), c),
        (dataset.lines, (rows,), None),
        (history.answers, (history.n_repeats, m, n), c),
        (history.responses, (m, n), c),
        (history.leaves, (m, n), None),
    ]
    for array, shape, limit in shapes:
        if array.shape != shape or array.dtype.kind != "i":
            raise ValueError("an array has the wrong shape")
        if (
            limit
            and not (0 if array is training.y else DECLINED) <= array.min() <= array.max() < limit
        ):
            raise ValueError("a class is out of range")
    probabilities = history.probabilities
    if probabilities.shape != (*history.answers.shape, c) or not np.isfinite(probabilities).all():
        raise ValueError("the probabilities do not fit")
