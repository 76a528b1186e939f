"""Building a history: k repeats of v folds, and the final fits."""

from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from dstui.errors import DstuiError, SettingError, listed
from dstui.folds import NEVER, Folds, recent_folds
from dstui.learners.cautions import learner_warnings
from dstui.learners.learner import Learner
from dstui.learners.model import Model
from dstui.learners.pools import check_size
from dstui.learners.prepare import Preparation
from dstui.learners.timing import HISTORY_ROWS, has_rows_to_spare, repeats_for, steps_a_fold
from dstui.progress import Monitor, Progress
from dstui.selection.build.collector import STAGE, Collector
from dstui.selection.build.fitting import FitJob, Fitted
from dstui.selection.build.growth import Sizing
from dstui.selection.build.training import Training
from dstui.selection.history import SAM, History
from dstui.settings import BuildSettings
from dstui.words import styled
from dstui.workers.base import InProcess, Workers
from dstui.workers.checkpoints import Checkpoints

_ENOUGH = 2_000
"""The groups, and the rows outside the commonest class, that a lone fold must have."""
_NOTHING_TO_CONFINE = styled(
    "{--subset} has no effect: no model is fitted. Add a {--pool} for it to confine."
)


@dataclass(frozen=True)
class BuildContext:
    """Where a build runs and who hears of it. None of this changes its numbers."""

    workers: Workers = field(default_factory=InProcess)
    monitor: Monitor = field(default_factory=Monitor)
    checkpoints: Checkpoints | None = None
    on_partial: Callable[[History], None] | None = None
    is_nested: bool = False
    """Whether the figures will come from other rows, and none from this history."""


@dataclass(frozen=True, eq=False)
class Built:
    """`learners` are those that were kept, as sized. `dropped` says which were not.

    `details` may quote a row or a path, and so go into no file.
    """

    history: History
    learners: list[Learner]
    preparation: Preparation
    models: list[Model]
    warnings: list[str] = field(default_factory=list)
    dropped: list[str] = field(default_factory=list)
    details: list[str] = field(default_factory=list)
    reused: int = 0


def build_history(
    training: Training, learners: list[Learner], settings: BuildSettings, context: BuildContext
) -> Built:
    if training.reserved is not None:
        return _without_reserved(training, learners, settings, context)
    names = [learner.name for learner in learners] + [model.name for model in training.imported]
    check_size(names)
    if settings.sam_member:
        names.append(SAM)
    if repeated := [name for name in names if names.count(name) > 1]:
        raise DstuiError(f"Two learners are named {repeated[0]}. Rename one.")
    texts = {training.coded.schema.names[i] for i in training.coded.texts}
    dense = (own.spec for own in learners if own.view in ("prepared", "plain", "coded"))
    topics = any(spec.subset or not spec.columns or texts & {*spec.columns} for spec in dense)
    training = replace(training, needs_topics=topics)
    preparation = training.prepared(training.coded)
    if not learners:
        idle: list[str] = [_NOTHING_TO_CONFINE] if settings.subset and not settings.spend else []
        return Built(
            _completed(_no_models(training), training, settings), [], preparation, [], idle
        )
    if not training.coded.schema.names:
        raise SettingError(
            "The table has no column to learn from. Add some, or leave out {--pool}."
        )
    seed, folds = int(settings.seed), _folds(training, settings)
    # Workers are sent only what their fits need.
    takes_raw = any(learner.view == "raw" for learner in learners)
    sent = replace(training, raw=training.raw if takes_raw else None, given=None)
    sizing = Sizing(sent, learners, seed, context.workers, context.monitor, context.checkpoints)
    learners, of_fold = sizing.sized(folds, at_once=context.is_nested)
    job = FitJob(sent, learners, folds, seed, preparation, of_fold)
    collector, checkpoints, monitor = Collector(job, folds), context.checkpoints, context.monitor

    def history() -> History:
        return _completed(collector.history(), training, settings)

    pending = []
    for fit in collector.fits():
        monitor.check()
        if checkpoints and (stored := checkpoints.get(job.key(fit))):
            collector.enter(fit, stored, reused=True)
        else:
            pending.append(fit)
    if any(learners[fit.learner].spec.kind == "oblique_tree" for fit in pending):
        compile_trees(context, STAGE, len(pending))
    monitor.report(collector.progress())
    shown = None
    results: Any = context.workers.run(job, pending, monitor, collector.wants)
    with closing(results):
        for fit, result in results:
            collector.enter(fit, result)
            if checkpoints and isinstance(result, Fitted):
                checkpoints.put(job.key(fit), result)
            if monitor.listener:
                monitor.report(collector.progress())
            if context.on_partial and collector.whole_repeats:
                state = collector.whole_repeats, collector.has_final_fits
                if state not in (shown, (folds.n_repeats, True)):
                    shown = state
                    context.on_partial(history())
    if not collector.kept:
        raise DstuiError(
            f"Every learner failed. {' '.join(collector.dropped()[:3])} "
            f"Change their parameters, or choose another pool. {collector.log_note}".rstrip()
        )
    kept = [learners[j] for j in collector.kept]
    warnings = _thin_classes(training, settings.folds) + collector.warnings()
    notes = collector.log_note, checkpoints.problem if checkpoints else None
    return Built(
        history(),
        kept,
        preparation,
        collector.models(),
        warnings + learner_warnings(kept),
        [f"{learners[j].name} failed, and is left out." for j in sorted(collector.failures)],
        [*collector.dropped(), *filter(None, notes)],
        collector.reused,
    )


def _without_reserved(
    training: Training, learners: list[Learner], settings: BuildSettings, context: BuildContext
) -> Built:
    """The history still numbers its rows as the whole table does."""

    def renumbered(history: History) -> History:
        return replace(history, rows=training.teaching_rows[history.table_rows])

    show = context.on_partial
    context = replace(
        context, on_partial=(lambda history: show(renumbered(history))) if show else None
    )
    built = build_history(training.teaching, learners, settings, context)
    return replace(built, history=renumbered(built.history))


def _folds(training: Training, settings: BuildSettings) -> Folds:
    n_rows, seed = len(training.y), int(settings.seed)
    if training.times is not None:
        steps = steps_a_fold(n_rows, settings)
        return recent_folds(training.times, training.groups, settings.folds, steps)
    if has_rows_to_spare(n_rows, settings):
        outside_commonest = n_rows - np.bincount(training.y).max()
        evidence = min(outside_commonest, training.stakes.n_units(n_rows))
        if (n_parts := min(n_rows // HISTORY_ROWS, evidence // _ENOUGH)) >= settings.folds:
            return Folds(np.where(training.deal(n_parts, 1, seed).of_row == 0, 0, NEVER), 1)
    repeats = settings.repeats or repeats_for(n_rows, len(training.classes))
    return training.deal(settings.folds, repeats, seed)


def _no_models(training: Training) -> History:
    none = np.empty((1, len(training.y), 0), dtype=np.int16)
    shares = np.empty((*none.shape, len(training.classes)), dtype=np.float32)
    return History(
        (), training.y, none, shares, none[0], none[0], stakes=replace(training.stakes, times=None)
    )


def _completed(history: History, training: Training, settings: BuildSettings) -> History:
    """With the models that are not fitted: the imported ones, and the majority vote."""
    if training.given is not None:
        names = tuple(model.name for model in training.imported)
        history = history.with_models(names, training.given.rows(history.table_rows))
    return (history.with_sam() if settings.sam_member else history).logged(training.given)


def _thin_classes(training: Training, n_folds: int) -> list[str]:
    counts = np.bincount(training.y, minlength=len(training.classes))
    thin = [
        f"'{label}' ({count})"
        for label, count in zip(training.classes, counts, strict=True)
        if 0 < count < n_folds
    ]
    if not thin:
        return []
    return [
        f"Fewer rows than the {n_folds} folds: class {listed(thin)}. The models can hardly learn "
        "such a class; add rows, or merge it with another."
    ]


def compile_trees(context: BuildContext, stage: str, total: int) -> None:
    """Compile in one worker, under its own name; the others then load the cached code."""
    context.monitor.report(Progress(stage, 0, total, "compiling the oblique tree"))
    list(context.workers.run(_compile, ["once"], context.monitor))


def _compile(task: str) -> None:
    from dstui.learners.oblique import compile_kernels  # numba is slow to import

    compile_kernels()
