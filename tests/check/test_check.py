"""dstui check, on a table whose truth is known."""

import json

import numpy as np
import pandas as pd
import pytest

from dstui import build_run, open_run, read_table
from dstui.check.batch import read_batch
from dstui.check.checking import check
from dstui.cli.main import main
from dstui.reports.check_page import verdict
from dstui.runs.predictions.files import NewAnswers
from dstui.tables.formats.typed import grid_of_frame

pytestmark = pytest.mark.usefixtures("here")


def customers(rows, seed):
    """The charge and the plan decide the class, except in the north, where it is a toss-up."""
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(
        {
            "charge": rng.uniform(20, 120, rows).round(2),
            "plan": rng.choice(["month", "year"], rows),
            "area": rng.choice(["north", "south", "east", "west"], rows),
            "noise": rng.normal(0, 1, rows).round(2),
        }
    )
    odds = (frame["charge"] - 70) / 8 + np.where(frame["plan"] == "month", 2.5, -2.5)
    odds = odds.where(frame["area"] != "north", 0)
    return frame.assign(left=np.where(rng.logistic(size=rows) < odds, "yes", "no"))


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    path = tmp_path_factory.mktemp("check") / "customers.dstui"
    build_run(customers(1500, 0), learners="quick", n_repeats=1).save(path)
    return str(path)


@pytest.fixture(scope="module")
def run(saved):
    return open_run(saved)


def checked(run, frame, rule=None):
    return check(
        run, read_batch(grid_of_frame(frame), run.dataset, NewAnswers(run.predictor().intake)), rule
    )


def unlabelled(rows=400, seed=1):
    return customers(rows, seed).drop(columns="left")


def test_rows_like_the_runs_seldom_raise_an_alarm(run):
    sizes = [1, 2, 7, 20, 60, 200] * 2
    assert sum(not checked(run, customers(n, seed + 1)).ok for seed, n in enumerate(sizes)) <= 1


def test_the_forecast_comes_true(run):
    new = customers(3000, 1)
    found = checked(run, new)
    assert found.ok, verdict(found)
    assert found.outcome.own.accuracy == (run.classifier.predict(new) == new["left"]).mean()
    assert found.forecast.interval[0] < found.outcome.own.accuracy < found.forecast.interval[1]
    assert np.ptp(found.forecast.interval) < 0.06
    assert found.patterns.moved < 0.1


@pytest.mark.parametrize(
    ("column", "change", "words"),
    [
        ("charge", lambda c: c * 100, "100 times larger"),
        ("charge", lambda c: c / 100, "100 times smaller"),
        ("charge", lambda c: c * np.nan, "is empty"),
        ("charge", lambda c: c.mask(c.index % 2 == 0), "is empty in 50% of the rows (0% before)"),
        ("charge", lambda c: c + 60, "is over 120"),
        ("charge", lambda c: "band " + (c // 50).astype(int).astype(str), "cannot be read"),
        ("plan", lambda c: c + "ly", "has new values ('"),
        ("plan", lambda c: c.mask(c != ""), "is empty"),
    ],
)
def test_a_broken_column_is_named_alone_and_the_forecast_is_withheld(run, column, change, words):
    new = unlabelled()
    found = checked(run, new.assign(**{column: change(new[column])}))
    [changed] = found.columns
    assert (changed.name, found.ok, found.forecast) == (column, False, None)
    assert words in changed.reason
    assert f"'{column}'" in verdict(found)


def test_one_broken_column_does_not_hide_another(run):
    new = unlabelled()
    found = checked(run, new.assign(charge=new["charge"] * 100, plan="new"))
    assert [column.name for column in found.columns] == ["charge", "plan"]


def test_a_change_that_is_only_significant_does_not_count(run):
    new = unlabelled(5000)
    found = checked(run, new.assign(noise=new["noise"] + 0.4))
    assert (found.ok, found.harmless) == (True, ["noise"])


def test_other_customers_matter_but_can_still_be_forecast(run):
    new = customers(3000, 1).query("plan == 'month' or index < 1200")
    found = checked(run, new)
    assert [column.name for column in found.columns] == ["plan"]
    assert found.forecast.accuracy == pytest.approx(found.outcome.own.accuracy, abs=0.04)


def test_only_labels_show_that_the_classes_have_changed(run):
    new = customers(1000, 1)
    new.loc[new["area"] == "south", "left"] = "no"
    assert checked(run, new.drop(columns="left")).ok
    found = checked(run, new)
    assert (found.ok, found.columns) == (False, [])
    assert "wrong too often" in verdict(found)


def test_a_weak_segment_holds_until_it_is_no_longer_weak(run):
    def holds(frame):
        return next(s for s in checked(run, frame).outcome.segments if s.kind == "weak").holds

    new = customers(1500, 1)
    assert holds(new) == "yes"
    assert holds(new.head(6)) == "unclear"
    assert holds(new.assign(left=run.classifier.poll(new)[:, run.insight.best])) == "no"


def test_labels_may_be_partly_filled_in_respelled_or_new(run):
    new = customers(300, 1)
    some = checked(run, new.assign(left=new["left"].str.upper().mask(new.index >= 100)))
    assert some.outcome.rows == 100
    assert some.outcome.own == checked(run, new.head(100)).outcome.own
    found = checked(run, new.assign(left=new["left"].mask(new.index >= 270, "moved")))
    assert [column.name for column in found.columns] == ["left"]
    assert "'moved' on line 271" in found.columns[0].reason


def test_a_few_groups_prove_no_change():
    def visits(people, seed):
        frame = customers(people, seed).assign(who=lambda f: f.index.map("p{}".format))
        return frame.loc[frame.index.repeat(20)]

    run = build_run(visits(60, 0), target="left", group="who", learners="quick", n_repeats=1)
    for seed in 1, 2, 3:
        assert checked(run, visits(6, seed)).ok
        assert checked(run, visits(6, seed).drop(columns="who")).ok


def test_the_command_ends_with_a_verdict_and_an_exit_code(saved, tmp_path, capsys):
    def command(frame, *flags):
        frame.to_csv(tmp_path / "new.csv", index=False)
        return main(["check", saved, str(tmp_path / "new.csv"), *flags]), capsys.readouterr()

    new = customers(300, 1)
    code, printed = command(new.drop(columns="left"), "--json")
    found = json.loads(printed.out)
    assert (code, found["ok"], found["rows"], found["columns"]) == (0, True, 300, [])
    assert found["interval"][0] < found["expected_accuracy"] < found["interval"][1]
    assert found["accuracy"] is None
    code, printed = command(new.drop(columns="charge"), "--json", "--model", "logistic")
    found = json.loads(printed.out)
    assert (code, found["ok"], found["expected_accuracy"]) == (1, False, None)
    assert found["columns"] == [{"name": "charge", "reason": "is missing from the table"}]
    assert found["accuracy"] == found["models"][-1]["accuracy"]
    code, printed = command(new.assign(charge=new["charge"] * 100))
    assert code == 1
    assert printed.out.split("\n\n")[-1].strip().startswith("Not OK. 'charge' is about 100 times")
    code, printed = command(new[["noise", "left"]])
    assert code == 2
    assert "lacks 3 columns" in printed.err


def test_with_costs_the_cost_is_forecast_and_measured():
    run = build_run(customers(600, 0), learners="quick", n_repeats=1, miss_costs={"yes": 5})
    new = customers(2000, 1)
    found, wrong = checked(run, new), run.classifier.predict(new) != new["left"]
    assert found.outcome.own.cost == pytest.approx(
        (wrong * new["left"].map({"yes": 5, "no": 1})).mean()
    )
    assert found.forecast.cost == pytest.approx(found.outcome.own.cost, rel=0.25)


def test_a_run_of_own_models_is_checked_too():
    def scored(rows, seed):
        frame = customers(rows, seed)
        return frame.assign(ours=(1 / (1 + np.exp((70 - frame["charge"]) / 20))).round(3))

    run = build_run(scored(1000, 0), predictions="ours", positive="yes")
    new = scored(400, 1).drop(columns="left")
    assert checked(run, new).ok
    for column, values, words in [
        ("charge", np.nan, "is empty"),
        ("ours", new["ours"] / 100, "in 100% of the rows"),
        ("ours", 7, "outside 0 to 1"),
        ("ours", np.nan, "gives no answer in 100%"),
        ("ours", 1 - new["ours"], "contradicts the inputs"),
        ("ours", new["ours"].to_numpy()[::-1], "as if it were for other rows"),
    ]:
        found = checked(run, new.assign(**{column: values}))
        assert ([changed.name for changed in found.columns], found.forecast) == ([column], None)
        assert words in verdict(found)


def test_later_dates_are_expected_but_a_text_in_another_language_is_not():
    def messages(rows, start):
        rng = np.random.default_rng(rows)
        spam = rng.random(rows) < 0.4
        words = np.array([["see", "you", "soon", "home"], ["win", "cash", "now", "you"]])
        text = [" ".join(rng.choice(words[int(kind)], 6)) for kind in spam]
        return pd.DataFrame({"sent": pd.date_range(start, periods=rows), "text": text, "y": spam})

    messages(300, "2020").to_csv("old.csv", index=False)
    table = read_table("old.csv", date="sent", text="text")
    run, new = build_run(table, learners="quick", n_repeats=1), messages(100, "2021")
    assert checked(run, new).ok
    [changed] = checked(run, new.assign(text=new["text"].str[::-1]).drop(columns="y")).columns
    assert (changed.name, changed.reason[:24]) == ("text", "has mostly unknown words")


@pytest.mark.filterwarnings("error")
def test_scoring_warns_of_gross_changes_by_itself(run, saved, capsys):
    new = unlabelled()
    run.classifier.predict(new.head(1))
    with pytest.warns(UserWarning, match="'charge' is about 100 times larger"):
        run.classifier.predict_proba(new.assign(charge=new["charge"] * 100))
    new.assign(plan="").to_csv("new.csv", index=False)
    assert main(["predict", saved, "new.csv"]) == 0
    assert "Column 'plan' is empty, so the answers" in capsys.readouterr().err
