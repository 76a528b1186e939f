"""The two questions that Section 8 of Merz's paper leaves open.

Over a varied pool, how does DS compare with Brodley's MCS, and does the majority vote hold up?
"""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from dstui.arguments import whole_number
from dstui.arrays import Floats
from dstui.classifier.estimator import DynamicSelectionClassifier
from dstui.compare.nested import corrected_interval
from dstui.errors import DstuiError, listed
from dstui.examples import data_folder
from dstui.learners.learner import Learner
from dstui.learners.model import fit_model
from dstui.learners.pools import POOLS, from_catalogue
from dstui.log import record
from dstui.progress import Progress
from dstui.selection.build.building import BuildContext
from dstui.selection.build.training import Training
from dstui.settings import MAX_SEED
from dstui.tables.read import read_table
from dstui.tables.table import Table
from dstui.workers.base import Failure

STAGE = "Answer Merz's Section 8"
DOMAINS = ("glass", "iris", "breast-cancer", "liver")
RULES = ("ds", "sam", "cvm", "dw")
METHODS = (*RULES, "hybrid_tree")
PAIRS = (("ds", "hybrid_tree"), ("sam", "ds"), ("sam", "cvm"))
N_PARTS = 4  # one is held back, as in the paper
MIN_ROWS = 20

SAM_MARGIN = 0.01
"""The vote survives if it is clearly less than this behind both DS and CVM."""


@dataclass(frozen=True)
class Gap:
    """The accuracy of `method` less that of `against`. One run gives no `interval`."""

    method: str
    against: str
    difference: float
    interval: list[float] | None

    def is_above(self, level: float = 0) -> bool:
        return self.interval is not None and self.interval[0] > level

    def is_below(self) -> bool:
        return self.interval is not None and self.interval[1] < 0


@dataclass(frozen=True)
class Scores:
    """`accuracy` has each of METHODS, and `gaps` each of PAIRS."""

    accuracy: dict[str, float]
    gaps: list[Gap]

    @classmethod
    def of(cls, runs: Floats) -> "Scores":
        """From runs × METHODS."""
        of_method, gaps = dict(zip(METHODS, runs.T, strict=True)), []
        for method, against in PAIRS:
            differences = of_method[method] - of_method[against]
            interval = corrected_interval(differences, N_PARTS) if len(runs) > 1 else None
            gaps.append(Gap(method, against, float(differences.mean()), interval))
        return cls({method: float(each.mean()) for method, each in of_method.items()}, gaps)


@dataclass(frozen=True)
class TableScores(Scores):
    table: str
    target: str
    examples: int


@dataclass(frozen=True)
class Section8:
    runs: int
    tables: list[TableScores]
    mean: Scores
    finding: str


class _Trial(NamedTuple):
    table: int
    run: int


@dataclass(frozen=True)
class _Trials:
    tables: list[Training]
    seed: int

    def __call__(self, trial: _Trial) -> Floats:
        """Each method's accuracy on the rows held back."""
        whole = self.tables[trial.table]
        rng = np.random.default_rng([self.seed, trial.run])
        test, train = np.split(rng.permutation(len(whole.y)), [_held_back(whole)])
        seed = int(rng.integers(MAX_SEED))
        with warnings.catch_warnings(action="ignore"):  # of one split's rare values and classes
            pool = DynamicSelectionClassifier("classic", random_state=seed)
            pool.fit(whole.raw.iloc[train], whole.y[train])
            by_rule = pool.predict_by_rule(whole.raw.iloc[test])
            inputs = whole.inputs(train)
            learner = Learner.made(from_catalogue("hybrid_tree")[0], len(train))
            tree = fit_model(learner, inputs, whole.y[train], whole.classes, (), seed)
        by_tree = tree.ask(whole.inputs(test, inputs.preparation), len(whole.classes))[0]
        answers = np.column_stack([by_rule[list(RULES)], by_tree])
        missing = [s.name for s in POOLS["classic"].learners if s.name not in pool.learner_names_]
        if missing:
            raise DstuiError(f"{listed(missing)} could not be fitted")
        return np.asarray((answers == whole.y[test, None]).mean(axis=0))


def reproduce(given: Sequence[Table], *, runs: int, seed: int, context: BuildContext) -> Section8:
    """On Merz's four domains, and then the `given` tables."""
    whole_number("runs", runs, 1, 10_000)
    whole_number("seed", seed, 0, MAX_SEED)
    tables = [*(read_table(data_folder() / f"{name}.csv") for name in DOMAINS), *given]
    names = [*DOMAINS, *(table.name for table in given)]
    for table in given:
        if len(table.X) < MIN_ROWS:
            raise DstuiError(
                f"{table.name} has {len(table.X)} rows, too few to hold a quarter back. Give a "
                f"table of {MIN_ROWS} or more."
            )
    job = _Trials([Training.of(table) for table in tables], seed)
    trials = [_Trial(table, run) for run in range(runs) for table in range(len(tables))]
    scores = np.zeros((len(tables), runs, len(METHODS)))
    context.monitor.report(Progress(STAGE, 0, len(trials)))
    for done, (trial, result) in enumerate(context.workers.run(job, trials, context.monitor), 1):
        if isinstance(result, Failure):
            what = f"A run on {names[trial.table]} failed: {result.reason.rstrip('.')}."
            cure = "Look at the table with dstui inspect."
            raise DstuiError(f"{what} {cure} {record(what, result.details)}".rstrip())
        scores[trial] = result
        context.monitor.report(Progress(STAGE, done, len(trials)))
    rows = [
        TableScores(
            **vars(Scores.of(of_table)),
            table=name,
            target=str(getattr(table.y, "name", "")),
            examples=len(whole.y) - _held_back(whole),
        )
        for name, table, whole, of_table in zip(names, tables, job.tables, scores, strict=True)
    ]
    mean = Scores.of(scores.mean(axis=0))
    return Section8(runs, rows, mean, finding(mean, len(rows)))


def finding(mean: Scores, n_tables: int) -> str:
    """Both answers in one sentence."""
    ds, *sam = mean.gaps
    if ds.is_above() or ds.is_below():
        first = f"DS {'beats' if ds.is_above() else 'loses to'} the hybrid tree"
    else:
        first = "DS cannot be told from the hybrid tree"
    if any(gap.is_below() for gap in sam):
        second = "the majority vote does not survive a varied pool"
    elif all(gap.is_above(-SAM_MARGIN) for gap in sam):
        second = "the majority vote survives a varied pool"
    else:
        second = "it stays open whether the majority vote survives a varied pool"
    over_tree, over_ds, over_cvm = (f"{round(g.difference * 100, 1) + 0.0:+.1f}" for g in mean.gaps)
    return (
        f"Over these {n_tables} tables, {first} ({over_tree} points), and {second} "
        f"({over_ds} against DS, {over_cvm} against CVM)."
    )


def _held_back(whole: Training) -> int:
    return round(len(whole.y) / N_PARTS)
