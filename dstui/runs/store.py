"""Saving a run and opening it again. docs/formats.md describes the file."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np

from dstui.compare.results import Comparison
from dstui.errors import DstuiError
from dstui.learners.pools import from_entry, to_entry
from dstui.pbe.knowledge import Knowledge
from dstui.pbe.results import Ranking
from dstui.plan import Plan
from dstui.runs.archive import Archive, Unreadable, read_archive, write_archive
from dstui.runs.dataset import Dataset
from dstui.runs.models import ModelCache
from dstui.runs.run import Run, SubsetEffect
from dstui.selection.build.training import Training
from dstui.selection.history import SAM, History
from dstui.tables.coding import Coded, Schema
from dstui.tables.table import SetAside

_HISTORY_ARRAYS = ("answers", "probabilities", "responses", "leaves")


def save_run(run: Run, path: str | Path) -> None:
    dataset, training, models = run.dataset, run.dataset.training, run.finished()
    blobs = models.dump()
    document = {
        "table": {
            "name": dataset.name,
            "target": dataset.target,
            "group": dataset.group,
            "classes": training.classes.tolist(),
            "columns": training.coded.schema.names,
            "categories": training.coded.schema.categories,
            "set_aside": [asdict(column) for column in dataset.set_aside],
            "warnings": dataset.warnings,
        },
        "plan": run.plan.to_dict(),
        "models": [to_entry(spec) for spec in models.specs],
        "scikit_learn": models.version,
        "ranking": run.ranking.to_dict(),
        "knowledge": run.knowledge and run.knowledge.to_dict(),
        "comparison": run.comparison and asdict(run.comparison),
        "threshold": run.threshold,
        "subset_effect": run.subset_effect and asdict(run.subset_effect),
        "warnings": run.build_warnings,
    }
    arrays: dict[str, Any] = {"table": training.coded.values, "y": training.y}
    arrays |= {name: getattr(run.history, name) for name in _HISTORY_ARRAYS}
    arrays["lines"] = dataset.lines
    if training.groups is not None:
        arrays["groups"] = training.groups
    write_archive(Archive(document, arrays, blobs), path)


def open_run(path: str | Path, *, trust: bool = False) -> Run:
    """Open a saved run. Without `trust`, nothing that the file names is imported or run."""
    file = Path(path).expanduser()
    try:
        file.open("rb").close()
    except OSError as error:
        raise DstuiError(
            f"Cannot open the run {path}: {error.strerror}. Check the path, or make one with "
            "dstui build TABLE -o NAME.dstui."
        ) from error
    try:
        return _restored(read_archive(file), trust)
    except Unreadable:
        raise
    except Exception as error:
        raise DstuiError(
            f"{file.name} is damaged, or is not a saved run. Copy it again, or make one with "
            "dstui build TABLE -o NAME.dstui."
        ) from error


def _restored(archive: Archive, trust: bool) -> Run:
    document, arrays = archive.document, archive.arrays
    plan, dataset = Plan.from_dict(document["plan"]), _dataset(document["table"], arrays)
    specs = tuple(from_entry(entry) for entry in document["models"])
    names = tuple(spec.name for spec in specs) + (SAM,) * plan.build.sam_member
    parts = {name: arrays[name] for name in _HISTORY_ARRAYS}
    history = History(names, dataset.training.y, sam_member=plan.build.sam_member, **parts)
    _check(dataset, history)
    return Run(
        dataset,
        plan,
        history,
        Ranking.from_dict(document["ranking"]),
        ModelCache(specs, None, archive.blobs, str(document["scikit_learn"]), trust),
        knowledge=document["knowledge"] and Knowledge.from_dict(document["knowledge"]),
        comparison=document["comparison"] and Comparison.from_dict(document["comparison"]),
        threshold=document["threshold"] and float(document["threshold"]),
        subset_effect=document["subset_effect"] and SubsetEffect(**document["subset_effect"]),
        build_warnings=[str(note) for note in document["warnings"]],
    )


def _dataset(table: dict[str, Any], arrays: dict[str, Any]) -> Dataset:
    categories = (None if values is None else tuple(values) for values in table["categories"])
    coded = Coded(Schema(tuple(table["columns"]), tuple(categories)), arrays["table"])
    classes = np.array(table["classes"], dtype=object)
    return Dataset(
        str(table["name"]),
        str(table["target"]),
        table["group"],
        Training(coded, arrays["y"], classes, arrays.get("groups"), coded.frame()),
        arrays["lines"],
        [SetAside(**column) for column in table["set_aside"]],
        [str(note) for note in table["warnings"]],
    )


def _check(dataset: Dataset, history: History) -> None:
    """The parts must fit together, or a later step would fail far from the cause."""
    m, n, c = len(dataset.training.coded), len(history.names), len(dataset.training.classes)
    shapes: list[tuple[Any, tuple[int, ...], int | None]] = [
        (history.y, (m,), c),
        (dataset.lines, (m,), None),
        (history.answers, (history.n_repeats, m, n), c),
        (history.responses, (m, n), c),
        (history.leaves, (m, n), None),
    ]
    for array, shape, limit in shapes:
        if array.shape != shape or array.dtype.kind != "i":
            raise ValueError("an array has the wrong shape")
        if limit and not 0 <= array.min() <= array.max() < limit:
            raise ValueError("a class is out of range")
    probabilities = history.probabilities
    if probabilities.shape != (*history.answers.shape, c) or not np.isfinite(probabilities).all():
        raise ValueError("the probabilities do not fit")
