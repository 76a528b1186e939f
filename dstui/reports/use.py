"""The first finding: what answers new rows, how well, and what would be better or simpler."""

import numpy as np

from dstui.evidence import wilson
from dstui.reports import shipping
from dstui.reports.cards import Finding
from dstui.reports.comparison.sentences import Measure, rule_name
from dstui.reports.explore.sentences import by_cost, rows_of_class
from dstui.reports.sheet import percent, span
from dstui.runs.run import Run
from dstui.safe_text import spoken
from dstui.settings import RULES
from dstui.words import Styled, flag, joined, strong, styled


def use(run: Run) -> Finding:
    if run.challenges:
        return Finding(
            "Use", joined(filter(None, [shipping.decision(run), _adoption(run)])), "ship"
        )
    names = run.history.names
    if run.rule in RULES and run.comparison and len(names) > 1:
        return Finding("Use", joined(filter(None, [_rule(run), _otherwise(run)])), "compare")
    model = names.index(run.rule) if run.rule in names else run.insight.best
    words = [_model(run, model), _catches(run, model), _otherwise(run) or _no_rival(run)]
    return Finding("Use", joined(filter(None, words)), "models")


def adopting(name: str) -> Styled:
    return flag("rule" if name in RULES else "model", name)


def _adoption(run: Run) -> str:
    if run.advised == run.rule:
        return ""
    words = "New rows are answered by {}; to change that, use {}."
    return styled(words, rule_name(run.rule), adopting(run.advised))


def _rule(run: Run) -> str:
    assert run.comparison is not None
    comparison, history, name = run.comparison, run.history, rule_name(run.rule)
    score = comparison.methods[run.rule]
    accuracy = 1 - (score.cost or 0) / history.stakes.weights(history.y).mean()
    rows = history.evidence.effective_rows(run.insight.overall.right[:, run.insight.best])
    interval = [float(end) for end in wilson(accuracy, rows)]
    words = [_against_guessing(run, name, accuracy, interval, comparison.beats_guessing)]
    if (costs := history.stakes.costs) is not None:
        counts, dearest = np.array(comparison.confusion), int(costs.argmax())
        caught = counts[dearest, dearest] / max(1, counts[dearest].sum())
        words.append(_catching(run, dearest, caught, counts[:, dearest].sum() / counts.sum()))
    if run.advised == run.rule:
        gain, best = Measure(comparison).gain_in_words(score), history.names[run.insight.best]
        words.append(f"That clearly beats the best single model, {best} ({gain}).")
    return joined(words)


def _model(run: Run, model: int) -> str:
    history, overall = run.history, run.insight.overall
    if not history.judged[model]:
        return f"The log cannot say how often {history.names[model]} is right on all rows."
    accuracy, interval = run.insight.headline
    if model != run.insight.best:
        accuracy, interval = overall.accuracy[model], overall.intervals[model].tolist()
    guess = np.bincount(history.y, history.evidence.weights).argmax()
    lead = history.evidence.estimate(overall.right[:, model] - (history.y == guess))
    is_better = lead.is_above_zero(0.05 / len(history.names))
    return _against_guessing(run, history.names[model], accuracy, interval, is_better)


def _against_guessing(
    run: Run, name: str, accuracy: float, interval: list[float], is_better: bool
) -> str:
    if not run.insight.claimed.any():
        return styled("Use {}. The log cannot say how often it is right on all rows.", strong(name))
    at_stake = np.bincount(run.history.y, run.history.evidence.weights)
    return styled(
        "{} is right on {} of new rows ({}{}), {} {} for always answering {}.",
        styled("Use {}. It" if is_better else "What answers, {},", strong(name)),
        strong(percent(accuracy)),
        span(interval),
        by_cost(run),
        "against" if is_better else "not clearly above the",
        percent(at_stake.max() / at_stake.sum()),
        spoken(run.dataset.labels[at_stake.argmax()]),
    )


def _otherwise(run: Run) -> str:
    """What is advised, if something else answers."""
    advised, comparison = run.advised, run.comparison
    if advised == run.rule or len(run.history.names) == 1 or not comparison:
        return ""
    if advised in RULES:
        gain = Measure(comparison).gain_in_words(comparison.methods[advised])
        words = "But {} clearly beats any one model ({}): to adopt it, use {}."
        return styled(words, strong(rule_name(advised)), gain, adopting(advised))
    if run.rule not in RULES:
        return styled("The best single model is {}.", advised)
    how = "better" if comparison.methods[run.rule].gain_interval[1] < 0 else "as well"
    words = "Alone, {} does {}, and is simpler to ship: to adopt it, use {}."
    return styled(words, strong(advised), how, adopting(advised))


def _catches(run: Run, model: int) -> str:
    history, costs = run.history, run.history.stakes.costs
    if costs is None or not (history.y == (dearest := int(costs.argmax()))).any():
        return ""
    flagged = history.answers[:, :, model] == dearest
    return _catching(run, dearest, flagged[:, history.y == dearest].mean(), flagged.mean())


def _catching(run: Run, sought: int, caught: float, flagged: float) -> str:
    words = "It catches {} of the {} by flagging {} of all."
    return styled(words, strong(percent(caught)), rows_of_class(run, sought), percent(flagged))


def _no_rival(run: Run) -> str:
    is_compared = run.comparison and len(run.history.names) > 1
    return "Combining the models gains nothing clear." if is_compared else ""
