import sys

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import GaussianNB
from sklearn.svm import SVC

from dstui import DstuiError, DynamicSelectionClassifier
from dstui.log import log_path
from dstui.selection import blocks
from dstui.selection.build.fitting import _rounded


def test_an_svm_is_asked_in_blocks_that_suit_its_pairs_of_classes(monkeypatch):
    y = np.arange(120) % 10
    X = pd.DataFrame(np.random.default_rng(0).normal(y[:, None], 1, (120, 3)))
    pool = [("svm", SVC()), ("bayes", GaussianNB())]
    whole = DynamicSelectionClassifier(pool, n_repeats=1, random_state=0).fit(X, y)
    expected, asked = whole.predict_proba(X), {SVC: [], GaussianNB: []}

    def counted(method):
        return lambda self, X: asked[type(self)].append(len(X)) or method(self, X)

    monkeypatch.setattr(SVC, "decision_function", counted(SVC.decision_function))
    monkeypatch.setattr(GaussianNB, "predict_proba", counted(GaussianNB.predict_proba))
    monkeypatch.setattr(blocks, "_MOST_CELLS", 45 * 30)
    blocked = DynamicSelectionClassifier(pool, n_repeats=1, random_state=0).fit(X, y)
    assert np.array_equal(blocked.predict_proba(X), expected)
    assert (max(asked[SVC]), max(asked[GaussianNB])) == (30, 120)


def test_a_model_that_cannot_score_is_named(monkeypatch):
    X, y = np.arange(24.0).reshape(12, 2), [0, 1] * 6
    classifier = DynamicSelectionClassifier([("mine", LogisticRegression())], n_repeats=1).fit(X, y)
    monkeypatch.setattr(
        LogisticRegression, "predict_proba", lambda *_: sys.exit("licence key missing")
    )
    with pytest.raises(DstuiError, match="mine could not score these rows: licence key") as caught:
        classifier.predict(X)
    assert str(log_path()) in str(caught.value)


def test_rounding_many_classes_keeps_sums_and_log_loss():
    rng = np.random.default_rng(0)
    exact = rng.dirichlet(np.full(100, 0.3), 500).astype(np.float32)
    rounded = _rounded(exact)
    assert rounded.dtype == np.float32
    assert len(np.unique(rounded)) < len(np.unique(exact)) / 10
    assert np.abs(rounded - exact).max() < 5e-5
    assert np.abs(rounded.sum(axis=1) - 1).max() < 1e-3
    losses = [-np.log(shares.clip(1e-7)).mean() for shares in (exact, rounded)]
    assert losses[1] == pytest.approx(losses[0], rel=0.005)
    assert _rounded(np.array([0.0, 1.0])).tolist() == [0, 1]
