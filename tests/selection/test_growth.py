"""The table decides which learners grow, and how many of its rows a history needs."""

import json
from dataclasses import replace
from pathlib import Path
from zipfile import ZipFile

import numpy as np
import pandas as pd
import pytest

import dstui
from dstui.learners import timing
from dstui.learners.learner import Learner
from dstui.learners.pools import LearnerSpec, from_catalogue, save_pool
from dstui.selection.build import building, growth
from dstui.selection.build.building import BuildContext, build_history
from dstui.selection.build.fitting import FINAL, Fit, FitJob
from dstui.selection.build.training import Training
from dstui.settings import BuildSettings
from dstui.store.old.learners import released_learner
from dstui.tables.coding import code
from dstui.workers.base import InProcess

ROWS = 2_700
NETWORK = LearnerSpec("net", "neural_network", {"hidden_layer_sizes": 24, "max_iter": 30})
POOL = (*from_catalogue("logistic"), NETWORK)


def table(kind):
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.normal(size=(ROWS, 6))).add_prefix("x")
    signal = {"twisted": X["x0"] * X["x1"] * X["x2"], "noise": rng.normal(size=ROWS)}[kind]
    return X, np.asarray(signal > 0, dtype=int)


def training_of(kind):
    X, y = table(kind)
    return Training(code(X), y, np.arange(2))


def built(training, specs=POOL, workers=None, **settings):
    learners = [Learner.made(spec, ROWS) for spec in specs]
    context = BuildContext(workers or InProcess())
    return build_history(training, learners, BuildSettings(**settings), context)


@pytest.mark.parametrize(("kind", "n_layers"), [("twisted", 2), ("noise", 1)])
def test_a_learner_grows_only_where_it_is_of_use_and_keeps_what_the_user_set(kind, n_layers):
    result = built(training_of(kind))
    params = result.learners[1].spec.params
    assert (params["n_layers"], params["hidden_layer_sizes"]) == (n_layers, 24)
    assert len(result.models[1].estimator.inner_) == n_layers - 1


def test_growing_takes_a_clear_gain_and_either_weight_or_a_steep_curve():
    def chances(*levels):
        return np.array(levels)[:, None] * np.random.default_rng(len(levels)).uniform(0.9, 1, 400)

    before, after = chances(0.8, 0.9, 0.5, 0.2), chances(0.9, 0.9, 0.55, 0.6)
    assert growth.worth_growing(before, after).tolist() == [True, False, False, True]


@pytest.mark.parametrize(
    ("n_folds", "extra"),
    [(3, {}), (4, {"groups": np.arange(ROWS) // 9}), (3, {"times": np.arange(ROWS) / 1})],
)
def test_no_fold_is_sized_by_rows_that_it_holds_out(monkeypatch, n_folds, extra):
    training = replace(training_of("noise"), **extra)
    folds = training.deal(n_folds, 2, seed=0)
    monkeypatch.setattr(growth.Sizing, "_sized_by", lambda _, allowed: allowed)
    sizing = growth.Sizing(training, [Learner.made(NETWORK, ROWS)], 0, None, None, None)
    final, of_fold = sizing.sized(folds)
    for batch in np.ndindex(folds.n_repeats, n_folds):
        allowed = of_fold.get(batch, final)
        assert allowed.sum() > ROWS / 5
        assert set(np.flatnonzero(allowed)) <= set(folds.split(*batch)[0])


def test_a_fold_is_fitted_and_cached_as_it_was_sized():
    training, small = training_of("twisted"), Learner.made(NETWORK, ROWS)
    folds, fit = training.deal(3, 1, seed=0), Fit(0, 0, 0)
    mixed = FitJob(training, [small], folds, 0, of_fold={(0, 0): [small.grown()]})
    plain, grown = (FitJob(training, [one], folds, 0) for one in (small, small.grown()))
    assert mixed.key(fit) == grown.key(fit) != plain.key(fit)
    assert mixed.key(Fit(FINAL, 0, 0)) == plain.key(Fit(FINAL, 0, 0))
    assert np.array_equal(mixed(fit).probabilities, grown(fit).probabilities)


def test_the_order_in_which_fits_end_changes_nothing():
    class Backwards(InProcess):
        def run(self, job, tasks, *rest):
            return super().run(job, tasks[::-1], *rest)

    one, other = (built(training_of("twisted"), workers=w) for w in (InProcess(), Backwards()))
    assert np.array_equal(one.history.probabilities, other.history.probabilities)


def test_too_few_groups_for_a_trial_leave_the_learners_small():
    training = replace(training_of("twisted"), groups=np.arange(ROWS) % 3)
    assert built(training).learners[1].spec.params["n_layers"] == 1


@pytest.fixture
def short_histories(monkeypatch):
    for module in (timing, building):
        monkeypatch.setattr(module, "HISTORY_ROWS", 300)
    monkeypatch.setattr(building, "_ENOUGH", 50)


@pytest.mark.usefixtures("short_histories")
def test_a_table_with_rows_to_spare_holds_out_one_part_unless_that_says_too_little():
    training, tree = training_of("twisted"), from_catalogue("gini_tree")
    history = built(training, tree).history
    assert len(history.rows) == 300
    assert np.array_equal(history.y, training.y[history.rows])
    assert np.array_equal(history.responses[:, 0], history.y)  # a whole tree recalls every row
    assert history.accuracy[0] < 0.95
    for asked in ({"repeats": 1}, {"folds": 4}):
        assert built(training, tree, **asked).history.rows is None
    for thin in ({"y": (np.arange(ROWS) < 100).astype(int)}, {"groups": np.arange(ROWS) % 20}):
        assert built(replace(training, **thin), tree).history.rows is None


@pytest.mark.usefixtures("short_histories")
@pytest.mark.filterwarnings("ignore:Refitted")
def test_a_saved_run_refits_its_learners_as_they_were_grown(here):
    X, y = table("twisted")
    X.assign(label=y).to_csv("t.csv", index=False)
    save_pool(POOL, here / "pool.toml")
    run = dstui.build_run(dstui.read_table("t.csv"), learners="pool.toml")
    assert run.models.specs[1].params["n_layers"] == 2
    run.save("whole.dstui")
    refitted = dstui.open_run(without_models("whole.dstui", "bare.dstui"))
    assert np.array_equal(refitted.classifier.predict_proba(X), run.classifier.predict_proba(X))


@pytest.mark.filterwarnings("ignore:Refitted", "ignore:.*not seen")
def test_a_run_of_release_0_2_is_refitted_with_that_releases_settings(here):
    release = Path(__file__).parents[1] / "release" / "0.2"
    run = dstui.open_run(without_models(release / "default.dstui", "bare.dstui"))
    pinned = json.loads((release / "default.json").read_text())["predict"]["dw"]["predictions"]
    said = run.classifier.explain(pd.read_csv(release / "new.csv"))
    assert said["prediction"].tolist() == [row["prediction"] for row in pinned]
    # The solvers of another scikit-learn stop at slightly different places.
    assert np.allclose(said["confidence"], [row["confidence"] for row in pinned], atol=5e-3)
    old = released_learner(2, LearnerSpec("b", "boosting", {"max_iter": 9}), 90_000, None).estimator
    assert not old.class_shares
    assert old.max_set_aside > 10**9


def without_models(source, path):
    with ZipFile(source) as whole, ZipFile(path, "w") as bare:
        for member in whole.namelist():
            if not member.startswith("model"):
                bare.writestr(member, whole.read(member))
    return path
