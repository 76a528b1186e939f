"""Models whose answers come with the table."""

import json
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

from dstui import DstuiError, build_run, open_run, read_table
from dstui.cli.main import main
from dstui.runs.dataset import Dataset
from dstui.runs.roles import Likely, likely_answers, table_for
from dstui.settings import BuildSettings
from dstui.tables.read import frame_reading, table_of_frame


def scored(rows=200, labels=("no", "yes"), seed=0):
    """`risk` is the true chance of the second class."""
    rng = np.random.default_rng(seed)
    size = rng.normal(size=rows)
    risk = (1 / (1 + np.exp(-2 * size))).round(3).clip(0.001, 0.999)
    result = np.array(labels)[(rng.random(rows) < risk).astype(int)]
    shop = rng.choice(["east", "west"], rows)
    return pd.DataFrame({"size": size, "shop": shop, "left": result, "risk": risk})


def dataset(frame, predictions, **options):
    settings = BuildSettings(predictions=tuple(predictions.split()), **options)
    table = table_for(*frame_reading(frame), settings)
    return Dataset.of(table, settings)


@pytest.mark.parametrize(
    ("labels", "spellings"),
    [
        (("no", "yes"), ("NO", " Yes ")),
        (("no", "yes"), (0, 1)),
        (("0", "1"), ("0.0", "1.0")),
        (("0", "1"), (False, True)),
        (("False", "True"), ("0", "1.0")),
        (("1", "2"), ("1.0", "2.0")),
        (("<=50K.", ">50K."), ("<=50k", ">50K")),
    ],
)
def test_labels_may_be_spelled_in_any_way_that_means_the_same(labels, spellings):
    frame = scored(labels=labels)
    high = (frame.pop("risk") > 0.5).astype(int)
    made = dataset(frame.assign(mine=[spellings[i] for i in high]), "mine")
    assert made.target == "left"
    assert (made.training.given.chances[:, 0] == np.eye(2)[high]).all()


@pytest.mark.parametrize(
    ("columns", "name", "positive"),
    [
        (lambda p: {"m": p}, "m", "YES"),
        (lambda p: {"m": 1 - p}, "m", "no"),
        (lambda p: {"m": [f"{x:.1%}" for x in p]}, "m", "yes"),
        (lambda p: {"m": [f"{x}".replace(".", ",") for x in p]}, "m", "yes"),
        (lambda p: {"m_yes": p, "m_no": 1 - p}, "m", None),
        (lambda p: {"M 0": 1 - p, "M 1": p, "m": np.where(p > 0.5, "yes", "no")}, "m", None),
        (lambda p: {"m_yes": p}, "m", None),
        (lambda p: {"m_no": 1 - p}, "m_no", None),
    ],
)
def test_every_form_of_probabilities_gives_the_same_model(columns, name, positive):
    frame = scored()
    risk = frame.pop("risk")
    made = dataset(frame.assign(**columns(risk)), name, positive=positive)
    assert made.training.given.chances[:, 0, 1] == pytest.approx(risk.to_numpy(), abs=1e-6)
    assert made.training.coded.schema.names == ("size", "shop")
    [guess] = made.warnings
    assert "taken to be 'left'" in guess


def test_zeros_and_ones_are_probabilities_when_they_are_not_the_classes():
    frame = scored(labels=("1", "2"))
    high = (frame.pop("risk") > 0.5).astype(int)
    assert (
        dataset(frame.assign(m=high), "m", positive="2").training.given.chances[:, 0, 1] == high
    ).all()
    # A tree's probabilities are nearly all 0 or 1, like the classes.
    tree = np.r_[0.5, high[1:]]
    made = dataset(scored(labels=("0", "1")).assign(risk=tree), "risk", positive="1")
    assert (made.training.given.chances[:, 0, 1] == tree).all()


def test_a_column_that_only_starts_like_a_model_stays_an_input():
    frame = scored().assign(risk_band=lambda f: f["shop"].str[0] + "x")
    made = dataset(frame[["risk_band", *scored()]], "risk", positive="yes")
    assert made.training.coded.schema.names == ("risk_band", "size", "shop")


FAULTS = [
    ("risk", 1.7, ["'1.7' on line 7", "outside 0 to 1", "Correct it"]),
    ("risk", -0.2, ["'-0.2' on line 7", "outside 0 to 1"]),
    ("m_no", 1, ["do not add up to 1", "line 7", "divide"]),
]
FLAGS = ["--predictions", "risk,said,m", "--positive", "yes"]


def three_models(**options):
    frame = scored(**options)
    said = np.where(frame["size"] > 0.3, "yes", "no")
    return frame.assign(said=said, m_no=0.75 - frame["risk"] / 2, m_yes=0.25 + frame["risk"] / 2)


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    path = tmp_path_factory.mktemp("own") / "own.dstui"
    build_run(three_models(), predictions=["risk", "said", "m"], positive="yes").save(path)
    return str(path)


@pytest.mark.parametrize(("column", "value", "words"), FAULTS)
def test_a_bad_answer_is_named_with_its_line(saved, tmp_path, capsys, column, value, words):
    frame = three_models().astype(object)
    frame.loc[5, column] = value
    frame.to_csv(table := str(tmp_path / "bad.csv"), index=False)
    for command in ["build", table, *FLAGS], ["predict", saved, table]:
        assert main(command) == 2
        message = capsys.readouterr().err
        assert [word for word in words if word not in message] == []


@pytest.mark.parametrize(
    ("change", "options", "words"),
    [
        (lambda f: f, {}, "it is --positive yes"),
        (lambda f: f.assign(risk=1 - f["risk"]), {}, "it is --positive no"),
        (lambda f: f, {"positive": "ja"}, "one of 'no' and 'yes'"),
        (lambda f: f.assign(risk=f["risk"] * 100), {"positive": "yes"}, "divide them by 100"),
        (lambda f: f.assign(risk=f["size"] * 9), {"positive": "yes"}, "raw scores"),
        (lambda f: f.assign(left=["a", "b", "c", "a"] * 50), {}, "named like 'risk_a'"),
        (lambda f: f.rename(columns={"risk": "rsk"}), {}, "Did you mean 'rsk'"),
    ],
)
def test_an_unclear_column_gets_the_cure(change, options, words):
    with pytest.raises(DstuiError, match=words):
        build_run(change(scored()), target="left", predictions="risk", **options)


def test_a_perfect_or_backward_model_is_warned_of_but_never_as_a_leak():
    frame = scored().assign(label=lambda f: f["left"])
    _, backward, perfect = dataset(frame, "risk label", positive="no").warnings
    assert "'risk' does worse than chance" in backward
    assert "--positive yes" in backward
    assert "'label' is implausibly good" in perfect
    read_first = table_of_frame(frame, "left")
    assert "gives the class away" in read_first.warnings[0]
    assert "away" not in str(Dataset.of(read_first, BuildSettings(predictions=("label",))).warnings)


def test_a_saved_run_predicts_from_the_same_columns_and_reads_back_as_a_table(saved):
    run, new = open_run(saved), three_models(seed=1)
    assert run.classifier.learner_names_ == ["risk", "said", "m"]
    assert (run.classifier.poll(new)[:, 1] == new["said"]).all()
    assert np.abs(run.classifier.predict_proba(new)[:, 1] - new["risk"]).mean() < 0.08
    with pytest.raises(DstuiError, match="m_no"):
        run.classifier.predict(new.drop(columns="m_no"))
    table = table_for(run.dataset.grid(), run.dataset.grid_reading(saved), run.plan.build)
    again = Dataset.of(table, run.plan.build).training
    assert again.imported == run.dataset.training.imported
    assert again.given.chances == pytest.approx(run.dataset.training.given.chances, abs=1e-6)
    assert again.coded.schema.names == ("size", "shop")


def test_own_models_join_a_pool_with_every_other_option(tmp_path, capsys):
    frame = three_models().assign(who=np.arange(200) // 2, day=np.arange(200) // 10)
    frame.to_csv(table := str(tmp_path / "all.csv"), index=False)
    run = str(tmp_path / "all.dstui")
    options = "--target left --pool quick --group who --time day --miss-cost yes=3 --sam-member"
    command = ["build", table, *FLAGS, *options.split(), "--subset", "1", "--jobs", "1"]
    assert main([*command, "-o", run, "--json"]) == 0
    built = json.loads(capsys.readouterr().out)
    assert [model["name"] for model in built["models"]][-4:] == ["risk", "said", "m", "SAM"]
    history = open_run(run).decider.own_history
    assert (history.rows == np.arange(120, 200)).all()
    assert history.probabilities[0, :, -4, 1] == pytest.approx(frame["risk"][120:].to_numpy())
    assert main(["predict", run, table, "--json"]) == 0
    assert len(json.loads(capsys.readouterr().out)["predictions"]) == 200


def test_columns_that_look_like_answers_are_pointed_out():
    frame = three_models(rows=600).rename(columns={"risk": "ours"})
    noise = np.random.default_rng(1).random((2, 600))
    frame = frame.assign(share=noise[0], member=np.where(noise[1] < 0.5, "yes", "no"))
    assert likely_answers(table_of_frame(frame, "left")) == [
        Likely("ours", ("ours",), "yes"),
        Likely("said", ("said",)),
        Likely("m", ("m_no", "m_yes")),
    ]


@pytest.mark.parametrize("example", ["iris", "glass", "penguins", "voting"])
def test_ordinary_columns_are_not(example):
    assert likely_answers(read_table(example)) == []


def test_a_planted_specialist_is_found_from_labels_alone():
    rng, rows = np.random.default_rng(0), 3000
    frame = pd.DataFrame({"age": rng.integers(18, 80, rows), "shop": rng.choice([*"abcd"], rows)})
    y = rng.random(rows) < 0.4
    box = (frame["age"] > 55) & frame["shop"].isin(["a", "b"])
    skills = {"general": np.where(box, 0.7, 0.88), "niche": np.where(box, 0.95, 0.7)}
    for name, skill in skills.items():
        frame[name] = np.where(rng.random(rows) < skill, y, ~y)
    run = build_run(frame.assign(label=y.astype(int)), predictions=["general", "niche"])
    found = run.insight.segments[0]
    assert (found.kind, run.history.names[found.model]) == ("specialist", "niche")
    assert box[found.rows].mean() > 0.85
    assert box[found.rows].sum() > 0.75 * box.sum()


def test_a_run_of_own_models_loads_no_learner(tmp_path):
    scored().to_csv(table := str(tmp_path / "scored.csv"), index=False)
    words = ["build", table, "--predictions", "risk", "--positive", "yes"]
    script = f"import sys; from dstui.cli.main import main; main({words}); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert "dstui.runs.own_models" in loaded
    assert {"sklearn.tree", "sklearn.ensemble", "lightgbm", "numba"} & set(loaded) == set()
