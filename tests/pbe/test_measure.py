"""The measured advice: a real model decides, on rows that the choice did not see."""

import json
from threading import Event

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_predict

from dstui import BiasSelector, DstuiError
from dstui.cli.main import main
from dstui.errors import Cancelled
from dstui.pbe.knowledge import read_knowledge
from dstui.pbe.measure.model import SHARES_ALONE, RealModel, Validation, drawn, gain
from dstui.pbe.ranker import Ranker
from dstui.pbe.results import Ranking
from dstui.pbe.settings import RankSettings
from dstui.pbe.study import LabelledRows, Study, luck_weights
from dstui.progress import Monitor
from dstui.reports.measured import measured_drop
from dstui.reports.ranking_page import ranking_document, ranking_page
from dstui.reports.subsets import advice, beside_measured
from dstui.stakes import Stakes
from dstui.tables.coding import code
from tests.pbe import slow


def measure(table, y, settings=None, **about_rows):
    ranker = Ranker(table, y, stakes=Stakes(**about_rows))
    return ranker.measure(ranker.rank(settings or RankSettings(gamma=1)))


def numbers(rows, columns, seed=0):
    random = np.random.default_rng(seed)
    return random.normal(size=(rows, columns)), random


def table_of(values):
    return slow.coded(values, nominal=False)


@pytest.mark.parametrize("costs", [None, np.array([1.0, 6.0])])
def test_skill_is_one_less_the_ratio_of_brier_scores(costs):
    values, random = numbers(120, 1)
    y = (values[:, 0] + random.normal(size=120) > 0.8).astype(int)
    study = Study(LabelledRows(table_of(values), y, Stakes(costs)), 0, Monitor())
    seen, asked = np.arange(80), np.arange(80, 120)
    model, blend = RealModel(study, seen), np.array([0.3, 0.7, 0])
    validation = Validation(study, model, [(seen, asked)], 80, Monitor(), quick=False)
    none = [validation.losses((), SHARES_ALONE)]
    skill = gain([validation.losses((0,), blend)], none, none, asked).mean

    def brier(members, weights):
        cost, total = [1, 1] if costs is None else costs, 0
        for row, label in enumerate(y[asked]):
            tilted = [m[row] * cost / (m[row] @ cost) for m in members]
            chances = sum(weight * own for weight, own in zip(weights, tilted, strict=True))
            total += cost[label] * sum((chances[j] - (j == label)) ** 2 for j in range(2))
        return total

    shares = [np.tile(np.bincount(y[seen]) / 80, (40, 1))]
    members = model.answers((0,), seen, asked, False)
    assert skill == pytest.approx(1 - brier(members, blend) / brier(shares, [1]))


def test_examples_are_drawn_in_the_classes_proportions():
    y = np.repeat([0, 1], [950, 50])
    rows = drawn(np.arange(1000), y, 100, np.random.default_rng(0))
    assert (len(set(rows)), y[rows].sum()) == (100, 5)


def test_the_advice_has_the_true_columns_and_is_kept_in_the_ranking():
    values, random = numbers(600, 5)
    y = (values[:, 1] + values[:, 3] + random.normal(size=600) / 2 > 0).astype(int)
    ranking = measure(table_of(values), y, RankSettings(horizon=400))
    document = ranking_document(ranking)
    assert document["advised"] == ("x1", "x3")
    assert [len(entry["attributes"]) for entry in document["by_size"]] == [1, 2, 3, 4, 5]
    assert document["by_size"][-1]["skill"] == document["all_columns"]["skill"]
    low, high = document["by_size"][1]["interval"]
    assert low < 0.697 < high  # the true chances' skill, by simulation
    assert "2 of the 5 columns are enough: x1 and x3. After 400 examples" in advice(ranking)
    assert Ranking.from_dict(ranking.to_dict()) == ranking
    assert measured_drop(ranking.measured) == (
        "Drop x0, x2 and x4. The other 2 do about as well as all."
    )
    assert beside_measured(ranking, brief=True).endswith("A real model agrees.")
    table, said, *rest = ranking_page(ranking, plots=False)
    assert (table.columns[2].title, said) == ("Skill", advice(ranking))
    assert beside_measured(ranking) in rest


def test_the_advice_keeps_a_column_that_only_the_regression_needs():
    random = np.random.default_rng(0)
    level, y = random.integers(8, size=600), np.array([0, 0, 0, 1, 0, 1, 1, 1])
    values = np.column_stack([level, level == 3, random.normal(size=600)]).astype(float)
    measured = measure(table_of(values), y[level]).measured
    alone = measured.by_size[0]
    assert alone.skill > 0.97 > 0.7 > alone.linear_skill
    assert measured.advised.attributes == ("x0", "x1")
    assert measured.advised.linear_skill > 0.8


def test_long_advice_names_the_columns_that_matter_most():
    values, random = numbers(1500, 8)
    y = (values @ [1, 1, 1, 1, 1, 1, 3, 0] + random.normal(size=1500) / 2 > 0).astype(int)
    ranking = measure(table_of(values), y)
    assert advice(ranking).startswith("7 of the 8 columns are enough: x6, ")
    assert measured_drop(ranking.measured).startswith("Drop x7. The other 7 do")
    assert "A real model keeps 7 columns" in beside_measured(ranking)


def test_parity_is_found():
    values = np.random.default_rng(0).integers(2, size=(500, 9))
    ranking = measure(slow.coded(values), values[:, [1, 4, 7]].sum(axis=1) % 2, RankSettings(0.997))
    assert ranking.measured.advised.attributes == ("x1", "x4", "x7")
    assert ranking.measured.advised.skill > 0.9


def test_groups_with_random_labels_get_no_advice():
    values, random = numbers(30, 3)
    groups = np.repeat(np.arange(30), 15)
    table = table_of(values[groups] + random.normal(size=(450, 3)) / 100)
    ranking = measure(table, random.integers(2, size=30)[groups], groups=groups)
    assert ranking_document(ranking)["advised"] == ()
    assert all(chosen.interval[0] < 0 for chosen in ranking.measured.by_size)
    assert "no set of columns clearly helps" in advice(ranking)
    assert measured_drop(ranking.measured).startswith("No set of columns clearly helps")


def test_a_cheap_twin_is_advised_within_the_limits():
    values, random = numbers(400, 4)
    y = (values[:, 0] + random.normal(size=400) / 2 > 0).astype(int)
    values[:, 1] = values[:, 0] + random.normal(size=400) / 50
    values[:, 2] = y
    costs = {"x0": 50, "x1": 2, "x2": 0, "x3": 1}
    settings = RankSettings(horizon=260, forbid=["x2"], require=["x3"], costs=costs, budget=52)
    ranking = measure(table_of(values), y, settings)
    measured = ranking.measured
    assert measured_drop(ranking.measured).endswith("the cost falls from 53 to 3.")
    assert (measured.advised.attributes, measured.advised.cost) == (("x1", "x3"), 3)
    assert measured.all_columns.attributes == ("x0", "x1", "x3")
    for chosen in *measured.by_size, *measured.by_cost:
        assert "x3" in chosen.attributes
        assert chosen.cost <= 52


@pytest.mark.parametrize("in_time", [False, True])
def test_planted_luck_is_found_however_good_the_folds_choices_are(in_time):
    table, y = slow.graded(120)
    stakes = Stakes(times=np.arange(120.0)) if in_time else Stakes(groups=np.arange(120) // 17)
    study = Study(LabelledRows(table, y, stakes), 0, Monitor())
    folds, choices = study.folds(Monitor()), [(1,), (2,), (3,)]

    def score(columns, fold):
        chooser = folds[choices.index(columns)].seen
        luck = 0.04 * np.isin(folds[fold].held_out, chooser).all()
        return {(1,): 0.1, (2,): 0.9, (3,): 0.3}[columns] + luck

    weighings = luck_weights(study, folds, choices)
    scores = [sum(w * score(c, i) for c, w in own.items()) for i, own in enumerate(weighings)]
    assert np.average(scores, weights=[len(f.held_out) for f in folds]) == pytest.approx(0.04)


def test_the_skill_beside_priced_columns_is_that_of_those_columns():
    """The columns are about equally good buys, so each fold buys them in an order of its own."""
    values, random = numbers(900, 4)
    y = (values @ [1.6, 1.1, 0.8, 0.6] + random.normal(size=900) > 0).astype(int)
    costs = {"x0": 26, "x1": 12, "x2": 6.4, "x3": 3.6}
    measured = measure(table_of(values), y, RankSettings(costs=costs)).measured
    assert len(measured.by_cost) == 4
    for chosen in *measured.by_cost, *measured.by_size:
        own = values[:, [int(name[1]) for name in chosen.attributes]]
        chances = cross_val_predict(LogisticRegression(), own, y, method="predict_proba")[:, 1]
        assert chosen.skill == pytest.approx(1 - np.mean((chances - y) ** 2) / y.var(), abs=0.04)


def test_the_skill_beside_the_luckiest_columns_of_noise_is_none():
    shown = []
    for seed in range(2):
        values, random = numbers(150, 40, seed)
        settings = RankSettings(
            horizon=100, costs=dict.fromkeys(table_of(values).schema.names, 1), budget=2
        )
        measured = measure(table_of(values), random.integers(2, size=150), settings).measured
        assert not measured.has_skill
        shown += [chosen.skill for chosen in measured.by_size]
    assert np.mean(shown) < 0.02


def test_a_single_fold_names_the_columns_that_it_chose():
    values, random = numbers(400, 2)
    times = np.repeat([0.0, 1.0], 200)
    y = (np.where(times == 0, values[:, 0] + random.normal(size=400), values[:, 1]) > 0).astype(int)
    ranking = measure(table_of(values), y, times=times)
    first = ranking.measured.by_size[0]
    assert (first.attributes, first.skill < 0) == (("x0",), True)


def test_with_times_a_column_that_only_remembers_the_period_has_no_skill():
    times = np.arange(400.0)
    frame, y = pd.DataFrame({"clock": times}), (times // 25 % 2).astype(int)
    assert BiasSelector(gamma=1, measure=True).fit(frame, y).by_size_["skill"][0] > 0.6
    with pytest.warns(UserWarning, match="No subset is worth more"):
        in_time = BiasSelector(gamma=1, measure=True).fit(frame, y, times=times)
    assert in_time.by_size_["skill"][0] < 0.02
    assert in_time.ranking_.no_gain


def test_a_date_and_a_text_each_count_as_one_column_with_their_features():
    random = np.random.default_rng(0)
    dates = pd.Timestamp("2020-01-01") + pd.to_timedelta(random.integers(900, size=240), "D")
    frame = pd.DataFrame({"when": dates, "noise": random.normal(size=240)})
    ranking = measure(code(frame), np.asarray(dates.day_of_week > 4, dtype=int), RankSettings())
    assert ranking.leaders[0].attributes == ranking.measured.advised.attributes == ("when",)
    assert ranking.measured.advised.skill > 0.9
    y = random.integers(2, size=90)
    notes = [f"case {i:03} was seen, and it is {('good', 'poor')[j]}" for i, j in enumerate(y)]
    table = code(pd.DataFrame({"note": notes}))
    assert table.schema.kinds == ("text",)
    ranking = measure(table, y, RankSettings(horizon=60))
    assert ranking.leaders[0].replay > 0.85
    assert ranking.measured.advised.skill > 0.8


def test_many_classes_are_measured_too():
    values = np.column_stack([np.arange(240) % 12, np.arange(240) % 7])
    assert measure(slow.coded(values), values[:, 0], RankSettings()).measured.advised.skill > 0.9


def test_measuring_can_be_cancelled_and_needs_rows_to_hold_out():
    table, y = slow.graded(60)
    ranker, stop = Ranker(table, y), Event()
    with pytest.raises(Cancelled):
        ranker.measure(ranker.rank(RankSettings()), Monitor(lambda _: stop.set(), stop))
    with pytest.raises(DstuiError, match="one group"):
        measure(table, y, groups=np.zeros(60, dtype=int))


def test_the_command_measures_and_writes_knowledge(here, capsys):
    assert main(["rank", "iris", "--measure", "--write-knowledge", "k.toml", "--json"]) == 0
    found = json.loads(capsys.readouterr().out)
    assert found["advised"] in [entry["attributes"] for entry in found["by_size"]]
    assert found["examples"] == 133  # all that can be spared from 150 rows
    assert read_knowledge("k.toml").complete
    assert main(["rank", "--knowledge", "k.toml", "--measure"]) != 0
    assert "--measure needs rows" in capsys.readouterr().err
