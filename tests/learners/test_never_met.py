"""Gaps, new values and extremes in a column that had none must not flip an answer."""

import numpy as np
import pandas as pd
import pytest

from dstui import DynamicSelectionClassifier, build_run, open_run
from dstui.learners.catalogue import CATALOGUE
from dstui.learners.learner import Learner
from dstui.learners.pools import from_catalogue

pytestmark = pytest.mark.filterwarnings("ignore:Column")


def loans(rows, seed):
    """A score of 0 would be a sure default, and a usual one hardly ever is."""
    rng = np.random.default_rng(seed)
    score, debt = rng.normal(700, 50, rows), rng.normal(0, 1, rows)
    frame = pd.DataFrame({"score": score, "debt": debt, "shop": rng.choice([*"abc"], rows)})
    return frame, np.where(score - 10 * debt + rng.normal(0, 8, rows) < 645, "default", "repaid")


@pytest.mark.parametrize("kind", CATALOGUE)
def test_every_learner(kind):
    (X, y), (new, truth) = loans(600, 0), loans(300, 1)
    pool = [Learner.made(spec, 600) for spec in from_catalogue(kind)]
    model = DynamicSelectionClassifier(pool, n_repeats=1, random_state=0).fit(X, y)
    assert (model.poll(new.assign(score=np.nan)) == "repaid").mean() > 0.9
    assert (model.poll(new.assign(shop="z"))[:, 0] == truth).mean() > 0.85
    assert (model.predict(new.assign(score=820.0)) == "repaid").mean() > 0.9
    assert np.isfinite(model.predict_proba(new.assign(score=1e300, debt=-1e300))).all()


def test_a_routes_judges(here):
    X, y = loans(1_200, 0)
    table = X.assign(y=np.where((X["debt"] > 1.2) ^ (y == "default"), "default", "repaid"))
    run = build_run(table, target="y", learners="quick", costs={"debt": 1}, spend=1, n_repeats=1)
    assert any(judge.trees for judge in run.policy.routes.judges)
    run.save("r.dstui")
    new = loans(300, 1)[0].assign(score=np.nan, debt=0.0)
    assert (open_run("r.dstui").classifier.predict(new) == "repaid").all()
