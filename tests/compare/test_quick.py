"""The comparison within one history."""

from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given, settings
from sklearn.metrics import roc_auc_score

from dstui import DstuiError
from dstui.compare.summary import summarise
from dstui.compare.trials import SplitAnswers, quick_trials
from dstui.decide.decider import Decider
from dstui.selection.history import History
from dstui.selection.measures import concordance
from dstui.stakes import Stakes
from tests.made import histories


def trials_of(history, times=None, granularity="patterns"):
    training = SimpleNamespace(y=history.y, stakes=history.stakes, times=times)
    return quick_trials(Decider.of(history, granularity), training, 0)


def history_of(y, chances, groups=None):
    """`chances` of the second class are repeats × rows × models."""
    shares = np.stack([1 - chances, chances], axis=-1).astype(np.float32)
    answers = shares.argmax(axis=-1)
    names = tuple("abcdefgh"[: chances.shape[2]])
    return History(names, y, answers, shares, answers[0], answers[0], stakes=Stakes(groups=groups))


def skilled(rows=200, seed=0, repeats=2):
    rng = np.random.default_rng(seed)
    y = (rng.random(rows) < 0.3).astype(int)
    odds = 1.5 * (2 * y - 1)[:, None] + rng.normal(0, 2, (repeats, rows, 3))
    return history_of(y, 1 / (1 + np.exp(-odds)))


@pytest.mark.parametrize("costs", [None, np.array([1.0, 5.0])])
def test_no_row_scores_a_rule_that_learned_from_it(costs, monkeypatch):
    history = skilled()
    folds = np.arange(200)[None] % 5
    monkeypatch.setattr("dstui.folds._by_row", lambda *_: folds[0])
    flipped = replace(history, y=np.where(folds[0] == 0, 1 - history.y, history.y))
    before, after = (
        [SplitAnswers.of(split.under(costs)) for split in trials_of(h).splits[:2]]
        for h in (history, flipped)
    )
    for kind in "by_rule", "by_model":
        for name, said in getattr(before[0], kind).items():
            again = getattr(after[0], kind)[name]
            assert (said.classes == again.classes).all()
            assert (said.chances == again.chances).all()
    assert (before[1].by_rule["dw"].chances != after[1].by_rule["dw"].chances).any()


def test_with_times_every_rule_learns_from_the_past():
    times = np.random.default_rng(0).integers(30, size=200).astype(float)
    splits = trials_of(skilled(), times).splits
    assert len(splits) == 5
    for split in splits:
        assert times[split.decider.history.table_rows].max() < times[split.rows].min()


def test_intervals_count_groups_and_not_their_copies():
    few = skilled(60, repeats=1)
    copies = few.part(np.repeat(np.arange(60), 10))
    copies = replace(copies, rows=None)
    grouped = replace(copies, stakes=Stakes(groups=np.repeat(np.arange(60), 10)))
    for split in trials_of(grouped).splits:
        assert not set(split.decider.history.stakes.groups) & set(grouped.stakes.groups[split.rows])
    widths = []
    for history in few, grouped, copies:
        trials = trials_of(history)
        low, high = trials.interval(trials.truth - 0.5)
        widths.append(high - low)
    assert widths[1] == pytest.approx(widths[0])
    assert widths[2] < widths[0] / 3


def test_combining_independent_models_is_a_clear_gain():
    comparison = summarise(trials_of(skilled(600)), None, "dw")
    assert comparison.methods["dw"].interval[0] > 0
    assert comparison.beats_guessing
    assert comparison.has_skill


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("real", [True, False])
def test_skill_with_a_rare_class_is_seen_only_if_it_is_real(real, seed):
    rng = np.random.default_rng(seed)
    risk = 1 / (1 + np.exp(2.5 - 0.9 * rng.normal(size=1000)))
    y = (rng.random(1000) < (risk if real else rng.permutation(risk))).astype(int)
    history = history_of(y, np.stack([risk, risk**1.2], axis=-1)[None])
    assert summarise(trials_of(history), None, "dw").has_skill == real


@pytest.mark.parametrize("n_classes", [2, 3, 5])
def test_concordance_adds_up_to_the_areas_under_the_curves(n_classes):
    rng = np.random.default_rng(n_classes)
    y = rng.integers(n_classes, size=200)
    chances = (rng.random((200, n_classes)) + 0.3 * np.eye(n_classes)[y]).round(1)
    leads = [
        (y == c).var() * (roc_auc_score(y == c, chances[:, c]) - 0.5) for c in range(n_classes)
    ]
    parts = concordance(y, chances)
    assert parts.mean() == pytest.approx(sum(leads))
    assert abs(parts).max() <= 1


@settings(max_examples=10)
@given(histories())
def test_the_figures_agree_with_one_another(case):
    history, _ = case
    trials, costs = trials_of(history), np.arange(1.0, history.n_classes + 1)
    plain, costed = (summarise(trials, c, "ds") for c in (None, costs))
    assert [m.accuracy for m in plain.models.values()] == pytest.approx(history.accuracy)
    rows = np.bincount(history.y, minlength=history.n_classes)
    for comparison, weights in (plain, 1), (costed, costs):
        assert np.sum(comparison.confusion, axis=1).tolist() == rows.tolist()
        assert comparison.referrals[0].cost == pytest.approx(comparison.methods["ds"].cost)
        cvm = comparison.methods["cvm"]
        for score in [*comparison.methods.values(), *comparison.models.values()]:
            missed = rows * [1 - (recall or 0) for recall in score.recall]
            assert score.cost == pytest.approx((missed * weights).sum() / rows.sum())
            assert score.saving == pytest.approx(cvm.cost - score.cost)
            assert score.difference == pytest.approx(score.accuracy - cvm.accuracy)
            assert score.saving_interval[0] <= score.saving <= score.saving_interval[1]
            assert sum(band.share for band in score.calibration) == pytest.approx(1)


def test_leaves_that_saw_the_rows_are_not_used():
    history = skilled()
    telling = replace(history, leaves=np.tile(history.y[:, None], 3))
    plain = summarise(trials_of(history), None, "ds")
    by_leaf = summarise(trials_of(telling, granularity="leaves"), None, "ds")
    assert by_leaf.methods == plain.methods
    assert "by pattern" in by_leaf.warnings[0]


def test_one_moment_cannot_be_compared():
    with pytest.raises(DstuiError, match="too few moments"):
        trials_of(skilled(), np.zeros(200))
