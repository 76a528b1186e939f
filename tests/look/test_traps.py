"""Tables whose figures would be false. Each is put right, or raises a question with its flags."""

import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import RandomForestClassifier
from sklearn.model_selection import cross_val_predict

from dstui import DstuiError, build_run
from dstui.reports.run_page import run_document


def noisy(seed, rows=900, rate=0.0):
    """No model gets more than about 76% of these right."""
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(rng.normal(size=(rows, 6)).round(3)).add_prefix("x")
    score = frame["x0"] + frame["x1"] + rng.normal(0, 1.3, rows) + rate
    return frame.assign(y=np.where(score > 0, "yes", "no")), rng


def built(frame, **settings):
    pool = {} if "predictions" in settings else {"learners": "quick", "n_repeats": 1}
    return build_run(frame, target="y", **pool, **settings)


def shown(frame, **settings):
    return built(frame, **settings).insight.headline[0]


@pytest.mark.parametrize("seed", range(3))
def test_an_honest_table_raises_no_question(seed):
    assert built(noisy(seed)[0]).dataset.held_out == "Rows are held out at random."


@pytest.mark.parametrize("share", [0.1, 0.25, 0.45])
def test_copies_at_any_share_do_not_flatter(share):
    frame, rng = noisy(0)
    copied = pd.concat([frame, frame.sample(frac=share, random_state=rng)])
    run = built(copied.sample(frac=1, random_state=rng))
    assert run.history.accuracy.max() == pytest.approx(shown(frame), abs=0.03)


def test_near_copies_are_asked_about_and_then_held_out_together():
    frame, rng = noisy(1, 600)
    twins = frame.assign(x0=frame["x0"] + rng.normal(0, 0.01, 600))
    both = pd.concat([frame, twins]).sample(frac=1, random_state=rng)
    with pytest.raises(DstuiError, match=r"near copies.*--copies together.*--copies keep"):
        built(both)
    assert shown(both, copies="keep") > 0.85
    for way in "together", "once":
        assert shown(both, copies=way) == pytest.approx(shown(frame), abs=0.03)


def test_rows_made_by_smote_stop_a_build():
    frame, rng = noisy(2, 1_000, rate=-3)
    rare = frame[frame["y"] == "yes"].drop(columns="y").to_numpy()
    near = np.argsort(((rare[:, None] - rare) ** 2).sum(axis=2), axis=1)[:, 1:6]
    start = rng.integers(len(rare), size=850)
    end = near[start, rng.integers(5, size=850)]
    made = rare[start] + rng.random((850, 1)) * (rare[end] - rare[start])
    made = pd.DataFrame(made).add_prefix("x").assign(y="yes")
    with pytest.raises(DstuiError, match=r"rows of 'yes' made from others.*--copies keep"):
        built(pd.concat([frame, made]).sample(frac=1, random_state=rng))


@pytest.mark.parametrize("empty", [np.nan, 0])
def test_a_column_that_is_filled_for_one_class_only(empty):
    frame, rng = noisy(3)
    filled = (frame["y"] == "yes") & (rng.random(900) < 0.6)
    leaking = frame.assign(refund=np.where(filled, rng.integers(1, 90, 900), empty))
    with pytest.raises(DstuiError, match=r"--drop refund.*--known refund"):
        built(leaking)
    assert shown(leaking, known="refund") > shown(frame) + 0.05


@pytest.mark.parametrize("by", ["file-order", "year"])
def test_drift_over_the_files_order_or_a_year(by):
    frame, rng = noisy(4, 1_200)
    late = np.arange(1_200) >= 800
    frame["y"] = frame["y"].where(~late, frame["y"].map({"yes": "no", "no": "yes"}))
    if by == "year":
        frame = frame.assign(year=2010 + np.arange(1_200) // 100).sample(frac=1, random_state=rng)
    with pytest.raises(DstuiError, match=rf"--time {by} to .* --no-time"):
        built(frame)
    held_out = built(frame, time=by).dataset.held_out
    assert "assume a new build every 53 rows; left alone, a quick model lost" in held_out
    assert built(frame, time=False).dataset.time is None


def test_a_file_that_is_sorted_by_its_class_is_not_in_order_of_time():
    assert built(noisy(5)[0].sort_values("y")).dataset.time is None


def test_a_challenger_that_was_fitted_on_the_rows_must_be_vouched_for():
    frame, rng = noisy(6)
    X, y = frame.drop(columns="y"), frame["y"]
    forest = RandomForestClassifier(30, min_samples_leaf=4, random_state=0)
    frame["old_yes"] = cross_val_predict(forest, X, y, method="predict_proba")[:, 1]
    frame["new_yes"] = forest.fit(X, y).predict_proba(X)[:, 1]
    with pytest.raises(DstuiError, match=r"'new' fitted.*--predictions old to.*--known new"):
        built(frame, predictions=["old", "new"])
    assert built(frame, predictions=["old", "new"], known="new").advised == "new"
    # One that has other things to go by is as good, and is not doubted.
    frame["other"] = y.where(rng.random(900) < 0.92, y.map({"yes": "no", "no": "yes"}))
    assert built(frame.drop(columns="new_yes"), predictions=["old", "other"]).advised == "other"


def test_a_column_that_grades_a_model_is_no_input():
    frame, rng = noisy(7, 400)
    frame["small"] = rng.choice(["yes", "no"], 400)
    frame["passed"] = frame["small"] == frame["y"]
    run = built(frame, predictions="small")
    assert "passed" not in run.dataset.training.coded.schema.names


def test_minus_one_is_asked_about_unless_it_can_be_told():
    frame, rng = noisy(8)
    frame["y"] = (frame["y"] == "yes").astype(int)
    with pytest.raises(DstuiError, match="--missing -1"):
        built(frame.assign(y=frame["y"].mask(rng.random(900) < 0.1, -1)))
    assert len(built(frame.assign(y=frame["y"].mask(frame["x2"] < -1, -1))).dataset.labels) == 3


def test_a_gain_in_each_of_ten_stores_ships():
    rng = np.random.default_rng(9)
    y = rng.random(3_000) < 0.5
    said = {"y": y, "old": y ^ (rng.random(3_000) < 0.25), "new": y ^ (rng.random(3_000) < 0.1)}
    frame = pd.DataFrame(said).assign(store=np.arange(3_000) % 10)
    run = built(frame, predictions=["old", "new"], group="store")
    [new, *_] = run_document(run.compared(), "held-out")["against_baseline"]
    assert (new["verdict"], new["interval"][0] > 0.1) == ("better", True)
