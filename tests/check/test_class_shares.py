"""A check of rows with other shares of the classes, and of models that cannot be asked again."""

import json

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit, softmax

from dstui import build_run
from dstui.check.batch import read_batch
from dstui.check.checking import check
from dstui.check.mix import Balance
from dstui.check.shifts import Sizes
from dstui.cli.main import main
from dstui.reports.check_page import check_document, verdict
from dstui.runs.predictions.files import NewAnswers
from dstui.tables.formats.typed import grid_of_frame


def calls(rows, seed, share=0.11):
    """`ours` is the true chance of a sale while 11% of the calls end in one."""
    rng = np.random.default_rng(seed)
    sale = rng.random(rows) < share
    minutes, warm = rng.normal(1.5 * sale), rng.random(rows) < np.where(sale, 0.5, 0.25)
    odds = np.log(0.11 / 0.89) + 1.5 * minutes - 1.125 + np.log(np.where(warm, 2, 2 / 3))
    columns = {"minutes": minutes, "lead": np.where(warm, "warm", "cold"), "ours": expit(odds)}
    return pd.DataFrame(columns | {"sale": np.where(sale, "yes", "no")}).round(4)


@pytest.fixture(scope="module")
def run():
    return build_run(calls(4000, 0), predictions="ours", positive="yes")


def checked(run, frame):
    """The check without labels, and the accuracy that they would have shown."""
    found = check(
        run,
        read_batch(
            grid_of_frame(frame.drop(columns="sale")),
            run.dataset,
            NewAnswers(run.predictor().intake),
        ),
    )
    return found, (run.classifier.predict(frame) == frame["sale"]).mean()


def test_with_many_rows_the_shares_are_those_of_saerens_em():
    rng = np.random.default_rng(0)
    y = rng.choice(3, 3000, p=[0.6, 0.3, 0.1])
    chances = softmax(1.5 * (rng.normal(size=(3000, 3)) + 1.5 * np.eye(3)[y]), axis=1)
    before = shares = np.full(3, 1 / 3)
    for _ in range(300):
        weighed = chances * shares / before
        shares = (weighed / weighed.sum(axis=1, keepdims=True)).mean(axis=0)
    balance = Balance.of(before, chances, Sizes(1e6, 3000))
    assert balance.now == pytest.approx(shares, abs=0.003)
    assert balance.chance > 0.99


def test_a_rare_class_that_has_grown_is_named_and_forecast(run):
    found, real = checked(run, calls(2000, 1, share=0.28))
    document = check_document(found)
    assert (found.ok, document["shares_moved"]) == (False, True)
    assert document["class_shares"][1]["share"] == pytest.approx(0.28, abs=0.04)
    assert found.forecast.interval[0] < real < found.forecast.interval[1]
    assert np.ptp(found.forecast.interval) < 0.08
    assert "shares have moved: 'yes' seems to be" in verdict(found)


@pytest.mark.parametrize("where", ["lead == 'warm'", "minutes > 0.8", "minutes < 0", "ours >= 0"])
def test_a_segment_has_other_shares_but_its_confidence_holds(run, where):
    new = calls(4000, 2).query(where)
    found, real = checked(run, new)
    assert not found.forecast.shares.moved
    confidence = run.classifier.predict_proba(new).max(axis=1).mean()
    assert found.forecast.accuracy == pytest.approx(confidence)
    assert found.forecast.interval[0] < real < found.forecast.interval[1]
    assert not any("correlation" in column.reason for column in found.columns)


def test_a_batch_of_one_class_blames_no_model(run):
    found, real = checked(run, calls(400, 3, share=1))
    assert not any("correlation" in column.reason for column in found.columns)
    assert found.forecast.accuracy == pytest.approx(real, abs=0.1)


def test_without_inputs_the_other_models_show_which_is_reversed():
    def scores(seed):
        rng = np.random.default_rng(seed)
        x = rng.normal(size=500)
        frame = pd.DataFrame({name: expit(2 * x + rng.normal(size=500)) for name in "abc"})
        return frame.assign(sale=np.where(rng.random(500) < expit(2 * x), "yes", "no"))

    run, new = build_run(scores(0), predictions=[*"abc"], positive="yes"), scores(1)
    assert checked(run, new)[0].ok
    [changed] = checked(run, new.assign(b=1 - new["b"]))[0].columns
    assert (changed.name, changed.reason[:28]) == ("b", "contradicts the other models")


def test_labels_that_are_joined_to_the_wrong_rows_are_caught():
    def labelled(seed):
        rng = np.random.default_rng(seed)
        y = rng.integers(3, size=400)
        said = np.where(rng.random(400) < 0.85, y, rng.integers(3, size=400))
        return pd.DataFrame({"size": rng.normal(3 * y), "ours": said, "sale": y.astype(str)})

    run, new = build_run(labelled(0), target="sale", predictions="ours"), labelled(1)
    assert checked(run, new)[0].ok
    assert "correlation" not in verdict(checked(run, new.query("sale == '1'"))[0])
    assert "other rows" in verdict(checked(run, new.assign(ours=np.roll(new["ours"], 1)))[0])


def test_the_command_takes_a_models_answers_from_their_file(tmp_path, capsys):
    def write(stem, seed):
        frame = calls(300, seed).rename_axis("ref")
        frame.drop(columns="ours").to_csv(table := tmp_path / f"{stem}-calls.csv")
        frame[["ours"]][::-1].to_csv(answers := tmp_path / f"{stem}.csv")
        return str(table), str(answers), frame

    table, answers, _ = write("ours", 0)
    run = build_run(table, target="sale", predictions=answers, id="ref", positive="yes")
    run.save(saved := str(tmp_path / "calls.dstui"))
    table, answers, new = write("march", 1)
    assert main(["check", saved, table, "--json"]) == 1
    assert "no file of that model's answers" in json.loads(capsys.readouterr().out)["verdict"]
    assert main(["check", saved, table, "--predictions", answers, "--json"]) == 0
    found = json.loads(capsys.readouterr().out)
    assert found["models"][0]["accuracy"] == ((new["ours"] > 0.5) == (new["sale"] == "yes")).mean()
