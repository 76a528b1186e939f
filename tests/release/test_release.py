"""What each release stored and promised still holds. The files in its folder never change."""

import inspect
import json
import runpy
import shlex
import shutil
import zipfile
from operator import attrgetter
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import dstui
from dstui.cli.main import main
from dstui.cli.parser import app_parser, command_parser
from tests.made import parts, write_parts

RELEASE = Path(__file__).with_name("0.1")
SECOND = RELEASE.with_name("0.2")
THIRD = RELEASE.with_name("0.3")
SURFACE, LATEST = (json.loads((f / "surface.json").read_text()) for f in (SECOND, THIRD))
# That release counted the rows of a group as independent evidence, which was wrong.
CORRECTED = {"accuracy", "local_accuracy", "interval", "choice"}
# DS, SAM and CVM were given one set of chances, which were none of theirs.
SHARED_CHANCES = {"confidence", "probabilities"}

pytestmark = pytest.mark.filterwarnings("ignore:Refitted", "ignore:.*not seen")


@pytest.fixture
def printed(here, capsys):
    shutil.copytree(RELEASE, here, dirs_exist_ok=True)

    def run(line, *words):
        assert main([*line.split(), *words, "--json"]) == 0
        return json.loads(capsys.readouterr().out)

    return run


def assert_holds(old, new, tolerance, skipped=frozenset()):
    """Later releases may add keys, and change none."""
    if isinstance(old, dict):
        for key in old.keys() - {"warnings", *skipped}:
            assert_holds(old[key], new[key], tolerance, skipped)
    elif isinstance(old, list):
        for before, after in zip(old, new, strict=True):
            assert_holds(before, after, tolerance, skipped)
    else:
        assert new == (pytest.approx(old, abs=tolerance) if isinstance(old, float) else old)


def key_paths(document, start=""):
    if isinstance(document, list):
        return {path for item in document for path in key_paths(item, start)}
    if not isinstance(document, dict):
        return set()
    inner = (key_paths(value, f"{start}{key}.") for key, value in document.items())
    return {start + key for key in document}.union(*inner)


@pytest.mark.parametrize("name", ["default", "grouped"])
def test_a_saved_run_reports_as_it_did(name, printed):
    for view, old in json.loads(Path(f"{name}.json").read_text())["report"].items():
        new = printed(f"report {name}.dstui --view {view}")
        assert sum(region["rows"] for region in new["broad_regions"]) == old["rows"]
        assert isinstance(new["segments"], list)
        assert_holds(old["models"], new["models"], 1e-12)
        assert_holds(old, new, 1e-9, CORRECTED if name == "grouped" else ())


@pytest.mark.parametrize("models", ["cached", "missing", "saved again"])
@pytest.mark.parametrize("name", ["default", "grouped"])
def test_a_saved_run_predicts_as_it_did(name, models, printed):
    path = f"{name}.dstui"
    if models == "missing":
        with zipfile.ZipFile(RELEASE / path) as whole, zipfile.ZipFile(path, "w") as bare:
            for member in (m for m in whole.namelist() if not m.startswith("model-")):
                bare.writestr(member, whole.read(member))
    elif models == "saved again":
        run = dstui.open_run(path)
        run.classifier.predict(pd.read_csv("new.csv"))
        run.save(path)
    old = json.loads(Path(f"{name}.json").read_text())
    # The solvers of another scikit-learn stop at slightly different places.
    tolerance = 5e-3
    for rule, scored in old["predict"].items():
        new = printed(f"predict {path} new.csv --rule {rule}")
        assert_holds(scored, new, tolerance, () if rule == "dw" else SHARED_CHANCES)
    classifier, rows = dstui.open_run(path).classifier, pd.read_csv("new.csv")
    assert classifier.poll(rows).tolist() == old["poll"]
    assert np.allclose(classifier.predict_proba(rows), old["probabilities"], atol=tolerance)


@pytest.mark.parametrize("saved_again", [False, True])
@pytest.mark.parametrize("name", ["default", "costs", "dated", "timed", "audit"])
def test_a_run_of_the_second_release_reports_and_predicts_as_it_did(name, saved_again, printed):
    shutil.copytree(SECOND, Path(), dirs_exist_ok=True)
    path, old = f"{name}.dstui", json.loads(Path(f"{name}.json").read_text())
    if saved_again:
        dstui.open_run(path).save(path)
    new = printed(f"report {path}")
    # Its intervals counted a group as one row, however little the groups differed.
    skipped = {"findings", *["intervals"] * (name == "costs")}
    assert_holds(old["report"], new | {"regions": new["regions"][:40]}, 1e-6, skipped)
    for rule, scored in old["predict"].items():
        new = printed(f"predict {path} new.csv --rule {rule}")
        assert_holds(scored, new, 1e-4, () if rule == "dw" else SHARED_CHANCES)
    model = old["report"]["models"][1]["name"]
    assert_holds(old["model"], printed(f"predict {path} new.csv", "--model", model), 1e-4)


def test_a_program_that_follows_the_second_releases_docs_still_runs(here):
    runpy.run_path(str(SECOND / "follow_docs.py"), run_name="__main__")


def test_a_program_that_follows_the_third_releases_docs_still_runs(here):
    runpy.run_path(str(THIRD / "follow_docs.py"), run_name="__main__")


@pytest.mark.parametrize("saved_again", [False, True])
@pytest.mark.parametrize("name", ["default", "routed", "vendors", "audit", "text", "objects"])
def test_a_run_of_the_third_release_reports_and_predicts_as_it_did(name, saved_again, printed):
    shutil.copytree(THIRD, Path(), dirs_exist_ok=True)
    path, old = f"{name}.dstui", json.loads(Path(f"{name}.json").read_text())
    if saved_again:
        dstui.open_run(path, trust=True).save(path)
    new = printed(f"report {path}")
    assert_holds(old["report"], new | {"regions": new["regions"][:20]}, 1e-6, {"findings"})
    for way, scored in old["predict"].items():
        new = printed(f"predict {path} new.csv --trust", *shlex.split(way))
        for before, now in zip(scored["predictions"], new["predictions"], strict=True):
            if before["confidence"] == pytest.approx(0.5):  # set so, against the odds
                assert now.pop("confidence") < before.pop("confidence")
            assert_holds(before, now, 1e-4)


@pytest.mark.parametrize(
    ("folder", "line"),
    [(SECOND, k) for k in SURFACE["keys"]] + [(THIRD, k) for k in LATEST["keys"]],
)
def test_every_json_key_stays(folder, line, printed):
    shutil.copytree(folder, Path(), dirs_exist_ok=True)
    keys = (SURFACE if folder == SECOND else LATEST)["keys"][line]
    assert set(keys) - key_paths(printed(line)) == set()


# These had no effect. The changelog says to leave them out.
IDLE_FLAGS = {
    "predict": ("--target", "--drop", "--nominal", "--numeric", "--view"),
    "report": ("--rule",),
    "rank": ("--jobs",),
}


@pytest.mark.parametrize("command", LATEST["flags"])
def test_every_flag_stays(command):
    parser = command_parser(command) if command else app_parser()
    flags = {flag for action in parser._actions for flag in action.option_strings}
    assert set(LATEST["flags"][command]) - flags == set()
    assert set(SURFACE["flags"].get(command, ())) - flags <= set(IDLE_FLAGS.get(command, ()))


# Each has its upgrade step in the changelog.
NEW_DEFAULTS = {
    ("build_run", "learners"): "None",
    ("BiasSelector", "c"): "None",
    ("BiasSelector", "gamma"): "None",
}


@pytest.mark.parametrize(
    ("name", "released"), [*SURFACE["calls"].items(), *LATEST["calls"].items()]
)
def test_every_argument_stays_with_its_place_and_default(name, released):
    now = [
        [p.name, p.kind.name, None if p.default is p.empty else repr(p.default)]
        for p in inspect.signature(attrgetter(name)(dstui)).parameters.values()
    ]
    old = [[p[0], p[1], NEW_DEFAULTS.get((name, p[0]), p[2])] for p in released]
    positional = [p for p in old if p[1] == "POSITIONAL_OR_KEYWORD"]
    assert now[: len(positional)] == positional
    assert [p for p in old if p not in now] == []


def test_every_documented_attribute_stays(here):
    table = dstui.read_table(write_parts("t.csv"), drop="heat")
    assert (table.name, table.X.shape, table.y.name) == ("t", (90, 2), "result")
    assert (table.cells.shape, table.lines[0]) == ((90, 4), 2)
    assert [(c.name, c.reason) for c in table.set_aside] == [("heat", "dropped")]
    assert isinstance(table.warnings, list)
    run = dstui.build_run(table, learners="quick", n_repeats=2, gamma=0.9, top=3, curve="step")
    model = run.classifier
    assert isinstance(run.warnings, list)
    assert model.learner_names_ == ["Gini tree", "k-NN", "naive Bayes", "logistic"]
    assert model.responses_.shape == model.performance_.shape == (90, 4)
    assert (model.n_repeats_, model.n_features_in_) == (2, 2)
    assert (list(model.classes_), list(model.feature_names_in_)) == (
        ["fail", "pass"],
        ["size", "metal"],
    )
    explained = ["prediction", "confidence", "support", "models", "match"]
    assert list(model.explain(table.X))[:5] == explained
    assert list(model.predict_by_rule(table.X)) == ["dw", "ds", "sam", "cvm"]
    selector = dstui.BiasSelector(random_state=0).fit(table.X, table.y)
    assert {"attributes", "value", "replay", "relevant", "role"} <= set(selector.subsets_)
    assert selector.ranking_.leaders[0].attributes == tuple(selector.get_feature_names_out())
    tree = dstui.ObliqueTreeClassifier(random_state=0).fit(table.X, table.y)
    assert len(tree.planes_) == 2 * tree.n_leaves_ - 1


def test_pool_knowledge_and_costs_files_still_work(printed):
    parts().to_csv("t.csv", index=False)
    files = "--pool pool.toml --knowledge knowledge.toml --costs costs.toml --budget 5"
    built = printed(f"build t.csv {files} --repeats 1 --jobs 1")
    assert len(built["models"]) == Path("pool.toml").read_text().count("[[learner]]")
    ranked = printed("rank t.csv --knowledge knowledge.toml --costs costs.toml")
    assert {"size + metal": 1, "heat": 12.5}.items() & {
        " + ".join(subset["attributes"]): subset["cost"] for subset in ranked["subsets"]
    }.items()


def test_a_saved_runs_boosting_no_longer_reads_a_gap_as_zero():
    model = dstui.open_run(THIRD / "default.dstui").classifier.set_params(rule="boosting")
    rows = pd.read_csv(THIRD / "new.csv").head(4)
    usual = dstui.read_table("clinic").X["scan"][:300].quantile(0.5, interpolation="lower")
    gap, median, zero = (model.predict_proba(rows.assign(scan=v)) for v in (np.nan, usual, 0))
    assert np.array_equal(gap, median)
    assert not np.allclose(gap, zero)
