import numpy as np
import pandas as pd
import pytest

from dstui import build_run, open_run, read_table
from dstui.learners.prepare import Preparation
from dstui.runs.scoring import overlap_warnings, row_hashes
from dstui.tables.coding import code
from tests.made import parts, write_parts


def hashes(name):
    return row_hashes(code(read_table(name).X))


def test_training_rows_are_noticed_though_many_are_duplicates():
    voting = hashes("voting")
    assert pd.Series(voting).duplicated().mean() > 0.2
    assert "fitted on 435 of these 435" in overlap_warnings(voting, voting)[0]
    assert overlap_warnings(voting, voting[:20])


def test_new_rows_that_match_by_chance_are_not_taken_for_training_rows():
    voting, few_cells = np.random.default_rng(0).permutation(hashes("voting")), hashes("desjardins")
    assert overlap_warnings(voting[:300], voting[300:]) == []
    assert overlap_warnings(few_cells[:1500], few_cells[1500:]) == []


@pytest.mark.filterwarnings("error:Refitted")
def test_saved_models_are_kept_when_a_value_first_appears_late(here):
    frame = parts(2_100)
    frame.loc[2_090:, "metal"] = "gold"
    frame.to_csv("t.csv", index=False)
    run = build_run("t.csv", learners="quick", n_repeats=1)
    run.save("r.dstui")
    again = open_run("r.dstui")
    assert again.classifier.explain(frame.tail(30)).equals(run.classifier.explain(frame.tail(30)))


def test_a_run_keeps_its_preparation_whatever_would_be_learned_today(here, monkeypatch):
    run = build_run(write_parts("t.csv"), learners="quick", n_repeats=1)
    run.save("r.dstui")
    monkeypatch.setattr(Preparation, "__init__", None)
    assert open_run("r.dstui").classifier.explain(parts()).equals(run.classifier.explain(parts()))


def test_a_run_remembers_its_costs_time_and_identifiers(here):
    frame = parts(120).assign(day=pd.date_range("2024-01-01", periods=120).strftime("%Y-%m-%d"))
    frame.insert(0, "serial", [f"P-{i}" for i in range(120)])
    frame.insert(0, "secret", [f"S-{i}" for i in range(120)])
    frame.to_csv("t.csv", index=False)
    table = read_table("t.csv", target="result", drop="secret")
    run = build_run(table, learners="quick", time="day", id="serial", miss_costs={"fail": 5})
    run.save("r.dstui")
    again = open_run("r.dstui")
    assert again.history.rows.tolist() == list(range(72, 120))
    assert (again.history.answers == run.history.answers).all()
    assert again.history.stakes.costs.tolist() == [5, 1]
    assert again.dataset.identifiers.to_dict("list") == frame[["serial"]].to_dict("list")
    assert again.classifier.explain(frame).equals(run.classifier.explain(frame))


def test_a_history_needs_no_fitted_model(here):
    frame = parts(120).assign(always="pass")
    frame["sized"] = np.where(frame["size"] > 11, 0.9, 0.2)
    frame.to_csv("t.csv", index=False)
    table = read_table("t.csv", target="result")
    run = build_run(table, predictions=["always", "sized"], positive="pass")
    assert (run.history.names, run.pool.models) == (("always", "sized"), [])
    right = (frame["size"] > 11) == (frame["result"] == "pass")
    assert run.history.accuracy.tolist() == [0.5, right.mean()]
    run.save("r.dstui")
    assert open_run("r.dstui").classifier.score(frame, frame["result"]) == right.mean()
    joined = build_run(table, predictions="always", learners="quick", sam_member=True)
    assert joined.history.names[4:] == ("always", "SAM")
