"""The one loop of labelling. The keyboard, a file that goes round and a function all feed it."""

from typing import Any

import numpy as np
import pandas as pd

from dstui.errors import SettingError
from dstui.labelling.contest import Contest
from dstui.labelling.finishing import Finishing
from dstui.labelling.rows import Rows, Standing
from dstui.plan import Plan
from dstui.progress import Monitor
from dstui.runs.labels_file import NEW_CLASS, PASSED, Known, LabelsFile, with_labels
from dstui.tables.answers import read_classes


class Labelling:
    """`given` has the labels that were asked for. Where it stands follows from those alone."""

    def __init__(self, rows: Rows, monitor: Monitor) -> None:
        self.rows, self.given = rows, Known()
        if rows.plan.build.max_errors is None and len(rows.models) < 2:
            raise SettingError(
                "Say what the labels should settle: which of two or more {--predictions} is best, "
                "or the labels of all rows, with {--max-errors}."
            )
        self._job = (
            Contest(rows) if rows.plan.build.max_errors is None else Finishing(rows, monitor)
        )

    @property
    def known(self) -> Known:
        return self.rows.own | self.given

    @property
    def classes(self) -> list[str]:
        return list(dict.fromkeys([*self.rows.classes, *filter(None, self.given.values())]))

    @property
    def count(self) -> int:
        return sum(label is not None for label in self.given.values())

    @property
    def count_with_own(self) -> int:
        """With the labels that the table came with."""
        return sum(label is not None for label in self.known.values())

    def take(self, row: int, text: str | None, file: LabelsFile | None) -> str | None:
        """A label as it is spelled among the classes, or a new class. None passes the row over."""
        label, classes = (text or "").strip() or None, self.classes
        if label and label not in classes:
            label = [*classes, label][read_classes(pd.Series([label]), classes)[0]]
        is_new = label and label not in classes
        if file:
            file.add([row], label or PASSED, NEW_CLASS if is_new else "")
        self.given[row] = label
        return label

    def standing(self, most: int, monitor: Monitor, known: Known | None = None) -> Standing:
        """With at `most` so many rows to label next."""
        return self._job.standing(self.known if known is None else known, most, monitor)

    def plan_to_build(self) -> Plan:
        """For a run of these labels. In a contest of two, the first is the model in use."""
        plan, models = self.rows.plan, self.rows.models
        is_duel = len(models) == 2 and plan.build.max_errors is None
        baseline = plan.build.baseline or (models[0] if is_duel else None)
        return plan.given(max_errors=None, labels=None, baseline=baseline)

    def labels(self, standing: Standing) -> Any:
        """For each row, its label, or else dstui's answer, or else None."""
        found = (
            np.full(len(self.rows), None, object)
            if standing.answers is None
            else standing.answers.copy()
        )
        for row, label in self.known.items():
            found[row] = found[row] if label is None else label
        return found

    def finished(self, standing: Standing) -> dict[str, pd.Series]:
        """The table with those labels, and who gave each."""
        labels, known = self.labels(standing), self.known
        by = [
            "given" if known.get(row) else "model" if label else ""
            for row, label in enumerate(labels)
        ]
        cells = with_labels(self.rows.grid, self.rows.target, dict(enumerate(labels))).cells
        name = "labelled_by" if "labelled_by" not in cells else "dstui_labelled_by"
        return dict(cells.assign(**{name: by}).reset_index(drop=True).items())

    def resume(self, path: str) -> tuple[LabelsFile, list[int]]:
        """Takes up the labels in this file. It comes with the rows that wait there for one."""
        rows = self.rows
        file = LabelsFile(path, rows.grid, rows.target, rows.plan.build.id, rows.shown)
        self.given, waiting = file.read(rows.classes)
        return file, waiting
