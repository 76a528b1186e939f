"""One fit of one learner, which is the task that workers run, and its name in the cache."""

import time
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from functools import cached_property
from hashlib import sha256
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
from dstui.selection.blocks import ask, leaves_of
from dstui.selection.build.training import Training
from dstui.stakes import Stakes
from dstui.workers.base import Failure
from dstui.workers.software import libraries, source_digest
from dstui.workers.threads import fitting_alone

_FITTING_CODE = ("learners", "selection/build", "tables", "folds.py")
# These hold help text. What they say of a learner is in its own key.
_DESCRIPTIONS = tuple(f"learners/{name}.py" for name in ("catalogue", "pools", "timing"))
_ONLY_FOR_USERS = {"title", "description", "parameters", "cost"}


def table_key(training: Training, seed: int) -> str:
    table = training.coded
    software = source_digest(_FITTING_CODE, _DESCRIPTIONS), libraries(), sklearn.get_config()
    reading = training.encoder, training.needs_topics and bool(table.texts)
    digest = sha256(
        repr((table.schema, training.classes.tolist(), seed, software, reading)).encode()
    )
    digest.update(np.ascontiguousarray(table.values).data)
    digest.update(training.y.tobytes())
    for part in (training.groups, training.times):  # subsets are chosen with them
        digest.update(b"none" if part is None else part.tobytes())
    for text in table.texts.values():
        digest.update(repr(text.tolist()).encode())
    return digest.hexdigest()


def repeat_keys(folds: Folds) -> list[str]:
    shared = b""
    if folds.in_time:  # a fold then leaves out the groups that it is scored on
        shared = b"time" if folds.groups is None else folds.groups.tobytes()
    return [sha256(shared + of_row.tobytes()).hexdigest() for of_row in folds.of_row]


def learner_key(learner: Learner) -> str:
    entry = asdict(learner.spec.entry) if learner.spec.entry else {}
    making = {name: value for name, value in entry.items() if name not in _ONLY_FOR_USERS}
    choosing = source_digest(("pbe",)) if learner.chooser else None
    return repr((learner.fingerprint, making, choosing))


FINAL = -1
"""In place of a repeat: the fit on all rows, which answers the history's rows."""

_FEW_CLASSES, _FEW_ROWS = 20, 50_000
_STEP = 2.0**-14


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
    stakes: Stakes
    test: Inputs
    subsets: dict[str, list[tuple[int, ...]]] = field(default_factory=dict)

    def ranked(self, chooser: Chooser) -> list[tuple[int, ...]]:
        if repr(chooser) not in self.subsets:
            self.subsets[repr(chooser)] = chooser(self.train.coded, self.y, self.stakes)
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
    of_fold: Mapping[tuple[int, int], list[Learner]] = field(default_factory=dict)
    """The learners of a repeat's fold, where they are not sized as those of the final fits."""
    _split: _Split | None = None

    def __call__(self, fit: Fit) -> Fitted | Failure:
        try:
            with fitting_alone() as warned:
                return self._run(fit, warned)
        except (Exception, SystemExit) as error:
            return Failure.of(error)

    def key(self, fit: Fit) -> str:
        """Names everything that the fit's result depends on."""
        table, repeats, learners = self._keys
        is_of_all_rows = fit.repeat == FINAL and self.history_rows is None
        folds = None if is_of_all_rows else repeats[fit.repeat]
        return repr((table, folds, fit.batch, learners[self._learner(fit)]))

    @cached_property
    def history_rows(self) -> Integers | None:
        """The rows that are ever held out, unless all are."""
        if self.folds is None or len(self.folds.held_out_rows) == len(self.training.y):
            return None
        return self.folds.held_out_rows

    def _learner(self, fit: Fit) -> Learner:
        return self.of_fold.get(fit.batch, self.learners)[fit.learner]

    def _run(self, fit: Fit, warned: list[type[Warning]]) -> Fitted:
        learner, split, classes = self._learner(fit), self._cut(fit), self.training.classes
        started = time.perf_counter()
        spec = learner.spec
        if spec.subset and learner.chooser and not (fit.repeat == FINAL and spec.columns):
            columns = split.ranked(learner.chooser)[: spec.subset][-1]
        else:
            columns = tuple(self.training.coded.schema.position(name) for name in spec.columns)
        # By name, not position: a learner's fits stay the same when others join the pool.
        seed = crc32(repr((self.seed, fit.batch, learner.name)).encode()) >> 1
        model = fit_model(learner, split.train, split.y, classes, columns, seed)
        answers, probabilities = ask(model, split.test, len(classes))
        converged = not any(issubclass(kind, ConvergenceWarning) for kind in warned)
        common = answers.astype(np.int16), columns, time.perf_counter() - started, converged
        if fit.repeat == FINAL:
            return Fitted(*common, leaves=leaves_of(model, split.test, answers), model=model)
        if len(classes) > _FEW_CLASSES or len(self.training.y) > _FEW_ROWS:
            probabilities = _rounded(probabilities)
        return Fitted(*common, probabilities=probabilities)

    def _cut(self, fit: Fit) -> _Split:
        split = self._split
        if split is None or split.batch != fit.batch:
            split = self._split = None  # frees its memory first
            stakes = self.training.stakes
            if fit.repeat == FINAL:
                everything = self.training.inputs(slice(None), self.preparation)
                asked = self.history_rows
                test = everything if asked is None else everything.rows(asked)
                split = _Split(fit.batch, everything, self.training.y, stakes, test)
            else:
                assert self.folds is not None
                seen, held_out = self.folds.split(fit.repeat, fit.fold)
                train = self.training.inputs(seen)
                test = self.training.inputs(held_out, train.preparation)
                split = _Split(fit.batch, train, self.training.y[seen], stakes.rows(seen), test)
            self._split = split
        return split

    @cached_property
    def _keys(self) -> tuple[str, list[str], dict[Learner, str]]:
        assert self.folds is not None
        distinct = set(self.learners).union(*self.of_fold.values())
        learners = {learner: learner_key(learner) for learner in distinct}
        return table_key(self.training, self.seed), repeat_keys(self.folds), learners


def _rounded(probabilities: Floats) -> Floats:
    """With many classes or rows, the last digits of probabilities would be most of a saved run.

    One that is under a step keeps its order of magnitude, which log loss depends on.
    """
    magnitudes = 16 ** np.round(np.log2(probabilities.clip(2.0**-24)) / 4)
    tiny = np.where(probabilities > 0, magnitudes, 0)
    return np.where(probabilities < _STEP, tiny, np.round(probabilities / _STEP) * _STEP)
