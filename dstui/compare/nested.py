"""The thorough comparison: each split builds a whole history on its training part."""

import math
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import stdtrit

from dstui.arrays import Floats, Integers, Mask
from dstui.compare.trials import Trials
from dstui.decide.crossfit import Trial
from dstui.decide.decider import Decider
from dstui.decide.polling import poll_models
from dstui.errors import DstuiError, SettingError
from dstui.folds import recent_folds
from dstui.learners.catalogue import MEDIUM_TABLE_ROWS
from dstui.learners.learner import Learner
from dstui.progress import Monitor, Progress
from dstui.selection.build.building import BuildContext, build_history
from dstui.selection.build.training import Training
from dstui.selection.measures import confusion, rarer_class
from dstui.settings import BuildSettings

STAGE = "Compare the rules"
_ENOUGH_SCORED = 10_000  # rows or groups, which show a gain of half a point
_SIZE_SHARES = (1 / 8, 1 / 4, 1 / 2)

Split = tuple[Integers, Integers]


@dataclass(eq=False)
class NestedTrials(Trials):
    """No row is held out twice."""

    quick = False

    def mean(self, values: Floats | Mask) -> float:
        return float(self._by_split(values).mean())

    def interval(self, differences: Floats) -> list[float]:
        if self.stakes.times is None:
            return super().interval(differences)
        return corrected_interval(self._by_split(differences), len(self.splits))  # periods differ

    def confusion(self, classes: Integers, n_classes: int) -> Integers:
        return confusion(self.truth[self.drawn], classes[self.drawn], n_classes)

    def _by_split(self, values: Floats | Mask) -> Floats:
        return np.array([np.average(values[part], weights=self.sizes[part]) for part in self.parts])


def nested_trials(
    whole: Training,
    learners: list[Learner],
    settings: BuildSettings,
    context: BuildContext,
    *,
    by_size: bool = False,
) -> tuple[Trials, dict[int, Trials]]:
    """The trials and, if asked `by_size`, the same for each number of training rows."""
    splits = _splits(whole, settings)
    n_parts = len(splits)
    smaller = _smaller(whole, splits, settings) if by_size else {}
    everything = splits + [split for group in smaller.values() for split in group]
    tried, warnings = [], []
    for i, (train, test) in enumerate(everything):
        step = replace(
            context, monitor=_within(context.monitor, i, len(everything)), is_nested=True
        )
        built = build_history(whole.rows(train), learners, settings, step)
        decider = Decider.of(built.history, settings.regions)
        given = None if whole.given is None else whole.given.rows(test)
        inputs = whole.inputs(test, built.preparation)
        poll = poll_models(built.models, built.history.names, inputs, decider.poller, given)
        tried.append(Trial(decider, poll, whole.y[test], test))
        if i < n_parts:
            warnings += built.dropped
    positive = rarer_class(whole.y) if len(whole.classes) == 2 else None
    trials = NestedTrials(tried[:n_parts], positive, list(dict.fromkeys(warnings)), whole.stakes)
    if not by_size:
        return trials, {}
    starts = dict(zip(smaller, range(n_parts, len(tried), n_parts), strict=True))
    lengths = [len(train) for train, _ in splits]
    starts[lengths[0] if whole.times is None else round(np.mean(lengths))] = 0
    return trials, {
        size: replace(trials, splits=tried[start : start + n_parts])
        for size, start in starts.items()
    }


def corrected_interval(differences: Floats, n_parts: int) -> list[float]:
    """Nadeau and Bengio's 95% interval: splits share training rows, so they vary too little."""
    n = len(differences)
    spread = np.sqrt((1 / n + 1 / (n_parts - 1)) * differences.var(ddof=1))
    half = stdtrit(n - 1, 0.975) * spread
    return [max(-1.0, float(differences.mean() - half)), min(1.0, float(differences.mean() + half))]


def _splits(whole: Training, settings: BuildSettings) -> list[Split]:
    if whole.times is not None:
        return _splits_in_time(whole, whole.times, settings)
    n_rows = len(whole.y)
    units = n_rows if whole.groups is None else len(np.unique(whole.groups))
    n_parts = min(5 if n_rows <= MEDIUM_TABLE_ROWS else 3, units)
    if units - -(-units // n_parts) < settings.folds:
        what = "rows" if whole.groups is None else "groups"
        raise SettingError(
            "With {} {}, too few are left for {} folds once some are held out. Use fewer "
            "{--folds}, or more {}.",
            units,
            what,
            settings.folds,
            what,
        )
    # Another seed than the history's, whose folds are dealt within each training part.
    splits = list(whole.deal(n_parts, 1, settings.seed + 1).splits())
    return splits[: math.ceil(n_parts * _ENOUGH_SCORED / units)]


def _splits_in_time(whole: Training, times: Floats, settings: BuildSettings) -> list[Split]:
    """Six steps through the latest rows. One whose past is too short for a history is left out."""
    n_moments = len(np.unique(times))
    folds = recent_folds(times, whole.groups, max(1, min(3, n_moments - 1)), steps_a_fold=2)
    splits = [split for split in folds.splits() if _fills_folds(whole, split[0], settings)]
    if len(splits) < 2:
        raise SettingError(
            "With {} different moments, too few periods have a past that fills {} folds. Use fewer "
            "{--folds}, a finer {--time}, or --quick.",
            n_moments,
            settings.folds,
        )
    return splits


def _smaller(
    whole: Training, splits: list[Split], settings: BuildSettings
) -> dict[int, list[Split]]:
    """The same splits with a share of their training rows, for each size that can be built."""
    rng = np.random.default_rng(settings.seed)
    shuffled = [(rng.permutation(train), test) for train, test in splits]
    sizes = [round(len(splits[0][0]) * share) for share in _SIZE_SHARES]
    smaller = {size: [(np.sort(train[:size]), test) for train, test in shuffled] for size in sizes}
    return {
        size: group
        for size, group in smaller.items()
        if size >= 3 * settings.folds
        and all(_fills_folds(whole, train, settings) for train, _ in group)
    }


def _fills_folds(whole: Training, rows: Integers, settings: BuildSettings) -> bool:
    try:
        whole.rows(rows).deal(settings.folds, 1, settings.seed)
    except DstuiError:
        return False
    return True


def _within(monitor: Monitor, split: int, n_splits: int) -> Monitor:
    """Shows one split's build as its share of the whole comparison."""

    def listen(progress: Progress) -> None:
        done = 100 * split + 100 * progress.done // max(1, progress.total)
        monitor.report(Progress(STAGE, done, 100 * n_splits, f"split {split + 1} of {n_splits}"))

    return Monitor(listen, monitor.stop)
