"""Subsets as part of a learner: they must be chosen inside the folds."""

import numpy as np
import pandas as pd
import pytest

from dstui import DstuiError, DynamicSelectionClassifier, build_run, read_table
from tests.made import write_parts


def test_a_subset_chosen_among_noise_gets_no_credit(tmp_path):
    leaks = []
    for seed in range(4):
        rng = np.random.default_rng(seed)
        frame = pd.DataFrame(rng.choice(["u", "v"], (40, 12))).add_prefix("c")
        frame.assign(label=np.tile(["a", "b"], 20)).to_csv(tmp_path / "t.csv", index=False)
        options = {"learners": "quick", "n_repeats": 1}
        honest = build_run(tmp_path / "t.csv", subset=1, **options)
        leader = honest.ranking.leaders[0].attributes
        named = build_run(tmp_path / "t.csv", subset=leader, **options)
        assert (honest.history.responses[:, 1:] == named.history.responses[:, 1:]).all()
        assert "optimistic" in named.build_warnings[-1]
        leaks.append((honest.history.accuracy[0], named.history.accuracy[0]))
    honest_accuracy, leaked_accuracy = np.mean(leaks, axis=0)
    assert honest_accuracy < 0.58
    assert leaked_accuracy > honest_accuracy + 0.1


def test_the_cost_of_a_poor_subset_is_measured(tmp_path):
    effect = build_run(
        write_parts(tmp_path / "t.csv"), learners="quick", subset="heat"
    ).subset_effect
    assert effect.columns == ["heat"]
    assert effect.interval[0] < effect.after - effect.before < effect.interval[1] < 0


def test_subset_learners_join_the_pool_on_the_ranked_columns(tmp_path):
    run = build_run(write_parts(tmp_path / "t.csv"), learners="quick", subset_learners=2)
    assert run.history.names[4:] == ("subset 1 tree", "subset 2 tree")
    assert [s.columns for s in run.models.specs[4:]] == [
        s.attributes for s in run.ranking.leaders[:2]
    ]


def test_a_run_has_the_estimators_numbers(tmp_path):
    table = read_table(write_parts(tmp_path / "t.csv"))
    alone = DynamicSelectionClassifier("quick", random_state=4).fit(table.X, table.y)
    in_run = build_run(table, learners="quick", random_state=4).classifier
    assert (alone.performance_ == in_run.performance_).all()
    assert alone.explain(table.X).equals(in_run.explain(table.X))


@pytest.mark.parametrize(
    ("options", "message"),
    [({"subset": 50}, "no subset 50"), ({"folds": 3}, "Did you mean 'n_folds'")],
)
def test_bad_options_name_their_cause(options, message):
    with pytest.raises(DstuiError, match=message):
        build_run("iris", learners="quick", **options)


def test_the_folds_follow_a_mistaken_expert_as_the_final_fit_does(tmp_path):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.choice(["u", "v"], (300, 2)), columns=["true", "noise"])
    frame.assign(label=frame["true"] + "!").to_csv(tmp_path / "t.csv", index=False)
    (tmp_path / "k.toml").write_text(
        "classes = 2\n[attributes]\ntrue = 2\nnoise = 2\n"
        '[[subsets]]\nattributes = ["noise"]\nuniformity = 1\nweight = 1e6\n'
        '[[subsets]]\nattributes = ["true"]\nuniformity = 0.5\nweight = 1e6\n'
    )
    run = build_run(tmp_path / "t.csv", learners="quick", subset=1, knowledge=tmp_path / "k.toml")
    assert run.ranking.leaders[0].attributes == ("noise",)
    assert run.history.accuracy.max() == pytest.approx(0.5, abs=0.08)
