"""Whether to ship, and whom that would hurt: against slow counts, and on planted cases."""

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics

from dstui import DstuiError, build_run, engine, open_run, read_table
from dstui.insight.baseline import model_challenges
from dstui.insight.conditions import rows_where
from dstui.insight.local_accuracy import effort_of
from dstui.reports.run_page import run_document
from tests.made import audited, columns_of_noise, parts


def against_first(frame, rates, seed):
    insight = audited(frame, rates, seed)
    insight.baseline, insight.effort = 0, effort_of(insight.history.names, [])
    return insight


def test_a_better_challenger_is_advised_with_the_rows_that_it_harms():
    hits = 0
    for seed in range(20):
        frame = columns_of_noise(4_000, seed)
        tenth = (frame["x0"] > 1.28).to_numpy()
        insight = against_first(frame, [0.2, np.where(tenth, 0.35, 0.13)], seed)
        [challenge] = model_challenges(insight)
        named = [rows_where(harm.where, insight.coded) for harm in challenge.harms]
        hits += insight.best == 1 and any((m & tenth).sum() > (m | tenth).sum() / 2 for m in named)
    assert hits >= 18


def test_equal_models_have_no_winner_and_do_no_harm():
    found = [
        model_challenges(against_first(columns_of_noise(800, seed), [0.2, 0.2], seed))[0]
        for seed in range(200)
    ]
    assert sum(bool(one.sign) for one in found) <= 10
    assert sum(bool(one.harms) for one in found) <= 10


@pytest.fixture(scope="module")
def table():
    rng, frame = np.random.default_rng(0), columns_of_noise(900, 0)[["x0", "c"]]
    y = rng.random(900) < 0.3
    said = {"old": y ^ (rng.random(900) < 0.25), "new": y ^ (rng.random(900) < 0.15), "state": y}
    labels = {name: np.where(ill, "ill", "well") for name, ill in said.items()}
    sex = rng.choice(["F", "M", "X", ""], 900, p=[0.48, 0.48, 0.02, 0.02])
    return frame.assign(sex=sex, **labels)


def test_the_first_of_two_models_is_the_baseline_and_the_decision_leads(table, here):
    build_run(table, target="state", predictions=["old", "new"]).save("r.dstui")
    document = run_document(open_run("r.dstui"), "held-out")
    assert [one["name"] for one in document["against_baseline"]] == [
        "new",
        "dw",
        "ds",
        "sam",
        "cvm",
    ]
    old, new = (table[name] == table.state for name in ("old", "new"))
    first = document["against_baseline"][0]
    assert first["difference"] == pytest.approx(new.mean() - old.mean())
    assert (first["mends"], first["breaks"]) == ((new & ~old).sum(), (old & ~new).sum())
    assert document["findings"][0].startswith("Ship new.")
    turned = build_run(table, target="state", predictions=["old", "new"], baseline="NEW").compared()
    assert run_document(turned, "held-out")["findings"][0].startswith(
        "Keep new. old is clearly worse"
    )
    costed = engine.with_costs(turned, {"ill": 4}).challenges[0]
    weights = np.where(table.state == "ill", 4, 1)
    assert costed.difference == pytest.approx(np.average(1.0 * old - new, weights=weights))
    run = engine.with_costs(open_run("r.dstui"), {"ill": 2})
    findings = run_document(run.compared(), "held-out")["findings"]
    assert "% of rows, by cost, and clearly beats old" in findings[0]


def test_too_few_rows_say_how_many_more_would_tell(table):
    run = build_run(table.head(160), target="state", predictions=["old", "new"]).compared()
    finding = run_document(run, "held-out")["findings"][0]
    assert finding.startswith("Cannot tell whether new beats old")
    assert run.challenges[0].more_rows > 160
    assert "more rows would settle it" in finding


def test_figures_by_a_column_that_is_no_input_equal_scikit_learns(table, here):
    table.to_csv("t.csv", index=False)
    read = pd.read_csv("t.csv").fillna({"sex": "(missing)"})
    options = {"predictions": ["old", "new"], "by": ["sex", "x0"]}
    build_run(read_table("t.csv", target="state", drop="sex"), **options).save("r.dstui")
    by = run_document(open_run("r.dstui"), "held-out")["by"]
    ranges = [entry for entry in by if entry["column"] == "x0"]
    assert (len(ranges), sum(entry["rows"] for entry in ranges)) == (5, 900)
    assert {e["value"]: e["small"] for e in by[:4]} == {
        "F": False,
        "M": False,
        "X": True,
        "(missing)": True,
    }
    for entry in by[:4]:
        rows = read[read.sex == entry["value"]]
        for j, name in enumerate(["old", "new"]):
            pair = rows.state, rows[name]
            assert entry["accuracy"][j] == pytest.approx(metrics.accuracy_score(*pair))
            assert entry["recall"][j] == pytest.approx(metrics.recall_score(*pair, average=None))
            assert entry["precision"][j] == pytest.approx(
                metrics.precision_score(*pair, average=None)
            )
            assert entry["false_alarms"][j][0] == pytest.approx(1 - entry["recall"][j][1])
        assert entry["difference"][1] == pytest.approx(entry["accuracy"][1] - entry["accuracy"][0])


@pytest.mark.parametrize(
    ("option", "cure"), [({"baseline": "logit"}, "logistic"), ({"by": "metl"}, "metal")]
)
def test_a_wrong_name_is_refused_with_the_right_one(option, cure):
    with pytest.raises(DstuiError, match=f"Did you mean '{cure}'"):
        build_run(parts(), learners="quick", **option)
