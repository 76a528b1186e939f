import numpy as np
import pytest
from hypothesis import given, settings

from dstui import DynamicSelectionClassifier, read_table
from dstui.insight.broad import BroadRegions
from dstui.insight.pattern_tree import ANY_DISSENT, Leaf, Question, region_name
from dstui.selection.held_out_view import HeldOutView
from tests.made import audited, columns_of_noise, histories


@settings(max_examples=40)
@given(histories())
def test_broad_regions_partition_the_rows_and_take_any_new_one(case):
    history, probabilities = case
    broad = BroadRegions(history, HeldOutView(history))
    assert sorted(np.concatenate([r.rows for r in broad.regions])) == list(range(len(history.y)))
    for number, region in enumerate(broad.regions):
        assert (broad.of_row[region.rows] == number).all()
        answers = history.answers[0, region.rows]
        assert ((answers != answers[:, :1]).any(axis=1) == region.disputed).all()
    assert set(broad.locate(probabilities.argmax(axis=-1))) <= set(range(len(broad)))


def test_each_model_has_its_own_shrunk_accuracy():
    insight = audited(columns_of_noise(3_000, 0), [0.1, 0.15, 0.2, 0.25, 0.3, 0.4], 0)
    history, view = insight.history, insight.decider.held_out
    disputed = [region for region in insight.broad.regions if region.disputed]
    assert 4 <= len(disputed) <= 12
    assert len(set(insight.region_names)) == len(insight.broad)
    for region in disputed:
        answers = history.answers[0, region.rows]
        right = (answers == history.y[region.rows, None]).sum(axis=0)
        prior, pull = view.prior_accuracy(answers).mean(axis=0), region.standing.prior_rows
        expected = (right + pull * prior) / (len(answers) + pull)
        assert len(answers) >= 20
        assert region.standing.accuracy == pytest.approx(expected, abs=1e-6)


def test_regions_are_pulled_to_the_prior_only_as_far_as_it_explains_them():
    frame = columns_of_noise(2_000, 0)
    alike, apart = (audited(frame, rates, 0) for rates in ([0.2] * 3, [0.01, 0.35, 0.35]))
    assert alike.broad[-1].standing.prior_rows == 40
    assert apart.broad[-1].standing.prior_rows == 4
    lone = next(n for n, name in enumerate(apart.region_patterns) if "only m0 dissents" in name)
    assert apart.broad[lone].standing.accuracy[0] > 0.9


MODELS = ["tree", "k-NN", "SVM", "LDA", "forest", "net", "Bayes"]


@pytest.mark.parametrize(
    ("path", "name"),
    [
        ([], "some dissent"),
        ([("class", 1, True), ("count", 3, True)], "most say Yes, but 3 or more dissent"),
        ([("class", 1, False), ("model", 1, True)], "most say No, but k-NN dissents"),
        ([("model", 1, True), ("count", 2, False)], "only k-NN dissents"),
        ([("model", 0, False), ("count", 3, False)], "1 or 2 dissent (not tree)"),
        (
            [("count", 2, True), ("model", 0, True), ("model", 2, False)],
            "2 or more dissent (including tree, not SVM)",
        ),
        (
            [("model", 0, True), ("model", 2, False), ("model", 3, False)],
            "tree dissents, unlike SVM and LDA",
        ),
    ],
)
def test_names(path, name):
    leaf = Leaf(((ANY_DISSENT, True), *((Question(a, value), yes) for a, value, yes in path)))
    assert region_name(leaf, ["No", "Yes"], MODELS) == name


def test_with_two_models_a_name_says_what_each_said():
    insight = audited(columns_of_noise(900, 0), [0.3, 0.1], 0, rate=0.2)
    for name, region in zip(insight.region_names, insight.broad.regions, strict=True):
        said = {"no": 0, "yes": 1}.get(name.split(",")[0].split()[-1])
        assert said is None or (insight.history.answers[0, region.rows, 1] == said).all()
    assert {"both say no", "m1 says yes, but m0 does not"} <= set(insight.region_names)


def test_the_estimators_frames():
    table = read_table("voting")
    model = DynamicSelectionClassifier("quick", random_state=0).fit(table.X, table.y)
    broad, exact = model.broad_regions(), model.exact_regions("paper")
    assert list(broad) == ["description", "rows", "disputed", "best", "local_accuracy", "intervals"]
    assert broad["rows"].sum() == exact["rows"].sum() == len(table.X)
    segments = model.segments(["crime = yes"])
    assert list(segments)[:6] == ["kind", "model", "where", "rows", "local_accuracy", "intervals"]
    assert segments["rows"].iloc[-1] == (table.X["crime"] == "yes").sum()
    new = table.X.iloc[::-7]
    located, agreed = model.locate(new), (model.poll(new) == "democrat").all(axis=1)
    assert located.index.equals(new.index)
    assert ((located["broad_region"] == 0) == agreed).all()
