"""Every way of deciding goes through all that can be done with one."""

import json
import subprocess
import sys
import warnings
import zipfile
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dstui import DstuiError, build_run, open_run
from dstui.cli.main import main
from dstui.progress import Monitor
from dstui.runs.listing import own_listing

POOL = "".join(f'[[learner]]\nkind = "{kind}"\n' for kind in ("logistic", "gini_tree", "boosting"))
PRICES = {"vendor": 1, "scan": 5}


def patients(n, seed, ill=0.3):
    rng = np.random.default_rng(seed)
    y = rng.random(n) < ill
    odds = 1.5 * (2 * y - 1) + rng.normal(0, 1.7, n) + np.log(0.3 / 0.7)
    return pd.DataFrame(
        {
            "age": (50 + 8 * y + rng.normal(0, 10, n)).round(3),
            "ward": np.where(rng.random(n) < 0.3 + 0.3 * y, "north", "south"),
            "scan": (3 * y + rng.normal(size=n)).round(4),
            "vendor": (1 / (1 + np.exp(-odds))).round(4),
            "state": np.where(y, "ill", "well"),
        }
    )


OLD, NEW = patients(1_500, 0), patients(1_000, 1)


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    (pool := tmp_path_factory.mktemp("pool") / "pool.toml").write_text(POOL)
    options = {"predictions": "vendor", "positive": "ill", "learners": pool, "n_repeats": 1}
    plain = build_run(OLD, **options).compared()
    named = {name: plain.answering_by(name) for name in ("dw", "ds", "sam", "cvm", "logistic")}
    return named | {"route": build_run(OLD, costs=PRICES, **options).compared()}


def printed(capsys, *words):
    capsys.readouterr()
    main([*words, "--json"])
    return json.loads(capsys.readouterr().out)


@pytest.mark.parametrize("name", ["dw", "ds", "sam", "cvm", "logistic", "route"])
def test_a_policy_goes_through_everything(runs, name, here, capsys):
    run = runs[name].with_comparison(runs[name].comparison, 0.8)
    run.save("run.dstui")
    NEW.to_csv("new.csv", index=False)
    said = run.classifier.predict(NEW)
    right = (said == NEW.state).mean()
    assert printed(capsys, "report", "run.dstui")["answers_by"] == run.comparison.rule == name

    held_out = own_listing(open_run("run.dstui"), name, Monitor())
    assert (held_out.answers.classes == held_out.actual).mean() == pytest.approx(right, abs=0.03)
    assert run.comparison.own_score.accuracy == pytest.approx(right, abs=0.03)

    rows = pd.DataFrame(printed(capsys, "predict", "run.dstui", "new.csv")["predictions"])
    assert rows.prediction.tolist() == said.tolist()
    assert rows.to_person.mean() == pytest.approx(0.2, abs=0.07)
    assert (said == NEW.state)[~rows.to_person].mean() > right + 0.01

    calls = printed(capsys, "predict", "run.dstui", "new.csv", "--top", "250")
    caught = sum(NEW.state[row["line"] - 2] == "ill" for row in calls["predictions"])
    assert calls["call_list"]["interval"][0] - 5 <= caught <= calls["call_list"]["interval"][1] + 5

    checked = printed(capsys, "check", "run.dstui", "new.csv")
    assert (checked["ok"], checked["rule"], checked["accuracy"]) == (True, name, right)

    assert printed(capsys, "export", "run.dstui", "-o", "small.dstui")["answers_by"] == name
    exported = open_run("small.dstui").classifier
    assert np.array_equal(exported.predict_proba(NEW), run.classifier.predict_proba(NEW))
    again = pd.DataFrame(printed(capsys, "predict", "small.dstui", "new.csv")["predictions"])
    assert again[["prediction", "to_person"]].equals(rows[["prediction", "to_person"]])
    with ThreadPoolExecutor(4) as threads:
        singly = list(threads.map(exported.predict_proba, NEW.head(60).to_dict("records")))
    assert np.vstack(singly) == pytest.approx(exported.predict_proba(NEW)[:60], abs=1e-5)


@pytest.mark.parametrize("only_bought", [False, True])
def test_check_sees_through_a_route(runs, only_bought, here, capsys):
    runs["route"].save("run.dstui")

    def checked(rows):
        if only_bought:
            asked = runs["route"].classifier.route(rows)["asked"]
            rows = rows.assign(**{n: rows[n].where([n in own for own in asked]) for n in PRICES})
        rows.drop(columns="state").to_csv("new.csv", index=False)
        return printed(capsys, "check", "run.dstui", "new.csv")

    assert checked(NEW)["ok"]
    reversed_ = checked(NEW.assign(vendor=1 - NEW.vendor))
    assert ([c["name"] for c in reversed_["columns"]], reversed_["interval"]) == (["vendor"], None)
    moved = checked(patients(1_500, 2, ill=0.7))
    assert (moved["ok"], moved["shares_moved"]) == (False, True)
    assert moved["class_shares"][0]["share"] == pytest.approx(0.7, abs=0.05)


def test_a_route_keeps_to_a_subset():
    table = OLD.drop(columns="vendor")
    run = build_run(table, costs={"scan": 5, "age": 1}, spend="auto", subset=["age", "ward"])
    assert [source.name for source in run.policy.sources] == ["age"]
    assert set(run.policy.columns) == {0, 1}


def test_an_export_refuses_models_that_are_rows_and_names_the_best_that_is_not(here, capsys):
    build_run(OLD, learners="quick", n_repeats=1).save("run.dstui")
    assert main(["export", "run.dstui", "-o", "small.dstui"]) == 2
    said = capsys.readouterr().err
    assert all(words in said for words in ("k-NN may keep them", "--model logistic", "against"))
    assert main(["export", "run.dstui", "-o", "small.dstui", "--model", "logistic"]) == 0
    OLD.to_csv("t.csv", index=False)
    for words in ["report", "small.dstui"], ["check", "small.dstui", "t.csv"]:
        assert main(words) == 2
        assert "only predicts" in capsys.readouterr().err
    with pytest.raises(DstuiError, match="only predicts"):
        open_run("small.dstui").classifier.broad_regions()
    script = """if True:
        import sys, dstui
        row = {"age": 60, "ward": "north", "scan": 3.2, "vendor": 0.9}
        print(*dstui.open_run("small.dstui").classifier.predict(row), *sys.modules)"""
    answer, *loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert (answer, {"textual", "numba", "lightgbm"} & set(loaded)) == ("ill", set())


@pytest.mark.parametrize("model", ["logistic", "boosting"])
def test_an_export_holds_no_row_and_no_rare_cell(model, here):
    rng = np.random.default_rng(0)
    common = [f"town {i}" for i in rng.integers(70, size=len(OLD))]
    table = OLD.assign(town=[f"hamlet {i}" if i < 30 else town for i, town in enumerate(common)])
    (here / "pool.toml").write_text(POOL)
    run = build_run(table, target="state", learners="pool.toml", n_repeats=1, model=model)
    run.export("small.dstui")
    exported = open_run("small.dstui").classifier
    with warnings.catch_warnings(action="ignore"):  # of the values that it has left out
        assert np.array_equal(exported.predict_proba(table), run.classifier.predict_proba(table))
    with zipfile.ZipFile("small.dstui") as packed:
        document = packed.read("run.json").decode()
        assert sum(member.file_size for member in packed.infolist()) < 8 * table.size
    assert model == "boosting" or "hamlet" not in document  # its class shares read every value
    assert sum(f"{value}," in document for value in table.scan) <= 2  # a median is a cell


CELLS = {
    "age": st.sampled_from([None, np.nan, 61, 40.5, "40.5", "40,5", "1.234", " 7", True, np.inf]),
    "ward": st.sampled_from([None, np.nan, "north", "North ", "east", 3]),
    "scan": st.sampled_from([None, 2.5, -1, "2", "<3", "?"]),
    "vendor": st.sampled_from([None, 0.2, 1, "0.9", "90%"]),
}


@pytest.mark.filterwarnings("ignore")
@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.fixed_dictionaries(CELLS), st.sampled_from(["dw", "route"]))
def test_the_short_way_reads_a_row_as_the_long_way_does(runs, row, name):
    intake = runs[name].predictor().intake
    if short := intake.of_plain([row]):
        long = intake.of_frame(pd.DataFrame([row])[list(intake.schema.names)])
        np.testing.assert_array_equal(short.coded.values, long.coded.values)
        np.testing.assert_equal(vars(short.given), vars(long.given))
        assert not long.warnings


def test_python_warns_of_a_changed_unit_on_a_route(runs):
    with pytest.warns(UserWarning, match="'age' is about 1,000 times larger"):
        runs["route"].classifier.route(NEW.assign(age=NEW.age * 1_000))
