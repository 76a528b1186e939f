"""Findings name both models and both figures, and say nothing that their evidence does not."""

import re

import numpy as np
import pytest

from dstui import build_run, engine
from dstui.reports.explore.slices import region_slices
from dstui.reports.findings import findings
from tests.made import columns_of_noise


def run_of(frame, y, **answers):
    labels = {name: np.where(said, "ill", "well") for name, said in {**answers, "state": y}.items()}
    table = frame.assign(**labels)
    return build_run(table, target="state", predictions=list(answers), require=[*frame])


def erring(rng, y, rates):
    return y ^ (rng.random(len(y)) < rates)


def texts(run):
    return [finding.text for finding in findings(run)]


def test_a_specialist_leads_with_both_models_and_both_figures():
    rng, frame = np.random.default_rng(0), columns_of_noise(2_000, 0)
    y, special = rng.random(2_000) < 0.5, frame["c"] == "a"
    run = run_of(
        frame, y, old=erring(rng, y, 0.2), new=erring(rng, y, np.where(special, 0.03, 0.4))
    )
    lead = re.fullmatch(
        r"Where c = a, trust new \((\d+)% right\) rather than old \((\d+)%\)\. Elsewhere .*",
        texts(run)[0],
    )
    assert [int(figure) for figure in lead.groups()] == pytest.approx([97, 80], abs=4)
    assert "No segment was found" not in " ".join(texts(run))


@pytest.mark.parametrize("seed", range(3))
def test_models_that_guess_earn_no_trust(seed):
    rng, frame = np.random.default_rng(seed), columns_of_noise(600, seed)
    y, *guesses = rng.random((5, 600)) < 0.5
    run = run_of(frame, y, **{f"m{j}": guess for j, guess in enumerate(guesses)})
    said = " ".join([*texts(run), *(one.sentence for one in region_slices(run))])
    assert "trust" not in said
    assert "not clearly above" in said
    assert "No segment was found in which another model beats" in said


def test_a_rare_class_is_noticed_and_never_called_mislabelled():
    rng, frame = np.random.default_rng(0), columns_of_noise(3_000, 0)
    risky = (frame["x0"] > 0.7).to_numpy()
    y = rng.random(3_000) < np.where(risky, 0.16, 0.02)
    run = run_of(frame, y, never=y & False, hardly=y & False, wary=risky)
    said = texts(run)
    assert said[0].startswith("Rows with state = ill are rare")
    assert f"catches 0 of these {y.sum()} rows" in said[0]
    assert "--miss-cost balanced" in said[0]
    everything = " ".join([*said, *(one.sentence for one in region_slices(run))])
    assert "label" not in everything
    assert "trust" not in everything
    assert "But they miss" in everything
    assert "Nearly all are missed rows with state = ill" in everything
    costed = " ".join(texts(engine.with_costs(run, "balanced")))
    assert "Overall the best model, wary," in costed
    assert f"wary catches {risky[y].mean():.0%}" in costed
    assert "rare" not in costed
