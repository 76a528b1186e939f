"""One fit of one learner: the task that workers run."""

import time
import warnings
from dataclasses import dataclass, field
from functools import cache, cached_property
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple
from zlib import crc32

import numpy as np
import sklearn
from sklearn.exceptions import ConvergenceWarning

from dstui.arrays import Floats, Integers
from dstui.folds import Folds
from dstui.learners.learner import Chooser, Learner
from dstui.learners.model import Model, fit_model
from dstui.learners.prepare import Inputs, Preparation
from dstui.selection.build.training import Training
from dstui.workers.base import Failure
from dstui.workers.threads import one_thread

FINAL = -1
"""In place of a repeat: the fit on all rows, which answers those same rows."""


class Fit(NamedTuple):
    repeat: int
    fold: int
    learner: int

    @property
    def batch(self) -> tuple[int, int]:
        return self.repeat, self.fold


@dataclass(frozen=True, eq=False)
class Fitted:
    """A fold's answers and probabilities, or the final model with its answers and leaves."""

    answers: Integers
    columns: tuple[int, ...]
    seconds: float
    converged: bool
    probabilities: Floats | None = None
    leaves: Integers | None = None
    model: Model | None = None


@dataclass(eq=False)
class _Split:
    batch: tuple[int, int]
    train: Inputs
    y: Integers
    test: Inputs
    subsets: dict[str, list[tuple[int, ...]]] = field(default_factory=dict)

    def ranked(self, chooser: Chooser) -> list[tuple[int, ...]]:
        if repr(chooser) not in self.subsets:
            self.subsets[repr(chooser)] = chooser(self.train.coded, self.y)
        return self.subsets[repr(chooser)]


@dataclass(eq=False)
class FitJob:
    """All that a build's fits share. It keeps the last split, so columns are prepared once."""

    training: Training
    learners: list[Learner]
    folds: Folds | None
    seed: int
    preparation: Preparation | None = None
    """For the final fits. Without it, they learn one."""
    _split: _Split | None = None

    def __call__(self, fit: Fit) -> Fitted | Failure:
        try:
            with one_thread(), warnings.catch_warnings(record=True) as caught:
                warnings.simplefilter("always")
                return self._run(fit, caught)
        except Exception as error:
            first_line = str(error).strip().partition("\n")[0][:300]
            return Failure(first_line or type(error).__name__)

    def key(self, fit: Fit) -> str:
        """Names everything that the fit's result depends on."""
        return repr((self._digests[fit.repeat], fit.batch, self._fingerprints[fit.learner]))

    def _run(self, fit: Fit, caught: list[warnings.WarningMessage]) -> Fitted:
        learner, split, classes = self.learners[fit.learner], self._cut(fit), self.training.classes
        started = time.perf_counter()
        spec = learner.spec
        if spec.subset and learner.chooser and not (fit.repeat == FINAL and spec.columns):
            columns = split.ranked(learner.chooser)[: spec.subset][-1]
        else:
            columns = tuple(self.training.coded.schema.position(name) for name in spec.columns)
        # By name, not position: a learner's fits stay the same when others join the pool.
        seed = crc32(repr((self.seed, fit.batch, learner.name)).encode()) >> 1
        model = fit_model(learner, split.train, split.y, classes, columns, seed)
        answers, probabilities = model.ask(split.test, len(classes))
        converged = not any(issubclass(note.category, ConvergenceWarning) for note in caught)
        common = answers.astype(np.int16), columns, time.perf_counter() - started, converged
        if fit.repeat == FINAL:
            return Fitted(*common, leaves=model.leaves(split.test, answers), model=model)
        return Fitted(*common, probabilities=probabilities)

    def _cut(self, fit: Fit) -> _Split:
        split = self._split
        if split is None or split.batch != fit.batch:
            split = self._split = None  # frees its memory first
            if fit.repeat == FINAL:
                everything = self.training.inputs(slice(None), self.preparation)
                split = _Split(fit.batch, everything, self.training.y, everything)
            else:
                assert self.folds is not None
                seen, held_out = self.folds.split(fit.repeat, fit.fold)
                train = self.training.inputs(seen)
                test = self.training.inputs(held_out, train.preparation)
                split = _Split(fit.batch, train, self.training.y[seen], test)
            self._split = split
        return split

    @cached_property
    def _fingerprints(self) -> list[str]:
        return [learner.fingerprint for learner in self.learners]

    @cached_property
    def _digests(self) -> dict[int, str]:
        table = self.training.coded
        words = (table.schema, self.training.classes.tolist(), self.seed, _software())
        shared = sha256(repr(words).encode())
        shared.update(np.ascontiguousarray(table.values).data)
        shared.update(self.training.y.tobytes())
        digests = {FINAL: shared.hexdigest()}
        assert self.folds is not None
        if self.folds.in_time:  # a fold then leaves out the groups that it is scored on
            shared.update(b"time" if self.folds.groups is None else self.folds.groups.tobytes())
        for repeat, of_row in enumerate(self.folds.of_row):
            digests[repeat] = sha256(shared.digest() + of_row.tobytes()).hexdigest()
        return digests


@cache
def _software() -> tuple[str, ...]:
    """dstui's source, not its version: a checkout changes without a new version."""
    source = sha256()
    for path in sorted(Path(__file__).parents[1].rglob("*.py")):
        source.update(path.read_bytes())
    return source.hexdigest(), sklearn.__version__, np.__version__
