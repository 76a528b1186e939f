"""Settling a question with few labels, by simulation and through a Python function."""

import numpy as np
import pandas as pd
import pytest
from scipy.stats import hypergeom

from dstui import DstuiError, label_rows
from dstui.experiments.domains import tickets
from dstui.labelling.contest import _gaps_left
from dstui.labelling.finishing import errors_bearable
from tests.made import VENDOR_PRICES, vendors

MODELS = list(VENDOR_PRICES)


def labelled(whole, **settings):
    hidden, truth = whole.drop(columns="label"), whole["label"]
    return label_rows(hidden, lambda rows: truth[rows.index].tolist(), **settings)


def test_the_better_model_wins_on_few_labels_of_disputed_rows():
    whole = tickets().set_axis([f"row {i}" for i in range(2_000)])
    done = labelled(whole, predictions=["old", "new"], baseline="old")
    assert (done.settled, done.winner) == (True, "new")
    assert done.asked.sum() < 60
    assert (whole["old"] != whole["new"])[done.asked].all()
    assert done.labels.dropna().tolist() == whole["label"][done.asked].tolist()
    assert done.run.advised == "new"


def test_the_best_of_three_wins():
    assert labelled(vendors(), predictions=MODELS).winner == "large"


def test_equal_models_seldom_get_a_winner_however_long_one_goes_on():
    winners = 0
    for seed in range(60):
        whole = vendors(500, seed)[["small", "large", "label"]]
        swaps = np.random.default_rng([seed, 7])  # not the stream that made the rows
        whole[["small", "large"]] = swaps.permuted(whole.iloc[:, :2], axis=1)
        done = labelled(whole, predictions=["small", "large"], random_state=seed)
        assert done.settled
        winners += done.winner is not None
    assert winners <= 3


def test_the_interval_of_the_gap_holds_whenever_one_looks():
    missed = 0
    for rng in map(np.random.default_rng, range(60)):
        leads = rng.choice([1, -1, 0], 200, p=[0.5, 0.3, 0.2])
        ends = [
            _gaps_left((leads[:n] > 0).sum(), (leads[:n] < 0).sum(), n, 2) for n in range(1, 200, 9)
        ]
        missed += any(not low <= 0.2 <= high for low, high in ends)
        assert np.ptp(ends[-1]) < 0.45
    assert missed <= 3


def test_labels_may_run_out_or_be_passed_over():
    done = labelled(vendors(), predictions=MODELS, max_labels=3)
    assert (done.settled, done.winner, done.asked.sum()) == (False, None, 3)
    rows = vendors(200).drop(columns="label")
    done = label_rows(rows, lambda asked: [None] * len(asked), predictions=MODELS, max_errors=0.1)
    assert not done.settled


def test_the_bearable_errors_are_those_of_the_slow_count():
    sizes = np.array([1, 20, 90, 300])
    for size, most in zip(sizes, errors_bearable(sizes, 1_000, 50, 0.05), strict=True):
        passing = [k for k in range(size + 1) if hypergeom.cdf(k, 1_000, 51 + k, size) <= 0.05]
        assert most == max(passing, default=-1)


def test_a_finished_table_keeps_to_its_limit_and_asks_little():
    over, asked = 0, []
    for seed in range(12):
        whole = vendors(1_000, seed)
        done = labelled(whole, predictions=MODELS, max_errors=0.04, random_state=seed)
        assert done.settled
        assert (done.labels == whole["label"])[done.asked].all()
        over += (done.labels != whole["label"]).mean() > 0.04
        asked.append(done.asked.mean())
    assert over <= 2
    assert np.mean(asked) < 0.4


def test_confident_but_useless_models_do_not_break_the_limit():
    whole = vendors(600)
    whole["label"] = whole["label"].sample(frac=1, random_state=0).to_numpy()
    done = labelled(whole, predictions=MODELS, max_errors=0.05)
    assert (done.labels != whole["label"]).mean() <= 0.05


def test_a_table_is_finished_from_its_text_alone_or_from_its_columns():
    whole = tickets(1_000)[["text", "label"]]
    done = labelled(whole, max_errors=0.05)
    assert done.asked.mean() < 0.25
    assert (done.labels != whole["label"]).mean() <= 0.05
    numbers = pd.DataFrame(np.random.default_rng(0).normal(size=(1_000, 3)), columns=list("abc"))
    numbers["label"] = (numbers["a"] > numbers["b"]) * 1
    done = labelled(numbers, max_errors=0.05)
    assert done.asked.mean() < 0.3
    assert (done.labels != numbers["label"]).mean() <= 0.05


def test_a_limit_for_one_class_and_labels_that_the_table_has():
    whole = vendors(2_000)
    partly = whole.assign(label=whole["label"].where(whole.index < 100))
    ask = lambda rows: whole["label"][rows.index]  # noqa: E731
    done = label_rows(partly, ask, predictions=MODELS, max_errors={"fox": 0.05})
    assert not done.asked[:100].any()
    assert done.asked.mean() < 0.6
    assert (done.labels != "fox")[whole["label"] == "fox"].mean() <= 0.05


def test_it_needs_a_question_and_a_label_for_each_row():
    with pytest.raises(DstuiError, match=r"--predictions.*--max-errors"):
        labelled(vendors(100), predictions=["small"])
    with pytest.raises(DstuiError, match="ask gave 1 label for 2 rows"):
        label_rows(vendors(100).drop(columns="label"), lambda rows: ["cat"], predictions=MODELS)
