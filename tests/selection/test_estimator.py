import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.compose import make_column_transformer
from sklearn.linear_model import LinearRegression, LogisticRegression, RidgeClassifier
from sklearn.model_selection import GridSearchCV
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder
from sklearn.tree import DecisionTreeClassifier
from sklearn.utils.estimator_checks import check_estimator

from dstui import BiasSelector, DstuiError, DynamicSelectionClassifier
from dstui.learners.pools import POOLS
from tests.made import Broken, parts

FRAME = parts()
X, y = FRAME.drop(columns="result"), FRAME["result"]


def quick(**options):
    return DynamicSelectionClassifier("quick", random_state=0, **options)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    "options", [{}, {"rule": "ds", "regions": "auto", "sam_member": True}], ids=["dw", "ds"]
)
def test_passes_scikit_learns_checks(options):
    results = check_estimator(
        DynamicSelectionClassifier("quick", n_repeats=1, **options), on_fail=None
    )
    assert len(results) > 40
    failed = {r["check_name"]: r["exception"] for r in results if r["status"] == "failed"}
    if options.get("rule", "dw") != "dw":  # a vote's answer need not be the likeliest class
        assert "Arrays are not equal" in str(failed.pop("check_classifiers_train"))
    assert failed == {}


def test_tunes_a_learner_inside_a_pipeline():
    pool = [("tree", DecisionTreeClassifier()), ("bayes", GaussianNB())]
    steps = make_pipeline(BiasSelector(), DynamicSelectionClassifier(pool, n_repeats=1))
    grid = {"dynamicselectionclassifier__tree__max_depth": [1, 2]}
    search = GridSearchCV(steps, grid, cv=2, error_score="raise").fit(X, y)
    assert search.best_estimator_[-1].learners[0][1].max_depth in (1, 2)
    assert search.best_score_ > 0.6
    assert pool[0][1].max_depth is None


def test_a_learner_can_be_replaced_by_name():
    model = DynamicSelectionClassifier([("a", GaussianNB())]).set_params(a=RidgeClassifier())
    assert isinstance(clone(model).get_params()["a"], RidgeClassifier)
    assert model.fit(X, y).score(X, y) > 0.7


@pytest.mark.parametrize("pool", POOLS)
def test_every_named_pool_learns_a_table_with_text_and_gaps(pool):
    model = DynamicSelectionClassifier(pool, n_repeats=1, random_state=0).fit(X, y)
    assert model.learner_names_ == [spec.name for spec in POOLS[pool].learners]
    new = parts(200, seed=1)
    assert model.score(new, new["result"]) > 0.75


def test_r_comes_from_the_final_fits_and_p_from_held_out_rows():
    noise = np.random.default_rng(0).permutation(y)
    model = DynamicSelectionClassifier([("1nn", KNeighborsClassifier(1))], n_repeats=4).fit(
        X, noise
    )
    assert (model.responses_[:, 0] == noise).all()
    assert model.n_repeats_ == model.performance_.max() == 4
    assert model.performance_.mean() / 4 < 0.7


def test_a_group_is_never_split_across_folds():
    rng = np.random.default_rng(0)
    groups = np.repeat(np.arange(40), 4)
    twins, labels = rng.normal(size=(40, 3))[groups], rng.permutation(40)[groups] % 2
    model = DynamicSelectionClassifier(
        [("1nn", KNeighborsClassifier(1))], n_repeats=3, random_state=0
    )
    assert model.fit(twins, labels, groups=range(160)).performance_.mean() / 3 > 0.9
    assert model.fit(twins, labels, groups=groups).performance_.mean() / 3 < 0.7


class Spy(ClassifierMixin, BaseEstimator):
    seen = []  # noqa: RUF012 - shared by the clones on purpose

    def fit(self, X, y):
        self.seen.append(X)
        self.classes_ = np.unique(y)
        return self

    def predict(self, X):
        return np.full(len(X), "pass")


def test_columns_are_prepared_inside_each_fold():
    DynamicSelectionClassifier([("spy", Spy())], n_repeats=1, rule="sam").fit(X, y)
    assert sorted(map(len, Spy.seen)) == [60, 60, 60, 90]
    for prepared in Spy.seen:
        assert prepared[:, :2].mean(axis=0) == pytest.approx(0)
        assert prepared[:, :2].std(axis=0) == pytest.approx(1)
        assert (prepared[:, 2:].sum(axis=1) == 1).all()


def test_a_pipeline_gets_the_raw_columns():
    encode = make_column_transformer((OneHotEncoder(handle_unknown="ignore"), ["metal"]))
    own = make_pipeline(encode, LogisticRegression(class_weight={"fail": 1, "pass": 2}))
    model = DynamicSelectionClassifier([("own", own)]).fit(X, y)
    assert (model.poll(X)[:, 0] == own.fit(X, y).predict(X)).all()


@pytest.mark.parametrize("labels", [[False, True], [-1, 10], [0.0, 2.0], ["03", "3"]])
def test_labels_keep_their_type(labels):
    given = np.array(labels)[(y == "pass").astype(int)]
    model = quick().fit(X, pd.Series(given))
    assert set(model.predict(X).tolist()) == set(labels)
    assert type(model.predict(X).tolist()[0]) is type(labels[0])


@pytest.mark.parametrize("rule", ["dw", "ds", "sam", "cvm"])
def test_all_ways_of_asking_agree(rule):
    model, new = quick(rule=rule).fit(X, y), parts(60, seed=2).set_axis(range(100, 160))
    predicted, explained = model.predict(new), model.explain(new)
    chances = pd.DataFrame(model.predict_proba(new), new.index, model.classes_)
    assert explained["confidence"].tolist() == [
        chances[c][i] for i, c in explained["prediction"].items()
    ]
    assert rule != "dw" or (predicted == chances.idxmax(axis=1)).all()
    assert (predicted == model.predict_by_rule(new)[rule]).all()
    assert (predicted == explained["prediction"]).all()
    assert (predicted == pickle.loads(pickle.dumps(model)).predict(new.iloc[:, ::-1])).all()
    assert explained.index.equals(new.index)
    assert explained["support"].between(1, len(X)).all()
    assert all(names and set(names) <= set(model.learner_names_) for names in explained["models"])
    assert model.poll(new).shape == model.local_accuracy(new).shape == (60, 4)


def test_a_failing_learner_is_dropped_with_its_reason():
    with pytest.warns(UserWarning, match="bad was dropped: no good"):
        model = DynamicSelectionClassifier([("bad", Broken()), ("fine", GaussianNB())]).fit(X, y)
    assert model.learner_names_ == ["fine"]


def test_a_class_thinner_than_the_folds_gets_a_warning():
    with pytest.warns(UserWarning, match=r"'odd' \(1\)"):
        model = DynamicSelectionClassifier(n_repeats=1).fit(X, y.mask(y.index == 0, "odd"))
    assert len(model.learner_names_) == len(POOLS["default"].learners)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"learners": "quik"}, "Did you mean 'quick'"),
        ({"learners": [GaussianNB()]}, r"list of \(name, estimator\)"),
        ({"learners": [("a", LinearRegression())]}, "not a classifier"),
        ({"learners": [("a", GaussianNB()), ("a", GaussianNB())]}, "Two learners are named a"),
        ({"learners": [("bad", Broken())]}, "Every learner failed"),
        ({"learners": []}, "0 learners"),
        ({"rule": "best"}, "no rule 'best'"),
        ({"n_folds": 1}, "folds cannot be 1"),
        ({"n_folds": 91}, "cannot fill 91 folds"),
        ({"n_jobs": 0}, "cannot be 0 jobs"),
    ],
)
def test_bad_options_name_their_cause(options, message):
    with pytest.raises(DstuiError, match=message):
        DynamicSelectionClassifier(**options).fit(X, y)


def test_a_missing_column_is_named():
    with pytest.raises(DstuiError, match="heat"):
        quick().fit(X, y).predict(X.drop(columns="heat"))


@pytest.mark.filterwarnings("error")
def test_extreme_numbers_fail_no_learner():
    wild = X.assign(heat=X["heat"].mask(X.index < 4, 1e308))
    model = quick().fit(wild, y)
    with pytest.warns(UserWarning, match=r"'heat' is about 2e\+306 times larger"):
        assert model.score(wild.assign(heat=-1e308), y) >= 0.5


def test_costs_can_be_changed_once_fitted():
    X, y = (frame := parts()).drop(columns="result"), frame["result"]
    plain = DynamicSelectionClassifier("quick", n_repeats=1, random_state=0)
    costed = clone(plain).set_params(miss_costs={"fail": 9}).fit(X, y)
    before = plain.fit(X, y).predict(X)
    assert (before != costed.predict(X)).any()
    assert plain.set_params(miss_costs={"fail": 9}).explain(X).equals(costed.explain(X))
    assert (plain.set_params(miss_costs=None).predict(X) == before).all()
