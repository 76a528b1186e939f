"""From held-out trials to a comparison, under some costs of mistakes."""

from collections import Counter
from dataclasses import replace
from typing import Any

import numpy as np

from dstui.arrays import Floats, Integers
from dstui.compare import curves
from dstui.compare.quick import QuickTrials
from dstui.compare.results import Band, Comparison, Score
from dstui.compare.trials import SplitAnswers, Trials
from dstui.decide.answers import Answers
from dstui.decide.crossfit import Trial, history_poll
from dstui.decide.decider import Decider
from dstui.progress import Monitor
from dstui.selection.measures import concordance, measure
from dstui.settings import RULES
from dstui.stakes import Stakes
from dstui.workers.threads import one_thread


def summarise(
    trials: Trials, costs: Floats | None, rule: str, monitor: Monitor | None = None
) -> Comparison:
    outcomes = []
    with one_thread():
        for split in trials.splits:
            if monitor:
                monitor.check()
            outcomes.append(SplitAnswers.of(split.under(costs, cross_fitted=not trials.quick)))
    by_rule = {name: Answers.joined([o.by_rule[name] for o in outcomes]) for name in RULES}
    guess, truth = Answers.joined([o.guess for o in outcomes]), trials.truth
    scorer = _Scorer(trials, costs, by_rule["cvm"])
    methods = {name: scorer.score(said) for name, said in by_rule.items()}
    methods["cvm"] = replace(methods["cvm"], interval=[0.0, 0.0], saving_interval=[0.0, 0.0])
    models = {
        name: scorer.model_score(
            Answers.joined([o.by_model[name] for o in outcomes]),
            np.concatenate([o.own_chances[name] for o in outcomes]),
        )
        for name in outcomes[0].by_model
        if all(name in o.by_model for o in outcomes)  # else it was dropped on some split
    }
    best = min(models, key=lambda name: round(models[name].cost or 0, 12), default="none")
    if models:
        methods["best"] = models[best]
    positive, own = trials.positive, by_rule.get(rule)
    if own is None:
        own = Answers.joined([o.by_model.get(rule, o.by_rule["sam"]) for o in outcomes])
    return Comparison(
        methods=methods,
        n_splits=len(outcomes),
        best_model=best,
        cvm_model=Counter(o.cvm_model for o in outcomes).most_common(1)[0][0],
        guessing=trials.mean(guess.classes == truth),
        beats_guessing=any(scorer.saving_interval(s, guess)[0] > 0 for s in by_rule.values()),
        **_in_detail(rule, own, trials, costs),
        warnings=trials.warnings,
        models=models,
        quick=trials.quick,
        costs=None if costs is None else costs.tolist(),
        guess=int(np.bincount(guess.classes).argmax()),
        guessing_cost=trials.mean(scorer.paid(guess)),
        has_skill=scorer.orders_classes(by_rule["dw"]),
        positive=positive,
        trials=trials,
    )


def with_answers(
    comparison: Comparison, rule: str, decider: Decider, rows: Integers, said: Answers
) -> Comparison:
    """For a policy that brings held-out answers of its own, to these `rows` of the history."""
    history = decider.history
    once = Trial(decider, history_poll(decider, rows), history.y[rows], rows)
    trials = QuickTrials([once], comparison.positive, [], history.stakes)
    score = _Scorer(trials, history.stakes.costs, once.answers("cvm")).score(said)
    details = _in_detail(rule, said, trials, history.stakes.costs)
    return replace(comparison, methods=comparison.methods | {rule: score}, **details)


def _in_detail(rule: str, said: Answers, trials: Trials, costs: Floats | None) -> dict[str, Any]:
    """What a comparison has only for the policy that answers."""
    positive, truth = trials.positive, trials.truth
    is_two = positive is not None
    return {
        "rule": rule,
        "confusion": trials.confusion(said.classes, said.chances.shape[1]).tolist(),
        "referrals": curves.referrals(said, truth, Stakes(costs)),
        "curve": curves.catch_curve(said.chances[:, positive], truth == positive) if is_two else [],
    }


def with_sizes(comparison: Comparison, by_size: dict[int, Trials]) -> Comparison:
    """Add how each rule did with each number of training rows."""
    if not by_size:
        return comparison
    costs = None if comparison.costs is None else np.array(comparison.costs)
    scores = [summarise(trials, costs, comparison.rule).methods for trials in by_size.values()]
    return replace(
        comparison,
        sizes=list(by_size),
        by_size={rule: [at[rule].accuracy for at in scores] for rule in RULES},
        cost_by_size={rule: [at[rule].cost or 0.0 for at in scores] for rule in RULES},
    )


class _Scorer:
    def __init__(self, trials: Trials, costs: Floats | None, baseline: Answers) -> None:
        self._trials, self._costs, self._baseline = trials, costs, baseline
        self._truth = trials.truth
        self._at_stake = Stakes(costs).weights(self._truth)
        self._n_rows = len(np.unique(np.concatenate([split.rows for split in trials.splits])))

    def paid(self, said: Answers) -> Floats:
        return np.asarray(self._at_stake * (said.classes != self._truth))

    def orders_classes(self, said: Answers) -> bool:
        """By ranks, since with a rare class even good chances gain little in squared error."""
        parts = [concordance(self._truth[p], said.chances[p]) for p in self._trials.parts]
        return self._trials.interval(np.concatenate(parts))[0] > 0

    def saving_interval(self, said: Answers, other: Answers) -> list[float]:
        dearest = float(self._at_stake.max())
        savings = (self.paid(other) - self.paid(said)) / dearest
        return [end * dearest for end in self._trials.interval(savings)]

    def score(self, said: Answers) -> Score:
        trials, truth, baseline = self._trials, self._truth, self._baseline
        measures = measure(truth, said.classes, said.chances, self._costs, trials.parts)
        gains = (said.classes == truth).astype(float) - (baseline.classes == truth)
        interval = trials.interval(gains)
        costed = self._costs is not None
        return Score(
            accuracy=trials.mean(said.classes == truth),
            balanced_accuracy=measures.balanced_accuracy,
            difference=trials.mean(gains),
            interval=interval,
            cost=trials.mean(self.paid(said)),
            saving=trials.mean(self.paid(baseline) - self.paid(said)),
            saving_interval=self.saving_interval(said, baseline) if costed else interval,
            log_loss=measures.log_loss,
            auc=measures.auc,
            recall=measures.recall,
            precision=measures.precision,
            calibration=self._bands(said),
        )

    def model_score(self, said: Answers, own: Floats) -> Score:
        return replace(self.score(said), own_calibration=self._bands(Answers(said.classes, own)))

    def _bands(self, said: Answers) -> list[Band]:
        return curves.calibration(said, self._truth, self._trials.positive, self._n_rows)
