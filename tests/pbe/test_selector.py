import numpy as np
import pandas as pd
import pytest
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder
from sklearn.tree import DecisionTreeClassifier
from sklearn.utils.estimator_checks import parametrize_with_checks

from dstui.errors import DstuiError
from dstui.pbe.ranker import Ranker
from dstui.pbe.selector import BiasSelector
from dstui.pbe.settings import RankSettings
from dstui.tables.coding import code
from tests.pbe import slow

TABLE, Y = slow.graded()
X = TABLE.frame().assign(x3=np.where(TABLE.values[:, 3] > 0, TABLE.values[:, 3] / 2, np.nan))
X.loc[:5, "x1"] = None
LABELS = pd.Series(np.array(["no", "yes"])[Y])


@pytest.mark.filterwarnings("ignore:No subset is worth more")
@parametrize_with_checks([BiasSelector()])
def test_scikit_learn_checks(estimator, check):
    check(estimator)


def test_text_and_gaps_rank_as_in_the_ranker():
    selector = BiasSelector(random_state=5).fit(X, LABELS)
    assert selector.ranking_ == Ranker(code(X), Y).rank(RankSettings(seed=5))
    assert selector.get_support().tolist() == [True, True, False, False, False]
    assert selector.get_feature_names_out().tolist() == ["x0", "x1"]
    assert selector.transform(X.iloc[:, ::-1]).equals(X[["x0", "x1"]])
    keys = ["attributes", "value", "uniformity", "expected_accuracy", "replay"]
    assert selector.subsets_.columns[:5].tolist() == keys


def test_grid_search_tunes_the_patience():
    encoder = OneHotEncoder(handle_unknown="ignore")
    pipeline = make_pipeline(BiasSelector(), encoder, DecisionTreeClassifier(random_state=0))
    search = GridSearchCV(pipeline, {"biasselector__gamma": [0.5, 0.999]}, cv=2).fit(X, LABELS)
    assert search.best_params_ == {"biasselector__gamma": 0.999}


def test_it_warns_where_no_columns_win():
    with pytest.warns(UserWarning, match="the best that has a column: x0"):
        selector = BiasSelector(curve="step", c=30, gamma=0.5).fit(
            X, LABELS.where(X.x0 < "1", "no")
        )
    assert selector.get_support().sum() == 1


def test_costs_and_knowledge_come_from_files(tmp_path):
    (tmp_path / "costs.toml").write_text("x0 = 9")
    (tmp_path / "expert.toml").write_text(
        "classes = 2\nattributes = {x4 = 4}\n"
        'subsets = [{attributes = ["x4"], uniformity = 1, weight = 1e6}]'
    )
    cheap = BiasSelector(costs=tmp_path / "costs.toml", budget=1).fit(X, LABELS)
    assert not cheap.get_support()[0]
    advised = BiasSelector(knowledge=tmp_path / "expert.toml").fit(X, LABELS)
    assert advised.get_feature_names_out().tolist() == ["x4"]


@pytest.mark.parametrize(("given", "used"), [({}, 7), ({"c": 2}, 2)])
def test_c_is_the_knowledge_files_unless_it_is_given(given, used, tmp_path):
    (tmp_path / "expert.toml").write_text(
        "classes = 2\nc = 7\nattributes = {x4 = 4}\n"
        'subsets = [{attributes = ["x4"], uniformity = 1}]'
    )
    selector = BiasSelector(knowledge=tmp_path / "expert.toml", **given).fit(X, LABELS)
    assert selector.ranking_.c == used
    assert selector.subsets_.query("stated").needs.tolist() == [4 * used]


def test_an_own_subset_is_valued_but_not_selected():
    selector = BiasSelector(top=1, evaluate=[["x4"]]).fit(X, LABELS)
    assert selector.subsets_.query("role == 'own'").attributes.tolist() == [("x4",)]
    assert not selector.get_support()[4]


def test_a_bad_option_is_explained_at_fit():
    with pytest.raises(DstuiError, match="gamma is 2"):
        BiasSelector(gamma=2).fit(X, LABELS)


@pytest.mark.filterwarnings("ignore:No subset is worth more")
def test_copies_of_a_row_are_held_out_together():
    random = np.random.default_rng(0)
    rows = np.repeat(np.arange(60), 5)
    noise, y = random.normal(size=(60, 3))[rows], random.integers(2, size=60)[rows]
    copied = BiasSelector(random_state=0).fit(noise, y).ranking_
    assert copied == BiasSelector(random_state=0).fit(noise, y, groups=rows).ranking_
    assert copied.no_gain
    assert not BiasSelector(random_state=0).fit(noise, y, groups=np.arange(300)).ranking_.no_gain
