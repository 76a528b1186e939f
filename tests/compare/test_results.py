"""What a comparison says under costs and other options, in words, as JSON and once saved."""

import json
from dataclasses import replace

import numpy as np
import pytest

from dstui import build_run, engine, open_run
from dstui.cli.main import main
from dstui.compare.results import Comparison, Score
from dstui.compare.summary import calibration, catch_curve, referrals
from dstui.decide.policy import Answers
from dstui.reports.comparison.sentences import verdict
from dstui.reports.comparison_page import comparison_page
from dstui.reports.html import Lead, write_html
from dstui.stakes import Stakes
from dstui.store.old.migration import first_comparison
from dstui.workers.base import InProcess

LABELS = ["ill", "well"]
# As release 0.1 saved it.
RELEASED = {
    "methods": {
        name: {"accuracy": 0.8, "balanced_accuracy": 0.7, "difference": 0.0, "interval": [0.0, 0.0]}
        for name in ("dw", "ds", "sam", "cvm", "best")
    },
    "n_splits": 10,
    "best_model": "k-NN",
    "cvm_model": "logistic",
    "guessing": 0.6,
    "beats_guessing": True,
    "rule": "dw",
    "confusion": [[30, 10], [10, 50]],
    "referrals": [
        {"kept": 1.0, "confidence": 0.5, "accuracy": 0.8},
        {"kept": 0.8, "confidence": 0.7, "accuracy": 0.9},
    ],
    "warnings": [],
    "sizes": [40, 80],
    "by_size": {rule: [0.7, 0.8] for rule in ("dw", "ds", "sam", "cvm")},
}


@pytest.fixture(scope="module")
def run(patients):
    table = patients[["age", "pulse", "health"]]
    built = build_run(table, learners="quick", n_repeats=1)
    return built.compared()


def test_accuracy_hides_a_rare_class_and_costs_bring_it_out(run):
    assert "Give the mistakes costs" in verdict(run.comparison, LABELS)
    costed = engine.with_costs(run, {"ill": 10})
    comparison = costed.comparison
    assert comparison == replace(costed, comparison=None).compared().comparison
    assert (comparison.measure, comparison.beats_guessing) == ("cost", True)
    assert "a row" in verdict(comparison, LABELS)
    before, after = run.comparison.methods["dw"], comparison.methods["dw"]
    assert after.recall[0] > before.recall[0] + 0.3
    assert (after.log_loss, comparison.curve) == (before.log_loss, run.comparison.curve)
    assert comparison.referrals[10].cost < 0.8 * after.cost


def test_a_comparison_is_saved_whole(run, tmp_path):
    costed = engine.with_costs(run, "balanced")
    costed.save(tmp_path / "run.dstui")
    assert open_run(tmp_path / "run.dstui").comparison == costed.comparison


def test_a_comparison_of_the_first_release_still_shows(tmp_path):
    page = list(
        comparison_page(Comparison.from_dict(first_comparison(RELEASED)), LABELS, plots=True)
    )
    write_html("old", Lead("", [], page[0], []), page, {}, tmp_path / "old.html")
    shown = (tmp_path / "old.html").read_text()
    for words in "k-NN *", "70.0%", "DW is right on 90.0% of the rest", "against training size":
        assert words in shown


@pytest.mark.parametrize(
    ("gains", "words", "advised"),
    [
        ({"dw": (0.03, 0.02)}, "Use the blend (DW): it clearly beats", "dw"),
        ({"dw": (0.03, 0.04), "ds": (0.02, 0.01)}, "(DS): it clearly beats", "ds"),
        ({"dw": (0.01, 0.02)}, "Use logistic: combining the models gains nothing", "logistic"),
        ({"dw": (-0.01, 0.02)}, "The blend may be as good", "logistic"),
        ({"dw": (-0.03, 0.02)}, "Use logistic", "logistic"),
    ],
)
def test_a_rule_is_advised_only_if_it_clearly_beats_one_model(gains, words, advised):
    old = Comparison.from_dict(RELEASED)
    scores = {
        rule: Score(0.8 + gain, 0.7, gain, [gain - half, gain + half])
        for rule, (gain, half) in gains.items()
    }
    comparison = replace(old, methods=old.methods | scores)
    assert words in verdict(comparison, LABELS)
    assert comparison.advised == advised


@pytest.mark.parametrize("quick", [[], ["--quick"]], ids=["thorough", "quick"])
@pytest.mark.parametrize(
    ("flags", "n_models"),
    [
        ("--predictions theirs --predictions rough --positive ill --sam-member --drop day", 2),
        ("--predictions theirs --positive ill --time day --pool quick --drop rough", 5),
        ("--predictions rough --group ward --time day --drop theirs", 1),
    ],
)
def test_costs_work_with_the_other_options(
    flags, n_models, quick, patients, here, capsys, monkeypatch
):
    monkeypatch.setattr("dstui.workers.choice.LocalWorkers", lambda size: InProcess())
    patients.to_csv("t.csv", index=False)
    line = f"compare t.csv {flags} --miss-cost ill=8 --folds 2 --jobs 1 --json"
    assert main(line.split() + quick) == 0
    found = json.loads(capsys.readouterr().out)
    assert (found["measure"], found["positive"], found["quick"]) == ("cost", "ill", bool(quick))
    assert len(found["models"]) == n_models
    assert (np.sum(found["confusion"]) < len(patients)) == ("--time" in flags)
    assert found["methods"]["dw"]["cost"] < 8 * (patients.health == "ill").mean()
    assert found["methods"]["dw"]["auc"] > 0.5


def test_the_curves_count_what_they_say():
    rng = np.random.default_rng(0)
    chance = rng.random(4_000).round(2) ** 3
    truth = (rng.random(4_000) < chance).astype(int)
    chances, costs = np.c_[1 - chance, chance], np.array([1.0, 6.0])
    said = Answers(Stakes(costs).cheapest(chances), chances)
    for cut in catch_curve(chance, truth == 1):
        flagged = [t for c, t in zip(chance, truth, strict=True) if c >= cut.threshold]
        assert (cut.flagged, cut.caught) == (len(flagged) / 4_000, sum(flagged) / truth.sum())
    bands = calibration(said, truth, 1, 4_000)
    assert [band.real for band in bands] == pytest.approx([b.stated for b in bands], abs=0.05)
    risk = np.minimum(6 * chance, 1 - chance)
    for referral in referrals(said, truth, Stakes(costs)):
        sent = said.referred(Stakes(costs), referral.expected_cost)
        assert sent.tolist() == (risk > referral.expected_cost).tolist()
        assert referral.kept == pytest.approx(1 - sent.mean())
