"""The rules on the same held-out splits, each with its whole history built on the training part."""

from collections import Counter
from dataclasses import dataclass, replace

import numpy as np
from scipy import stats

from dstui.arrays import Floats, Integers
from dstui.compare.results import Comparison, Referral, Score
from dstui.errors import DstuiError
from dstui.learners.learner import Learner
from dstui.progress import Monitor, Progress
from dstui.selection.build.building import BuildContext, build_history
from dstui.selection.build.training import Training
from dstui.selection.history import SAM
from dstui.selection.polling import poll_models
from dstui.selection.rules import Rules
from dstui.settings import RULES, BuildSettings

STAGE = "Compare the rules"
_SIZE_SHARES = (1 / 8, 1 / 4, 1 / 2)
_KEPT_SHARES = np.arange(20, 1, -1) / 20


@dataclass(frozen=True)
class _Outcome:
    truth: Integers
    by_rule: dict[str, Integers]
    by_model: dict[str, Integers]
    confidence: Floats
    cvm_model: str
    commonest: int
    warnings: list[str]

    def accuracy(self, answers: Integers | int) -> float:
        return float(np.mean(answers == self.truth))


def compare_rules(
    whole: Training,
    learners: list[Learner],
    settings: BuildSettings,
    context: BuildContext,
    *,
    by_size: bool = False,
) -> Comparison:
    n_parts, splits = _splits(whole, settings)
    full = len(splits[0][0])
    sizes = [round(full * share) for share in _SIZE_SHARES if by_size]
    sizes = [size for size in sizes if size >= 3 * settings.folds]
    rng = np.random.default_rng(settings.seed)
    shuffled = [(rng.permutation(train), test) for train, test in splits[:n_parts]]
    smaller = [(np.sort(train[:size]), test) for size in sizes for train, test in shuffled]
    outcomes = []
    for i, (train, test) in enumerate(splits + smaller):
        step = replace(context, monitor=_within(context.monitor, i, len(splits + smaller)))
        outcomes.append(_tried(whole, train, test, learners, settings, step))
    comparison = _summary(outcomes[: len(splits)], n_parts, len(whole.classes), settings.rule)
    if not by_size:
        return comparison
    ordered = outcomes[len(splits) :] + outcomes[:n_parts]
    accuracies = {
        rule: np.reshape([o.accuracy(o.by_rule[rule]) for o in ordered], (-1, n_parts)).mean(axis=1)
        for rule in RULES
    }
    by_rule = {rule: means.tolist() for rule, means in accuracies.items()}
    return replace(comparison, sizes=[*sizes, full], by_size=by_rule)


def corrected_interval(differences: Floats, n_parts: int) -> list[float]:
    """Nadeau and Bengio's 95% interval: splits share training rows, so they vary too little."""
    n = len(differences)
    spread = np.sqrt((1 / n + 1 / (n_parts - 1)) * differences.var(ddof=1))
    half = stats.t.ppf(0.975, n - 1) * spread
    return [max(-1.0, float(differences.mean() - half)), min(1.0, float(differences.mean() + half))]


def _splits(
    whole: Training, settings: BuildSettings
) -> tuple[int, list[tuple[Integers, Integers]]]:
    n_rows = len(whole.y)
    n_parts, passes = (5, 2) if n_rows <= 2_500 else (5, 1) if n_rows <= 50_000 else (3, 1)
    units = n_rows if whole.groups is None else len(np.unique(whole.groups))
    n_parts = min(n_parts, units)
    if units - -(-units // n_parts) < settings.folds:
        what = "rows" if whole.groups is None else "groups"
        raise DstuiError(
            f"With {units} {what}, too few are left for {settings.folds} folds once some are held "
            f"out. Use fewer --folds, or more {what}."
        )
    # Another seed than the history's, whose folds are dealt within each training part.
    folds = whole.deal(n_parts, passes, settings.seed + 1)
    return n_parts, list(folds.splits())


def _within(monitor: Monitor, split: int, n_splits: int) -> Monitor:
    """Shows one split's build as its share of the whole comparison."""

    def listen(progress: Progress) -> None:
        done = 100 * split + 100 * progress.done // max(1, progress.total)
        monitor.report(Progress(STAGE, done, 100 * n_splits, f"split {split + 1} of {n_splits}"))

    return Monitor(listen, monitor.stop)


def _tried(
    whole: Training,
    train: Integers,
    test: Integers,
    learners: list[Learner],
    settings: BuildSettings,
    context: BuildContext,
) -> _Outcome:
    training = whole.rows(train)
    built = build_history(training, learners, settings, context)
    rules, names = Rules(built.history, settings.regions), built.history.names
    given = None if whole.given is None else whole.given[test]
    poll = poll_models(built.models, whole.inputs(test, built.preparation), rules, given)
    decisions = {rule: rules.decide(poll, rule) for rule in RULES}
    return _Outcome(
        truth=whole.y[test],
        by_rule={rule: decision.classes for rule, decision in decisions.items()},
        by_model=dict(zip([name for name in names if name != SAM], poll.answers.T, strict=False)),
        confidence=rules.confidence(poll, settings.rule, decisions[settings.rule]),
        cvm_model=names[built.history.totals.argmax()].replace(SAM, "the majority vote"),
        commonest=int(np.bincount(training.y).argmax()),
        warnings=built.dropped,
    )


def _summary(outcomes: list[_Outcome], n_parts: int, n_classes: int, rule: str) -> Comparison:
    truth = np.concatenate([o.truth for o in outcomes])

    def accuracies(answers: list[Integers]) -> Floats:
        return np.array([o.accuracy(a) for o, a in zip(outcomes, answers, strict=True)])

    answers = {name: [o.by_rule[name] for o in outcomes] for name in RULES}
    # A model that was dropped on a split cannot be the best.
    models = [name for name in outcomes[0].by_model if all(name in o.by_model for o in outcomes)]
    best = max(
        models, key=lambda m: accuracies([o.by_model[m] for o in outcomes]).mean(), default="none"
    )
    if models:
        answers["best"] = [o.by_model[best] for o in outcomes]
    methods = {}
    for name, given in answers.items():
        differences = accuracies(given) - accuracies(answers["cvm"])
        right = np.concatenate(given) == truth
        methods[name] = Score(
            float(accuracies(given).mean()),
            float(np.mean([right[truth == c].mean() for c in np.unique(truth)])),
            float(differences.mean()),
            corrected_interval(differences, n_parts),
        )
    guessing = np.array([o.accuracy(o.commonest) for o in outcomes])
    gains = (corrected_interval(accuracies(answers[name]) - guessing, n_parts) for name in RULES)
    predicted = np.concatenate(answers[rule])
    once = slice(sum(len(o.truth) for o in outcomes[:n_parts]))
    confusion = np.bincount(truth[once] * n_classes + predicted[once], minlength=n_classes**2)
    return Comparison(
        methods=methods,
        n_splits=len(outcomes),
        best_model=best,
        cvm_model=Counter(o.cvm_model for o in outcomes).most_common(1)[0][0],
        guessing=float(guessing.mean()),
        beats_guessing=any(low > 0 for low, _ in gains),
        rule=rule,
        confusion=confusion.reshape(n_classes, -1).tolist(),
        referrals=_referrals(np.concatenate([o.confidence for o in outcomes]), predicted == truth),
        warnings=list(dict.fromkeys(note for o in outcomes for note in o.warnings)),
        sizes=[],
        by_size={},
    )


def _referrals(confidence: Floats, right: np.ndarray) -> list[Referral]:
    """Rows of equal confidence stay together, so each share is one that a threshold can give."""
    thresholds = np.unique(np.quantile(confidence, 1 - _KEPT_SHARES, method="lower"))
    return [
        Referral(float(kept.mean()), float(threshold), float(right[kept].mean()))
        for threshold in thresholds
        if (kept := confidence >= threshold).any()
    ]
