"""The fits of a build as they arrive, in any order, and what can be said of them so far."""

import time
from collections import Counter
from dataclasses import replace

import numpy as np

from dstui.errors import SettingError, counted
from dstui.folds import Folds
from dstui.learners.model import Model
from dstui.log import record
from dstui.progress import ModelProgress, Progress
from dstui.selection.build.fitting import FINAL, Fit, FitJob, Fitted
from dstui.selection.history import History
from dstui.workers.base import Failure

STAGE = "Fit the models"
_MAX_PROBABILITIES = 500_000_000


class Collector:
    def __init__(self, job: FitJob, folds: Folds) -> None:
        self._job, self._n_folds = job, folds.n_folds
        self._rows = slice(None) if job.history_rows is None else job.history_rows
        self._fold_of_row, self._y = folds.of_row[:, self._rows], job.training.y[self._rows]
        n_repeats, m = self._fold_of_row.shape
        n, n_classes = len(job.learners), len(job.training.classes)
        if n_repeats * m * n * n_classes > _MAX_PROBABILITIES:
            raise SettingError(
                "A history of {} rows × {} models × {} classes × {} repeats is over the limit of "
                "{} numbers. Use fewer {--repeats}, a smaller {--pool} or fewer rows.",
                f"{m:,}",
                n,
                n_classes,
                n_repeats,
                f"{_MAX_PROBABILITIES:,}",
            )
        self._answers = np.zeros((n_repeats, m, n), dtype=np.int16)
        self._probabilities = np.zeros((n_repeats, m, n, n_classes), dtype=np.float32)
        self._final: dict[int, Fitted] = {}
        self._columns: dict[Fit, tuple[int, ...]] = {}
        self._done = np.zeros((n_repeats + 1, n), dtype=int)  # FINAL indexes the last row
        self._right, self._asked, self._seconds = np.zeros((3, n))
        self._unconverged = Counter[int]()
        self._clock: tuple[float, float] | None = None
        self.failures: dict[int, str] = {}
        self.log_note = ""
        self.reused = 0

    def fits(self) -> list[Fit]:
        """The first repeat leads: regions can be shown as soon as it ends."""
        batches = [(r, fold) for r in range(len(self._answers)) for fold in range(self._n_folds)]
        batches.insert(self._n_folds, (FINAL, 0))
        return [Fit(*batch, j) for batch in batches for j in range(len(self._seconds))]

    def wants(self, fit: Fit) -> bool:
        return fit.learner not in self.failures

    def enter(self, fit: Fit, result: Fitted | Failure, *, reused: bool = False) -> None:
        j = fit.learner
        if isinstance(result, Failure):
            if j not in self.failures:
                self.failures[j] = result.reason
                heading = f"{self._job.learners[j].name} was dropped: {result.reason}"
                self.log_note = record(heading, result.details)
            return
        self._done[fit.repeat, j] += 1
        self._seconds[j] += result.seconds
        self._unconverged[j] += not result.converged
        self._columns[fit] = result.columns
        self.reused += reused
        if not reused and self._clock is None:
            self._clock = time.monotonic(), self._seconds.sum()
        if fit.repeat == FINAL:
            self._final[j] = result
            return
        rows = self._fold_of_row[fit.repeat] == fit.fold
        self._answers[fit.repeat, rows, j] = result.answers
        self._probabilities[fit.repeat, rows, j] = result.probabilities
        self._right[j] += (result.answers == self._y[rows]).sum()
        self._asked[j] += len(result.answers)

    @property
    def kept(self) -> list[int]:
        return [j for j in range(len(self._seconds)) if j not in self.failures]

    @property
    def whole_repeats(self) -> int:
        """How many repeats, from the first, every learner has finished."""
        whole = (self._done[:-1, self.kept] == self._n_folds).all(axis=1)
        return int(np.logical_and.accumulate(whole).sum()) if self.kept else 0

    @property
    def has_final_fits(self) -> bool:
        return all(j in self._final for j in self.kept)

    def history(self) -> History:
        kept, repeats = self.kept, self.whole_repeats
        # A slice copies nothing, and whole repeats are not written to again.
        columns = kept if self.failures else slice(None)
        responses = leaves = None
        if self.has_final_fits:
            responses = np.column_stack([self._final[j].answers for j in kept])
            leaves = np.column_stack([np.asarray(self._final[j].leaves) for j in kept])
        return History(
            tuple(self._job.learners[j].name for j in kept),
            self._y,
            np.ascontiguousarray(self._answers[:repeats, :, columns]),
            np.ascontiguousarray(self._probabilities[:repeats, :, columns]),
            responses,
            leaves,
            stakes=replace(self._job.training.stakes, times=None).rows(self._rows),
            folds=self._fold_of_row[:repeats].astype(np.int16),
            rows=self._job.history_rows,
        )

    def models(self) -> list[Model]:
        return [model for j in self.kept if (model := self._final[j].model)]

    def dropped(self) -> list[str]:
        return [
            f"{self._job.learners[j].name} was dropped: {reason.rstrip('.')}."
            for j, reason in sorted(self.failures.items())
        ]

    def warnings(self) -> list[str]:
        notes = [
            f"{self._job.learners[j].name} did not converge in "
            f"{counted(self._unconverged[j], 'fit')}; it stays in the pool."
            for j in self.kept
            if self._unconverged[j]
        ]
        return notes + self._subset_notes()

    def progress(self) -> Progress:
        each = len(self._answers) * self._n_folds + 1
        done = self._done.sum(axis=0)
        models = tuple(
            ModelProgress(
                learner.name,
                int(done[j]),
                each,
                float(self._seconds[j]),
                float(self._right[j] / self._asked[j]) if self._asked[j] else None,
                self.failures.get(j),
            )
            for j, learner in enumerate(self._job.learners)
        )
        return Progress(
            STAGE,
            int(done[self.kept].sum()),
            each * len(self.kept),
            f"resumed, with {counted(self.reused, 'fit')} from the cache" if self.reused else "",
            self._seconds_left(each),
            models,
        )

    def _seconds_left(self, each: int) -> float | None:
        """Each learner's own pace, scaled by how fast work has been getting done."""
        done = self._done.sum(axis=0)[self.kept]
        if self._clock is None or not done.all():
            return None
        started, work_before = self._clock
        work = self._seconds.sum() - work_before
        left = (self._seconds[self.kept] / done * (each - done)).sum()
        return float(left * (time.monotonic() - started) / work) if work > 0 else None

    def _subset_notes(self) -> list[str]:
        """One note a rank, since learners of the same rank get the same subsets."""
        ranks = {self._job.learners[j].spec.subset: j for j in self.kept if j in self._final}
        notes = []
        for rank, j in ranks.items():
            folds = [c for fit, c in self._columns.items() if fit.learner == j and fit.repeat >= 0]
            final = self._final[j].columns
            same = sum(set(columns) == set(final) for columns in folds)
            if rank and same < len(folds):
                names = " + ".join(self._job.training.coded.schema.names[i] for i in final)
                notes.append(
                    f"Subset {rank} is {names} on all rows. Each fold chose its own, to keep "
                    f"accuracies honest, and {same} of {len(folds)} chose the same."
                )
        return notes
