"""The held-out view against its description in docs/methods/selection.md."""

import numpy as np
import pytest
from hypothesis import given, settings
from scipy.stats import binomtest

from dstui import DynamicSelectionClassifier
from dstui.decide.decider import Decider
from dstui.evidence import wilson
from dstui.examples import EXAMPLE_POOL
from dstui.experiments.domains import figure1, figure3
from dstui.selection.held_out_view import HeldOutView
from tests.made import histories


def slow_shares(history, pattern):
    n, classes = len(pattern), range(history.n_classes)

    def right_when_backed_by(k):
        cases = [
            label == truth
            for answers in history.answers
            for row, truth in zip(answers.tolist(), history.y, strict=True)
            for label in classes
            if row.count(label) == k
        ]
        repeats = history.n_repeats
        return (sum(cases) / repeats + 2 * (k + 0.3) / (n + 0.6)) / (len(cases) / repeats + 2)

    prior = np.array([right_when_backed_by(pattern.count(label)) for label in classes])
    members = [
        t for row, t in zip(history.answers[0].tolist(), history.y, strict=True) if row == pattern
    ]
    counts = np.array([members.count(label) for label in classes])
    return (counts + 10 * prior / prior.sum()) / (len(members) + 10)


@settings(max_examples=50)
@given(histories())
def test_held_out_local_accuracy_is_the_shrunk_share_of_the_answer(case):
    history, probabilities = case
    answers = np.concatenate([probabilities.argmax(axis=-1), history.answers[0, :2]])
    for row, local in zip(answers, HeldOutView(history).local_accuracy(answers), strict=True):
        assert local == pytest.approx(slow_shares(history, row.tolist())[row])


@pytest.mark.parametrize(("right", "rows"), [(0, 4), (7, 10), (38, 38)])
def test_wilson_agrees_with_scipy(right, rows):
    expected = binomtest(right, rows).proportion_ci(method="wilson")
    assert wilson(right / rows, rows) == pytest.approx(tuple(expected), abs=1e-6)


def fitted(domain, rows, seed, **options):
    frame = domain(rows, seed)
    return DynamicSelectionClassifier(random_state=seed, **options).fit(
        frame.iloc[:, :-1], frame["class"]
    )


def test_held_out_intervals_cover_the_accuracy_on_new_rows():
    new, covered = figure3(20_000, seed=99), []
    for seed in range(12):
        model = fitted(figure3, 400, seed, learners="quick")
        regions, answers = model._pool.insight.regions("held-out"), model.poll(new)
        for pattern, choice, low, high in zip(
            regions.patterns, regions.choice, *regions.interval, strict=True
        ):
            inside = (answers == model.classes_[pattern]).all(axis=1)
            if inside.sum() >= 200:
                covered.append(
                    low <= (new["class"][inside] == model.classes_[choice]).mean() <= high
                )
    assert len(covered) > 80
    assert np.mean(covered) > 0.85


def test_leaves_beat_patterns_on_figure_3_and_auto_keeps_up():
    new, scores = figure3(3_000, seed=99), {"patterns": [], "leaves": [], "auto": []}
    for seed in range(12):
        model = fitted(figure3, 600, seed, learners=EXAMPLE_POOL, rule="ds", regions="auto")
        for granularity, found in scores.items():
            decision = Decider.of(model._pool.decider.history, granularity).decide(
                model._answer(new, "dw")[1], "ds"
            )
            found.append((model.classes_[decision.classes] == new["class"]).mean())
    means = {granularity: np.mean(found) for granularity, found in scores.items()}
    assert means["leaves"] > means["patterns"] + 0.02
    assert means["auto"] > means["leaves"] - 0.01


def test_with_shuffled_labels_confidence_stays_near_chance():
    frame, new = figure1(400, seed=1), figure1(500, seed=2)
    y = np.random.default_rng(0).permutation(400) % 2
    model = DynamicSelectionClassifier("quick", random_state=0).fit(frame.iloc[:, :-1], y)
    for rule in "dw", "ds", "sam", "cvm":
        assert model.set_params(rule=rule).explain(new)["confidence"].mean() < 0.58
