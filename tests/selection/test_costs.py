"""Costs of mistakes change the decisions, and no probability."""

import numpy as np
import pytest
from hypothesis import given, settings
from sklearn import metrics

from dstui import DstuiError, DynamicSelectionClassifier
from dstui.decide.decider import Decider
from dstui.miss_costs import class_costs, typed_costs
from dstui.selection.measures import measure
from dstui.selection.paper_view import PaperView
from dstui.selection.regions import find_regions
from tests.made import histories


def illness(rows, seed):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(rows, 3))
    return X, np.where(rng.logistic(size=rows) < 1.6 * X[:, 0] - 4, "ill", "well")


@pytest.fixture(scope="module")
def pair():
    X, y = illness(1_500, 0)
    options = {"learners": "quick", "n_repeats": 1, "sam_member": True, "random_state": 0}
    return [
        DynamicSelectionClassifier(miss_costs=costs, **options).fit(X, y)
        for costs in (None, {"ill": 15})
    ]


def test_dw_keeps_its_probabilities_and_picks_the_least_expected_cost(pair):
    (plain, costed), (new, truth) = pair, illness(3_000, 1)
    chances = costed.predict_proba(new)
    assert (chances == plain.predict_proba(new)).all()
    assert ((costed.predict(new) == "ill") == (15 * chances[:, 0] > chances[:, 1])).all()
    assert chances[:, 0].mean() == pytest.approx((truth == "ill").mean(), abs=0.015)


def test_every_rule_and_model_follows_the_costs(pair):
    (plain, costed), (new, truth) = pair, illness(3_000, 1)
    caught = [(m.predict_by_rule(new)[truth == "ill"] == "ill").mean() for m in pair]
    assert (caught[0] < 0.35).all()
    assert (caught[1] > 0.55).all()
    logistic = plain.learner_names_.index("logistic")
    assert (costed.poll(new)[truth == "ill", logistic] == "ill").mean() > 0.6


@settings(max_examples=20)
@given(histories())
def test_under_costs_the_regions_weigh_each_row_by_its_class(case):
    history, _ = case
    costs = np.arange(1.0, history.n_classes + 1) ** 2
    rules = Decider.of(history, "patterns").under(costs)
    right = (rules.history.answers == history.y[:, None]).mean(axis=0)
    assert rules.history.weighted_accuracy == pytest.approx(
        np.average(right, axis=0, weights=costs[history.y])
    )
    regions = find_regions(rules.history, PaperView.of(rules.history, "patterns"))
    for region in range(len(regions)):
        rows = regions.rows_of(region)
        expected = np.average(right[rows], axis=0, weights=costs[history.y[rows]])
        assert regions.local_accuracy[region] == pytest.approx(expected)
    assert rules.under(None).history is history


@pytest.mark.parametrize("n_classes", [2, 4])
def test_measures_agree_with_scikit_learn(n_classes):
    rng = np.random.default_rng(0)
    y, chances = rng.integers(n_classes, size=200), rng.dirichlet(np.ones(n_classes), 20)
    chances = chances[rng.integers(20, size=200)]  # with ties
    answers, costs = chances.argmax(axis=1), np.arange(1.0, n_classes + 1)
    found = measure(y, answers, chances, costs)
    scores = chances[:, 1] if n_classes == 2 else chances
    assert found.auc == pytest.approx(metrics.roc_auc_score(y, scores, multi_class="ovr"))
    assert found.log_loss == pytest.approx(metrics.log_loss(y, chances))
    assert found.balanced_accuracy == pytest.approx(metrics.balanced_accuracy_score(y, answers))
    assert found.recall == pytest.approx(metrics.recall_score(y, answers, average=None))
    assert found.precision == pytest.approx(metrics.precision_score(y, answers, average=None))
    assert found.cost == pytest.approx((costs[y] * (answers != y)).mean())


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        (["Balanced"], [1, 3]),
        (["YES = 2.5"], [1, 2.5]),
        (["<=50K=4"], [4, 1]),
        (["yes=1"], None),
        ([], None),
    ],
)
def test_costs_as_users_type_them(words, expected):
    costs = class_costs(typed_costs(words), ["<=50K", "yes"], np.array([0, 0, 0, 1]))
    assert (None if costs is None else costs.tolist()) == expected


@pytest.mark.parametrize(
    "word", ["maybe=2", "yes=0", "yes=-1", "yes=lots", "yes=nan", "yes=inf", "yes", "yes=", "10"]
)
def test_a_bad_cost_lists_the_classes(word):
    with pytest.raises(DstuiError, match="The classes are 'no' and 'yes'"):
        class_costs(typed_costs([word]), ["no", "yes"], np.array([0, 1]))
