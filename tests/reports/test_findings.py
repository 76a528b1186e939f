"""Findings name both models and both figures, and say nothing that their evidence does not."""

import re
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest

from dstui import build_run, engine
from dstui.reports.cards import Finding
from dstui.reports.explore.slices import region_slices
from dstui.reports.findings import _without_repeats, findings
from dstui.reports.report import write_report
from tests.made import columns_of_noise, parts


def run_of(frame, y, **answers):
    labels = {name: np.where(said, "ill", "well") for name, said in {**answers, "state": y}.items()}
    table = frame.assign(**labels)
    return build_run(table, target="state", predictions=list(answers), require=[*frame])


def erring(rng, y, rates):
    return y ^ (rng.random(len(y)) < rates)


def texts(run):
    return [finding.text for finding in findings(run)]


def test_a_specialist_is_named_with_both_models_and_both_figures():
    rng, frame = np.random.default_rng(0), columns_of_noise(2_000, 0)
    y, special = rng.random(2_000) < 0.5, frame["c"] == "a"
    run = run_of(
        frame, y, old=erring(rng, y, 0.2), new=erring(rng, y, np.where(special, 0.03, 0.4))
    )
    found = (
        re.fullmatch(
            r"Where c = a, trust new \((\d+)% right\) rather than old \((\d+)%\)\. .*", text
        )
        for text in texts(run)
    )
    [lead] = filter(None, found)
    assert [int(figure) for figure in lead.groups()] == pytest.approx([97, 80], abs=4)
    assert "anywhere" not in " ".join(texts(run))


@pytest.mark.parametrize("seed", range(3))
def test_models_that_guess_earn_no_trust(seed):
    rng, frame = np.random.default_rng(seed), columns_of_noise(600, seed)
    y, *guesses = rng.random((5, 600)) < 0.5
    run = run_of(frame, y, **{f"m{j}": guess for j, guess in enumerate(guesses)})
    said = " ".join([*texts(run), *(one.sentence for one in region_slices(run))])
    assert "trust" not in said
    assert "not clearly above" in said
    assert "clearly beats" not in texts(run)[0]


def test_a_rare_class_is_noticed_and_never_called_mislabelled():
    rng, frame = np.random.default_rng(0), columns_of_noise(3_000, 0)
    risky = (frame["x0"] > 0.7).to_numpy()
    y = rng.random(3_000) < np.where(risky, 0.16, 0.02)
    run = run_of(frame, y, never=y & False, hardly=y & False, wary=risky)
    said = texts(run)
    assert said[1].startswith("Rows with state = ill are rare")
    assert f"catches 0 of these {y.sum()} rows" in said[1]
    assert "--miss-cost balanced" in said[1]
    everything = " ".join([*said, *(one.sentence for one in region_slices(run))])
    assert "label" not in everything
    assert "trust" not in everything
    assert "But they miss" in everything
    costed = " ".join(texts(engine.with_costs(run, "balanced")))
    assert "Alone, wary does as well" in costed
    assert f"It catches {risky[y].mean():.0%}" in costed
    assert "rare" not in costed


def test_no_card_warns_against_a_model_that_nobody_would_ship():
    rng, frame = np.random.default_rng(0), columns_of_noise(3_000, 0)
    y, blind = rng.random(3_000) < 0.5, np.where(frame["c"] == "a", 0.6, 0.2)
    rates = {"first": 0.1, "second": 0.13, "poor": blind, "poorer": blind + 0.05}
    run = run_of(frame, y, **{name: erring(rng, y, rate) for name, rate in rates.items()})
    assert any(segment.kind == "blind_spot" for segment in run.insight.segments)
    said = " ".join([*texts(run), *(one.sentence for one in region_slices(run))])
    assert not re.search("(rather than|beats) poor", said)


def uncertain(seed, blind):
    """The model gives the true chances, unless it is blind to a sixth of the rows."""
    rng, frame = np.random.default_rng([seed, 2]), columns_of_noise(4_000, seed).iloc[:, :4]
    stated = 1 / (1 + np.exp(-np.where(frame.x1 > 0.5, 0.3, 3) * frame.x0))
    real = np.where(blind & (frame.x2 > 0.967), 0.5, stated)
    state = np.where(rng.random(4_000) < real, "ill", "well")
    table = frame.assign(mine=stated, state=state)
    return build_run(table, target="state", predictions="mine", positive="ill", require=[*frame])


def test_a_toss_up_is_told_from_a_model_that_is_too_sure():
    for seed in range(3):
        true, blind = (" ".join(texts(uncertain(seed, blind))) for blind in (False, True))
        assert "too sure" not in true
        assert "mine finds these rows hard" in true
        assert re.search(r"x2 > (0\.9\d*|1)\b.* mine is too sure there", blind)


def test_two_segments_of_nearly_the_same_rows_get_one_card():
    run = uncertain(0, blind=True)
    first, second = (run.insight.segments[f.number] for f in findings(run)[1:3])
    twin = replace(second, rows=first.rows[10:])
    twinned = SimpleNamespace(insight=SimpleNamespace(segments=[first, twin, second]))
    cards = [Finding("Watch", "", "segments", number) for number in range(3)]
    assert [card.number for card in _without_repeats(twinned, cards)] == [0, 2]


def test_the_first_screen_of_a_report_has_the_decision_in_few_words(here):
    write_report(build_run(parts(300), learners="quick", n_repeats=1), "r.html")
    lead = (here / "r.html").read_text().partition("<header>")[2].partition("</header>")[0]
    assert '<p class="card use">' in lead
    assert "<svg" in lead
    assert len(re.sub("<[^>]+>", " ", lead).split()) < 200
