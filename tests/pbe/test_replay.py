from collections import Counter

import numpy as np
import pytest

from dstui.pbe import replay as replay_module
from dstui.pbe.ranker import Ranker
from dstui.pbe.replay import Replay
from dstui.pbe.settings import RankSettings
from dstui.pbe.study import LabelledRows, Study
from dstui.pbe.value import Preference
from dstui.progress import Monitor
from dstui.stakes import Stakes
from tests.pbe import slow


def first_fold(table, y, groups=None):
    return Study(LabelledRows(table, y, Stakes(groups=groups)), 0, Monitor()).folds(Monitor())[0]


def slow_credit(fold, columns, taught):
    keys, y = [tuple(row) for row in fold.binned.codes[list(columns)].T], fold.binned.y
    overall, counts = Counter(y[taught]), Counter((keys[i], y[i]) for i in taught)
    credit = []
    for row in fold.held_out:
        votes = [(counts[keys[row], j], overall[j]) for j in range(fold.binned.classes)]
        credit.append((votes[y[row]] == max(votes)) / votes.count(max(votes)))
    return credit


@pytest.mark.parametrize("columns", [(), (0,), (0, 1, 2, 3)])
def test_replay_after_every_training_row_matches_a_slow_learner(columns, monkeypatch):
    monkeypatch.setattr(replay_module, "BATCH", 100)
    fold = first_fold(*slow.graded(150))
    replay = Replay(fold, Preference(predict_at=1000), np.random.default_rng(0))
    assert replay.credit(columns).by_row == pytest.approx(slow_credit(fold, columns, fold.seen))


def test_discounted_replay_matches_a_slow_learner():
    fold, random = first_fold(*slow.graded(150)), np.random.default_rng(0)
    accuracy = [
        np.mean([slow_credit(fold, (0,), random.permutation(fold.seen)[:t]) for _ in range(25)])
        for t in range(40)
    ]
    credit = Replay(fold, Preference(0.85), random).credit((0,))
    expected = np.average(accuracy, weights=0.85 ** np.arange(40))
    assert credit.by_row.mean() == pytest.approx(expected, abs=0.025)
    assert credit.by_draw.mean() == pytest.approx(credit.by_row.sum())


def test_on_noise_the_value_flatters_but_the_replay_does_not():
    verdicts, claimed, replayed = [], [], []
    for seed in range(20):
        random = np.random.default_rng(seed)
        table = slow.coded(random.normal(size=(200, 10)), nominal=False)
        ranking = Ranker(table, random.integers(2, size=200)).rank(RankSettings())
        none = next(subset for subset in ranking.subsets if subset.role == "none")
        verdicts.append(ranking.no_gain)
        claimed.append(ranking.leaders[0].value - none.value)
        replayed.append(ranking.leaders[0].replay - none.replay)
    assert sum(verdicts) >= 18
    assert np.mean(claimed) > 0.03
    assert np.mean(replayed) < 0.01


def test_a_column_that_names_the_group_helps_only_without_groups():
    random = np.random.default_rng(0)
    groups = np.repeat(np.arange(30), 10)
    table, y = slow.coded(groups[:, None]), random.integers(2, size=30)[groups]
    fold = first_fold(table, y, groups)
    assert set(groups[fold.seen]).isdisjoint(groups[fold.held_out])
    assert Ranker(table, y, stakes=Stakes(groups=groups)).rank(RankSettings()).no_gain
    assert not Ranker(table, y).rank(RankSettings()).no_gain


def test_one_group_leaves_no_replay():
    table, y = slow.graded()
    ranker = Ranker(table, y, stakes=Stakes(groups=np.zeros(len(y), dtype=int)))
    ranking = ranker.rank(RankSettings(c="auto"))
    assert {subset.replay for subset in ranking.subsets} == {None}
    assert "one group" in ranking.warnings[0]
    assert len(ranker.learning_curves(["x0"], RankSettings())) == 2


def test_twins_are_too_close_and_a_clear_leader_is_not():
    table, y = slow.graded()
    settings = RankSettings(gamma=0.9, top=1)
    assert Ranker(slow.coded(table.values[:, [0, 0, 3]]), y).rank(settings).too_close
    assert not Ranker(table.columns([0, 2, 3]), y).rank(settings).too_close


def test_only_held_out_rows_make_a_subset_relevant():
    random = np.random.default_rng(0)
    values = random.normal(size=(400, 12))
    table, noise = slow.coded(values, nominal=False), random.integers(2, size=400)
    assert not any(s.relevant for s in Ranker(table, noise).rank(RankSettings()).subsets)
    y = (values[:, 0] + random.normal(size=400) > 0).astype(int)
    subsets = Ranker(table, y).rank(RankSettings(evaluate=["x1"])).subsets
    relevant = {subset.attributes: subset.relevant for subset in subsets}
    assert (relevant["x0",], relevant["x1",]) == (True, False)


def test_a_column_of_noise_that_only_flatters_is_left_out_of_the_pick():
    picks, leaders = [], []
    for seed in range(4):
        random = np.random.default_rng(seed)
        values = random.normal(size=(150, 150))
        y = (values[:, 0] + random.normal(size=150) > 0).astype(int)
        ranker = Ranker(slow.coded(values, nominal=False), y)
        ranking = ranker.rank(RankSettings(gamma=0.995), depth="beam")
        picks.append(ranking.pick.attributes)
        leaders.append(ranking.leaders[0].attributes)
    assert picks == [("x0",)] * 4 != leaders


def test_the_ranking_can_be_shown_before_its_replay():
    early = []
    ranker = Ranker(*slow.graded())
    ranking = ranker.rank(RankSettings(), before_replay=early.append)
    assert ranker.rank(RankSettings(), depth="first") == early[0]
    assert ranker.rank(RankSettings(), depth="known", before_replay=early.append).is_replayed
    assert not early.pop().is_replayed
    assert early[0].leaders[0].attributes == ranking.leaders[0].attributes
    assert {(s.replay, s.relevant) for s in early[0].subsets} == {(None, False)}
