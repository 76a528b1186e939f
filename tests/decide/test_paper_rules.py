"""DS, SAM and CVM against Merz's Figure 2 and Section 6, written out the slow way."""

import numpy as np
import pytest
from hypothesis import given, settings

from dstui.decide.decider import Decider
from dstui.decide.policy import Poll
from dstui.selection.held_out_view import HeldOutView
from dstui.selection.history import History
from dstui.selection.paper_view import PaperView
from dstui.selection.regions import find_regions
from tests.made import histories


def slow_performance(history):
    m, n = history.responses.shape
    return [
        [sum(answers[i][j] == history.y[i] for answers in history.answers) for j in range(n)]
        for i in range(m)
    ]


def slow_vote(answers, voters, P):
    def standing(label):
        backers = [j for j in voters if answers[j] == label]
        return len(backers), sum(row[j] for row in P for j in backers), -label

    return max((answers[j] for j in voters), key=standing)


def slow_closest(R, pattern):
    matches = [sum(a == b for a, b in zip(row, pattern, strict=True)) for row in R]
    return [i for i, count in enumerate(matches) if count == max(matches)]


def slow_best(P, rows):
    correct = [sum(P[i][j] for i in rows) for j in range(len(P[0]))]
    return [j for j, count in enumerate(correct) if count == max(correct)]


@settings(max_examples=150)
@given(histories())
def test_the_three_rules_match_the_paper(case):
    history, probabilities = case
    answers, P = probabilities.argmax(axis=-1), slow_performance(history)
    assert history.performance.tolist() == P
    rules, poll = Decider.of(history, "patterns"), Poll(answers, probabilities, answers, answers)
    found = {rule: rules.decide(poll, rule).classes for rule in ("ds", "sam", "cvm")}
    ds = rules.decide(poll, "ds")
    for i, row in enumerate(answers):
        region = slow_closest(history.responses, row)
        assert found["ds"][i] == slow_vote(row, slow_best(P, region), P)
        assert found["sam"][i] == slow_vote(row, range(len(row)), P)
        assert found["cvm"][i] == slow_vote(row, slow_best(P, range(len(P))), P)
        assert ds.support[i] == len(region)
        assert ds.exact[i] == (row.tolist() in history.responses.tolist())
        one = Poll(answers[[i]], probabilities[[i]], answers[[i]], answers[[i]])
        assert rules.policy("ds").supporting_rows(history, one).tolist() == region


@given(histories())
def test_leaf_regions_match_by_leaf_and_vote_by_label(case):
    history, probabilities = case
    answers, P = probabilities.argmax(axis=-1), slow_performance(history)
    leaves = answers * 2 + np.arange(8)[:, None] % 2
    poll = Poll(answers, probabilities, leaves, answers)
    found = {
        g: Decider.of(history, g).decide(poll, "ds").classes for g in ("patterns", "leaves", "auto")
    }
    for i, row in enumerate(answers):
        region = slow_closest(history.leaves, leaves[i])
        assert found["leaves"][i] == slow_vote(row, slow_best(P, region), P)
        assert found["auto"][i] in (found["leaves"][i], found["patterns"][i])


@given(histories())
def test_the_paper_view_is_the_mean_of_p_over_each_pattern(case):
    history, _ = case
    regions, P = find_regions(history, PaperView.of(history, "patterns")), slow_performance(history)
    for region, pattern in enumerate(regions.patterns):
        rows = slow_closest(history.responses, pattern)
        assert regions.rows_of(region).tolist() == rows
        expected = np.mean([P[i] for i in rows], axis=0) / history.n_repeats
        assert regions.local_accuracy[region] == pytest.approx(expected)
        assert regions.choice[region] == slow_vote(pattern, slow_best(P, rows), P)


@given(histories())
@pytest.mark.parametrize("view", ["held-out", "paper"])
@pytest.mark.parametrize("granularity", ["patterns", "leaves", "auto"])
def test_regions_partition_the_rows_and_intervals_hold_their_estimates(view, granularity, case):
    regions = find_regions(
        case[0], PaperView.of(case[0], granularity) if view == "paper" else HeldOutView(case[0])
    )
    assert np.bincount(regions.of_row).tolist() == sorted(regions.sizes, reverse=True)
    low, high = regions.interval
    assert ((low >= 0) & (low <= regions.accuracy) & (regions.accuracy <= high) & (high <= 1)).all()


@given(histories())
def test_sam_as_a_member_is_scored_by_its_held_out_votes(case):
    history, _ = case
    joined, P = history.with_sam(), slow_performance(history)
    everyone = range(len(history.names))
    for i, label in enumerate(history.y):
        others = P[:i] + P[i + 1 :]
        votes = [slow_vote(answers[i], everyone, others) for answers in history.answers]
        assert joined.performance[i, -1] == votes.count(label)
        assert joined.responses[i, -1] == slow_vote(history.responses[i], everyone, P)


def test_ds_follows_the_lone_model_that_has_been_right():
    pattern = [0, 1, 1]
    answers = np.array([[pattern] * 3 + [[0, 1, 0]] * 5])
    y = np.array([0] * 3 + [1] * 5)
    history = History(("v", "h", "d"), y, answers, np.eye(2)[answers], answers[0], answers[0])
    poll = Poll(np.array([pattern]), np.eye(2)[[pattern]], *[np.array([pattern])] * 2)
    decided = [
        Decider.of(history, "patterns").decide(poll, r).classes[0] for r in ("ds", "sam", "cvm")
    ]
    assert decided == [0, 1, 1]
