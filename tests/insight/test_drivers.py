"""Why leads with planted causes, the right way round, and names nothing on noise."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

from dstui import build_run
from dstui.evidence import Evidence
from dstui.insight.drivers import caught_by_one_column, find_drivers
from dstui.progress import Monitor
from dstui.reports.findings import findings
from dstui.reports.why import direction, why_document
from dstui.tables.read import table_of_frame


def columns(rng, rows):
    frame = pd.DataFrame(rng.normal(size=(rows, 8)), columns=list("abcdefgh"))
    frame["like_a"] = frame["a"] + rng.normal(size=rows) / 2
    frame["skewed"] = np.exp(2 * frame.pop("h"))
    frame["plan"] = rng.choice(["basic", "plus", "gold"], rows)
    frame["town"] = [f"town {n}" for n in rng.zipf(1.5, rows).clip(max=40)]
    return frame


def drivers(frame, y, groups=None):
    table = table_of_frame(frame.assign(y=y), "y")
    return find_drivers(table.coded, np.asarray(y, int), Evidence(np.ones(len(y)), groups))


@pytest.mark.parametrize(("rows", "level"), [(600, 0), (3_000, -3)])
def test_planted_causes_lead_in_the_right_direction(rows, level):
    right = 0
    for seed in range(20):
        frame = columns(rng := np.random.default_rng(seed), rows)
        odds = level + frame["a"] - 0.7 * frame["b"] + 1.3 * (frame["plan"] == "gold")
        found = {own.column: own for own in drivers(frame, rng.random(rows) < expit(odds))[:3]}
        if set(found) == {"a", "b", "plan"}:
            up, down = ("rises", "falls")[:: 1 if found["a"].sought else -1]
            plan = found["plan"]
            most = (plan.rates * (1 if plan.sought else -1)).argmax()
            said = direction(found["a"]), direction(found["b"]), plan.values[most]
            right += said == (up, down, "gold")
    assert right >= 18


@pytest.mark.parametrize(("rows", "rate"), [(150, 0.5), (1_000, 0.03)])
def test_noise_names_nothing(rows, rate):
    rngs = map(np.random.default_rng, range(60))
    assert sum(bool(drivers(columns(rng, rows), rng.random(rows) < rate)) for rng in rngs) <= 3


def test_visits_of_one_patient_are_no_separate_evidence():
    rng, groups = np.random.default_rng(0), np.arange(800) // 20
    tables = [(columns(rng, 40).iloc[groups], (rng.random(40) < 0.5)[groups]) for _ in range(40)]
    assert all(drivers(*table) for table in tables[:3])
    assert sum(bool(drivers(*table, groups)) for table in tables) <= 2


def test_a_cause_that_the_rates_would_show_backwards_is_adjusted():
    frame = columns(rng := np.random.default_rng(0), 4_000)
    found = drivers(frame, rng.random(4_000) < expit(3 * frame["a"] - 1.5 * frame["like_a"] - 1))
    assert [(d.column, direction(d), d.adjusted) for d in found] == [
        ("a", "rises", False),
        ("like_a", "falls", True),
    ]


def test_the_best_one_column_is_found_as_by_sorting():
    frame = columns(rng := np.random.default_rng(0), 1_000)
    hits = (rng.random(1_000) < expit(-2 * frame["c"] - 2)).to_numpy()
    coded = table_of_frame(frame.assign(y=hits), "y").coded
    assert caught_by_one_column(coded, hits * 1.0, 100) == (
        "c",
        hits[frame["c"].argsort()][:100].sum(),
    )


def test_the_findings_say_why_and_what_the_top_rows_hold():
    frame = columns(rng := np.random.default_rng(0), 1_500)
    gap = rng.random(1_500) < 0.1
    frame["left"] = np.where(rng.random(1_500) < expit(frame["a"] + 2 * gap - 2), "yes", "no")
    run = build_run(
        frame.assign(d=frame["d"].mask(gap)), target="left", learners="quick"
    ).compared()
    said = {finding.card: finding.text for finding in findings(run)}
    assert said["Why"].startswith("left = yes goes with a (rises from")
    assert "at a gap" in said["Why"]
    assert [own["column"] for own in why_document(run)] == ["a", "d"]
    _, answers = run.held_out(run.rule, Monitor())
    total = (frame["left"] == "yes").sum()
    real = (frame["left"] == "yes").to_numpy()[np.argsort(-answers.chances[:, 1])[:300]].sum()
    start, _, rest = said["Gain"].partition(" hold ")
    assert start == "The 300 likeliest of 1,500 rows"
    assert int(rest.split()[0]) == pytest.approx(real, abs=6)
    assert f"of the {total} with left = yes. Sorting by a" in rest
    assert "Drop" not in said
