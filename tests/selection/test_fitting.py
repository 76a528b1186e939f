"""What one fit is given, and what its name in the cache covers."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from dstui.learners.learner import Learner
from dstui.learners.pools import LearnerSpec
from dstui.selection.build.fitting import FINAL, Fit, FitJob
from dstui.selection.build.training import Training
from dstui.tables.coding import code

ROWS = np.arange(60)
TRAINING = Training(
    code(pd.DataFrame({"row": ROWS + 0.0})), ROWS % 2, np.arange(2), ROWS // 3, times=ROWS / 10
)


def job_with(chooser, training=TRAINING):
    learner = Learner.made(LearnerSpec("tree", "gini_tree", subset=1), len(ROWS), chooser)
    return FitJob(training, [learner], TRAINING.deal(3, 1, seed=0), seed=0)


@pytest.mark.parametrize(("fit", "n_rows"), [(Fit(0, 1, 0), 30), (Fit(FINAL, 0, 0), 60)])
def test_subsets_are_chosen_with_the_groups_and_times_of_the_rows_seen(fit, n_rows):
    given = []

    def chooser(table, y, stakes):
        given.append((table.values[:, 0], stakes))
        return [(0,)]

    assert job_with(chooser)(fit).columns == (0,)
    ((rows, stakes),) = given
    assert len(rows) == n_rows
    assert np.array_equal(stakes.groups, rows // 3)
    assert np.array_equal(stakes.times, rows / 10)


def test_other_groups_or_times_make_another_fit():
    changes = [{}, {"groups": ROWS // 2}, {"groups": None}, {"times": -ROWS / 10}, {"times": None}]
    keys = {job_with(max, replace(TRAINING, **c)).key(Fit(FINAL, 0, 0)) for c in changes}
    assert len(keys) == len(changes)
