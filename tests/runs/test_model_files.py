import json
import subprocess
import sys
import zipfile
from io import BytesIO

import numpy as np
import pytest
import skops.io
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline

from dstui import build_run, open_run
from dstui.learners.catalogue import CATALOGUE
from dstui.learners.pools import LearnerSpec
from dstui.store.model_files import _made_anew, dump_state, load_state, stored_model
from tests.made import Slow, parts, pool_file, write_parts
from tests.runs.test_store import NEW, rewritten, with_keys

BAYES = ["sklearn.naive_bayes.GaussianNB"]


def test_state_comes_back_with_its_types():
    values = [
        None,
        True,
        2**70,
        -0.1,
        float("inf"),
        "é\udcff",
        (1, [2, ()]),
        {(1, 2): {"class": 3}},
    ]
    values += [np.float32(0.1), np.int8(3), np.str_("a"), np.array(2.5), np.array(["ab", ""])]
    values += [np.array([["a", None], [1, (2, 3)]], object), np.empty((0, 2), object)]
    values += [np.zeros(2, [("left", "i8"), ("cut", "f4")]), GaussianNB(var_smoothing=0.5)]
    assert repr(load_state(dump_state(values, BAYES), BAYES)) == repr(values)
    generator = np.random.RandomState(3)
    assert load_state(dump_state(generator, []), []).rand() == generator.rand()


def test_only_listed_classes_are_stored_or_loaded():
    for value in Slow(), type("GaussianNB", (), {})(), np.array([print], object):
        with pytest.raises(TypeError):
            dump_state(value, BAYES)
    planted = {"class": "wsgiref.headers.Headers", "arguments": {"tuple": []}, "state": None}
    np.savez(file := BytesIO(), state=np.frombuffer(json.dumps(planted).encode(), np.uint8))
    with pytest.raises(TypeError):
        load_state(file.getvalue(), BAYES)
    assert "wsgiref.headers" not in sys.modules


def test_catalogue_models_need_no_skops_and_a_report_needs_no_scikit_learn(here):
    pool = pool_file(here / "p.toml", *CATALOGUE)
    build_run(write_parts("t.csv"), learners=pool, n_repeats=1).save("run.dstui")
    stored = [name for name in zipfile.ZipFile("run.dstui").namelist() if "model" in name]
    assert [name.rpartition(".")[2] for name in stored] == ["npz"] * len(CATALOGUE)
    script = """if True:
        import sys
        from dstui.cli.main import main
        assert main(["report", "run.dstui"]) == 0
        assert not {"sklearn", "scipy.stats"} & set(sys.modules)
        assert main(["predict", "run.dstui", "t.csv"]) == 0
        assert not {"skops", "numba"} & set(sys.modules)
    """
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert "Refitted" not in done.stderr


def test_only_scikit_learns_models_are_refitted_under_another_version(here):
    parts().to_csv("t.csv", index=False)
    run = build_run("t.csv", learners=pool_file(here / "p.toml", "rule_list", "gini_tree"))
    run.save("run.dstui")
    old = rewritten("run.dstui", "old.dstui", run_json=with_keys(scikit_learn="0.1"))
    with pytest.warns(UserWarning, match="Refitted Gini tree, which came from scikit-learn 0.1"):
        assert (open_run(old).classifier.poll(NEW) == run.classifier.poll(NEW)).all()


def test_a_skops_model_outside_the_allow_list_is_refused():
    spec, parts = LearnerSpec("Bayes", "naive_bayes"), ["prepared", (), np.arange(2), [0, 1]]

    def loaded(estimator):
        members = {"models/Bayes.skops": skops.io.dumps([estimator, *parts])}
        return stored_model(spec, members, same_scikit_learn=True).estimator

    assert type(loaded(GaussianNB())) is GaussianNB
    with pytest.raises(TypeError, match="Untrusted"):
        loaded(Slow())


def test_an_object_is_made_anew_with_the_parameters_of_this_scikit_learn():
    inner = LogisticRegression(max_iter=77)
    del inner.tol  # as if it came after the run was saved
    inner.gone = True
    [(_, made)] = _made_anew(make_pipeline(inner)).steps
    assert clone(made).get_params() == LogisticRegression(max_iter=77).get_params()
