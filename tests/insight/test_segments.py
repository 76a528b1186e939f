from itertools import combinations

import numpy as np
import pandas as pd
import pytest

from dstui.insight.candidates import Candidates
from dstui.insight.search import Search
from dstui.tables.coding import code
from tests.made import audited, columns_of_noise


def of_kind(insight, kind):
    return [segment for segment in insight.segments if segment.kind == kind]


def overlap(segment, box):
    shared = box[segment.rows].sum()
    return shared / (len(segment.rows) + box.sum() - shared)


def in_box(frame):
    """A tenth of the rows."""
    return ((frame["x0"] > 0.478) & (frame["x1"] < -0.478)).to_numpy()


def test_even_errors_give_no_segments():
    found = [audited(columns_of_noise(600, seed), [0.15, 0.2], seed) for seed in range(40)]
    for kind in "weak", "blind_spot", "specialist":
        assert sum(bool(of_kind(insight, kind)) for insight in found) <= 2


@pytest.mark.parametrize(("rows", "least"), [(1_000, 10), (4_000, 19)])
def test_a_planted_box_is_found_and_not_exaggerated(rows, least):
    hits, excess = 0, []
    for seed in range(20):
        box = in_box(frame := columns_of_noise(rows, seed))
        for weak in of_kind(audited(frame, [np.where(box, 0.4, 0.15)], seed), "weak"):
            hits += overlap(weak, box) >= 0.5
            excess.append(1 - weak.here.accuracy[0] - (0.15 + 0.25 * box[weak.rows].mean()))
    assert hits >= least
    assert abs(np.mean(excess)) < 0.04


def test_a_specialist_and_a_blind_spot_are_told_apart():
    frame = columns_of_noise(3_000, 0)
    special, blind = (frame["c"] == "a").to_numpy(), (frame["x2"] > 1).to_numpy()
    errors = [0.15, np.where(special, 0.02, 0.3), np.where(blind, 0.6, 0.17)]
    insight = audited(frame, errors, 0)
    [specialist] = of_kind(insight, "specialist")
    assert (specialist.model, insight.text_of(specialist)) == (1, "c = a")
    assert overlap(next(s for s in of_kind(insight, "blind_spot") if s.model == 2), blind) > 0.8
    assert of_kind(insight, "weak") == []
    assert insight.segments[0] is specialist
    assert [0 in found for found in insight.segments_of(insight.coded)] == special.tolist()


def test_a_few_bad_groups_are_no_weak_segment():
    """Each patient's rows are alike, and right or wrong together."""
    with_groups = without = 0
    for seed in range(10):
        groups = np.repeat(np.arange(60), 20)
        frame = columns_of_noise(60, seed).iloc[groups]
        errors = (np.random.default_rng(seed).random(60) < 0.25)[groups].astype(float)
        with_groups += bool(audited(frame, [errors], seed, groups).segments)
        without += bool(audited(frame, [errors], seed).segments)
    assert with_groups <= 1
    assert without >= 8


def test_a_date_is_spoken_of_by_its_parts():
    frame = pd.DataFrame({"day": pd.date_range("2020-01-01", periods=2_000)})
    insight = audited(frame, [np.where(frame["day"].dt.day_of_week == 5, 0.5, 0.1)], 0)
    assert [insight.text_of(s) for s in insight.segments] == ["weekday of day = Saturday"]


def test_an_asked_segment_has_every_row_that_meets_it():
    frame = columns_of_noise(200, 0)
    insight = audited(frame, [0.3, 0.1], 0)
    asked, inside = insight.ask("x0 > 0 and c != a"), frame.eval("x0 > 0 and c != 'a'").to_numpy()
    right = insight.history.performance[inside]
    assert asked.here.accuracy == pytest.approx(right.mean(axis=0))
    lead, gaps = asked.here.lead_over(1, 0), right[:, 1] - right[:, 0]
    assert (asked.kind, asked.model, lead.mean) == ("asked", 1, pytest.approx(gaps.mean()))
    assert lead.error == pytest.approx(gaps.std(ddof=1) / np.sqrt(len(gaps)), rel=0.05)


@pytest.mark.parametrize("seed", range(3))
def test_the_beam_finds_what_trying_every_conjunction_finds(seed):
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(rng.choice([*"uvw"], (400, 4))).add_prefix("c")
    gain = rng.normal(size=400) + 1.5 * frame.eval("c0 == 'u' and c1 != 'v'").to_numpy()
    gain -= gain.mean()
    candidates, rows = Candidates(code(frame)), np.arange(400)
    search = Search(candidates, rows, np.ones(400))

    def score(picks):
        inside, price = search.inside(picks), 0.4 * (len(picks) - 1)
        plain = gain[inside].sum() / gain.std() / np.sqrt(inside.sum() + 25)
        return plain - price * (1 + 0.05 * abs(plain))

    every = (picks for size in (1, 2, 3) for picks in combinations(range(len(candidates)), size))
    best = max((p for p in every if len({*candidates.facet_of[list(p)]}) == len(p)), key=score)
    [found] = search.best(gain[None])
    assert (found.picks, found.score) == (best, pytest.approx(score(best), rel=1e-4))


def test_what_is_typical_of_some_rows():
    frame = columns_of_noise(600, 0)
    insight = audited(frame, [0.1], 0)
    traits = insight.traits(np.flatnonzero(frame.eval("c == 'b' and d != 'u'")))
    assert [t.condition.text(insight.coded.schema) for t in traits] == ["c = b", "d != u"]
    assert (traits[0].share, traits[0].usual) == (1, pytest.approx((frame["c"] == "b").mean()))
    for size in 3, 8, 40:
        picked = (np.random.default_rng(seed).permutation(600)[:size] for seed in range(10))
        assert not any(map(insight.traits, picked))
