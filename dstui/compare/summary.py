"""From held-out trials to a comparison, under some costs of mistakes."""

from collections import Counter
from dataclasses import replace
from typing import Any

import numpy as np

from dstui.arrays import Floats, Integers, Mask
from dstui.compare.results import Band, Comparison, Cut, Referral, Score
from dstui.compare.trials import WIDENING, QuickTrials, SplitAnswers, Trials
from dstui.decide.crossfit import Trial, history_poll
from dstui.decide.decider import Decider
from dstui.decide.policy import Answers
from dstui.insight.baseline import Challenge, challenges, model_challenges
from dstui.insight.insight import Insight
from dstui.progress import Monitor
from dstui.selection.measures import concordance, measure
from dstui.settings import RULES
from dstui.stakes import Stakes
from dstui.workers.threads import one_thread

_KEPT_SHARES = np.arange(20, 1, -1) / 20
_FLAGGED_SHARES = np.r_[0.002, 0.005, 0.01, np.arange(1, 51) / 50]
_MOST_BANDS, _FEWEST_BANDS, _ROWS_A_BAND = 10, 3, 30


def referrals(said: Answers, truth: Integers, stakes: Stakes) -> list[Referral]:
    """Rows that are equally sure stay together, so each share is one that a threshold can give."""
    confidence = said.confidence
    risk, right = stakes.expected_cost(said.chances, said.classes), said.classes == truth
    paid = ~right * stakes.weights(truth)
    if not stakes.has_costs:
        thresholds = np.unique(np.quantile(confidence, 1 - _KEPT_SHARES, method="lower"))
    else:
        thresholds = np.unique(np.quantile(risk, _KEPT_SHARES, method="higher"))[::-1]
    found = []
    for threshold in thresholds:
        kept = ~said.referred(stakes, threshold)
        figures = kept.mean(), confidence[kept].min(), right[kept].mean(), paid[kept].mean()
        found.append(Referral(*map(float, (*figures, risk[kept].max()))))
    return found


def catch_curve(chances: Floats, positive: Mask) -> list[Cut]:
    """What flagging the rows with the highest `chances` catches, from the fewest flagged up."""
    if not positive.any():
        return []
    thresholds = np.unique(np.quantile(chances, 1 - _FLAGGED_SHARES, method="lower"))[::-1]
    of_positives = chances[positive]
    return [
        Cut(float(t), float((chances >= t).mean()), float((of_positives >= t).mean()))
        for t in thresholds
    ]


def calibration(said: Answers, truth: Integers, positive: int | None, n_rows: int) -> list[Band]:
    """Bands of about equal rows, by the chance of `positive` or, without one, of the answer."""
    classes = said.classes if positive is None else np.full(len(truth), positive)
    chances = said.chances[np.arange(len(truth)), classes]
    n_bands = int(np.clip(n_rows // _ROWS_A_BAND, _FEWEST_BANDS, _MOST_BANDS))
    edges = np.unique(np.quantile(chances, np.arange(1, n_bands) / n_bands))
    band = np.searchsorted(edges, chances)
    if band.max() == 0:  # nearly all rows tie at the top
        band = (chances == chances.max()).astype(int)
    sizes, stated, real = (np.bincount(band, w) for w in (None, chances, truth == classes))
    return [
        Band(float(stated[b] / sizes[b]), float(real[b] / sizes[b]), float(sizes[b] / len(truth)))
        for b in np.flatnonzero(sizes)
    ]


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
        if all(name in o.by_model for o in outcomes)  # else dropped, or not judged, on some split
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
    counts = trials.confusion(said.classes, said.chances.shape[1]).tolist()
    positive, truth, said = trials.positive, trials.truth[trials.drawn], said.rows(trials.drawn)
    is_two = positive is not None
    return {
        "rule": rule,
        "confusion": counts,
        "referrals": referrals(said, truth, Stakes(costs)),
        "curve": catch_curve(said.chances[:, positive], truth == positive) if is_two else [],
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
        self._n_rows = len(trials.scored_rows[0])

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
        drawn = said.rows(trials.drawn)
        parts = [slice(*trials.drawn.searchsorted([own.start, own.stop])) for own in trials.parts]
        measures = measure(truth[trials.drawn], drawn.classes, drawn.chances, self._costs, parts)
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
        drawn = self._trials.drawn
        return calibration(
            said.rows(drawn), self._truth[drawn], self._trials.positive, self._n_rows
        )


def against_baseline(insight: Insight, trials: Trials | None) -> tuple[Challenge, ...]:
    """A rule is scored by the quick `trials`, on rows that it did not learn from."""
    history = insight.history
    if (
        insight.baseline is None
        or history.judged.sum() == 1
        or not history.judged[insight.baseline]
    ):
        return ()
    found = model_challenges(insight)
    if trials:
        splits = [split.under(history.stakes.costs) for split in trials.splits]
        rows, of_entry = trials.scored_rows
        said = (np.concatenate([s.answers(rule).classes for s in splits]) for rule in RULES)
        right = [np.bincount(of_entry, classes == trials.truth) for classes in said]
        shares = np.column_stack(right) / np.bincount(of_entry)[:, None]
        in_history = np.searchsorted(history.table_rows, rows)
        found += challenges(insight, RULES, in_history, shares, widening=WIDENING)
    return tuple(found)
