"""A route in use: saved, followed by a file that goes round, and fetching in Python."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from dstui import DstuiError, build_run, open_run
from dstui.cli.main import main
from dstui.learners.model import Model

PRICES = {"cheap": 1, "dear": 10, "panel": {"columns": ["a", "b"], "cost": 4}}
SOURCES = {"cheap": ["cheap", "cheap_confidence"], "dear": ["dear"], "panel": ["a", "b"]}


def cases(rows, seed):
    rng = np.random.default_rng(seed)
    ill, sure = rng.random(rows) < 0.5, np.where(rng.random(rows) < 0.6, 0.98, 0.55)

    def said(right):
        return np.where(ill == (rng.random(rows) < right), "ill", "well")

    a, b, age = (rng.normal(size=rows) + strength * ill for strength in (0.3, 0.2, 0.2))
    answers = {"cheap": said(sure), "cheap_confidence": sure, "dear": said(0.96)}
    return pd.DataFrame({"age": age, "a": a, "b": b, **answers, "state": said(1)}).round(3)


NEW = cases(400, 1).set_axis(range(800, 0, -2))


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    path = tmp_path_factory.mktemp("routed") / "r.dstui"
    run = build_run(cases(900, 0), predictions=["cheap", "dear"], costs=PRICES, spend=6)
    run.save(path)
    return run, str(path)


def printed(capsys, *words):
    capsys.readouterr()
    assert main([*words, "--json"]) == 0
    return json.loads(capsys.readouterr().out)


def test_a_saved_route_answers_as_it_did_and_buys_only_what_it_needs(saved):
    run, path = saved
    routed = open_run(path).classifier.route(NEW)
    assert routed.equals(run.classifier.route(NEW))
    assert routed.index.equals(NEW.index)
    assert routed["next"].isna().all()
    assert routed["spent"].mean() == pytest.approx(run.policy.route.spend, rel=0.15)
    assert (routed["prediction"] == NEW.state).mean() > 0.93
    assert (run.classifier.predict(NEW) == routed["prediction"]).all()


def test_fetch_is_called_for_just_the_rows_that_need_a_source(saved):
    model, calls = saved[0].classifier, []

    def fetch(name, rows):
        calls.extend((row, name) for row in rows.index)
        return NEW.loc[rows.index[::-1], SOURCES[name]]

    routed = model.route(NEW[["age"]], fetch)
    assert routed.equals(model.route(NEW))
    assert sorted(calls) == sorted((i, name) for i, own in routed["asked"].items() for name in own)


@pytest.mark.parametrize("failing", [lambda rows: 1 / 0, lambda rows: ["ill"], lambda rows: None])
def test_rows_whose_fetch_fails_go_on_to_another_source_and_say_why(saved, failing):
    model = saved[0].classifier
    routed = model.route(NEW.drop(columns="dear"), lambda name, rows: failing(rows))
    waiting = model.route(NEW.drop(columns="dear"))
    failed = waiting["next"] == "dear"
    assert 50 < failed.sum() < 250
    assert routed[~failed].drop(columns="error").equals(waiting[~failed].drop(columns="error"))
    assert routed["error"].str.startswith("dear could not").eq(True).equals(failed)
    assert routed["next"].isna().all()
    assert routed["asked"][failed].map(lambda own: "panel" in own).any()


def test_a_file_goes_round_until_every_row_is_settled(saved, here, capsys):
    run, path = saved
    truth = NEW.reset_index(drop=True)
    truth[["age"]].to_csv("rows.csv", index=False)
    for _ in range(4):
        assert main(["predict", path, "rows.csv", "-o", "scored.csv"]) == 0
        rows = pd.read_csv("scored.csv", dtype=object)
        for name, columns in SOURCES.items():
            for column in columns:
                rows[column] = rows[column].mask(rows["next"] == name, truth[column])
        rows.to_csv("rows.csv", index=False)
    assert not any(name.startswith("dstui_") for name in rows)
    last = printed(capsys, "predict", path, "rows.csv")
    assert last["warnings"] == []
    expected = run.classifier.route(truth)
    for name in "prediction", "asked", "spent", "next":
        assert [row[name] for row in last["predictions"]] == expected[name].tolist()
    assert {row["broad_region"] for row in last["predictions"]} == {None}


def test_another_spend_is_picked_from_the_saved_frontier(saved, here, capsys):
    NEW.to_csv("new.csv", index=False)
    thrifty = printed(capsys, "predict", saved[1], "new.csv", "--spend", "2")["predictions"]
    assert np.mean([row["spent"] for row in thrifty]) < 2.3


def test_the_command_gives_the_frontier_and_leads_with_the_route(here, capsys):
    cases(400, 0).drop(columns=["a", "b"]).to_csv("t.csv", index=False)
    Path("p.toml").write_text("cheap = 1\ndear = 10\n")
    line = ["route", "t.csv", "--predictions", "cheap,dear", "--costs", "p.toml"]
    found = printed(capsys, *line, "-o", "r.dstui")
    spends = [route["spend"] for route in found["routes"]]
    assert spends == sorted(spends)
    assert [one["name"] for one in found["alone"]] == ["cheap", "dear", "all sources"]
    assert found["findings"][0].startswith(found["chosen"]["steps"][0])
    assert main(["report", "r.dstui", "-o", "r.html"]) == 0
    assert "What each spend gets" in Path("r.html").read_text().partition("</header>")[0]
    Path("p.toml").write_text("cheep = 1\n")
    assert main(line) == 2
    assert "Did you mean 'cheap'" in capsys.readouterr().err


def test_a_fitted_model_with_a_price_is_asked_only_about_the_rows_that_need_it(monkeypatch):
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.normal(size=(900, 2)), columns=["u", "v"])
    table = X.assign(side=np.where(np.where(X.u > 0.5, np.sin(3 * X.v) > 0, X.u < 0), "in", "out"))
    run = build_run(table, learners="quick", n_repeats=1, costs={"k-NN": 5, "v": 1}, spend=2)
    asked, ask = [], Model.ask
    monkeypatch.setattr(
        Model, "ask", lambda m, rows, n: asked.append(len(rows.coded)) or ask(m, rows, n)
    )
    routed = run.classifier.route(X)
    assert sum(asked) == sum("k-NN" in own for own in routed["asked"]) < 450
    assert all(own.index("v") < own.index("k-NN") for own in routed["asked"] if "k-NN" in own)


def test_prices_of_columns_alone_leave_the_predictions_to_the_rule():
    table = cases(300, 0)[["age", "a", "b", "state"]]
    run = build_run(table, learners="quick", n_repeats=1, costs={"a": 3})
    assert (run.rule, run.classifier.rule) == ("dw", "dw")
    assert len(run.classifier.route(table[["age", "b"]])) == 300
    with pytest.raises(DstuiError, match="needs prices"):
        build_run(table, learners="quick", spend=3)


def test_check_watches_the_spend(saved, here, capsys):
    model = saved[0].classifier
    bought = NEW.assign(
        dear=NEW.dear.where(model.route(NEW)["asked"].map(lambda own: "dear" in own))
    )
    bought.drop(columns=["a", "b"]).to_csv("usual.csv", index=False)
    usual = printed(capsys, "check", saved[1], "usual.csv")
    assert (usual["ok"], usual["rule"], usual["spend"]["waiting"]) == (True, "route", 0)
    assert usual["spend"]["now"] == pytest.approx(model.route(NEW)["spent"].mean())
    assert usual["interval"][0] < usual["accuracy"] < usual["interval"][1]
    NEW.query("cheap_confidence < 0.9").drop(columns="dear").to_csv("hard.csv", index=False)
    assert main(["check", saved[1], "hard.csv"]) == 1
    assert "A row costs at least 11" in " ".join(capsys.readouterr().out.split())
