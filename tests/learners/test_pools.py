import numpy as np
import pandas as pd
import pytest

from dstui import DstuiError, DynamicSelectionClassifier
from dstui.learners.catalogue import CATALOGUE
from dstui.learners.learner import Learner
from dstui.learners.model import fit_model
from dstui.learners.pools import POOLS, LearnerSpec, find_pool, save_pool
from dstui.learners.prepare import MAX_INDICATORS, Inputs, Preparation
from dstui.tables.coding import code
from tests.made import parts, pool_file


def test_the_merz_pool_is_every_combination():
    pool = POOLS["merz"]
    assert len({tuple(spec.params.values()) for spec in pool.learners}) == 24
    assert {spec.params["prune_fraction"] for spec in pool.learners} == {0, 0.2}
    assert pool.n_repeats == 10


def test_a_pool_survives_its_file(tmp_path):
    learners = (
        LearnerSpec(
            "deep [1]", "gini_tree", {"max_depth": None, "min_samples_leaf": 3}, ("a",), 50
        ),
        LearnerSpec("ridge", "sklearn.linear_model.RidgeClassifier", {"alpha": 2.0}),
        *POOLS["merz"].learners,
    )
    save_pool(learners, tmp_path / "pool.toml")
    assert find_pool(tmp_path / "pool.toml").learners == learners


def test_a_file_mixes_the_catalogue_and_import_paths(tmp_path):
    entries = "knn", ("KNN", "params = { n_neighbors = 1 }"), "sklearn.linear_model.RidgeClassifier"
    frame = parts()
    model = DynamicSelectionClassifier(pool_file(tmp_path / "p.toml", *entries))
    model.fit(frame.iloc[:, :-1], frame["result"])
    assert model.learner_names_ == ["k-NN", "k-NN 2", "RidgeClassifier"]


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        ("forest", "Did you mean 'random_forest'"),
        (("knn", "params = { n_neighbors = 0 }"), "'k-NN': n_neighbors cannot be '0'"),
        (("knn", "params = { n_neighbors = 2.5 }"), "whole number"),
        (("knn", "params = { n_neighbours = 2 }"), "Did you mean 'n_neighbors'"),
        (("svm", "params = { C = nan }"), "C cannot be"),
        (("svm", "C = 2"), "inside params"),
        (("svm", "params = 3"), "Write params"),
        (("svm", "= ="), "not valid TOML"),
        (("svm", 'columns = ["sise"]'), "Did you mean 'size'"),
        ("no.such.Class", "cannot import no.such.Class"),
        ("os.getcwd", "not a classifier's class"),
        (("sklearn.svm.SVC", "params = { depth = 2 }"), "Check its params"),
    ],
)
def test_a_bad_entry_names_its_cause(tmp_path, entry, message):
    frame = parts()
    with pytest.raises(DstuiError, match=message):
        DynamicSelectionClassifier(pool_file(tmp_path / "p.toml", entry)).fit(
            frame, frame["result"]
        )


@pytest.mark.parametrize("kind", CATALOGUE)
def test_each_learners_defaults_are_valid_and_its_answers_are_its_own(kind):
    for name, parameter in CATALOGUE[kind].parameters.items():
        assert parameter.checked(name, parameter.default) == parameter.default
    frame = parts(labels=[*"abc"])
    table, y = code(frame.iloc[:, :-1]), pd.factorize(frame["result"], sort=True)[0]
    inputs, learner = Inputs(table, Preparation(table)), Learner.made(LearnerSpec("x", kind), 90)
    model = fit_model(learner, inputs, y, np.array([*"abc"]), (), seed=0)
    answers, probabilities = model.ask(inputs, 3)
    assert (answers == model.estimator.predict(inputs.form(learner.view, ()))).all()
    assert probabilities.sum(axis=1) == pytest.approx(1, abs=1e-5)


def test_defaults_follow_the_tables_size_but_never_override_the_user():
    spec = LearnerSpec("f", "random_forest", {"n_estimators": 7})
    assert spec.sized(500).params["min_samples_leaf"] == 1
    assert spec.sized(50_000).params == {
        "n_estimators": 7,
        "max_depth": None,
        "min_samples_leaf": 3,
    }


def test_a_capped_fit_still_sees_every_class():
    table, y = code(pd.DataFrame({"x": np.arange(500.0)})), np.r_[np.arange(499) % 2, 2]
    learner = Learner.made(LearnerSpec("k", "knn", max_rows=20), 500)
    model = fit_model(learner, Inputs(table, Preparation(table)), y, np.arange(3), (), seed=0)
    assert (model.estimator.n_samples_fit_, model.positions.tolist()) == (20, [0, 1, 2])


def test_thousands_of_values_get_few_indicators():
    table = code(pd.DataFrame({"town": [f"t{i % 3000}" for i in range(9000)]}))
    assert Inputs(table, Preparation(table)).prepared.shape == (9000, MAX_INDICATORS)
