import json
import pickle
import re
import sys
import tempfile
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.tree import DecisionTreeClassifier

from dstui import DstuiError, build_run, open_run, read_table
from dstui.learners.catalogue import CATALOGUE
from dstui.reports.run_page import run_document
from dstui.store.archive import table_arrays, table_values
from dstui.store.model_files import dump_state
from tests.made import Slow, parts, pool_file, write_parts
from tests.release.test_release import assert_holds

VERSION_1 = Path(__file__).with_name("version-1.dstui")
VERSION_2 = Path(__file__).with_name("version-2.dstui")
VERSION_3 = Path(__file__).with_name("version-3.dstui")
NEW = parts(40, seed=5)


def rewritten(source, target, **members):
    """A copy of a run with some members changed by a function."""
    with zipfile.ZipFile(source) as old, zipfile.ZipFile(target, "w") as new:
        for name in old.namelist():
            change = members.get(re.sub(r"\W", "_", name), bytes)
            new.writestr(name, change(old.read(name)))
    return target


def with_keys(**changes):
    return lambda text: json.dumps({**json.loads(text), **changes})


@pytest.fixture
def saved(tmp_path):
    run = build_run(write_parts(tmp_path / "t.csv"), learners="quick")
    run.save(tmp_path / "run.dstui")
    return run, tmp_path / "run.dstui"


@pytest.mark.filterwarnings("error:Refitted")
def test_every_catalogue_model_comes_back_from_the_cache_without_pickle(tmp_path, monkeypatch):
    pool = pool_file(tmp_path / "p.toml", *CATALOGUE)
    options = {"n_repeats": 1, "regions": "auto", "sam_member": True, "subset_learners": 1}
    run = build_run(write_parts(tmp_path / "t.csv"), learners=pool, **options)
    run.save(tmp_path / "run.dstui")
    for name in "load", "loads", "Unpickler":
        monkeypatch.setattr(pickle, name, None)
    again = open_run(tmp_path / "run.dstui")
    assert len(again.history.names) == len(CATALOGUE) + 2
    assert again.classifier.explain(NEW).equals(run.classifier.explain(NEW))
    assert again.classifier.predict_by_rule(NEW).equals(run.classifier.predict_by_rule(NEW))
    assert (again.plan.to_dict(), again.ranking) == (run.plan.to_dict(), run.ranking)


@pytest.mark.filterwarnings("ignore:Refitted")
def test_a_version_1_file_opens_whole():
    run, expected = open_run(VERSION_1), json.loads(VERSION_1.with_suffix(".json").read_text())
    document = json.loads(json.dumps(run_document(run, "paper")))
    assert [r["pattern"] for r in document["regions"]] == expected["patterns"]
    assert [model["accuracy"] for model in document["models"]] == expected["accuracies"]
    assert list(run.ranking.leaders[0].attributes) == expected["leader"]
    assert run.comparison.methods["dw"].accuracy == expected["dw"]
    assert run.threshold == expected["threshold"]
    assert run.plan.expert.subsets[0].attributes == ("metal",)
    assert (run.dataset.group, run.dataset.labels) == ("batch", ["fail", "pass"])
    assert run.classifier.predict(pd.DataFrame(expected["rows"])).tolist() == expected["answers"]


@pytest.mark.filterwarnings("ignore:Refitted")
def test_a_version_2_file_opens_whole():
    run, expected = open_run(VERSION_2), json.loads(VERSION_2.with_suffix(".json").read_text())
    dataset, new = run.dataset, pd.read_csv(VERSION_2.with_suffix(".csv"))
    assert (dataset.group, dataset.time, dataset.training.times_are_dates) == ("batch", "day", True)
    assert dataset.training.coded.schema.kinds[-2:] == ("date", "text")
    assert list(dataset.identifiers) == ["serial", "batch", "day"]
    assert run.history.stakes.costs.tolist() == [3, 1]
    assert run.comparison.quick
    assert run.ranking.measured.by_size
    assert run.classifier.learner_names_ == expected["models"]
    assert run.history.accuracy == pytest.approx(expected["accuracy"])
    assert run.classifier.predict_by_rule(new).to_dict("list") == expected["by_rule"]
    chances = run.classifier.predict_proba(new)
    assert chances == pytest.approx(np.array(expected["probabilities"]), abs=1e-3)


def test_another_scikit_learn_refits_and_says_so(saved, tmp_path):
    run, path = saved
    again = open_run(
        rewritten(path, tmp_path / "old.dstui", run_json=with_keys(scikit_learn="0.1"))
    )
    with pytest.warns(UserWarning, match="Refitted .* scikit-learn 0.1"):
        assert again.classifier.explain(NEW).equals(run.classifier.explain(NEW))
    assert "Refitted" in again.warnings[-1]


def test_a_cached_model_outside_the_allow_list_is_refitted(saved, tmp_path):
    run, path = saved
    slow = dump_state(Slow(), ["tests.made.Slow"])
    planted = rewritten(path, tmp_path / "x.dstui", models_Gini_tree_npz=lambda _: slow)
    with pytest.warns(UserWarning, match="Refitted Gini tree"):
        assert (open_run(planted).classifier.poll(NEW) == run.classifier.poll(NEW)).all()


def test_a_class_that_the_file_names_is_imported_only_with_trust(here, monkeypatch):
    Path("mine.py").write_text(
        "from sklearn.naive_bayes import GaussianNB\nclass Own(GaussianNB): ..."
    )
    monkeypatch.syspath_prepend(here)
    run = build_run(write_parts("t.csv"), learners=pool_file(here / "p.toml", "mine.Own", "lda"))
    run.save("run.dstui")
    del sys.modules["mine"]
    untrusted = open_run("run.dstui")
    assert run_document(untrusted, "paper") == run_document(run.compared(), "paper")
    untrusted.save("copy.dstui")
    with pytest.raises(DstuiError, match=r"mine\.Own.*--trust"):
        untrusted.classifier.predict(NEW)
    assert "mine" not in sys.modules
    assert (
        open_run("copy.dstui", trust=True)
        .classifier.explain(NEW)
        .equals(run.classifier.explain(NEW))
    )


def test_estimator_objects_are_stored_too(here):
    run = build_run(read_table(write_parts("t.csv")), learners=[("own", DecisionTreeClassifier())])
    run.save("run.dstui")
    with pytest.raises(DstuiError, match="--trust"):
        open_run("run.dstui").classifier.predict(NEW)
    assert (
        open_run("run.dstui", trust=True).classifier.predict(NEW) == run.classifier.predict(NEW)
    ).all()


@pytest.mark.parametrize(
    ("members", "message"),
    [
        ({"run_json": with_keys(version=5)}, "newer dstui.*Upgrade"),
        ({"run_json": with_keys(models=[])}, "damaged"),
        ({"run_json": lambda _: "[]"}, "damaged"),
        ({"y_npy": lambda _: pickle.dumps(np.arange(3))}, "damaged"),
    ],
)
def test_a_newer_or_altered_file_gets_a_message(tmp_path, members, message):
    with pytest.raises(DstuiError, match=message):
        open_run(rewritten(VERSION_1, tmp_path / "x.dstui", **members))


@settings(max_examples=60)
@given(st.floats(0, 1, exclude_max=True), st.booleans())
def test_damage_anywhere_is_noticed_or_harmless(where, cut):
    content = bytearray(VERSION_1.read_bytes())
    at = int(where * len(content))
    content[at:] = b"" if cut else bytes([content[at] ^ 0x55]) + content[at + 1 :]
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, "x.dstui")).write_bytes(content)
        try:
            outcome = run_document(open_run(path), "paper")
        except DstuiError as error:
            outcome = "damaged" in str(error)
    assert outcome in (True, run_document(open_run(VERSION_1), "paper"))


@settings(max_examples=12)
@given(
    st.lists(
        st.text(st.characters(categories=["L", "P", "S"]), min_size=1, max_size=5),
        min_size=2,
        max_size=3,
    )
)
def test_any_labels_survive_a_save(texts):
    labels = [f"k{i} {text}" for i, text in enumerate(texts)]
    with tempfile.TemporaryDirectory() as folder:
        run = build_run(
            write_parts(Path(folder, "t.csv"), rows=30, labels=labels),
            learners="quick",
            n_repeats=1,
        )
        run.save(Path(folder, "r.dstui"))
        again = open_run(Path(folder, "r.dstui"))
    assert run_document(again, "held-out") == run_document(run.compared(), "held-out")
    assert again.dataset.training.raw.equals(run.dataset.training.raw)
    assert again.classifier.explain(NEW).equals(run.classifier.explain(NEW))


def test_a_long_table_comes_back_exactly():
    rng = np.random.default_rng(0)
    values = np.c_[rng.normal(size=60_000), rng.normal(size=60_000).round(2), np.ones(60_000)]
    values[::7, :2] = np.nan
    arrays = table_arrays(values)
    assert sum(array.nbytes for array in arrays.values()) < values.nbytes / 2
    np.testing.assert_array_equal(table_values(arrays, 3), values)


def test_a_run_keeps_the_fold_that_held_out_each_row(saved):
    run, path = saved
    assert np.bincount(run.history.folds[0]).tolist() == [30, 30, 30]
    assert (open_run(path).history.folds == run.history.folds).all()


@pytest.mark.filterwarnings("ignore:Refitted")
def test_a_version_3_file_opens_whole():
    run, expected = open_run(VERSION_3), json.loads(VERSION_3.with_suffix(".json").read_text())
    new, model = pd.read_csv(VERSION_3.with_suffix(".csv")), run.classifier
    assert (run.rule, run.asked, run.by) == ("route", ("age > 0",), ["ward"])
    assert (run.cutoff.chance, run.history.stakes.costs.tolist()) == (0.4, [2, 1])
    assert_holds(expected["report"], json.loads(json.dumps(run_document(run, "held-out"))), 1e-6)
    assert_holds(expected["route"], model.route(new.drop(columns="dear")).to_dict("list"), 1e-3)
    for rule, chances in expected["chances"].items():
        found = model.set_params(rule=rule).predict_proba(new)
        assert found == pytest.approx(np.array(chances), abs=1e-3)


@pytest.mark.filterwarnings("ignore:Refitted")
@pytest.mark.parametrize("name", ["version-4.dstui", "export-1.dstui"])
def test_a_version_4_file_and_its_export_open_whole(name):
    """A log with gaps and text, whose route keeps a promise while a source fails."""
    path = VERSION_3.with_name("version-4.json")
    opened, expected = open_run(path.with_name(name)), json.loads(path.read_text())
    routed = opened.classifier.route(pd.read_csv(path.with_suffix(".csv")))
    assert_holds(expected["route"], json.loads(routed.to_json(orient="records")), 1e-3)
    if opened.insight:
        found = json.loads(json.dumps(run_document(opened, "held-out")))
        assert_holds(expected["report"], found, 1e-6)
