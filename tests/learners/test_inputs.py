"""What learners are given, and what they may give back."""

import numpy as np
import pandas as pd
import pytest
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.tree import DecisionTreeClassifier

from dstui import DynamicSelectionClassifier
from dstui.learners.cautions import learner_warnings
from dstui.learners.learner import Learner
from dstui.learners.prepare import Inputs, Preparation
from dstui.tables.coding import code


def fitted(X, y, learners="quick"):
    return DynamicSelectionClassifier(learners, n_repeats=1, random_state=0).fit(X, y)


def line(rows, seed):
    X = pd.DataFrame(np.random.default_rng(seed).normal(size=(rows, 2)), columns=["a", "b"])
    return X, (X["a"] > 0).to_numpy()


@pytest.mark.parametrize("wild", [999_999_999, -1e30])
def test_one_wild_cell_harms_no_model(wild):
    (X, y), (new, truth) = line(300, 0), line(300, 1)
    X.loc[0, "a"] = wild
    assert (fitted(X, y).poll(new) == truth[:, None]).mean(axis=0).min() > 0.88


def test_a_column_with_many_gaps_gets_an_indicator_but_not_for_trees():
    X, _ = line(40, 0)
    X.loc[:9, "a"], X.loc[:2, "b"] = np.nan, np.nan
    inputs = Inputs(code(X), Preparation(code(X)))
    assert inputs.prepared[:, 2:].ravel().tolist() == X["a"].isna().tolist()
    assert inputs.plain.shape == (40, 2)


def test_a_weekday_is_learned_from_dates_and_holds_in_later_years():
    X = pd.DataFrame({"day": pd.date_range("2020-01-01", periods=900, freq="2D")})
    y = (X["day"].dt.day_of_week >= 5).to_numpy()
    assert fitted(X[:400], y[:400]).score(X[400:], y[400:]) > 0.97


def notes(rows, seed):
    rng = np.random.default_rng(seed)
    y = rng.integers(2, size=rows)
    filler = [
        "the",
        "parcel",
        "came",
        "on",
        "a",
        "day",
        "when",
        "we",
        "were",
        "all",
        "out",
        "at",
        "work",
        "in",
        "town",
    ]
    texts = [" ".join([*rng.choice(filler, 8), ["thanks", "broken"][label]]) for label in y]
    return pd.DataFrame({"note": texts}), y


def test_a_word_is_learned_from_texts_and_known_when_misspelt():
    (X, y), (new, truth) = notes(200, 0), notes(100, 1)
    misspelt = new.assign(note=new["note"].str.replace("broken", "BROKKEN"))
    assert fitted(X, y).score(misspelt, truth) > 0.9


def test_a_saved_preparation_gives_the_same_numbers():
    table = code(notes(60, 0)[0])
    preparation = Preparation(table)
    again = Preparation.from_dict(preparation.to_dict())
    assert Inputs(table, preparation).prepared.shape[1] > 5
    assert np.array_equal(Inputs(table, again).prepared, Inputs(table, preparation).prepared)


def test_a_frozen_model_gets_its_own_columns_in_their_own_units():
    X, y = line(100, 0)
    X = X * 50 + 1000
    own = DecisionTreeClassifier().fit(X[["a"]], y)
    model = fitted(X, y, [("frozen", FrozenEstimator(own)), ("new", LogisticRegression())])
    assert model.poll(X)[:, 0].tolist() == own.predict(X[["a"]]).tolist()


class Says(ClassifierMixin, BaseEstimator):
    def __init__(self, shares=()):
        self.shares = shares

    def fit(self, X, y):
        self.classes_ = np.unique(y)
        return self

    def predict(self, X):
        return self.classes_[np.zeros(len(X), int)]

    def predict_proba(self, X):
        return np.tile(self.shares, (len(X), 1))


@pytest.mark.parametrize(
    ("shares", "cause"),
    [
        ((np.nan, 1), "not all numbers"),
        ((1.5, -0.5), "outside 0 to 1"),
        ((0, 0), "all 0"),
        ((1,), "have the shape"),
    ],
)
@pytest.mark.filterwarnings("ignore:The details are in")
def test_a_model_with_invalid_probabilities_is_dropped_by_name(shares, cause):
    X, y = line(40, 0)
    with pytest.warns(UserWarning, match=f"odd.*{cause}"):
        model = fitted(X, y, [("odd", Says(shares)), ("sound", LogisticRegression())])
    assert model.poll(X).shape == (40, 1)


@pytest.mark.parametrize(
    ("weights", "warned"), [(None, 0), ({0: 1, 1: 1}, 0), ("balanced", 1), ({0: 1, 1: 5}, 1)]
)
def test_uneven_class_weights_are_warned_of_even_inside_a_pipeline(weights, warned):
    learner = Learner.given("mine", make_pipeline(LogisticRegression(class_weight=weights)))
    assert sum("mine" in text for text in learner_warnings([learner])) == warned
