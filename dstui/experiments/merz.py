"""Tables 1–6 of Merz's paper, rerun by its protocol with our oblique trees."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from scipy import stats

from dstui.arguments import whole_number
from dstui.arrays import Floats
from dstui.decide.decider import Decider
from dstui.decide.polling import poll_models
from dstui.errors import DstuiError
from dstui.examples import data_folder
from dstui.learners.learner import Learner
from dstui.learners.pools import POOLS
from dstui.learners.prepare import Preparation
from dstui.log import record
from dstui.progress import Progress
from dstui.selection.build.building import BuildContext, build_history, compile_trees
from dstui.selection.build.training import Training
from dstui.selection.history import SAM
from dstui.settings import MAX_SEED, BuildSettings
from dstui.tables.read import read_table
from dstui.workers.base import Failure

STAGE = "Rerun Merz's tables"
METHODS = ("sam", "cvm", "ds", "best")


class PaperTable(NamedTuple):
    """`figures` has the paper's percentages for each training size, in the order of METHODS.

    `best` has the paper's numbers for its best configurations, where our copy of it gives them.
    """

    example: str
    sam_member: bool
    figures: dict[int, tuple[float, float, float, float]]
    best: tuple[int, ...] = ()


TABLES = {
    1: PaperTable("glass", False, {
        50: (54.01, 55.65, 58.90, 58.62),
        100: (65.25, 63.23, 65.25, 64.35),
        150: (69.57, 67.12, 70.48, 68.09),
    }, best=(9, 12, 10)),
    2: PaperTable("iris", False, {
        25: (88.22, 89.55, 89.55, 90.66),
        50: (94.66, 94.11, 95.00, 95.77),
        100: (95.33, 95.66, 95.33, 96.45),
    }, best=(11, 2, 2)),
    3: PaperTable("breast-cancer", False, {
        100: (93.65, 91.95, 92.61, 92.37),
        200: (94.59, 93.38, 93.79, 94.08),
        300: (95.50, 94.16, 94.81, 94.51),
    }, best=(17, 17, 18)),
    4: PaperTable("liver", False, {
        100: (67.02, 64.42, 64.65, 65.19),
        200: (70.25, 67.37, 68.62, 68.75),
    }),
    5: PaperTable("glass", True, {
        50: (55.26, 56.80, 62.42, 58.34),
        100: (65.25, 63.13, 70.71, 65.25),
        150: (69.60, 67.69, 72.51, 69.50),
    }),
    6: PaperTable("liver", True, {
        100: (67.02, 64.71, 65.83, 67.02),
        200: (70.25, 70.28, 69.07, 70.25),
    }),
}  # fmt: skip


@dataclass(frozen=True)
class Cell:
    """`p_value` is the paired two-tailed t-test against DS. "best" is chosen with hindsight.

    Only "best" has a `model`, which is number `configuration` of the pool, counting from 1.
    """

    table: int
    examples: int
    method: str
    paper: float
    ours: float
    standard_error: float | None
    p_value: float | None
    model: str | None = None
    configuration: int | None = None
    paper_configuration: int | None = None


class _Trial(NamedTuple):
    example: str
    size: int
    run: int


@dataclass(frozen=True)
class _Trials:
    tables: dict[str, Training]
    seed: int

    def __call__(self, trial: _Trial) -> Floats:
        """Test accuracies without and with SAM in the pool: SAM, CVM, DS, then each model."""
        whole, pool = self.tables[trial.example], POOLS["merz"]
        rng = np.random.default_rng([self.seed, trial.run])
        test, rest = np.split(rng.permutation(len(whole.y)), [round(len(whole.y) / 4)])
        training = whole.rows(rest[: trial.size])
        learners = [Learner.made(spec, trial.size) for spec in pool.learners]
        settings = BuildSettings(folds=3, repeats=pool.n_repeats, seed=int(rng.integers(MAX_SEED)))
        built = build_history(training, learners, settings, BuildContext())
        if built.dropped:
            raise DstuiError(built.dropped[0])
        inputs = whole.inputs(test, Preparation(training.coded))
        accuracies = np.zeros((2, 3 + len(pool.learners) + 1))
        for row, history in enumerate([built.history, built.history.with_sam()]):
            decider = Decider.of(history)
            poll = poll_models(built.models, history.names, inputs, decider.poller, None)
            answers = np.column_stack(
                [*(decider.decide(poll, rule).classes for rule in METHODS[:3]), poll.answers]
            )
            accuracies[row, : answers.shape[1]] = (answers == whole.y[test, None]).mean(axis=0)
        return accuracies


def reproduce(numbers: Iterable[int], *, runs: int, seed: int, context: BuildContext) -> list[Cell]:
    """Tables 5 and 6 share the histories of Tables 1 and 4, so they cost nothing more."""
    whole_number("runs", runs, 1, 10_000)
    whole_number("seed", seed, 0, MAX_SEED)
    wanted = {number: TABLES[number] for number in numbers}
    columns = sorted({(t.example, size) for t in wanted.values() for size in t.figures})
    trials = [_Trial(*column, run) for run in range(runs) for column in columns]
    job = _Trials({example: _example(example) for example, _ in columns}, seed)
    compile_trees(context, STAGE, len(trials))
    results: dict[_Trial, Floats] = {}
    context.monitor.report(Progress(STAGE, 0, len(trials)))
    for trial, result in context.workers.run(job, trials, context.monitor):
        if isinstance(result, Failure):
            what = f"A run on {trial.example} failed: {result.reason}."
            raise DstuiError(f"{what} Try again. {record(what, result.details)}".rstrip())
        results[trial] = result
        context.monitor.report(Progress(STAGE, len(results), len(trials)))
    cells = []
    for number, table in wanted.items():
        for size in table.figures:
            of_runs = [results[_Trial(table.example, size, run)] for run in range(runs)]
            cells += _cells(number, size, np.array(of_runs)[:, int(table.sam_member)])
    return cells


def _cells(number: int, size: int, scores: Floats) -> list[Cell]:
    """One column of a table. `scores` has a row for each run: SAM, CVM, DS, then each model."""
    table, best = TABLES[number], int(scores[:, 3:].mean(axis=0).argmax())
    cells = []
    for method, paper, ours in zip(
        METHODS, table.figures[size], scores[:, [0, 1, 2, 3 + best]].T, strict=True
    ):
        error = float(stats.sem(ours)) if len(ours) > 1 else None
        p_value = _p_value(ours - scores[:, 2])
        cells.append(
            Cell(number, size, method, round(paper / 100, 4), float(ours.mean()), error, p_value)
        )
    cells[-1] = replace(
        cells[-1],
        model=[*(spec.name for spec in POOLS["merz"].learners), SAM][best],
        configuration=best + 1,
        paper_configuration=dict(zip(table.figures, table.best, strict=False)).get(size),
    )
    return cells


def _example(name: str) -> Training:
    return Training.of(read_table(data_folder() / f"{name}.csv"))


def _p_value(differences: Floats) -> float | None:
    if np.ptp(differences) < 1e-12:
        return None
    return float(stats.ttest_1samp(differences, 0).pvalue)
