import json

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

from dstui import build_run
from dstui.cli.main import main
from dstui.progress import Monitor
from dstui.runs.calls import catches
from dstui.runs.reasons import Explainer
from dstui.tables import grid
from dstui.tables.coding import code


def people(n, seed):
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame({"age": rng.integers(20, 90, n), "noise": rng.random(n).round(3)})
    frame["sugar"] = np.where(rng.random(n) < 0.1, np.nan, rng.normal(100, 9, n).round(1))
    frame["seen"] = pd.Timestamp("2024-01-01") + pd.to_timedelta(rng.integers(99, size=n), "D")
    ill = (frame["age"] > 80) | frame["sugar"].isna()
    return frame.assign(name=[f"p{seed}-{i}x" for i in range(n)], ill=np.where(ill, "yes", "no"))


@pytest.fixture(autouse=True)
def in_a_folder_of_its_own(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    path = tmp_path_factory.mktemp("calls") / "run.dstui"
    build_run(people(400, 0), target="ill", id="name", learners="quick", n_repeats=1).save(path)
    return str(path)


def predicted(capsys, run, *flags):
    assert main(["predict", run, "new.csv", "--json", *flags]) == 0
    return json.loads(capsys.readouterr().out)


def pushes_of(odds, known, rows):
    known, rows = (code(pd.DataFrame(values)) for values in (known, rows))
    hits = odds(known.values) > np.quantile(odds(known.values), 0.8)
    return Explainer(lambda coded: odds(coded.values), known, hits, Monitor()).pushes(rows)


def test_top_keeps_the_likeliest_of_all_blocks_with_their_true_reasons(saved, capsys, monkeypatch):
    monkeypatch.setattr(grid, "BLOCK_ROWS", 70)
    new = people(300, 1)
    new.drop(columns="ill").to_csv("new.csv", index=False)
    everyone = sorted(p["probabilities"]["yes"] for p in predicted(capsys, saved)["predictions"])
    found = predicted(capsys, saved, "--top", "30", "-o", "top.csv")
    top, written = found["predictions"], pd.read_csv("top.csv")
    assert [p["rank"] for p in top] == written["rank"].tolist() == list(range(1, 31))
    assert [p["probabilities"]["yes"] for p in top] == pytest.approx(everyone[:-31:-1], abs=1e-5)
    for call, (_, cells) in zip(top, written.iterrows(), strict=True):
        row = new.iloc[call["line"] - 2]
        true = {f"age {row.age}": row.age > 80, "sugar missing": np.isnan(row.sugar)}
        assert true[call["reasons_text"].split(", ")[0]]
        assert (cells["name"], cells["reasons"]) == (row["name"], "; ".join(call["reasons"]))
    low, high = found["call_list"]["interval"]
    assert low <= found["call_list"]["expected_catches"] <= high == 30
    assert found["call_list"]["rows_scored"] == 300


def test_top_lists_each_id_once_and_takes_no_two_blanks_for_one(saved, capsys, monkeypatch):
    monkeypatch.setattr(grid, "BLOCK_ROWS", 70)
    new = people(150, 1).drop(columns="ill")
    new.to_csv("new.csv", index=False)
    once = predicted(capsys, saved, "--top", "20")
    pd.concat([new, new]).to_csv("new.csv", index=False)
    twice = predicted(capsys, saved, "--top", "20")
    assert twice["predictions"] == once["predictions"]
    assert twice["call_list"] == once["call_list"] | {"rows_scored": 300}
    new.assign(name="").to_csv("new.csv", index=False)
    assert len(predicted(capsys, saved, "--top", "20")["predictions"]) == 20


def test_top_takes_another_class_more_rows_than_there_are_and_no_nonsense(saved, capsys):
    people(6, 2).to_csv("new.csv", index=False)
    found = predicted(capsys, saved, "--top", "50", "--positive", "NO")
    chances = [p["probabilities"]["no"] for p in found["predictions"]]
    assert (len(chances), chances) == (6, sorted(chances, reverse=True))
    for flags, said in [
        ("--top 0", "1 or more"),
        ("--positive no", "Add --top"),
        ("--top 3 --positive maybe", "maybe"),
    ]:
        assert main(["predict", saved, "new.csv", *flags.split()]) != 0
        assert said in capsys.readouterr().err


@pytest.mark.parametrize("follows", ["age", "something else", "no columns"])
def test_imported_models_get_reasons_only_if_a_stand_in_can_imitate_them(follows, capsys):
    rng = np.random.default_rng(0)
    age, hidden = rng.normal(size=(2, 500))
    chance = expit(2 * (age if follows == "age" else hidden) - 2)
    frame = pd.DataFrame({"noise": rng.random(500), "age": age, "mine": chance}).round(3)
    frame["y"] = np.where(rng.random(500) < chance, "yes", "no")
    frame = frame[["mine", "y"]] if follows == "no columns" else frame
    frame.to_csv("new.csv", index=False)
    options = {"predictions": ["mine"], "positive": "yes", "learners": []}
    build_run(frame, target="y", **options).save("r.dstui")
    top = predicted(capsys, "r.dstui", "--top", "10")["predictions"]
    assert {tuple(p["reasons"][:1]) for p in top} == {("age",) if follows == "age" else ()}
    main(["predict", "r.dstui", "new.csv", "--top", "3"])
    assert ("stand-in" if follows == "age" else "No reasons") in capsys.readouterr().out


def test_a_push_in_a_sum_is_the_weight_times_the_distance_from_the_mean():
    known, weights = np.random.default_rng(0).random((4_000, 3)), np.array([2, -1, 0])
    pushes = pushes_of(lambda X: X @ weights, known, known[:20])
    assert pushes == pytest.approx(weights * (known[:20] - known.mean(axis=0)), abs=0.03)


@pytest.mark.parametrize(
    "odds",
    [lambda X: 1.0 * (X[:, [50, 55]] > 1.5).any(axis=1), lambda X: X[:, 50] * X[:, 55]],
    ids=["each hides the other", "neither shows alone"],
)
def test_two_causes_are_found_in_a_wide_table(odds):
    known = np.random.default_rng(0).normal(size=(1_000, 60))
    rows = known[:10].copy()
    rows[:, [50, 55]] = 2
    assert (np.sort(np.argsort(-pushes_of(odds, known, rows))[:, :2]) == [50, 55]).all()


@pytest.mark.parametrize("slip", [0, 0.5])
def test_the_interval_holds_the_catches_even_if_the_chances_are_off(slip):
    rng, held, widths = np.random.default_rng(0), [], []
    for _ in range(300):
        old, new = rng.normal(-3, 1.2, (2, 4_000))
        top, off = np.sort(new)[-300:], rng.normal(0, slip)
        hits = rng.random(len(old)) < expit(old + off)
        _, (low, high) = catches(expit(top), expit(old), hits, 1)
        held.append(low <= np.sum(rng.random(300) < expit(top + off)) <= high)
        widths.append(high - low)
    assert np.mean(held) >= 0.92
    assert np.mean(widths) < 50


def test_answers_in_files_of_their_own_are_matched_by_id_across_blocks(capsys, monkeypatch):
    rng, frame = np.random.default_rng(0), people(200, 0)
    for model in "first", "second":
        frame[model] = np.where(rng.random(200) < 0.8, frame["ill"], "no")
    options = {"predictions": ["first", "second"], "id": "name", "learners": []}
    build_run(frame, target="ill", **options).save("r.dstui")
    monkeypatch.setattr(grid, "BLOCK_ROWS", 70)
    frame.to_csv("new.csv", index=False)
    together = [predicted(capsys, "r.dstui", *top)["predictions"] for top in ([], ["--top", "9"])]
    frame.drop(columns=["first", "second"]).to_csv("new.csv", index=False)
    frame[["name", "first"]].sample(frac=1, random_state=0).to_csv("first.csv", index=False)
    frame[["second", "name"]][::-1].to_csv("second.csv", index=False)
    files = "--predictions", "second.csv", "--predictions", "first.csv"
    assert predicted(capsys, "r.dstui", *files)["predictions"] == together[0]
    assert predicted(capsys, "r.dstui", *files, "--top", "9")["predictions"] == together[1]
    frame[["name", "first"]][1:].to_csv("first.csv", index=False)
    assert main(["predict", "r.dstui", "new.csv", *files]) != 0
    assert "no answer for 1 row" in capsys.readouterr().err
